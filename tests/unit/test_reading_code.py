"""What the explorers and the findings make of source text."""

import pytest

from appyard.orchestrator.code import Code
from appyard.orchestrator.explore.guided.keys import keys_in
from appyard.orchestrator.pipeline.dead_controls import changes_nothing
from appyard.orchestrator.records.coverage import CoverageMap
from appyard.orchestrator.records.view import Handler


def code_of(source, names=()):
    """Line N is the function `names[N]`, with the counter N."""
    functions = []
    for index, name in enumerate(names):
        end = {"line": index + 1, "column": len(source.split("\n")[index])}
        span = {"start": {"line": index + 1, "column": 0}, "end": end}
        functions.append({"counter": index, "name": name, "decl": span, "loc": span})
    file = {"path": "a.js", "functions": functions, "statements": [], "branches": []}
    return Code(CoverageMap(counters=9, files=[file], excluded=[]), {"a.js": source.encode()})


def test_promise_follows_calls_and_shrinks_with_distance_and_with_what_ran():
    code = code_of("{ save() }\n{ store(); save() }\n{}\n{}", ["click", "save", "store", "other"])
    handler = Handler(event="click", key="0", counter=0)
    assert code.promise(handler) == pytest.approx(1 + 0.7 + 0.49)
    assert code.promise(Handler(event="click", key="h", calls=("store",))) == 1
    code.ran |= {0, 1}
    assert code.promise(handler) == pytest.approx(0.49)


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        ("if (e.key === 'Enter') a(); else if (e.key == ' ') b()", ["Enter", "Space"]),
        ("switch (e.code) { case 'KeyW': case 'ArrowUp': up() }", ["KeyW", "ArrowUp"]),
        ("if (e.keyCode === 37 || e.which == 65) left()", ["ArrowLeft", "a"]),
        ("if (keys.arrowleft || keys['d']) go()", ["ArrowLeft", "d"]),
        ("if (e.key.toLowerCase() === 's' && e.metaKey) save()", ["Control+s"]),
        (
            "if (e.ctrlKey) {\n if (e.key === 'b') { b() }\n}\nif (e.key === 'c') c()",
            ["Control+b", "c"],
        ),
        ("if (e.key === 'Enter' && !e.shiftKey) send()", ["Enter"]),
        ("const title = 'Entered'; mode === 'x'", []),
    ],
)
def test_keys_are_read_from_the_code(source, keys):
    code = code_of(source)
    assert [key for key, _ in keys_in(code, code.whole_files()[0])] == keys


@pytest.mark.parametrize(
    "body",
    [
        "{}",
        "{ // later: save()\n}",
        "{ e.preventDefault(); console.log('a = b()') }",
        "setOpen(open)",
    ],
)
def test_a_handler_that_surely_does_nothing(body):
    assert changes_nothing(body)


@pytest.mark.parametrize(
    "body",
    [
        "{ mode = 1 }",
        "n++",
        "setOpen(false)",
        "rows.sort(byName)",
        "sound?.play()",
        "table[key]()",
        "save?.()",
    ],
)
def test_a_handler_that_may_do_something(body):
    assert not changes_nothing(body)
