"""Findings that the steps themselves show."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from urllib.parse import urlsplit

from ..records.result import Finding, FindingKind
from ..records.service import SERVICE_GAP
from ..records.trace import Step

_ASSETS = ("image", "script", "stylesheet", "font", "media")
_HOSTS_OWN = ("/_vercel/", "/.netlify/", "/cdn-cgi/", "/__/firebase/")
"""What a hosting service adds to the apps that it serves."""
_MAX_OF_A_KIND = 20
_NETWORK_ERRORS = ("Failed to fetch", "Network Error", "NetworkError")


def in_trace(trace: list[Step], *, lacks_scripts: bool) -> Iterator[Finding]:
    """With `lacks_scripts`, we blocked a script, so errors and blank pages may be our doing."""
    for step, following in pairwise([*trace, None]):
        assert step
        yield from _requests(step)
        if step.outcome in ("hung", "crashed"):
            kind: FindingKind = "hang" if step.outcome == "hung" else "crash"
            yield Finding(kind=kind, step=step.step, message=step.detail or step.outcome)
        lacks_data = any(
            r.kind in ("fetch", "xhr") and (r.error or r.status == SERVICE_GAP)
            for r in step.failed_requests
        )
        if lacks_scripts or lacks_data:
            continue
        for error in step.errors:
            if not any(words in error.message for words in _NETWORK_ERRORS):
                yield Finding(
                    kind="uncaught_error",
                    step=step.step,
                    message=error.message,
                    where=error.location,
                )
        was_slow = following and not following.is_blank and following.action.action == "wait"
        is_new = not (step.step and trace[step.step - 1].is_blank)
        if step.is_blank and is_new and not was_slow and step.url.startswith("http://localhost"):
            yield Finding(
                kind="blank_page", step=step.step, message="the page shows nothing", where=step.url
            )


def _requests(step: Step) -> Iterator[Finding]:
    """Only the app's own files count. What lies outside the sandbox is for us to supply."""
    for request in step.failed_requests:
        url = urlsplit(request.url)
        if url.hostname != "localhost" or request.status not in (404, 410, 500):
            continue
        if url.path.startswith(_HOSTS_OWN):
            continue
        message = f"{url.path} answered {request.status}"
        if request.kind == "document":
            yield Finding(kind="broken_link", step=step.step, message=message, where=request.url)
        # Next's optimiser fetches outside images from the server, which has no route out.
        elif request.kind in _ASSETS and "favicon" not in url.path and "url=http" not in url.query:
            yield Finding(kind="broken_asset", step=step.step, message=message, where=request.url)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Each finding at its first step, and not too many of a kind."""
    first: dict[tuple[str, str, str | None], Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.step):
        if sum(kind == finding.kind for kind, *_ in first) < _MAX_OF_A_KIND:
            is_per_app = finding.kind == "accessibility"
            where = None if is_per_app else finding.where
            first.setdefault((finding.kind, finding.message, where), finding)
    return list(first.values())
