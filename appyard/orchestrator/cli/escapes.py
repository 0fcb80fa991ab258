"""What a shell in an app's container may do to the user's terminal: colour, move and erase."""

import codecs
import re

from ..records.text import printable

_ALLOWED = re.compile(r"(\x1b\[[0-9;]*[@A-HJKPm]|[\r\x07\x08])")
_HARMLESS_TO_DROP = re.compile(r"\x1b\[\?2004[hl]|\x1b\(B")
_UNFINISHED = re.compile(r"\x1b(\[[0-9;?]{0,32}|\()?\Z")


class EscapeFilter:
    """Any other sequence, as to set the clipboard or ask a question, is spelled out."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""

    def filter(self, output: bytes) -> str:
        text, self._unfinished = self._unfinished + self._decoder.decode(output), ""
        if tail := _UNFINISHED.search(text):
            text, self._unfinished = text[: tail.start()], tail[0]
        pieces = _ALLOWED.split(_HARMLESS_TO_DROP.sub("", text))
        return "".join(piece if n % 2 else printable(piece) for n, piece in enumerate(pieces))
