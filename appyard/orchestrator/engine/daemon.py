"""A Docker daemon of Appyard's own, for a Debian machine that has none."""

import hashlib
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# With these the daemon leaves the host's interfaces, routes and firewall as they are.
_HANDS_OFF = [
    "--bridge=none",
    "--iptables=false",
    "--ip6tables=false",
    "--ip-forward=false",
    "--ip-masq=false",
]


@dataclass(frozen=True)
class PrivateDaemon:
    home: Path

    @property
    def folder(self) -> Path:
        return self.home.resolve() / "engine"

    @property
    def log(self) -> Path:
        return self.folder / "dockerd.log"

    @property
    def _name(self) -> str:
        return "appyard-" + hashlib.sha256(bytes(self.folder)).hexdigest()[:8]

    @property
    def _run(self) -> Path:
        # Not under `home`, because the path of a socket may be only about 100 bytes long.
        return Path("/run") / self._name

    @property
    def address(self) -> str:
        return f"unix://{self._run}/docker.sock"

    def spawn(self) -> subprocess.Popen[bytes]:
        """Starts the daemon, which outlives this process. Call only when it doesn't answer."""
        self._clear_remains()
        self._run.mkdir(mode=0o700, parents=True, exist_ok=True)
        config = self.folder / "daemon.json"
        config.write_text("{}")
        command = [
            "dockerd",
            f"--config-file={config}",
            f"--data-root={self.folder / 'data'}",
            f"--exec-root={self._run / 'exec'}",
            f"--pidfile={self._run / 'docker.pid'}",
            f"--host={self.address}",
            f"--containerd-namespace={self._name}",
            f"--containerd-plugins-namespace={self._name}-plugins",
            *_HANDS_OFF,
        ]
        with self.log.open("wb") as log:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                start_new_session=True,
            )

    def _clear_remains(self) -> None:
        """A killed daemon leaves pid files that block a start, and perhaps its containerd."""
        for pid_file in (self._run / "docker.pid", self._run / "exec/containerd/containerd.pid"):
            with suppress(OSError, ValueError, psutil.Error):
                process = psutil.Process(int(pid_file.read_text()))
                # The id may have passed to a stranger since.
                if any(str(self._run) in word for word in process.cmdline()):
                    process.kill()
                    process.wait(5)
            pid_file.unlink(missing_ok=True)
        shutil.rmtree(self._run / "exec/containerd", ignore_errors=True)
