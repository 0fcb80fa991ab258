"""How this host reaches the npm registry: its address, credentials, certificates and proxy."""

import os
import re
import shutil
import ssl
import subprocess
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
