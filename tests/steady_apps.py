"""Small apps whose results never vary, and a registry for their one package."""

import io
import json
import tarfile
from contextlib import contextmanager

from support import listener


def page(buttons, head=""):
    """Each button has its own handler, so that apps of different sizes differ in coverage."""
    handlers = (f"function f{n}(b) {{ b.textContent = 'done {n}' }}" for n in range(buttons + 1))
    markup = "".join(f"<button onclick='f{n}(this)'>{n}</button>" for n in range(buttons))
    return f"{head}{markup}<script>{' '.join(handlers)}</script>"


def built(buttons, command="true", **manifest):
    scripts = {"build": f"{command} && mkdir dist && cp index.html dist", "dev": "vite"}
    return {"package.json": {"scripts": scripts, **manifest}, "index.html": page(buttons)}


def under(name, files):
    return {f"{name}/{path}": content for path, content in files.items()}


def pages(count):
    return {f"page{n}/index.html": page(n + 1) for n in range(count)}


def tarball(name, files):
    packed = io.BytesIO()
    manifest = json.dumps({"name": name, "version": "1.0.0"}).encode()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path, data in {"package.json": manifest, **files}.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


@contextmanager
def registry(packages):
    """`packages` maps names to files. It answers 503 while its `is_down` is set."""
    tarballs = {name: tarball(name, files) for name, files in packages.items()}

    def respond(path):
        name, _, file = path.strip("/").partition("/-/")
        if server.is_down or name not in packages:
            return 503 if server.is_down else 404, {}, b""
        if file:
            return 200, {}, tarballs[name]
        dist = {"tarball": f"{server.url}{name}/-/{name}-1.0.0.tgz"}
        versions = {"1.0.0": {"name": name, "version": "1.0.0", "dist": dist}}
        index = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": versions}
        return 200, {"Content-Type": "application/json"}, json.dumps(index).encode()

    with listener(respond) as server:
        server.is_down = False
        yield server
