"""Which file of which npm package a CDN's URL stands for."""

import posixpath
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import SplitResult, parse_qs, unquote

from .packages import Package

_SPECIFIER = re.compile(r"(?P<name>(?:@[^/@]+/)?[^/@]+)(?:@(?P<wanted>[^/]*))?(?:/(?P<file>.*))?")
_JSDELIVR = ("cdn.jsdelivr.net", "fastly.jsdelivr.net", "gcore.jsdelivr.net")
_LIBRARY_HOSTS = ("cdnjs.cloudflare.com", "ajax.googleapis.com", "cdn.bootcdn.net")
# cdnjs's names, where npm's is not the same in lower case, with or without ".js".
_LIBRARIES = {
    "ace": "ace-builds",
    "filesaver.js": "file-saver",
    "dat-gui": "dat.gui",
    "babel-standalone": "@babel/standalone",
    "cannon.js": "cannon",
    "three.js": "three",
    "p5.js": "p5",
    "font-awesome": "@fortawesome/fontawesome-free",
    "hammer.js": "hammerjs",
    "highlight.js": "@highlightjs/cdn-assets",
    "jqueryui": "jquery-ui-dist",
    "normalize": "normalize.css",
    "pdf.js": "pdfjs-dist",
    "popper.js": "@popperjs/core",
    "prism": "prismjs",
    "sortable": "sortablejs",
    "tween.js": "@tweenjs/tween.js",
    "twitter-bootstrap": "bootstrap",
}
# Libraries that had another name on npm up to a major version.
_EARLIER_NAMES = {"font-awesome": 4, "babel-standalone": 6, "popper.js": 1}
# Hosts of one library each: a pattern for the path, and the package.
_OWN_HOSTS = {
    "code.jquery.com": [
        (r"ui/(?P<wanted>[\d.]+)/(?P<file>.+)", "jquery-ui-dist"),
        (r"jquery-(?:latest|(?P<wanted>\d[\d.]*\d))(?P<file>(\.slim)?(\.min)?\.js)", "jquery"),
    ],
    "d3js.org": [(r"d3\.v(?P<wanted>\d+)(?P<file>(\.min)?\.js)", "d3")],
    "cdn.plot.ly": [(r"plotly-(?:latest|(?P<wanted>[\d.]*\d))(?P<file>(\.min)?\.js)", "plotly.js")],
    "threejs.org": [(r"(?P<file>(build|examples)/.+)", "three")],
    "use.fontawesome.com": [
        (r"releases/v(?P<wanted>[\d.]+)/(?P<file>.+)", "@fortawesome/fontawesome-free")
    ],
    **{
        f"{host}.bootstrapcdn.com": [
            (rf"{name}/(?P<wanted>[\d.]+)/(?P<file>.+)", name)
            for name in ("bootstrap", "font-awesome")
        ]
        for host in ("stackpath", "maxcdn")
    },
}


@dataclass(frozen=True)
class Reference:
    name: str
    wanted: str
    file: str
    form: Literal["exact", "loose", "module"]
    """`loose`: the CDN lays the files out its own way. `module`: it converts them to ES modules."""
    default_field: str = "unpkg"
    externals: str = ""
    """For a module, the imports that the page's import map resolves."""
    other_name: str | None = None
    """What the package may be called, if `name` has no such version."""


def parse(url: SplitResult) -> Reference | None:
    host, path = url.hostname or "", unquote(url.path).lstrip("/")
    query = parse_qs(url.query, keep_blank_values=True)
    if host in ("unpkg.com", "www.unpkg.com"):
        return _specifier(path, "module" if "module" in query else "exact")
    if host in _JSDELIVR and path.startswith("npm/"):
        form: Literal["exact", "module"] = "module" if path.endswith("/+esm") else "exact"
        return _specifier(path[4:].removesuffix("/+esm"), form, default_field="jsdelivr")
    if host in ("esm.sh", "esm.run", "cdn.skypack.dev", "aistudiocdn.com"):
        path = re.sub(r"^(v\d+|stable)/", "", path)
        externals = "*" if path.startswith("*") else ",".join(query.get("external", []))
        # esm.sh also takes options after `&`, for import maps whose URLs must end in a slash.
        path = re.sub(r"&[^/]*", "", path.lstrip("*"))
        is_code = not re.search(r"\.(css|json|wasm|woff2?|svg|png)$", path) and "raw" not in query
        return _specifier(path, "module" if is_code else "exact", externals=externals)
    if host in _LIBRARY_HOSTS and (match := re.fullmatch(r"ajax/libs/([^/]+)/([^/]+)/(.+)", path)):
        return _library(match[1].lower(), match[2], match[3])
    for pattern, name in _OWN_HOSTS.get(host, []):
        if match := re.fullmatch(pattern, path):
            file = match["file"]
            file = name.removesuffix(".js") + file if file.startswith(".") else file
            return Reference(name, match.groupdict().get("wanted") or "", file, "loose")
    return None


def _specifier(path: str, form: Literal["exact", "module"], **more: str) -> Reference | None:
    match = _SPECIFIER.fullmatch(path)
    return match and Reference(
        match["name"], match["wanted"] or "", match["file"] or "", form, **more
    )


def _library(library: str, version: str, file: str) -> Reference:
    name = _LIBRARIES.get(library, library)
    major = re.match(r"\d+", version)
    if major and int(major[0]) <= _EARLIER_NAMES.get(library, -1):
        name = library
    if release := re.fullmatch(r"r?(\d{2,3})", version):
        version = f"0.{release[1]}" if name == "three" else ""
    other_name = None if library in _LIBRARIES else name.removesuffix(".js")
    return Reference(name, version, file, "loose", other_name=other_name)


def find_file(package: Package, reference: Reference) -> str | None:
    file = reference.file
    if not file:
        fields = (reference.default_field, "unpkg", "browser", "main")
        named = (package.manifest.get(field) for field in fields)
        file = next((name for name in named if isinstance(name, str)), "index.js")
    file = posixpath.normpath(file)
    # jsDelivr and cdnjs minify files that a package ships only in full.
    full = re.sub(r"\.min(\.\w+)$", r"\1", file)
    spellings = [file, f"{file}.js", f"{file}/index.js", full]
    if reference.form == "exact":
        return next((name for name in spellings if name in package.files), None)
    for spelling in dict.fromkeys([file, full, re.sub(r"(\.\w+)$", r".min\1", full)]):
        ending = f"/{spelling.lower()}"
        if found := [name for name in package.files if f"/{name.lower()}".endswith(ending)]:
            # What a CDN serves is the build for browsers, not the source or another format.
            return min(
                found, key=lambda name: (not re.search(r"(dist|build|umd)/", name), name.count("/"))
            )
    is_script = file.endswith(".js") and "/" not in file
    main = Reference(reference.name, reference.wanted, "", "exact")
    is_the_library = reference.name.split("/")[-1].split(".")[0] in file.lower()
    return find_file(package, main) if is_script and is_the_library else None
