import asyncio
import os
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from appyard.orchestrator.browser.floods import FloodGate
from appyard.orchestrator.concurrency import ConcurrencyLimits, RawSocketStream, task_group
from appyard.orchestrator.host import room
from appyard.orchestrator.host.cache import Cache
from appyard.orchestrator.host.scratch import scratch_folder, sweep_scratch
from appyard.orchestrator.records.events import Event
from appyard.orchestrator.records.faults import Stopped
from appyard.orchestrator.records.settings import Settings
from appyard.orchestrator.sandbox.capacity import Capacity
from appyard.orchestrator.scheduler.executors.base import wait_out
from appyard.orchestrator.scheduler.status import Pace

GIB = 2**30
V2 = {
    "self": "0::/ci/job\n",
    "ci/cpu.max": "250000 100000",
    "ci/job/cpu.max": "max 100000",
    "ci/memory.max": "max",
    "ci/job/memory.max": "1000",
    "ci/job/memory.current": "700",
    "ci/job/memory.stat": "anon 500\ninactive_file 200\n",
}
V1 = {
    "self": "4:cpu,cpuacct:/job\n3:memory:/job\n",
    "cpu/cpu.cfs_quota_us": "-1",
    "cpu/cpu.cfs_period_us": "100000",
    "cpu/job/cpu.cfs_quota_us": "250000",
    "cpu/job/cpu.cfs_period_us": "100000",
    "memory/job/memory.limit_in_bytes": "1000",
    "memory/job/memory.usage_in_bytes": "700",
    "memory/job/memory.stat": "total_inactive_file 200\n",
}


@pytest.mark.parametrize("files", [V1, V2])
def test_the_limits_of_either_version_of_cgroups_are_read(tmp_path, files):
    cgroups = room.Cgroups(write(tmp_path, files), tmp_path / "self")
    assert (cgroups.cpus(), list(cgroups.memory())) == (2.5, [(1000, 500)])


def test_a_large_server_is_sized_as_the_docs_say():
    sized = Capacity.sized(Settings(), 64, 256 * GIB, 64)
    assert (str(sized), sized.alone) == (
        "jobs 81, sandboxes 65, builds 32, installs 8, workers 16",
        16,
    )


@given(st.integers(1, 256), st.integers(1, 1024))
def test_builds_fit_in_memory_and_there_is_always_one_of_each(cpus, gib):
    sized = Capacity.sized(Settings(), cpus, gib * GIB, cpus)
    assert min(*sized.limits.values(), sized.workers, sized.alone) >= 1
    assert sized.builds == 1 or sized.builds * 4 <= gib / 2


async def test_a_gate_lets_in_only_as_many_as_its_size():
    limits, inside, most = ConcurrencyLimits({"two": 2}), {"two": 0, "lock": 0}, {}

    async def visit(name):
        async with limits.hold(name):
            inside[name] += 1
            most[name] = max(most.get(name, 0), inside[name])
            await anyio.sleep(0.01)
            inside[name] -= 1

    async with task_group() as tasks:
        for name in [*inside] * 5:
            tasks.start_soon(visit, name)
    assert most == {"two": 2, "lock": 1}


async def test_a_shortage_is_waited_out_but_not_for_ever(tmp_path):
    told, needs = [], [0, 2**60]

    async def shortage():
        return room.disk_shortage(tmp_path, needs.pop())

    await wait_out(shortage, 60, told.append)
    assert [event.event for event in told] == ["waiting"]
    needs.append(2**60)
    with pytest.raises(Stopped, match="MiB free"):
        await wait_out(shortage, 0, told.append)
    assert (bool(room.memory_shortage(2**60)), room.memory_shortage(1)) == (True, None)


def test_a_cache_evicts_what_was_used_longest_ago_and_readers_read_on(tmp_path):
    cache = Cache(tmp_path)
    for age, name in enumerate(["a", "deep/b", "c"]):
        cache.write(name, bytes(100))
        os.utime(tmp_path / name, (age, age))
    with cache.open("a") as reader, cache.writing("new") as writer:
        cache.trim(200)
        assert [cache.read(name) is not None for name in ["a", "deep/b", "c"]] == [
            True,
            False,
            True,
        ]
        writer.write(b"whole")
        writer.flush()
        cache.trim(0)
        assert reader.read() == bytes(100)
    assert (cache.read("a"), cache.read("new")) == (None, b"whole")


def test_only_a_dead_process_loses_its_scratch_folder(tmp_path):
    code = (
        "import os, sys; from appyard.orchestrator.host.scratch import scratch_folder\n"
        "with scratch_folder(sys.argv[1]): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    stranger = write(tmp_path / "appyard-notes", {"a.txt": ""})
    with scratch_folder(tmp_path) as live:
        for lock in tmp_path.glob("*/.*"):
            os.utime(lock, (0, 0))
        sweep_scratch(tmp_path)
        assert set(tmp_path.iterdir()) == {live, stranger}


def test_the_rate_leaves_out_reused_results():
    pace, start = Pace(), datetime.now(UTC)
    pace.follow(Event(event="run_started", apps=100, reused=60, time=start))
    for n in range(10):
        pace.follow(Event(event="app_finished", id=str(n), time=start + timedelta(seconds=n)))
    now = start + timedelta(minutes=2)
    assert (pace.done, pace.per_minute(now), pace.seconds_left(now)) == (70, 5, 360)


def console(kind, text):
    return (
        b'{"method":"Runtime.consoleAPICalled","params":{"type":"%s","args":[{"type":"string","value":"%s"}]}}\0'
        % (kind, text)
    )


@given(st.lists(st.binary(max_size=400)), st.integers(1, 500))
def test_other_messages_pass_unchanged_however_they_are_cut(messages, size):
    stream, gate = b"".join(message + b"\0" for message in messages), FloodGate()
    assert (
        b"".join(gate.filter(stream[n : n + size]) for n in range(0, len(stream), size)) == stream
    )


def test_a_flood_of_logging_hides_neither_errors_nor_coverage():
    now = [0]
    gate, line = FloodGate(lambda: now[0]), console(b"log", b"x" * 300)
    passed = gate.filter(line * 30_000)
    assert (passed == line * passed.count(b"\0"), 1000 < passed.count(b"\0") <= 2000) == (
        True,
        True,
    )
    assert gate.has_flooded
    for message in (console(b"error", b"Oh"), console(b"debug", b"__coverage__[]")):
        assert gate.filter(message) == message
    now[0] = 1
    assert gate.filter(line) == line


async def test_a_stream_can_be_cancelled_just_as_its_data_arrives():
    ours, theirs = socket.socketpair()
    loop, errors = asyncio.get_running_loop(), []
    usual = loop.get_exception_handler()
    loop.set_exception_handler(lambda _, context: errors.append(context["exception"]))
    with theirs:
        async with RawSocketStream(ours) as stream:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(stream.receive)
                await anyio.wait_all_tasks_blocked()
                theirs.send(b"late")
                loop.call_soon(tasks.cancel_scope.cancel)
            loop.set_exception_handler(usual)
            assert (errors, await stream.receive()) == ([], b"late")
