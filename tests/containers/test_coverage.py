import shutil
from collections import Counter

from support import FIXTURES, click, wait

from appyard.orchestrator.records.actions import ACTION

JOURNEY = FIXTURES / "journey"


async def run_under_chromiums_coverage(sandbox, script):
    """`(file, line, name)` of each function that V8 says has run."""
    page = sandbox.session.page
    await page.goto("about:blank")
    devtools = await page.context.new_cdp_session(page)
    first_lines = {}
    devtools.on(
        "Debugger.scriptParsed", lambda e: first_lines.update({e["scriptId"]: e["startLine"]})
    )
    await devtools.send("Debugger.enable")
    await devtools.send("Profiler.enable")
    await devtools.send("Profiler.startPreciseCoverage", {"callCount": True})
    for action in [{"action": "open"}, *script]:
        assert (await sandbox.session.perform(ACTION.validate_python(action))).outcome == "done"

    ran = []
    for entry in (await devtools.send("Profiler.takePreciseCoverage"))["result"]:
        if not entry["url"].startswith("http://localhost"):
            continue
        source = await devtools.send("Debugger.getScriptSource", {"scriptId": entry["scriptId"]})
        text = source["scriptSource"]
        for function in entry["functions"]:
            name, extent = function["functionName"], function["ranges"][0]
            is_top_level = not name and extent["startOffset"] == 0
            # V8 makes up functions such as <instance_members_initializer>.
            if extent["count"] and not is_top_level and not name.startswith("<"):
                line = first_lines[entry["scriptId"]] + text.count("\n", 0, extent["startOffset"])
                ran.append((entry["url"].rpartition("/")[2] or "index.html", line + 1, name))
    return ran


async def test_functions_run_are_those_that_chromium_sees_in_the_plain_page(evaluate, sandbox_of):
    script = [click("#plain"), click("#entities"), click("#bare"), click("#shapes")]
    async with sandbox_of(FIXTURES / "syntax", "black_box") as plain:
        theirs = await run_under_chromiums_coverage(plain, script)
        shown = await plain.session.page.inner_text("#out")
    evidence = await evaluate(FIXTURES / "syntax", script)

    ours = [
        (path, function["decl"]["start"]["line"])
        for path, file in evidence.istanbul.items()
        for number, function in file["fnMap"].items()
        if file["f"][number]
    ]
    assert Counter(ours) == Counter((path, line) for path, line, _ in theirs)
    assert (len(ours), evidence.result.coverage.functions.total) == (22, 32)
    assert shown in evidence.last_dom


async def test_functions_run_are_those_that_chromium_sees_in_the_plain_bundle(evaluate, sandbox_of):
    script = [click("#greet"), click("#increment"), click("#lazy")]
    async with sandbox_of(FIXTURES / "vite-mix", "black_box") as plain:
        theirs = await run_under_chromiums_coverage(plain, script)
    evidence = await evaluate(FIXTURES / "vite-mix", script)

    ours = {name for name, calls in evidence.calls.items() if calls}
    assert ours == {name for *_, name in theirs if name.startswith("app") and name[3:4].isupper()}
    assert ours == {"appGreet", "appIncrement", "appOpenRoute", "appRoute"}
    assert "Hello Vue" in evidence.last_dom
    assert "count 1 double 2" in evidence.last_dom


async def test_the_denominator_has_unopened_routes_and_not_unimported_files(evaluate):
    evidence = await evaluate(FIXTURES / "vite-mix", [click("#work"), wait(300)])
    assert evidence.calls["appRoute"] == 0
    assert evidence.calls["appInWorker"] == 1
    assert evidence.excluded == {
        "public/stray.js": "unused",
        "src/components/orphan.ts": "unused",
        "vite.config.js": "tooling",
    }
    greet = evidence.istanbul["src/components/Greeter.vue"]["fnMap"]["0"]
    assert (greet["name"], greet["decl"]["start"]) == ("appGreet", {"line": 12, "column": 9})


async def test_a_static_app_is_not_measured_on_libraries_or_leftovers(evaluate):
    evidence = await evaluate({
        "index.html": '<script src="app.js"></script><script src="chart.min.js"></script><a href="about">',
        "about.html": "<script>function about() {}</script>",
        "app.js": "/** @license SPDX-License-Identifier: MIT */ /* istanbul ignore file */ function own() {}" + " " * 20_000,
        "chart.min.js": "function library() {}",
        "old.js": "function old() {}",
        "backup.html": "<script>function backup() {}</script>",
    })  # fmt: skip
    assert evidence.calls == {"own": 0, "about": 0}
    assert evidence.excluded == {
        "chart.min.js": "vendored",
        "old.js": "unused",
        "backup.html": "unused",
    }


async def test_counts_survive_reloads_and_navigation(evaluate):
    script = [click("#count"), click("#reload"), click("#count"), {"action": "reload"}]
    script += [click("#count"), click("#leave"), {"action": "back"}, click("#count")]
    evidence = await evaluate(JOURNEY, script)
    expected = {"count": 4, "reloadPage": 1, "leave": 1, "afterLeaving": 1, "onPageHide": 3}
    expected |= {"onSecondPage": 1, "neverOnSecondPage": 0}
    assert {name: evidence.calls[name] for name in expected} == expected


async def test_counts_come_from_frames_popups_and_workers(evaluate):
    script = [
        click("#inside", frame=["#frame"]),
        click("#inside", frame=["#boxed"]),
        click("#drop"),
    ]
    script += [click("#popup"), click("#bye"), click("#work"), wait(1000)]
    evidence = await evaluate(JOURNEY, script)
    assert [step.outcome for step in evidence.trace] == ["done"] * 8
    names = ["inFrame", "inBoxedFrame", "lastWords", "closeItself", "inWorker", "inModuleWorker"]
    names += ["inImported", "inSharedWorker", "inServiceWorker"]
    assert {name: evidence.calls[name] for name in names} == dict.fromkeys(names, 1)


async def test_a_step_records_only_the_counters_that_changed(evaluate):
    evidence = await evaluate(JOURNEY, [click("#count"), wait(0), click("#count")])
    _, first, idle, second = evidence.trace
    assert list(first.counts.values()) == [1, 1, 1]  # The handler, its statement, and `count`.
    assert idle.counts == {}
    assert second.counts == first.counts
    assert [step.coverage.functions.covered for step in evidence.trace] == [0, 2, 2, 2]


async def test_nyc_reads_the_coverage_file(evaluate, sandbox_of, tmp_path):
    evidence = await evaluate(FIXTURES / "syntax", [click("#shapes")])
    reader = shutil.copytree(evidence.path, tmp_path / "reader")
    (reader / "index.html").touch()
    (reader / "package.json").write_text(
        '{"scripts": {"build": "vite build"},'
        ' "devDependencies": {"nyc": "17.1.0", "vite": "8.4.5"}}'
    )
    async with sandbox_of(reader, "black_box") as sandbox:
        command = "cd source && ../node_modules/.bin/nyc report --cwd . --temp-dir ../coverage -e .js -e .html"
        report = await sandbox.server.run(f"{command} -r text-summary -r html")
    assert report.code == 0, report.output
    for name, tally in evidence.result.coverage:
        line = next(line for line in report.output.splitlines() if line.startswith(name.title()))
        assert f"( {tally.covered}/{tally.total} )" in line
