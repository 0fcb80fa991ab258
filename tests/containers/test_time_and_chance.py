import json
import re
from datetime import UTC, datetime

import anyio
from support import appyard, click, wait, write

from appyard.orchestrator.records.actions import Navigate, Wait

START = datetime(2031, 5, 6, 7, 8, 9, tzinfo=UTC)
DICE = """<button id=roll onclick="out.append(Math.random(), ' ', crypto.randomUUID().replaceAll('-', ''))">Roll</button><p id=out></p>"""


async def test_a_wait_skips_25_minutes_of_each_kind_of_timer(evaluate):
    page = """<p id=out></p><script>
    const done = (name) => out.append(`${name} ${Math.round(performance.now() / 1000)};`);
    let left = 1500; const id = setInterval(() => --left || (clearInterval(id), done('interval')), 1000);
    (async () => { for (let i = 0; i < 1499; i++) await new Promise((r) => setTimeout(r, 1000)); done('await') })();
    setTimeout("done('string')", 1498000); clearTimeout(setTimeout(done, 10, 'cancelled'));</script>"""
    evidence = await evaluate({"index.html": page}, [wait(25 * 60_000)])
    assert re.findall(r"(\w+ \d+);", evidence.last_dom) == [
        "string 1498",
        "await 1499",
        "interval 1500",
    ]


async def test_nothing_runs_between_steps_and_time_goes_on_after_a_reload(sandbox_of):
    page = """<style>@keyframes spin { to { rotate: 1turn } } p { animation: spin 9s infinite }</style><p>Game</p>
    <script>let frames = 0; (function loop() { frames++; requestAnimationFrame(loop) })();
    const loaded = new Date().toISOString(); for (const t = Date.now(); Date.now() - t < 20;);</script>"""
    read = "[frames, Date.now(), document.getAnimations()[0].currentTime]"
    async with sandbox_of({"index.html": page}, clock_start=START) as sandbox:
        session = sandbox.session
        before = await session.page.evaluate(read)
        await anyio.sleep(0.2)
        assert await session.page.evaluate(read) == before
        await session.perform(Wait(ms=160))
        assert await session.page.evaluate(read) == [
            before[0] + 10,
            before[1] + 160,
            before[2] + 160,
        ]
        await session.perform(Navigate(action="reload"))
        assert (await session.page.evaluate("loaded")).startswith("2031-05-06T07:08:11")


async def test_an_error_in_a_timer_is_reported_at_the_authors_line(evaluate):
    page = "<p>Hi</p><script>\nsetTimeout(() => missing(), 5000)</script>"
    [error] = (await evaluate({"index.html": page}, [wait(0), wait(5000)])).result.errors
    assert (error.step, error.location) == (2, "index.html:2")


async def test_a_seed_fixes_chance_and_a_reload_draws_anew(evaluate):
    script = [click("#roll"), {"action": "reload"}, click("#roll")]
    runs = [await evaluate({"index.html": DICE}, script, seed=seed) for seed in (1, 1, 2)]
    keys = [[state["key"] for state in run.json("graph.json")["states"]] for run in runs]
    assert len(keys[0]) == 3
    assert keys[0] == keys[1] != keys[2]


async def test_an_app_with_a_server_keeps_real_time(evaluate):
    server = (
        "require('http').createServer((_, r) => r.end('<html><p>Hi</p>')).listen(process.env.PORT)"
    )
    files = {"package.json": {"scripts": {"start": "node server.js"}}, "server.js": server}
    evidence = await evaluate(files, clock_start=START)
    assert (evidence.result.status, evidence.result.conditions.clock_start) == ("ok", None)


async def test_verify_tells_counters_effects_from_an_app_that_never_repeats_itself(evaluate):
    async def verdict(expression):
        page = f"<p id=out></p><button onclick='show()'>Go</button><script>function show() {{ out.append({expression}) }}</script>"
        evidence = await evaluate({"index.html": page}, [wait(10), click("button")], verify=True)
        checked = evidence.result.verification
        return checked.verdict, checked.difference and checked.difference.step

    assert await verdict("Math.random()") == ("same", None)
    assert await verdict("String(show).length") == ("differs", 2)
    assert await verdict("performance.timeOrigin % 1e6") == ("unstable", 2)


async def test_a_page_too_heavy_for_every_frame_still_replays(evaluate):
    page = """<p id=out></p><script>let frames = 0;
    (function loop() { new Array(window.__coverage__ ? 3e6 : 1).fill(1).join(); out.textContent = ++frames; requestAnimationFrame(loop) })()</script>"""
    evidence = await evaluate({"index.html": page}, [wait(500)], verify=True)
    assert 0 < evidence.trace[1].cuts[0] < 30
    assert evidence.result.verification.verdict == "same"


def test_replay_names_the_first_step_that_differs(tmp_path):
    app, out = write(tmp_path / "dice", {"index.html": DICE}), str(tmp_path / "run")

    assert appyard("run", str(app), "--out", out, "--steps", "3", "--no-audit").returncode == 0
    same = appyard("replay", out, "dice")
    assert (same.returncode, same.stdout) == (0, "No difference in 3 steps.\n")

    write(app, {"index.html": DICE.replace("' '", "' and '")})
    changed = appyard("replay", out, "dice", "--json")
    difference = json.loads(changed.stdout)["difference"]
    assert (changed.returncode, difference["step"], difference["what"]) == (1, 1, "state")
    assert "did you mean dice?" in appyard("replay", out, "dise").stderr
    assert "not a run folder" in appyard("replay", str(app), "dice").stderr
