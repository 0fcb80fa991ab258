"""Answers one app's requests for things outside its sandbox, and records every answer."""

import json
import mimetypes
from dataclasses import dataclass, field
from itertools import product
from urllib.parse import SplitResult, quote, urlsplit

import anyio

from ..host.cache import Cache
from ..records.asset import Asset, AssetRequest
from ..records.result import Adjust, AdjustmentKind
from ..records.settings import AssetSettings
from . import cdn, fonts
from .converter import Converter
from .live import fetch_live
from .packages import Package, Packages, satisfies
from .placeholder import placeholder

_SCRIPT = "text/javascript; charset=utf-8"
_STYLE = "text/css; charset=utf-8"
_TYPES = {"js": _SCRIPT, "mjs": _SCRIPT, "cjs": _SCRIPT, "css": _STYLE, "wasm": "application/wasm"}
_CANONICAL = "canonical"
_MAX_PACKAGES = 300


@dataclass
class Mirror:
    settings: AssetSettings
    packages: Packages
    converter: Converter
    adjust: Adjust
    _used: dict[tuple[str, str], Package | None] = field(default_factory=dict)

    async def answer(self, request: AssetRequest) -> Asset | None:
        """None means that the request is blocked. Raises `HarnessFault` if the registry is down."""
        url = urlsplit(request.url)
        asset, kind = None, AdjustmentKind.LIVE_ASSET
        if request.method == "GET" and request.kind != "document":
            if self.settings.live_assets:
                cache = Cache(self.settings.home / "assets/live")
                asset = await fetch_live(request.url, self.settings.live_hosts, cache)
            if not asset:
                asset, kind = await self._stand_in(url), AdjustmentKind.STAND_IN
            if request.kind == "image" and not (asset and asset.status == 200):
                asset = Asset(
                    body=placeholder(url), content_type="image/svg+xml", origin="a placeholder"
                )
        if not asset:
            self.adjust(AdjustmentKind.BLOCKED, f"{request.method} {request.url}")
        elif not request.url.startswith(fonts.FILES) and not url.query.startswith(_CANONICAL):
            self.adjust(kind, f"{request.url} from {asset.origin}")
        return asset

    async def _stand_in(self, url: SplitResult) -> Asset | None:
        if url.hostname == "cdn.tailwindcss.com":
            body = await self.converter.tailwind()
            return Asset(
                body=body, content_type=_SCRIPT, origin="Tailwind 3, compiling in the page"
            )
        if url.hostname == "fonts.googleapis.com":
            faces = {
                name: await fonts.font_faces(self.packages, name) for name in fonts.families(url)
            }
            missing = ", ".join(name for name, css in faces.items() if not css)
            origin = f"Fontsource, which lacks {missing}" if missing else "Fontsource"
            css = "\n".join(filter(None, faces.values()))
            return Asset(body=css.encode(), content_type=_STYLE, origin=origin)
        if url.geturl().startswith(fonts.FILES):
            url = urlsplit("//unpkg.com/" + url.geturl().removeprefix(fonts.FILES))
        if not (reference := cdn.parse(url)):
            return None
        if not (package := await self._package(reference)):
            if reference.form == "loose":  # Such a CDN has libraries that npm lacks.
                return None
            return _not_found(f"npm, which has no {reference.name}@{reference.wanted or 'latest'}")
        if reference.form == "module":
            return await self._module(
                package, reference, is_canonical=url.query.startswith(_CANONICAL)
            )
        if not (file := cdn.find_file(package, reference)):
            return _not_found(f"{package}, which has no {reference.file or 'main file'}")
        content_type = _TYPES.get(file.rpartition(".")[2]) or mimetypes.guess_type(file)[0]
        return Asset(
            body=await anyio.to_thread.run_sync(package.read, file),
            content_type=content_type or "application/octet-stream",
            origin=f"{package}/{file}",
        )

    async def _package(self, reference: cdn.Reference) -> Package | None:
        key = name, wanted = reference.name, reference.wanted
        if key not in self._used and len(self._used) < _MAX_PACKAGES:
            # A CDN has some releases that npm lacks, so the same major version has to do.
            versions = [wanted, wanted.partition(".")[0]] if reference.form == "loose" else [wanted]
            package = None
            for version, spelling in product(versions, filter(None, [name, reference.other_name])):
                package = package or await self.packages.get(spelling, version)
            earlier = (used for used in self._used.values() if used and used.name == name)
            same = (used for used in earlier if _will_do(used, wanted, package))
            self._used[key] = next(same, package)
        return self._used.get(key)

    async def _module(
        self, package: Package, reference: cdn.Reference, *, is_canonical: bool
    ) -> Asset:
        """Every spelling of a module's URL leads to one, so that the page runs it once."""
        externals = (
            reference.externals
            if package.manifest.keys() & {"dependencies", "peerDependencies"}
            else ""
        )
        module = await self.converter.module(package, reference.file, externals)
        if module.error:
            return _not_found(f"{package}, which can't be made a module: {module.error}")
        code = module.code
        if not is_canonical:
            path = quote(f"{package}/{reference.file}".rstrip("/"), safe="@/")
            target = json.dumps(f"https://esm.sh/{path}?{_CANONICAL}&external={quote(externals)}")
            code = f"export * from {target};"
            code += f"export {{ default }} from {target};" if module.has_default else ""
        return Asset(body=code.encode(), content_type=_SCRIPT, origin=f"{package}, as an ES module")


def _will_do(loaded: Package, wanted: str, best: Package | None) -> bool:
    """A page must have one React, so a range takes a version that the page has already.

    Even a slightly older one is better than two.
    """
    if best and best.version != wanted and satisfies(best.version, f"^{loaded.version}"):
        return True
    return satisfies(loaded.version, wanted or "*")


def _not_found(origin: str) -> Asset:
    return Asset(body=b"Not found", content_type="text/plain", status=404, origin=origin)
