"""Values for the environment variables that an app reads and doesn't have."""

import base64
import io
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass

from dotenv import dotenv_values

from ...records.app import Plan
from ...records.text import decode
from ..journal import Adjust

_CODE = re.compile(r"\.([cm]?[jt]sx?|vue|svelte|astro)$")
_READ = re.compile(
    r"""\benv(?:\??\.(?P<dotted>[A-Z][A-Z0-9_]+)\b|\[["'](?P<quoted>[A-Z][A-Z0-9_]+)["']\])"""
    r"""(?P<fallback>(?:!|\s+as \w+)?\)?\s*(?:\|\||\?\?)\s*"""
    r"""(?!["'`]{2}|!|process\.|import\.)\S|\s*[!=]==?\s*["'])?"""
)
_DESTRUCTURED = re.compile(r"\{([\w\s,]+)\}\s*=\s*(?:process|import\.meta)\.env\b")
_OWN_FILES = (".env", ".env.local", ".env.production", ".env.production.local")
_EXAMPLE_FILE = re.compile(
    r"(\.?env(\.\w+)?\.(example|sample|template|dist|development)|(example|sample)\.env)"
)
# Set by the platform or the bundler, or switches that are off when unset.
_NOT_OURS_TO_SET = re.compile(
    r"(NODE_\w+|PORT|HOST|HOSTNAME|PATH|HOME|PWD|CI|TZ|MODE|DEV|PROD|SSR|BASE_URL|SITE|PUBLIC_URL|ANALYZE"
    r"|NEXT_(RUNTIME|PHASE)|(NEXT_PUBLIC_)?VERCEL\w*|NETLIFY|GITHUB_(ACTIONS|PAGES|REPOSITORY)|REPL_\w+|\w*_PROXY"
    r"|(\w+_)?(ENABLED?|DISABLED?|DEBUG|USE|IS|SKIP|MOCKS?|BASE_PATH|BASE|PREFIX)(_\w+)?)"
)
_UNFILLED = re.compile(
    r"(?i)^$|your|example|xxx|change.?me|replace|placeholder|todo|[<>\[\]]|\.\.\."
)
_SECRET = re.compile(r"KEY|SECRET|TOKEN|PASS|_ID\b|DSN|URI|DATABASE|CREDENTIAL|SUPABASE")


def _encoded(text: str) -> str:
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


_JWT = ".".join(map(_encoded, ('{"alg":"HS256","typ":"JWT"}', '{"role":"anon"}', "placeholder")))
# The first pattern that a name matches gives its value. Libraries check the shape at load.
_PLACEHOLDERS = {
    r"SUPABASE.*URL": "https://placeholder.supabase.co",
    r"SUPABASE.*KEY": _JWT,
    r"MONGO.*UR[IL]": "mongodb://localhost:27017/placeholder",
    r"(REDIS|KV)_URL": "redis://localhost:6379",
    r"(DATABASE|POSTGRES|DB).*UR[IL]": "postgresql://placeholder:placeholder@localhost:5432/placeholder",
    r"(APP|SITE|FRONTEND|AUTH|PUBLIC_BASE|REDIRECT)_UR[IL]|ORIGIN": "http://localhost:{port}",
    r"DSN": "https://placeholder@placeholder.invalid/1",
    r"UR[IL]|ENDPOINT": "https://placeholder.invalid",
    r"DOMAIN|_HOST": "placeholder.invalid",
    r"EMAIL|_FROM": "placeholder@example.com",
    r"_PORT$": "1025",
    r"CLERK_PUBLISHABLE": "pk_test_" + base64.b64encode(b"placeholder.invalid$").decode(),
    r"(STRIPE|CLERK).*SECRET": "sk_test_placeholder",
    r"STRIPE": "pk_test_placeholder",
    r"KEY|SECRET|TOKEN": "placeholder".ljust(32, "0"),
    r"TIMEOUT|LIMIT|SIZE|COUNT|MAX|MIN|INTERVAL": "1000",
    r"": "placeholder",
}


@dataclass(frozen=True)
class Environment:
    values: dict[str, str]
    invented_secrets: tuple[str, ...]
    """Variables that want a real account somewhere, and got a placeholder."""


def choose_environment(files: Mapping[str, bytes], plan: Plan, adjust: Adjust) -> Environment:
    """From the manifest, then the app's own files, its example file, and a placeholder.

    A variable that the code has a default for gets no placeholder: the default is the better one.
    """
    values, secrets = dict(plan.env), []
    for name in plan.env:
        adjust("environment", f"{name} from the manifest")
    if plan.install_root is None:
        return Environment(values, ())
    own, examples = _read_env_files(files, plan)
    for name, has_default in sorted(_variables_read(files, plan.root).items()):
        if (
            name in values
            or name in own
            or _NOT_OURS_TO_SET.fullmatch(name.replace("API_BASE", "API"))
        ):
            continue
        example, file = examples.get(name, ("", ""))
        is_malformed = re.search("UR[IL]$", name) and not re.match(r"\w[\w+]*://|/", example)
        if not _UNFILLED.search(example) and not is_malformed:
            values[name] = example
            adjust("environment", f"{name} from {file}")
        elif not has_default:
            values[name] = placeholder_for(name, plan.port)
            secrets += [name] if _SECRET.search(name) else []
            adjust("environment", f"{name} is a placeholder: {values[name]}")
    return Environment(values, tuple(secrets))


def placeholder_for(name: str, port: int) -> str:
    name = re.sub("API_BASE$", "API_URL", name)
    value = next(value for pattern, value in _PLACEHOLDERS.items() if re.search(pattern, name))
    return value.replace("{port}", str(port))


def _variables_read(files: Mapping[str, bytes], root: str) -> dict[str, bool]:
    """Each name, and whether every place that reads it has a default."""
    read: dict[str, bool] = {}
    for path, data in files.items():
        if (
            not _CODE.search(path)
            or b"env" not in data
            or not (root == "." or path.startswith(f"{root}/"))
        ):
            continue
        text = data.decode(errors="replace")
        for match in _READ.finditer(text):
            name = match["dotted"] or match["quoted"]
            is_negated = re.search(r"![\w.]*$", text[max(match.start() - 20, 0) : match.start()])
            read[name] = read.get(name, True) and bool(match["fallback"]) and not is_negated
        for names in _DESTRUCTURED.findall(text):
            read.update(dict.fromkeys(re.findall(r"\b[A-Z][A-Z0-9_]+\b", names), False))
    return read


def _read_env_files(
    files: Mapping[str, bytes], plan: Plan
) -> tuple[set[str], dict[str, tuple[str, str]]]:
    """The names that the app's own files set, and each example value with its file."""
    own: set[str] = set()
    examples: dict[str, tuple[str, str]] = {}
    # The root's files come last, and win.
    for path in sorted(files, key=len):
        folder, name = posixpath.split(path)
        is_own = name in _OWN_FILES and (folder or ".") == plan.root
        if is_own or (_EXAMPLE_FILE.fullmatch(name) and folder in ("", plan.root)):
            parsed = dotenv_values(stream=io.StringIO(decode(files[path])), interpolate=False)
            values = {key: value for key, value in parsed.items() if value}
            if is_own:
                own |= {key for key, value in values.items() if not _UNFILLED.search(value)}
            else:
                examples |= {key: (value, path) for key, value in values.items()}
    return own, examples
