import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES, click, write

from appyard.orchestrator.cli import main
from appyard.orchestrator.intake.json_lines import read_script
from appyard.orchestrator.intake.tasks import read_tasks
from appyard.orchestrator.records.actions import Click, Fill
from appyard.orchestrator.records.faults import InputError
from appyard.orchestrator.records.settings import load_settings
from appyard.orchestrator.records.text import printable


@given(
    text=st.text(st.characters(codec="utf-8")),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
    separator=st.sampled_from(["\n", "\r\n", "\r", "\n\n  \n", "\n# a note\n", ",\n"]),
    indent=st.sampled_from([None, 2]),
)
def test_a_script_reads_the_same_however_it_was_saved(
    tmp_path_factory, text, encoding, separator, indent
):
    actions = [click("#a"), {"action": "fill", "selector": "#b", "text": text}]
    path = tmp_path_factory.getbasetemp() / "script.jsonl"
    lines = [json.dumps(action, indent=indent, ensure_ascii=False) for action in actions]
    path.write_bytes(separator.join(lines).encode(encoding))
    assert read_script(path) == [Click(selector="#a"), Fill(selector="#b", text=text)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"action": "click"', "not JSON"),
        ('{"action": "clik"}', "'clik'"),
        ('{"action": "fill", "selector": "#a"}', "text: Field required"),
        ('{"action": "wait", "ms": 5, "sec": 1}', "sec"),
    ],
)
def test_a_bad_script_names_its_line(tmp_path, line, cause):
    write(tmp_path, {"s.jsonl": f'{{"action": "back"}}\n\n{line}\n'})
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_script(tmp_path / "s.jsonl")


def test_every_example_has_a_task_with_all_kinds_of_criteria():
    tasks = read_tasks(EXAMPLES / "tasks.jsonl")
    for variant in ("sound", "flawed"):
        assert {path.name for path in (EXAMPLES / variant).iterdir()} == set(tasks)
    assert {len({c.kind for c in task.criteria}) for task in tasks.values()} == {3}


def test_a_criterions_kind_is_read_however_it_was_typed(tmp_path):
    task = {"id": 7, "requirement": "r", "criteria": [{"kind": " Visual.", "text": "t"}]}
    assert (
        read_tasks(write(tmp_path, {"t.jsonl": task}) / "t.jsonl")["7"].criteria[0].kind == "visual"
    )


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"appyard.toml": "\ufeffsteps = 1\r\nseed = 1\r\njobs = 1"}))
    monkeypatch.setenv("APPYARD_STEPS", "2")
    monkeypatch.setenv("APPYARD_SEED", "2")
    settings = load_settings(steps=3, seed=None)
    assert (settings.steps, settings.seed, settings.jobs, settings.memory) == (3, 2, 1, 2048)


@pytest.mark.parametrize(
    ("files", "arguments", "cause"),
    [
        ({"appyard.toml": "step = 1"}, ["app"], "did you mean 'steps'"),
        ({"appyard.toml": "steps ="}, ["app"], "appyard.toml"),
        ({}, ["app", "--jobs", "0"], "jobs"),
        ({}, ["app", "gone"], "gone does not exist"),
        ({}, ["app", "--script", "gone.jsonl"], "gone.jsonl: No such file"),
        ({"s.jsonl": ""}, ["app", "--script", "s.jsonl"], "holds no actions"),
        ({"old/result": ""}, ["app", "--out", "old"], "neither a run folder nor empty"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(tmp_path, monkeypatch, files, arguments, cause):
    monkeypatch.chdir(write(tmp_path, {"app/index.html": "", **files}))
    done = CliRunner().invoke(main, ["run", *arguments])
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_detect_prints_a_json_line_for_each_app():
    done = CliRunner().invoke(main, ["detect", str(EXAMPLES), "--json"])
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    kanban = next(line for line in lines if line["id"] == "sound--kanban")
    assert len(lines) == 12
    assert [kanban[key] for key in ("model", "task", "stack", "root")] == [
        "sound",
        "kanban",
        "vite",
        ".",
    ]


@given(st.text(st.characters(max_codepoint=0xFF)))
def test_printed_text_has_no_control_characters(text):
    assert all(c in "\n\t" or not (c < " " or "\x7f" <= c <= "\x9f") for c in printable(text))
