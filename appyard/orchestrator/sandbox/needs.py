"""Telling a broken app from one that needs what the sandbox can't give."""

import re

from .prepare import Prepared

_NO_NETWORK = re.compile(r"(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH) ([\w.:-]+)")
_WANTS_AN_ACCOUNT = re.compile(
    r"placeholder|unauthori[sz]ed|ECONNREFUSED|(invalid|incorrect|missing|malformed|real)\W.{0,40}"
    r"(key|token|secret|credential|\bid\b)"
    r"|(key|token|secret|\bid)\b.{0,30}(invalid|not valid|required)",
    re.IGNORECASE,
)


def unmet_need(prepared: Prepared, failure: str) -> str | None:
    """What the app lacked, if the text of its failure shows that it is ours to give."""
    secrets = prepared.environment.invented_secrets
    named = [name for name in secrets if name in failure]
    if named or (secrets and _WANTS_AN_ACCOUNT.search(failure)):
        return (
            f"it needs a real value for {' or '.join(named or secrets)}, which a manifest can give"
        )
    if host := _NO_NETWORK.search(failure):
        return f"it needs to reach {host[1]}"
    return None
