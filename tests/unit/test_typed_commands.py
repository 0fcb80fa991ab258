import pytest
from hypothesis import given
from hypothesis import strategies as st

from appyard.orchestrator.cli.escapes import EscapeFilter
from appyard.orchestrator.live.words import ARGUMENTS, read_action
from appyard.orchestrator.records.actions import ACTION
from appyard.orchestrator.records.faults import InputError


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("click #add", {"selector": "#add"}),
        ("Click  ul > li:nth-child(2) a", {"selector": "ul > li:nth-child(2) a"}),
        (
            "click canvas at=0.5,0.25 dialog=dismiss",
            {"selector": "canvas", "at": (0.5, 0.25), "dialog": "dismiss"},
        ),
        (
            'fill [aria-label="Your name"] Ada O\'Neil  jr',
            {"selector": '[aria-label="Your name"]', "text": "Ada O'Neil  jr"},
        ),
        ("fill 'form input' \"\"", {"selector": "form input", "text": ""}),
        ('fill #q "at=home"', {"selector": "#q", "text": "at=home"}),
        ('drag text="To do" #done', {"selector": 'text="To do"', "to": "#done"}),
        (
            "check #a checked=false frame=#inner",
            {"selector": "#a", "checked": False, "frame": ("#inner",)},
        ),
        ("press ArrowUp hold_ms=500", {"key": "ArrowUp", "hold_ms": 500}),
        ("stroke canvas points=0,0;1,1", {"selector": "canvas", "points": ((0, 0), (1, 1))}),
        ("scroll -200", {"dy": -200}),
        (
            "fill_form #a 1 #b 'x y'",
            {
                "fields": (
                    {"action": "fill", "selector": "#a", "text": "1"},
                    {"action": "fill", "selector": "#b", "text": "x y"},
                )
            },
        ),
        ('{"action": "wait", "ms": 5}', {"ms": 5}),
    ],
)
def test_a_line_reads_as_its_action(line, fields):
    assert read_action(line, None).model_dump(exclude={"action"}) == fields


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("relaod", "did you mean `reload`"),
        ("fill #a", "usage: fill SELECTOR TEXT"),
        ("back 2", "usage: back"),
        ("wait soon", "ms"),
        ("{", "not JSON"),
    ],
)
def test_a_bad_line_is_explained(line, message):
    with pytest.raises(InputError, match=message):
        read_action(line, None)


def test_every_action_can_be_typed():
    assert set(ACTION.json_schema()["discriminator"]["mapping"]) == {*ARGUMENTS, "skip"}


@given(st.text(st.characters(exclude_characters='"', exclude_categories=["Cs"])))
def test_quoted_text_arrives_unchanged(text):
    assert read_action(f'fill #a "{text}"', None).text == text


@given(st.integers(1, 9))
def test_a_shell_may_colour_the_terminal_and_not_command_it(size):
    output = "\x1b[1;31mé\x1b[K\r\n\x1b]0;title\x07\x1b[6n\x1b[?1049h\x9b".encode()
    escapes = EscapeFilter()
    shown = "".join(escapes.filter(output[n : n + size]) for n in range(0, len(output), size))
    assert shown == "\x1b[1;31mé\x1b[K\r\n" + r"\x1b]0;title" + "\x07" + r"\x1b[6n\x1b[?1049h\x9b"
