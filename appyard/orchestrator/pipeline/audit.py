"""Auditing the pages that an exploration reached, in a fresh visit that adds no coverage."""

from urllib.parse import urljoin, urlsplit

import anyio

from ..assets.packages import Packages
from ..browser import auditing
from ..explore.visit import Visit
from ..records.faults import HarnessFault
from ..records.result import AdjustmentKind, Finding
from ..records.run_folder import AppFolder
from ..records.trace import Step
from ..records.view import View

_AXE_VERSION = "4.14.1"
_MAX_PAGES = 6
_MAX_LINKS = 30


def pages_of(trace: list[Step]) -> list[Step]:
    """The step that first reached each page. Of many pages in one folder, one stands for all."""
    first: dict[str, Step] = {}
    for step in trace:
        url = urlsplit(step.url)
        is_missing = any(r.kind == "document" and not r.blocked for r in step.failed_requests)
        if url.hostname == "localhost" and not is_missing:
            route = url.fragment if url.fragment.startswith("/") else url.path
            folder, _, name = route.removesuffix("index.html").strip("/").rpartition("/")
            first.setdefault(f"{folder}/*" if folder else name, step)
    return list(first.values())[:_MAX_PAGES]


def _links(view: View, *, has_server: bool) -> list[str]:
    """Those within the app. With no server, a link that has a handler may never be followed."""
    origin = "/".join(view.url.split("/")[:3]) + "/"
    plain = (c for c in view.controls if not c.frame and (has_server or not c.handlers))
    # Joining raises for a malformed address.
    hrefs = (c.href for c in plain if c.href and not {*"[]"} & {*c.href})
    urls = (urljoin(view.url, href.strip()).partition("#")[0] for href in hrefs if href.isascii())
    return [url for url in dict.fromkeys(urls) if url.startswith(origin)][:_MAX_LINKS]


async def audit(packages: Packages, visit: Visit, folder: AppFolder) -> list[Finding]:
    sandbox, trace, adjust = visit.sandbox, visit.recorder.trace, visit.log.adjust
    try:
        package = await packages.get("axe-core", _AXE_VERSION)
    except HarnessFault:
        package = None
    if not package:
        adjust(
            AdjustmentKind.AUDIT,
            f"skipped axe-core's rules, as the registry didn't supply {_AXE_VERSION}",
        )
    axe = (await anyio.to_thread.run_sync(package.read, "axe.min.js")).decode() if package else ""
    session = await sandbox.session.afresh()
    findings = []
    for step in pages_of(trace):
        if not (view := await auditing.load(session, step.url)):
            continue
        links = _links(view, has_server=sandbox.server.is_apps_own)
        for url, status in zip(links, await auditing.statuses(session, links), strict=False):
            if status in (404, 410):
                message = f"{urlsplit(url).path} answered {status}"
                findings.append(
                    Finding(kind="broken_link", step=step.step, message=message, where=url)
                )
        findings += [
            Finding(
                kind="accessibility",
                step=step.step,
                message=f"{violation.help} ({violation.rule})",
                where=violation.selector,
            )
            for violation in (await auditing.violations(session, axe) if axe else [])
        ]
        if wide := await auditing.overflow(session, step.url):
            shot = await session.screenshot()
            name = f"screenshots/phone-{step.step}.jpg"
            path = urlsplit(step.url).path
            findings.append(
                Finding(
                    kind="overflow",
                    step=step.step,
                    message=f"{path} is {wide.pixels} px too wide at {auditing.PHONE_WIDTH} px",
                    where=wide.selector,
                    screenshot=folder.write(name, shot) if shot else None,
                )
            )
    return findings
