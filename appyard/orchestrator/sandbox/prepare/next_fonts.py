"""`next/font/google` downloads fonts during the build, which has no network.

Its imports are pointed at a module with the same functions, whose style sheet leaves the font
files to the browser, and so to the asset mirror. That works in every Next, with either bundler.
"""

import posixpath
import re
from functools import partial
from pathlib import Path

from ...assets.fonts import font_faces
from ...assets.packages import Packages
from ...records.result import Adjust, AdjustmentKind

_IMPORT = re.compile(rb"""(import\s*\{([^}]*)\}\s*from\s*["'])@?next/font/google(?=["'])""")
_VARIABLE = re.compile(rb"""variable\s*:\s*["'`](--[\w-]+)""")
_LOADER = Path(__file__).with_name("next_font_loader.js")


async def replace_google_fonts(
    files: dict[str, bytes], root: str, packages: Packages, adjust: Adjust
) -> None:
    # Being hidden, the folder is not instrumented.
    folder = posixpath.normpath(f"{root}/.appyard")
    names: set[str] = set()
    variables: set[str] = set()

    def redirect(path: str, match: re.Match[bytes]) -> bytes:
        listed = re.sub(rb"//.*", b"", match[2])
        names.update(name.decode() for name in re.findall(rb"(?:^|,)\s*([A-Z]\w*)", listed))
        return (
            match[1]
            + f"./{posixpath.relpath(folder, posixpath.dirname(path) or '.')}/fonts".encode()
        )

    for path, data in files.items():
        if re.search(r"\.m?[jt]sx?$", path) and _IMPORT.search(data):
            files[path] = _IMPORT.sub(partial(redirect, path), data)
            variables.update(name.decode() for name in _VARIABLE.findall(data))
    if not names:
        return

    script, css = [_LOADER.read_text()], []
    for name in sorted(names):
        family = name.replace("_", " ")
        faces = await font_faces(packages, family)
        origin = "Fontsource" if faces else "the default font, as Fontsource lacks it"
        adjust(AdjustmentKind.STAND_IN, f"{family} of next/font/google from {origin}")
        stack = f"'{family}', {'monospace' if 'Mono' in family else 'sans-serif'}"
        script.append(f'export const {name} = loader("{name}", "{stack}");')
        css += [faces or "", f".{name} {{ font-family: {stack}; }}"]
        css += [f".{name}{variable} {{ {variable}: {stack}; }}" for variable in sorted(variables)]
    files[f"{folder}/fonts.js"] = "\n".join(script).encode()
    files[f"{folder}/fonts.module.css"] = "\n".join(css).encode()
