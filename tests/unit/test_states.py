import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appyard.orchestrator.browser.fields import holds
from appyard.orchestrator.browser.requests import message_in
from appyard.orchestrator.records.actions import ACTION, Click
from appyard.orchestrator.records.trace import Edge, Graph, State
from appyard.orchestrator.states.changes import difference, unchanged_figures, without_references
from appyard.orchestrator.states.graph import to_dot
from appyard.orchestrator.states.identity import essence
from appyard.orchestrator.states.outline import outline

DOM = """<body class="page">
<h1>
Shop &lt;/page>
</h1>
<div hidden="">
<button>
Unseen
</button>
</div>
<button id="b" class="big" ref="e1">
<span>
Buy &quot;it&quot;
</span>
</button>
<input type="text" value="" ref="e2">
</input>
In stock
</body>"""


@given(st.datetimes(), st.uuids(), st.integers(10**12, 2 * 10**12 - 1))
def test_clocks_and_generated_ids_leave_no_mark(moment, uuid, stamp):
    dom = f'<p id="row-{stamp}" class="b a" data-at="{moment}">\n{moment:%I:%M:%S %p}|{moment.isoformat()}Z|{uuid}\n</p>'
    assert essence(f"/note/{stamp}", dom) == "/note/\n<p class=a b>\n||\n</p>"


def test_the_outline_has_what_can_be_read_or_used():
    assert outline(DOM) == [
        'h1 "Shop \\u003c/page>"',
        '[e1] button "Buy \\"it\\""',
        '[e2] input type="text"',
        '"In stock"',
    ]


@given(*[st.lists(st.sampled_from("abcd"))] * 2)
def test_a_difference_accounts_for_every_line(before, after):
    changes = difference(before, after)
    went, came = ([line[2:] for line in changes if line[0] == sign] for sign in "-+")
    assert sorted(before + came) == sorted(after + went)
    assert (changes == []) == (before == after)


def test_an_apps_text_cannot_leave_a_dot_label():
    state = State(
        id="s0", key="", url='http://localhost/"];\nx', first_step=0, dom="", screenshot=None
    )
    edge = Edge(step=1, source="s0", target="s0", action=Click(selector='[a="\\"]'))
    assert to_dot(Graph(states=[state], edges=[edge])).splitlines()[2:4] == [
        r'  s0 [label="s0\n/\"]; x"];',
        r'  s0 -> s0 [label="1: click [a=\"\\\"]"];',
    ]


def test_a_traces_action_is_a_scripts_line():
    line = {
        "action": "fill_form",
        "fields": [{"action": "check", "selector": "#a", "checked": False}],
    }
    assert ACTION.validate_python(line).model_dump(mode="json") == line


def markup(node):
    if isinstance(node, str):
        return node
    tag, children = node
    return "\n".join([f"<{tag}>", *map(markup, children), f"</{tag.split()[0]}>"])


TAGS = [
    "div",
    'div class="row"',
    "span",
    "li",
    "h2",
    "form",
    'button ref="e1"',
    'p ay-marks="loading"',
    'div ay-unseen="off screen"',
]
TREES = st.recursive(
    st.from_regex(r"w[a-c1]{3}", fullmatch=True),
    lambda children: st.tuples(st.sampled_from(TAGS), st.lists(children, max_size=4)),
)


@given(TREES)
def test_an_outline_keeps_every_word_and_control_in_order(tree):
    dom, wanted = markup(tree), r"\bw[a-c1]{3}\b|\be1\b"
    assert re.findall(wanted, "\n".join(outline(dom))) == re.findall(wanted, dom)


def test_a_list_without_list_markup_has_a_line_for_each_row():
    rows = [('div class="row"', [("p", [name]), ('button ref="e1"', ["Buy"])]) for name in "AB"]
    lines = outline(markup(("div", rows)))
    assert without_references(lines) == ['"A" button "Buy"', '"B" button "Buy"']


@pytest.mark.parametrize(
    ("value", "typed", "is_taken"),
    [
        ("(555) 123-4", "5551234", True),
        ("ABC", "abc", True),
        ("12.50", "12.5", True),
        ("43", "482913", False),
        ("5", "-5", False),
        ("15", "1.5", False),
        ("100", "1", False),
        ("oldnew", "new", False),
        ("old", "", False),
        ("", "!?", False),
    ],
)
def test_a_field_may_format_a_value_but_not_change_it(value, typed, is_taken):
    assert holds(value, typed) == is_taken


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{"details": "x", "message": "Taken"}', '{"message": "Taken", "details": "x"}'),
        (
            "<head><title>Error</title></head><pre>Error: no<br> &nbsp; at f (/app/a.js:1:2)</pre>",
            "Error: no",
        ),
        (
            'Traceback (most recent call last):\n  File "a.py", line 1\n    b = c\nKeyError: 3',
            "KeyError: 3",
        ),
        ("Meet at noon", "Meet at noon"),
    ],
)
def test_an_answers_message_has_no_markup_or_stack(body, message):
    assert message_in(body) == message


def test_a_new_order_is_given_whole_and_a_total_that_stayed_is_named():
    assert [line[2:] for line in difference([*"abcd"], [*"dbca"]) if line[0] == "+"] == [*"dbca"]
    before = ['h1 "Bills"', 'li "Tea 3"', 'li "Rent 900"', '"Total" "903"']
    assert unchanged_figures(before, [*before[:2], before[3]]) == ['li "Tea 3"', '"Total" "903"']
