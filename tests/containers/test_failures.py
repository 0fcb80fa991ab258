from support import click


def built_by(command, **more):
    """An app whose build is a shell command. Its config file marks it as Vite, with no install."""
    manifest = {"scripts": {"build": command, "dev": "vite"}, **more}
    page = "<p>Served</p><script src='app.js'></script>"
    return {"package.json": manifest, "page.txt": page, "app.js": "function start() {}"}


PUBLISH = "mkdir dist && cp page.txt dist/index.html && cp app.js dist"


async def test_a_build_that_only_counters_break_runs_plain(evaluate):
    evidence = await evaluate(built_by(f"! grep -q __coverage__ app.js && {PUBLISH}"))
    result = evidence.result
    assert (result.status, result.mode, result.coverage) == ("ok", "black_box", None)
    assert result.reason.startswith("build: ")
    assert "Served" in evidence.last_dom


async def test_a_page_that_only_counters_break_runs_plain(evaluate):
    page = "<script>if (String(() => 1) !== '() => 1') throw Error('tampered')</script>"
    result = (await evaluate({"index.html": page})).result
    assert (result.status, result.mode, result.errors) == ("ok", "black_box", [])
    assert "tampered" in result.reason


async def test_an_error_that_the_plain_page_has_too_is_the_apps(evaluate):
    page = "<button id=b onclick='missing()'>b</button><script>null.x</script>"
    result = (await evaluate({"index.html": page}, [click("#b"), click("#b")])).result
    assert (result.status, result.mode) == ("ok", "instrumented")
    assert [(error.message[:14], error.step) for error in result.errors] == [
        ("TypeError: Can", 0),
        ("ReferenceError", 1),
    ]


async def test_a_build_that_fails_plain_is_the_apps_failure(evaluate):
    evidence = await evaluate(built_by("node -e 'require(`./gone`)'"))
    assert evidence.result.status == "app_failed"
    assert "Cannot find module './gone'" in evidence.result.reason
    assert "./gone" in (evidence.path / "logs/build-plain.log").read_text()


async def test_a_build_that_hangs_is_stopped_and_named(evaluate):
    result = (await evaluate(built_by("sleep 600"), build_timeout=2)).result
    assert result.status == "app_failed"
    assert result.reason == "build: `sleep 600` timed out after 2 s (build_timeout)"


async def test_a_build_that_waits_for_ever_is_stopped_long_before_its_deadline(evaluate):
    result = (await evaluate(built_by("sleep 600"), idle_timeout=2)).result
    assert result.status == "app_failed"
    assert result.reason.endswith("doing nothing for 2 s (idle_timeout)")


async def test_a_build_that_needs_more_memory_is_not_the_apps_failure(evaluate):
    hog = "node -e 'const a = []; for (let i = 0; i < 40; i++) a.push(Buffer.alloc(2e7, 1))'"
    result = (await evaluate(built_by(hog), build_memory=300, disk=50)).result
    assert result.status == "unsupported"
    assert "build_memory" in result.reason


async def test_a_hang_that_only_the_counters_cause_is_not_held_against_the_app(evaluate):
    page = "<button onclick='while (window.__coverage__);'>Ours</button><a onclick='while (true);'>Its own</a>"
    ours = await evaluate({"index.html": page}, [click("button")], step_timeout=1)
    assert (ours.trace[1].outcome, ours.result.findings, ours.result.errors) == ("hung", [], [])
    its_own = await evaluate({"index.html": page}, [click("a")], step_timeout=1)
    assert [finding.kind for finding in its_own.result.findings] == ["hang"]


async def test_a_page_in_an_endless_loop_is_stopped_and_named(evaluate):
    result = (
        await evaluate(
            {
                "index.html": "<script>const next = (i) => i;\nfor (let i = 0; i < 9; )\n  i = next(next(i));</script>"
            },
            load_timeout=2,
        )
    ).result
    assert result.status == "app_failed"
    assert (
        result.reason
        == "load: the page did not respond for 2 s, as in an endless loop, at index.html:3"
    )


async def test_exploring_goes_on_after_a_handler_that_never_returns(evaluate):
    page = """<button id=spin onclick="spin()">spin</button><button id=ok onclick="fine()">ok</button>
              <script>function spin() { for (;;); } function fine() {}</script>"""
    evidence = await evaluate({"index.html": page}, [click("#spin"), click("#ok")], step_timeout=1)
    assert [step.outcome for step in evidence.trace] == ["done", "hung", "done"]
    assert evidence.calls == {"onclick": 1, "spin": 1, "fine": 1}
    [error] = evidence.result.errors
    assert (error.step, "endless loop" in error.message) == (1, True)


async def test_an_action_that_cannot_be_done_is_ours_and_costs_one_step(evaluate):
    page = "<button id=hidden hidden>x</button><button id=ok>ok</button><a href='https://example.invalid/'>out</a>"
    script = [
        click("#hidden"),
        click("#absent"),
        click("]["),
        {"action": "back"},
        click("a"),
        click("#ok"),
    ]
    evidence = await evaluate({"index.html": page}, script)
    assert [step.outcome for step in evidence.trace[1:]] == ["not_performed"] * 4 + ["done"] * 2
    assert evidence.result.errors == []
    assert "blocked: GET https://example.invalid/" in evidence.adjustments
