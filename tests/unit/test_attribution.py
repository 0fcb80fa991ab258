"""Who is at fault when an install, a build or a server fails."""

from pathlib import Path

import pytest
import yaml

from appyard.orchestrator.pipeline.attribution import attribute
from appyard.orchestrator.records.facts import Facts
from appyard.orchestrator.records.faults import Failure, FailureCode

TABLE = [
    row
    for path in sorted((Path(__file__).parent / "failures").glob("*.yaml"))
    for row in yaml.safe_load(path.read_text())
]


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row["name"])
def test_real_output_is_put_down_to_the_right_party(row):
    code = FailureCode.PAGE_FAILED if row["stage"] == "load" else FailureCode.EXITED
    blame = attribute(Failure(row["stage"], code, "", row["output"]), Facts(**row.get("facts", {})))
    assert blame.status == row["expected"], blame
    assert bool(blame.limitation) == (blame.status == "unsupported")


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Resolved, downloaded and extracted [512]\nerror: No version matching 9", "app_failed"),
        ("error: GET /a - 404\nerror: GET /b - 429", "harness_failed"),
        ("something never seen before", "harness_failed"),
    ],
)
def test_a_failed_install_is_the_apps_only_on_clear_evidence(output, status):
    assert attribute(Failure("install", FailureCode.EXITED, "", output), Facts()).status == status


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Error: Missing publishableKey", "unsupported"),
        ("Error: Invalid post id", "app_failed"),
        ("SyntaxError: Invalid or unexpected token", "app_failed"),
        ('TypeError: x is undefined\n 3 | <input placeholder="Name">', "app_failed"),
    ],
)
def test_a_defect_is_not_mistaken_for_a_missing_secret(output, status):
    facts = Facts(placeholders={"API_KEY": "placeholder000"})
    assert attribute(Failure("serve", FailureCode.EXITED, "", output), facts).status == status


@pytest.mark.parametrize(
    ("code", "idle", "overloaded"),
    [
        (FailureCode.TIMED_OUT, "app_failed", "harness_failed"),
        (FailureCode.PAGE_HUNG, "app_failed", "harness_failed"),
        (FailureCode.EXITED, "app_failed", "app_failed"),
        (FailureCode.MALFORMED, "app_failed", "app_failed"),
        (FailureCode.RESOURCE_LIMIT, "unsupported", "unsupported"),
    ],
)
def test_an_overloaded_machine_excuses_only_slowness(code, idle, overloaded):
    failure = Failure("build", code, "it failed")
    assert attribute(failure, Facts()).status == idle
    assert attribute(failure, Facts(is_overloaded=True)).status == overloaded


@pytest.mark.parametrize(
    ("path", "status"), [("my-ui/a.css", "unsupported"), ("./my-ui.css", "app_failed")]
)
def test_a_missing_file_is_ours_only_if_it_is_in_a_package_that_we_left_out(path, status):
    output = f"[vite:css] [postcss] ENOENT: no such file or directory, open '{path}'"
    facts = Facts(left_out={"my-ui": "github:a/my-ui"})
    assert attribute(Failure("build", FailureCode.EXITED, "", output), facts).status == status
