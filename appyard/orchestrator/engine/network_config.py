"""How this host reaches package registries: addresses, credentials, certificates and proxy."""

import os
import re
import shutil
import ssl
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.request import getproxies

from ..records.text import decode

_SCHEMES = {"_authToken": "Bearer", "_auth": "Basic"}
_KEPT = re.compile(r"(@[^:]+:)?registry|//.+:(_authToken|_auth|username|_password)")


@dataclass(frozen=True)
class NetworkConfig:
    npmrc: dict[str, str]
    """Registries and their credentials. With no `registry`, npm's own default applies."""
    ca_bundle: str
    proxies: dict[str, str]
    """Environment variables."""

    def registry_for(self, package: str) -> str:
        scoped = self.npmrc.get(f"{package.partition('/')[0]}:registry")
        return (scoped or self.npmrc["registry"]).rstrip("/") + "/"

    def authorization(self, registry: str) -> dict[str, str]:
        address = "//" + registry.partition("//")[2]
        for key, value in self.npmrc.items():
            prefix, _, kind = key.rpartition(":")
            if kind in _SCHEMES and address.startswith(prefix.rstrip("/") + "/"):
                return {"Authorization": f"{_SCHEMES[kind]} {value}"}
        return {}

    @property
    def npmrc_text(self) -> str:
        return "".join(f"{key}={value}\n" for key, value in self.npmrc.items())


@cache
def network_config() -> NetworkConfig:
    """Read from the user's own configuration, never from an app's."""
    env = {name.lower(): value for name, value in os.environ.items()}
    user = _read_npmrc(Path(env.get("npm_config_userconfig") or Path.home() / ".npmrc"))
    npmrc = {key: value for key, value in user.items() if _KEPT.fullmatch(key)}
    if registry := env.get("npm_config_registry") or user.get("registry") or _ask_npm():
        npmrc["registry"] = registry
    bundles = (
        env.get("npm_config_cafile") or user.get("cafile"),
        env.get("node_extra_ca_certs"),
        ssl.get_default_verify_paths().cafile,
    )
    files = dict.fromkeys(Path(name) for name in bundles if name and Path(name).is_file())
    proxies = {f"{k}_proxy": v for k, v in getproxies().items() if k in ("http", "https", "no")}
    return NetworkConfig(npmrc, "\n".join(decode(file.read_bytes()) for file in files), proxies)


def pip_config() -> bytes:
    """Names the host's index, if it isn't pip's default."""
    ask = [sys.executable, "-m", "pip", "config", "get", "global.index-url"]
    index = os.environ.get("PIP_INDEX_URL") or os.environ.get("UV_DEFAULT_INDEX")
    index = index or subprocess.run(ask, capture_output=True, text=True, check=False).stdout.strip()
    return f"[global]\nindex-url = {index}\n".encode() if index.startswith("http") else b""


def conda_channel() -> bytes:
    """conda-forge, on the host's mirror if it has one."""
    condarc = Path.home() / ".condarc"
    text = decode(condarc.read_bytes()) if condarc.is_file() else ""
    in_file = re.search(r"""^channel_alias:\s*["']?([^\s"']+)""", text, re.MULTILINE)
    alias = os.environ.get("CONDA_CHANNEL_ALIAS") or (in_file and in_file[1])
    return (f"{alias.rstrip('/')}/conda-forge" if alias else "conda-forge").encode()


def _read_npmrc(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    lines = (line.partition("=") for line in decode(path.read_bytes()).splitlines())
    return {key.strip(): os.path.expandvars(value.strip().strip("\"'")) for key, _, value in lines}


def _ask_npm() -> str | None:
    if not shutil.which("npm"):
        return None
    command = ["npm", "config", "get", "registry", "--location=global"]
    done = subprocess.run(command, cwd="/", capture_output=True, text=True, check=False)
    return done.stdout.strip() if done.stdout.startswith("http") else None
