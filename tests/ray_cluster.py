"""Real Ray nodes, in a network namespace that has only loopback."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from background import eventually, kill_tree

RAY = str(Path(sys.executable).with_name("ray"))
ADDRESS = "127.0.0.2:6379"
LOOPBACK_UP = (
    "import fcntl, socket, struct, sys;"
    "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 0x41));"
    "print(flush=True); sys.stdin.read()"
)
HIDING = 'mount -t tmpfs none "$0" && exec "$@"'


@contextmanager
def ray_cluster(hidden, node_envs):
    """One node for each environment. None of them can see the folder `hidden`."""
    is_root = os.geteuid() == 0
    unshare = ["unshare", "--net", *([] if is_root else ["--map-root-user"])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([*unshare, sys.executable, "-c", LOOPBACK_UP], **pipes) as holder,
        tempfile.TemporaryDirectory(prefix="ray-", ignore_cleanup_errors=True) as temporary,
    ):
        assert holder.stdout.readline()
        inside = ["nsenter", f"--target={holder.pid}", "--net"]
        inside += [] if is_root else ["--user", "--preserve-credentials"]
        env = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_TMPDIR": temporary,
            "RAY_health_check_initial_delay_ms": "0",
            "RAY_health_check_period_ms": "1000",
        }
        head = ["--head", "--include-dashboard=false", "--disable-usage-stats"]
        nodes = []
        try:
            for number, own in enumerate(node_envs):
                start = [RAY, "start", "--block", f"--node-ip-address=127.0.0.{number + 2}"]
                start += ["--num-cpus=0", "--object-store-memory=100000000"]
                start += [f"--address={ADDRESS}"] if number else head
                log = Path(temporary, f"{number}.log")
                with log.open("w") as output:
                    node = subprocess.Popen(
                        [*inside, "unshare", "--mount", "sh", "-c", HIDING, hidden, *start],
                        env={**os.environ, **env, **own, "PYTHONUNBUFFERED": "1"},
                        cwd="/",
                        stdout=output,
                        stderr=output,
                    )
                nodes.append(node)
                eventually(lambda n=node, log=log: n.poll() or "started" in log.read_text())
                assert node.poll() is None, log.read_text()
            yield SimpleNamespace(prefix=inside, env=env, nodes=nodes)
        finally:
            for node in reversed(nodes):
                if node.poll() is None:
                    kill_tree(node.pid)
                node.wait()
