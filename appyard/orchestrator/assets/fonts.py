"""Google Fonts' style sheets, from the Fontsource packages."""

import re
from urllib.parse import SplitResult, parse_qs

from .packages import Packages

FILES = "https://fonts.gstatic.com/fontsource/"
_MAX_FAMILIES = 20
_RENAMED = {"source-sans-pro": "source-sans-3", "source-serif-pro": "source-serif-4"}
_ICON_CLASS = """.{name} {{
  font: normal 24px/1 '{family}'; display: inline-block; letter-spacing: normal;
  text-transform: none; white-space: nowrap; direction: ltr; font-feature-settings: 'liga';
}}"""


def families(url: SplitResult) -> list[str]:
    """From `css2?family=A:wght@400&family=B`, or the older `css?family=A:400|B`."""
    # Semicolons separate weights, not parameters.
    asked = parse_qs(url.query, separator="&").get("family", [])
    names = (name.partition(":")[0].strip() for value in asked for name in value.split("|"))
    return [name for name in dict.fromkeys(names) if re.fullmatch(r"[\w ]+", name)][:_MAX_FAMILIES]


async def font_faces(packages: Packages, family: str) -> str | None:
    """Rules for every weight and style of the family. A browser fetches only those it uses."""
    name = family.lower().replace(" ", "-")
    slug = _RENAMED.get(name, name)
    package = await packages.get(f"@fontsource-variable/{slug}", "latest")
    if package:
        full = [
            file for file in ("full.css",) if name.startswith("material") and file in package.files
        ]
        sheets = full or [f for f in ("index.css", "wght-italic.css") if f in package.files]
    elif package := await packages.get(f"@fontsource/{slug}", "latest"):
        sheets = [file for file in package.files if re.fullmatch(r"\d00(-italic)?\.css", file)]
    else:
        return None
    css = "\n".join(package.read(sheet).decode() for sheet in sheets)
    css = re.sub(r"font-family:[^;]+;", f"font-family: '{family}';", css)
    css = re.sub(r""",\s*url\([^)]+\.woff\) format\(['"]woff['"]\)""", "", css)
    css = css.replace("woff2-variations", "woff2").replace("url(./", f"url({FILES}{package}/")
    return css + (
        _ICON_CLASS.format(name=name, family=family) if name.startswith("material") else ""
    )
