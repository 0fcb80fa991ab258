from hypothesis import given
from hypothesis import strategies as st

from appyard.orchestrator.records.actions import ACTION, Click
from appyard.orchestrator.records.trace import Edge, Graph, State
from appyard.orchestrator.states.graph import to_dot
from appyard.orchestrator.states.identity import essence
from appyard.orchestrator.states.outline import difference, outline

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
