"""Telling a broken app from one that needs what the sandbox can't give."""

import re

from .prepare import Prepared

_NO_NETWORK = re.compile(r"(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH) ([\w.:-]+)")
_IN_THE_SOURCE = re.compile(
    r"SyntaxError|Unexpected token|Module not found|Cannot find module|failed to resolve import"
    r"|Could not resolve|is not exported|Transform failed|PARSE_ERROR"
)
_WANTS_AN_ACCOUNT = re.compile(
    r"placeholder[.0:]|_placeholder|unauthori[sz]ed|ECONNREFUSED"
    r"|(invalid|incorrect|missing|malformed)\W.{0,40}(key|token|secret|credential|\bid\b)"
    r"|(key|token|secret|\bid)\b.{0,30}(invalid|not valid|required)",
    re.IGNORECASE,
)


def unmet_need(prepared: Prepared, failure: str) -> str | None:
    """What the app lacked, if the text of its failure shows that it is ours to give."""
    if _IN_THE_SOURCE.search(failure):
        return None
    secrets = prepared.environment.invented_secrets
    named = [name for name in secrets if name in failure]
    if named or (secrets and _WANTS_AN_ACCOUNT.search(failure)):
        return (
            f"it needs a real value for {' or '.join(named or secrets)}, which a manifest can give"
        )
    if host := _NO_NETWORK.search(failure):
        return f"it needs to reach {host[1]}"
    if re.search("ERR_(NAME_NOT_RESOLVED|INTERNET_DISCONNECTED)", failure):
        return "its server sends the browser to another site"
    return None
