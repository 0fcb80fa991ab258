"""The report in a browser, from disk and with no network."""

import json

import pytest
from playwright.async_api import expect
from steady_apps import built, under
from stored_runs import TASK
from support import appyard, click, write

from appyard.orchestrator.records.result import Hint
from appyard.orchestrator.records.run_folder import RunFolder
from appyard.orchestrator.records.score import COMPONENTS, Score, judge_folder

HOSTILE = "</script><img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
SHOP = {
    "index.html": "<button id=add></button><button id=bad>Pay</button><p id=total>Total 0</p><script src=app.js></script>",
    "app.js": f"""let items = 0;
add.textContent = {json.dumps(HOSTILE)};
add.onclick = () => {{ total.textContent = `Total ${{++items}}`; }};
bad.onclick = () => {{ throw Error(add.textContent); }};
/* 🛒 */ function refund() {{ items--; }}
""",
}
INDEX = "file:///tmp/disk/report/index.html"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    files = {
        **under("apps/good/shop", SHOP),
        **under("apps/good/cart", SHOP),
        **under(
            "apps/plain/shop", {"index.html": SHOP["index.html"], "app.js": "function unused() {}"}
        ),
        **under("apps/plain/cart", built(1, "cat index.html && false")),
        "script.jsonl": [click("#add"), click("#bad"), click("#add")],
        "tasks.jsonl": {**TASK.model_dump(), "requirement": HOSTILE},
    }
    folder = write(tmp_path_factory.mktemp("report"), files)
    options = ["--out", "run", "--script", "script.jsonl", "--tasks", "tasks.jsonl", "--no-audit"]
    assert "run/report/index.html" in appyard("run", "apps", *options, cwd=folder).stderr
    run = RunFolder(folder / "run")
    defect = {"text": HOSTILE, "evidence": [{"step": 2}, {"screenshot": "s1", "place": "top"}]}
    verdict = {
        "verdict": "met",
        "evidence": [{"state": "s2", "quote": "Total 2"}],
        "analysis": "",
        "confidence": 1,
    }
    for app_id, value in {"good--shop": 80, "good--cart": 70, "plain--shop": 30}.items():
        score = Score(
            id=app_id,
            judge="a:judge",
            prompt_version="1",
            task_digest=run.app(app_id).task().digest if run.app(app_id).task() else "",
            status="scored",
            components=dict.fromkeys(COMPONENTS, value),
            usability={"score": value, "defects": [defect]},
            verdicts=[{**TASK.criteria[0].model_dump(), **verdict}],
            usage={"model": "a:judge", "calls": 2, "cost": 0.5},
        )
        run.app(app_id).write_record(f"{judge_folder('a:judge')}/score.json", score)
    result = run.app("good--shop").result()
    hinted = result.exploration.model_copy(update={"hints": [Hint(step=1, text="Try paying.")]})
    run.app("good--shop").write_record(
        "result.json", result.model_copy(update={"exploration": hinted})
    )
    assert appyard("report", run.path).returncode == 0
    return run.path


async def test_the_runs_page_ranks_searches_sorts_and_leads_to_a_task(own_browser, run):
    async with own_browser(run) as page:
        await page.goto(INDEX)
        await expect(page.locator(".leaderboard tbody th")).to_have_text(["good", "plain"])
        await expect(page.locator(".interval i")).to_have_count(2)
        await expect(page.locator("#cost")).to_contain_text("$1.50")
        await expect(page.locator("#failures .cause a")).to_have_text(["plain--cart"])
        names = page.locator("#table tbody th")
        await page.click("button:text('Coverage')")
        await expect(names).to_contain_text(
            ["plain--shop", "good--cart", "good--shop", "plain--cart"]
        )
        await page.fill("#search", "GOOD shop")
        await expect(names).to_have_text(["good--shop"])
        await names.scroll_into_view_if_needed()
        await expect(names.locator("img")).to_have_js_property("naturalWidth", 320)
        await page.click("#tasks a:text('shop')")
        await expect(page.locator(".gallery h2")).to_have_text(["good", "plain"])
        await page.click(".gallery a >> nth=0")
        await expect(page.locator("h1")).to_contain_text("good / shop")


async def test_an_apps_page_plays_its_steps_and_links_each_claim_to_its_evidence(own_browser, run):
    async with own_browser(run) as page:
        await page.goto(INDEX.replace("index", "apps/good--shop"))
        await page.keyboard.press("ArrowRight")
        await expect(page.locator("#step")).to_contain_text("gained1 function")
        await expect(page.locator("#step")).to_contain_text("Try paying.")
        await expect(page.locator("#shot")).to_have_attribute(
            "src", "../../apps/good--shop/screenshots/s1.jpg"
        )
        await expect(page.locator("#shot")).to_have_js_property("naturalWidth", 1280)
        await expect(page.locator("#step .changes li")).to_have_text(['- "Total 0"', '+ "Total 1"'])
        await expect(page.locator("#target rect")).to_be_visible()
        await expect(page.locator("#curve .hint")).to_have_count(1)

        await page.click(".citation a:text('step 2')")
        await expect(page.locator("#step")).to_contain_text(f"Error: {HOSTILE}")
        await page.click("#step a:text('app.js:4')")
        await expect(page.locator(".code .current")).to_contain_text("throw Error")
        await expect(page.locator(".code mark")).to_have_text(["{ items--; }"])

        for opener, total in ((".citation a:text('state s2')", 2), ("#graph .node >> nth=1", 1)):
            await page.click(opener)
            markup = page.frame_locator("dialog iframe").locator("pre")
            await expect(markup).to_contain_text(f"Total {total}")
            await page.keyboard.press("Escape")
        assert await page.title() == "good--shop · Appyard"
        await expect(page.locator("img[src=x]")).to_have_count(0)


async def test_every_page_fits_a_phone_in_the_dark(own_browser, run):
    async with own_browser(
        run, viewport={"width": 360, "height": 700}, color_scheme="dark"
    ) as page:
        for path in run.glob("report/**/*.html"):
            await page.goto(f"file:///tmp/disk/{path.relative_to(run)}")
            facts = "[document.documentElement.scrollWidth, getComputedStyle(document.body).backgroundColor]"
            assert await page.evaluate(facts) == [360, "rgb(16, 19, 24)"], path
