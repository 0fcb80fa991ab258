"""Words taken from a page, to search for or to type back."""

import re
from html import unescape

from ...records.view import View
from ...states.outline import visible

_TEXT_LINE = re.compile(r"(?m)^[^<\n].*")
_WORD = re.compile(r"[^\W\d_]{4,12}|[^\W -~]{2}")


def _passages(view: View) -> list[str]:
    """What the page shows. Text that is styled a letter or a word at a time is joined again."""
    runs = re.split(r"\n(?!</?(?:span|mark|b|i|em|strong)\b)<[^\n]*", visible(view.dom))
    pieces = (
        _TEXT_LINE.findall(unescape(re.sub(r"(<span.*>\n)(?=</span)", r"\1 \n", run)))
        for run in runs
    )
    return [("" if all(len(p) == 1 for p in run) else " ".join(run)) for run in pieces]


def passage(view: View) -> str:
    """The longest text on the page."""
    return max(_passages(view), key=len)[:600] or "Sample"


def search_words(view: View, own_text: str) -> list[str]:
    """One from an item's name, and then one that only a description has, if there is such.

    A page that lists nothing yet may be a search of everything, and so of the tester's `own_text`.
    """
    dom = visible(view.dom).partition("<body")[2].partition("\n<footer")[0]
    for tags in ("h3|h4", "td|li|h2"):
        if len(names := _first_words(_texts_in(dom, tags))) > 1:
            titles = " ".join(_texts_in(dom, r"h\d")).casefold()
            told = (max(_WORD.findall(text), key=len, default="") for text in _texts_in(dom, "p"))
            deeper = [word for word in told if word.casefold() not in titles]
            return [*_middle(names), *_middle(deeper)]
    return _first_words([own_text]) or _middle(_first_words(_texts_in(dom, r"\w+"))) or ["a"]


def _texts_in(dom: str, tags: str) -> list[str]:
    return [*map(unescape, re.findall(rf"<(?:{tags})\b.*\n(?:<[^/].*\n){{0,3}}([^<\n].*)", dom))]


def _first_words(texts: list[str]) -> list[str]:
    return [found[0] for text in texts if (found := _WORD.search(text))]


def _middle(words: list[str]) -> list[str]:
    """The ends of a page hold its heading and its footer."""
    return words[len(words) // 2 :][:1]
