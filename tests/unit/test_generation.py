import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import model_server
from support import invoke, write

from appyard.orchestrator.generate.workspace.copying import is_plain
from appyard.orchestrator.intake.find import find_apps
from appyard.orchestrator.report.generation_stats import pareto

REPLY = "index.html\n```html\n<!doctype html><p>Hi</p>\n```\napp.js\n```js\nlet a\n```"


@pytest.fixture
def one_shot(tmp_path, monkeypatch):
    def one_shot(*options, requirement="Greet.", reply=REPLY):
        write(tmp_path, {"t.jsonl": {"id": "../a b", "requirement": requirement}})
        with model_server(monkeypatch, hint=reply) as seen:
            given = ["--tasks", tmp_path / "t.jsonl", "--out", tmp_path / "out", "--one-shot"]
            done = invoke("generate", *given, "--model", "openai-chat:a/b", *options, "--json")
        return done, seen.adviser

    return one_shot


def test_one_shot_writes_each_sample_once_with_its_labels(one_shot, tmp_path):
    done, asked = one_shot("openai-chat:c", "--samples", 2)
    assert (done.exit_code, len(asked)) == (0, 4)
    assert {json.loads(line)["files"] for line in done.stdout.splitlines()} == {2}
    with find_apps([tmp_path / "out"]) as apps:
        assert [(app.model, app.task, app.sample) for app in apps] == [
            (model, "../a b", sample)
            for model in ("openai-chat-a-b", "openai-chat-c")
            for sample in "12"
        ]
        assert sorted(path.name for path in apps[0].folder.iterdir()) == ["app.js", "index.html"]
    assert len(one_shot("openai-chat:c", "--samples", 3)[1]) == 2


@pytest.mark.parametrize(
    ("options", "requirement", "cause"),
    [((), "Wave.", "another requirement"), (("--samples", 2), "Greet.", "without --samples")],
)
def test_a_written_app_is_never_written_over(one_shot, options, requirement, cause):
    one_shot()
    done, asked = one_shot(*options, requirement=requirement)
    assert (done.exit_code, asked) == (2, [])
    assert cause in done.stderr


def test_a_reply_cannot_write_outside_its_folder(one_shot, tmp_path):
    done, _ = one_shot(reply=f"{REPLY}\n../../../x.js\n```js\n1\n```")
    assert "outside" in json.loads(done.stdout)["left_out"][0]
    assert list(tmp_path.rglob("x.js")) == []


@given(st.text("./a\0", max_size=8))
def test_a_plain_path_stays_inside(tmp_path_factory, path):
    top = tmp_path_factory.getbasetemp().resolve()
    assert not is_plain(path) or top in (top / path).resolve().parents


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=8))
def test_the_pareto_front_rises_with_cost_and_holds_the_best(pairs):
    costs, scores = ({str(n): pair[i] for n, pair in enumerate(pairs)} for i in (0, 1))
    front = sorted({(p.cost, p.score) for p in pareto(costs, scores) if p.is_on_front})
    for values in zip(*front, strict=True):
        assert list(values) == sorted(set(values))
    assert (front[0][0], front[-1][1]) == (min(costs.values()), max(scores.values()))
