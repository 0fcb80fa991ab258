import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES, invoke, write

from appyard.orchestrator.intake.find import find_apps
from appyard.orchestrator.intake.workflows import read_workflows
from appyard.orchestrator.records.faults import AppyardError, InputError
from appyard.orchestrator.records.workflow import Expect, Substep, Workflow
from appyard.orchestrator.sandbox.services import sql
from appyard.orchestrator.workflows import scores
from appyard.orchestrator.workflows.matching import holds
from appyard.orchestrator.workflows.variables import Variables
from appyard.stack_detectors import detect


def suites_in(tmp_path, text, name="w.yaml"):
    return read_workflows(write(tmp_path, {name: text}) / name)


def concluded(*verdicts):
    substeps = [Substep(verdict=verdict) for verdict in verdicts]
    return scores.conclude(Workflow(id="w", steps=()), substeps, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_as_it_was_typed(tmp_path, encoding):
    text = "workflows:\r\n- id: 007\r\n  steps:\r\n  - Verify the total: 5\r\n  - expect: 1.50\r\n  - expect: No\r\n"
    [workflow] = suites_in(tmp_path, text.encode(encoding))[None].workflows
    assert workflow.id == "007"
    assert [*workflow.parts()] == [
        "Verify the total: 5",
        Expect(expect="1.50"),
        Expect(expect="No"),
    ]


def test_the_published_forms_are_read(tmp_path):
    published = "iterations:\n- workflows:\n    A: {id: A, purpose: p, steps: [Sign up]}\n- workflows:\n    B: {steps: [Post]}\n"
    assert [w.id for w in suites_in(tmp_path, published)[None].workflows] == ["A", "B"]
    row = {
        "id": "01",
        "instruction": "i",
        "ui_instruct": [{"task": "Pay.", "expected_result": "Paid."}],
    }
    [workflow] = suites_in(tmp_path, row, "w.jsonl")["01"].workflows
    assert workflow.steps == (("Pay. Expected result: Paid.",),)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("{expcet: Hi}", "line 5: workflow a, step 2: .*did you mean expect"),
        ("{action: click}", "line 5: workflow a, step 2: .*selector"),
        ("{expect: $nothing}", r"line 5: .*no earlier step sets \$nothing"),
        ("{expect: [Hi", "line [56]"),
    ],
)
def test_a_broken_file_names_the_place(tmp_path, step, cause):
    with pytest.raises(InputError, match=cause):
        suites_in(tmp_path, f"workflows:\n- id: a\n  steps:\n  - Open it\n  - {step}\n")


@given(st.text("workflows:-[]{}&*steps id\n\"'$a1", max_size=60))
def test_any_text_is_workflows_or_a_clear_error(tmp_path_factory, text):
    try:
        suites = suites_in(tmp_path_factory.getbasetemp(), f"workflows:\n- steps:\n  - {text}")
    except InputError as error:
        cause = str(error)
    else:
        cause = "w.yaml" if all(suite.workflows for suite in suites.values()) else ""
    assert "w.yaml" in cause


def test_sentences_without_a_model_are_refused_before_anything_starts(tmp_path):
    write(tmp_path, {"app/index.html": "Hi", "w.yaml": "workflows: [{steps: [Sign up]}]"})
    done = invoke("test", tmp_path / "app", "--workflows", tmp_path / "w.yaml")
    assert (done.exit_code, "needs --model" in done.stderr) == (2, True)


@given(st.integers(0, 200), st.integers(1, 30))
def test_a_workflow_passes_with_nine_passes_for_each_failure(passed, failed):
    assert concluded(*["passed"] * passed, *["failed"] * failed).passed == (passed >= 9 * failed)


def test_a_failure_that_follows_the_agents_or_a_services_is_not_the_apps():
    results = [
        concluded("passed"),
        concluded("failed", "unable"),
        concluded("unable", "failed"),
        concluded("unsupported", "failed"),
    ]
    assert [result.fault for result in results] == [None, "app", "agent", "service"]
    assert (scores.score(results), scores.score_without_unable(results)) == (33.33, 50)


@pytest.mark.parametrize(
    ("page", "wanted", "is_there"),
    [
        ("11 likes", "1 like", False),
        ("$5.00", "$5", True),
        ("$5.50", "$5", False),
        ("SIGN\n UP", "Sign up", True),
    ],
)
def test_text_matches_as_a_reader_would(page, wanted, is_there):
    assert holds(page, wanted) == is_there


def test_each_workflow_and_each_user_has_an_address_of_their_own():
    texts = [Variables().fill("$email $second.email", "first").split() for _ in range(2)]
    assert len({*texts[0], *texts[1]}) == 4


def test_sql_is_applied_in_order_with_a_saved_schema_before_the_seed():
    names = ["supabase/seed.sql", "appyard-supabase.sql", "scripts/10_b.sql", "scripts/2_a.sql"]
    assert list(sql.for_supabase(dict.fromkeys(names, b""), ["."])) == names[::-1]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("privileged: true", "privileged"),
        ("network_mode: host", "network"),
        ("devices: [/dev/kvm]", "devices"),
        ("volumes: ['/var/lib:/data']", "/var/lib"),
        ("volumes: ['../..:/data']", r"\.\./\.\."),
    ],
)
def test_a_compose_file_that_reaches_for_the_host_is_refused_by_name(tmp_path, line, name):
    file = shutil.copytree(FIXTURES / "compose", tmp_path / "app") / "docker-compose.yml"
    file.write_text(file.read_text().replace("    expose:", f"    {line}\n    expose:"))
    with find_apps([file.parent]) as [app], pytest.raises(AppyardError, match=f"backend.*{name}"):
        detect(app)


def test_a_compose_files_services_start_in_order_of_need():
    with find_apps([FIXTURES / "compose"]) as [app]:
        members = detect(app).composition.members
    assert [(m.name, m.plan and m.plan.stack) for m in members] == [
        ("db", None),
        ("backend", "node"),
        ("frontend", "vite"),
    ]
