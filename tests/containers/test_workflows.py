import json

import pytest
from model_server import act, call, model_server
from support import EXAMPLES, FIXTURES, appyard, click, write

from appyard.orchestrator.records.run_folder import RunFolder

SHOP = """<h1>Shop</h1><p id=n>0 items</p>
<button onclick="n.textContent = (localStorage.n = +(localStorage.n ?? 0) + 1) + ' items'">Add</button>"""


def results_of(tmp_path, apps, workflows, *options, code=0):
    if isinstance(workflows, dict):
        flows = [{"id": name, "steps": steps} for name, steps in workflows.items()]
        workflows = write(tmp_path, {"w.yaml": {"workflows": flows}}) / "w.yaml"
    if isinstance(apps, dict):
        apps = write(tmp_path / "apps", apps)
    done = appyard("test", apps, "--workflows", workflows, "--out", tmp_path / "run", *options)
    assert done.returncode == code, done.stdout + done.stderr
    run = RunFolder(tmp_path / "run")
    return {name: run.app(name).result() for name in run.app_ids()}


def failures(result):
    return {
        workflow.id: next((s.text, s.detail) for s in workflow.substeps if s.verdict != "passed")
        for workflow in result.workflows
        if not workflow.passed
    }


def report(verdict, **evidence):
    return call("report", {"verdict": verdict, **evidence})


def test_the_microblog_fails_just_the_workflows_that_its_defects_touch(tmp_path):
    results = results_of(tmp_path, EXAMPLES, EXAMPLES / "workflows")
    sound, flawed = results.pop("sound--microblog"), results.pop("flawed--microblog")
    assert not results
    assert (failures(sound), sound.score) == ({}, 100)
    assert len(sound.workflows) >= 20
    assert sound.services == ["supabase", "mail", "stripe"]
    assert sound.coverage.functions.share > 0.95
    assert sound.server_coverage.functions.share == 1
    defects = map(json.loads, (EXAMPLES / "defects.jsonl").read_text().splitlines())
    assert set(failures(flawed)) == {name for d in defects for name in d.get("workflows", ())}
    trace = RunFolder(tmp_path / "run").app("flawed--microblog").trace()
    assert any("$500" in mail.text for step in trace for mail in step.mail)
    board = json.loads(appyard("leaderboard", tmp_path / "run", "--json").stdout.splitlines()[0])
    assert (board["model"], board["workflow_score"]) == ("sound", 100)
    assert "Without unable" in (tmp_path / "run/report/index.html").read_text()


def test_a_compose_app_passes_with_both_kinds_of_coverage(tmp_path):
    [result] = results_of(
        tmp_path, FIXTURES / "compose", FIXTURES / "compose/workflows.yaml"
    ).values()
    assert (result.stack, result.status, failures(result)) == ("compose", "ok", {})
    for side, ran, unrun in (("", "add", "clear"), ("server-", "addNote", "clearNotes")):
        path = tmp_path / f"run/apps/compose/coverage/{side}coverage-final.json"
        files = json.loads(path.read_text()).values()
        calls = {fn["name"]: file["f"][i] for file in files for i, fn in file["fnMap"].items()}
        assert (calls[ran], calls[unrun]) == (1, 0)


def test_the_rule_of_ninety_percent_fresh_contexts_and_an_app_that_does_not_deploy(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("APPYARD_EXPECT_TIMEOUT", "0.2")
    right, wrong = {"expect": "Shop"}, {"expect": "Basket"}
    add = [click("button"), {"expect": "1 items"}]
    workflows = {
        "nine-of-ten": [wrong, *[right] * 9],
        "eight-of-nine": [wrong, *[right] * 8],
        "add": add,
        "add-again": [*add, {"user": "other"}, *add, {"expect_no": "2 items"}],
        "read": [{"read": "h1", "into": "name"}, {"expect": "$name"}],
    }
    broken = {"scripts": {"start": "node -e \"throw Error('no luck')\""}}
    apps = {"a/shop/index.html": SHOP, "b/shop/package.json": broken}
    results = results_of(tmp_path, apps, workflows)
    assert (list(failures(results["a--shop"])), results["a--shop"].score) == (["eight-of-nine"], 80)
    failed = results["b--shop"]
    assert (failed.status, failed.score, len(failures(failed))) == ("app_failed", 0, 5)
    assert "no luck" in (tmp_path / "run/apps/b--shop/logs/server.log").read_text()

    rows = "app,workflow,substep,label\na--shop,add,1,pass\na--shop,nine-of-ten,1,PASS\n"
    labels = write(tmp_path, {"labels.csv": rows}) / "labels.csv"
    agreed = json.loads(appyard("agree", tmp_path / "run", "--labels", labels, "--json").stdout)
    assert (agreed["labels"], agreed["agreed"], agreed["wrongly_failed"]) == (2, 1, 1)

    stamp = (tmp_path / "run/apps/a--shop/result.json").stat().st_mtime_ns
    results_of(tmp_path, tmp_path / "apps", workflows)
    assert (tmp_path / "run/apps/a--shop/result.json").stat().st_mtime_ns == stamp


def test_sentences_need_checked_evidence_and_the_agents_failures_are_told_apart(
    tmp_path, monkeypatch
):
    replies = [
        act("click", "Add"),
        report("passed", quote="7 items"),
        report("passed", quote="1 items"),
        report("failed", absent="Checkout", reason="there is no such button"),
        report("unable", reason="lost"),
        report("unable", reason="lost again"),
    ]
    workflows = {
        "add": ["Add an item"],
        "pay": ["Check out"],
        "odd": ["Juggle", {"expect": "Shop"}],
    }
    with model_server(monkeypatch, replies) as seen:
        [result] = results_of(
            tmp_path, {"index.html": SHOP}, workflows, "--model", "openai-chat:scripted"
        ).values()
    add, pay, odd = result.workflows
    assert [w.fault for w in result.workflows] == [None, "app", "agent"]
    assert (add.substeps[0].quote, add.substeps[0].step) == ("1 items", 1)
    assert "wasn't shown" in seen.tester[2]["messages"][-1]["content"]
    assert (pay.substeps[0].absent, odd.substeps[0].attempts) == ("Checkout", 2)
    assert (result.score, result.score_without_unable) == pytest.approx((33.33, 66.67))
    assert result.exploration.usage["agent"].calls == 6
    assert "localStorage" not in json.dumps(seen.tester)
