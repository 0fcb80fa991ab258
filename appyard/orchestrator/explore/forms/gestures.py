"""The action that clicks a control, picks one of its options, or gives it a file."""

import re

from ...records import actions as a
from ...records.view import Control

_FILE_KINDS: dict[a.FileKind, str] = {
    "png": r"png|image/\*",
    "jpeg": r"jpe?g|image/\*",
    "json": "json",
    "csv": "csv|excel",
    "txt": r"txt|text/|\.md|\.log",
    "pdf": "pdf",
}


def upload(control: Control, accept: str, tries: int) -> a.Upload:
    kinds = [kind for kind, pattern in _FILE_KINDS.items() if re.search(pattern, accept.lower())]
    kinds = kinds or ["json", *(kind for kind in _FILE_KINDS if kind != "json")]
    return a.Upload(selector=control.selector, frame=control.frame, file=kinds[tries % len(kinds)])


def click(control: Control) -> a.Click:
    return a.Click(selector=control.selector, frame=control.frame)


def option_of(control: Control, variant: int) -> a.Select:
    """The first option often only asks for a choice, or means all of them."""
    if control.kind != "select":
        index = variant + (not control.entry.is_unset)
        return a.Select(selector=control.selector, frame=control.frame, index=index)
    options = [option for option in control.options[:12] if option] or [*control.options, ""]
    after = options.index(control.value) + 1 if control.value in options else variant
    value = options[after % len(options)]
    return a.Select(selector=control.selector, frame=control.frame, value=value)
