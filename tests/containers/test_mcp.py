import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from model_server import model_server
from steady_apps import built, page
from stored_runs import TASK, sound_judge
from support import APPYARD, appyard, write

from appyard.orchestrator.records.run_folder import RunFolder

SHOP = "<button onclick='secretName(this)'>Add</button><script>function secretName(b) { b.textContent = 'Total 1' } function unused() { return 'hidden text' }</script>"


@asynccontextmanager
async def agent(folder, *options):
    arguments = [*APPYARD[1:], "mcp", *options, "--out", "run"]
    server = StdioServerParameters(
        command=APPYARD[0], args=arguments, cwd=folder, env=dict(os.environ)
    )
    async with Client(server) as client:
        yield client


async def text_of(client, tool, is_error=False, **arguments):
    answer = await client.call_tool(tool, arguments)
    assert answer.is_error == is_error, answer
    return answer.content[0].text


async def test_an_agent_explores_without_the_source_and_its_run_can_be_scored(
    tmp_path, monkeypatch
):
    write(
        tmp_path,
        {
            "apps/m/shop/index.html": SHOP,
            "apps/m/other/index.html": page(1),
            "tasks.jsonl": TASK.model_dump(),
        },
    )
    async with agent(
        tmp_path, "apps", "m--shop", "--tasks", "tasks.jsonl", "--steps", "2"
    ) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["observe", "act", "complete_form", "screenshot", "coverage", "finish"]
        told = [
            await text_of(client, "observe"),
            await text_of(client, "act", True, action="click", ref="e9"),
        ]
        told += [
            await text_of(client, "act", action="click", ref="e1"),
            await text_of(client, "uncovered", True),
        ]
        told += [await text_of(client, "act", action="hover", selector="button")]
        told += [await text_of(client, "act", True, action="reload")]
        assert (await client.call_tool("screenshot", {})).content[0].mime_type == "image/jpeg"
        told += [
            await text_of(client, "finish", summary="It adds."),
            await text_of(client, "observe", True),
        ]
    wanted = [
        '[e1] button "Add"',
        "not on the page",
        "functions 2/3 (+2)",
        "no tool",
        "0 steps are left",
        "no steps",
        "Finished",
        "over",
    ]
    assert [part in text for part, text in zip(wanted, told, strict=True)] == [True] * 8, told
    assert not any("secretName" in text or "hidden text" in text for text in told)
    result = RunFolder(tmp_path / "run").app("m--shop").result()
    assert (result.status, result.model, result.steps, result.exploration.summary) == (
        "ok",
        "m",
        2,
        "It adds.",
    )
    with model_server(monkeypatch, tester=[sound_judge]):
        scored = appyard("score", tmp_path / "run", "--judge", "openai-chat:j")
    assert scored.returncode == 0, scored.stderr
    [score] = RunFolder(tmp_path / "run").app("m--shop").scores()
    assert (score.components["functional"], score.notes) == (100, [])


async def test_an_agent_hands_over_a_form_and_pays_for_its_steps(tmp_path):
    form = """<form onsubmit="out.textContent = `Booked ${city.value} for ${guests.value}`; return false">
    <label>City <input id=city required></label>
    <label>Guests <input id=guests type=number min=7 max=7 required></label>
    <button>Book</button></form><p id=out></p>"""
    write(tmp_path, {"hotel/index.html": form})
    async with agent(tmp_path, "hotel", "--steps", "2") as client:
        await text_of(client, "observe")
        fields = [{"ref": "e1", "text": "Lisbon"}]
        told = await text_of(client, "complete_form", ref="e3", fields=fields)
        again = await text_of(client, "complete_form", True, ref="e3")
    assert "The form was accepted." in told
    assert "Booked Lisbon for 7" in told
    assert "no steps" in again


async def test_a_flag_shows_the_source_and_leaving_keeps_the_evidence(tmp_path):
    write(tmp_path, {"shop/index.html": SHOP})
    async with agent(tmp_path, "shop", "--show-source") as client:
        assert "hidden text" in await text_of(client, "uncovered")
        assert await text_of(client, "source", path="index.html") == SHOP
        await text_of(client, "source", True, path="../run/appyard-run.json")
        await text_of(client, "act", action="click", selector="button")
    result = RunFolder(tmp_path / "run").app("shop").result()
    assert (result.steps, result.exploration.explorer) == (1, "mcp-with-source")


async def test_a_broken_app_is_recorded_and_its_build_log_stays_hidden(tmp_path):
    write(tmp_path / "app", built(1, "cat index.html && false"))
    async with agent(tmp_path, "app") as client:
        assert (
            await text_of(client, "observe", True)
            == "the app isn't running: it failed at the stage `build`"
        )
    assert RunFolder(tmp_path / "run").app("app").result().status == "app_failed"
