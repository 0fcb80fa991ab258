import json

import pytest
from support import EXAMPLES, click, example_packages

DEFECTS = [json.loads(line) for line in (EXAMPLES / "defects.jsonl").read_text().splitlines()]
STACKS = {"focus-timer": "static", "kanban": "vite", "recipes": "next", "expenses": "cra"}
STACKS |= {"trail-guide": "astro"}


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize(("task", "stack"), STACKS.items())
async def test_a_sound_example_is_covered_and_has_no_findings(evaluate, task, stack):
    folder = EXAMPLES / "sound" / task
    before = snapshot(folder)
    evidence = await evaluate(folder, script=None, audit=True)
    result = evidence.result
    assert (result.stack, result.status, result.mode) == (stack, "ok", "instrumented")
    assert (result.errors, result.findings) == ([], [])
    functions = result.coverage.functions
    assert (
        evidence.trace[0].coverage.functions.covered < 0.95 * functions.total <= functions.covered
    )
    assert snapshot(folder) == before
    for state in evidence.json("graph.json")["states"]:
        assert (evidence.path / state["screenshot"]).read_bytes().startswith(b"\xff\xd8")


@pytest.mark.parametrize("task", STACKS)
async def test_the_planted_defects_that_need_no_judge_are_found(evaluate, task):
    planted = {defect["kind"] for defect in DEFECTS if defect["task"] == task} - {"requirement"}
    # The page goes blank because of an error.
    planted |= {"uncaught_error"} if "blank_page" in planted else set()
    evidence = await evaluate(EXAMPLES / "flawed" / task, script=None, audit=True)
    assert {finding.kind for finding in evidence.result.findings} == planted
    if task == "expenses":
        assert [error.location for error in evidence.result.errors] == ["src/ExpenseForm.js:35"]


async def test_a_planted_error_is_reported_at_its_step(evaluate):
    defect = next(d for d in DEFECTS if (d["task"], d["kind"]) == ("focus-timer", "uncaught_error"))
    result = (await evaluate(EXAMPLES / "flawed/focus-timer", defect["script"])).result
    assert [error.step for error in result.errors] == [len(defect["script"])]


@pytest.mark.parametrize("explorer", ["guided", "random"])
async def test_one_seed_gives_one_exploration(evaluate, explorer):
    page = {"index.html": "".join(f"<button>{n}</button><input>" for n in range(9))}
    runs = [
        await evaluate(page, script=None, steps=8, seed=seed, explorer=explorer)
        for seed in (1, 1, 2)
    ]
    first, again, other = ([step.action for step in run.trace] for run in runs)
    assert first == again != other


PAGES_ROUTER = """import { useState } from "react";
export const config = { runtime: "nodejs" };
export function getStaticProps() { return { props: { start: 41 } }; }
export default function Home({ start }) {
  const [count, setCount] = useState(start);
  const increment = () => setCount(count + 1);
  return <button id="more" onClick={increment}>{count}</button>;
}"""


async def test_next_13_exports_the_pages_router_under_a_base_path(evaluate):
    app = {
        "package.json": {
            "scripts": {"build": "next build"},
            "dependencies": {"next": "13.5.11", "react": "18.3.1", "react-dom": "18.3.1"},
        },
        "next.config.js": "module.exports = () => ({ output: 'export', basePath: '/docs' })",
        "pages/index.jsx": PAGES_ROUTER,
    }
    evidence = await evaluate(app, [click("#more")])
    assert "\n42\n" in evidence.last_dom
    assert evidence.trace[0].url == "http://localhost:3000/docs/"
    assert evidence.calls == {"Home": 2, "increment": 1}
    assert evidence.excluded["pages/index.jsx"] == "server_only"


ASTRO_PAGE = """---
const name = Astro.url.searchParams.get("name") ?? "<script>nobody</script>";
---
<button id="go" onclick="inline()">{Astro.request.method}</button>
<script is:inline>function inline() { document.title = "inline"; }</script>
<script>
  const bundled = (): void => { document.body.append("bundled"); };
  document.querySelector("#go")!.addEventListener("click", bundled);
</script>"""


async def test_an_astro_server_runs_without_its_hosts_adapter(evaluate):
    app = {
        "package.json": {"scripts": {"build": "astro build"}, **example_packages("trail-guide")},
        "astro.config.ts": "export default { output: 'server' as const };",
        "src/pages/index.astro": ASTRO_PAGE,
    }
    evidence = await evaluate(app, [click("#go")])
    assert "GET" in evidence.last_dom
    assert evidence.calls == {"onclick": 1, "inline": 1, "bundled": 1}
    assert "added @astrojs/node" in evidence.adjustments


async def test_a_workspace_member_is_built_with_its_siblings(evaluate):
    app = {
        "package.json": {"workspaces": ["apps/*", "packages/*"]},
        "apps/site/package.json": {
            "name": "site",
            "scripts": {"build": "vite build"},
            "dependencies": {"greeting": "*", "vite": "8.4.5"},
        },
        "apps/site/index.html": "<body><script type=module src=/main.js></script>",
        "apps/site/main.js": "import { greet } from 'greeting'; document.body.append(greet());",
        "packages/greeting/package.json": {
            "name": "greeting",
            "version": "1.0.0",
            "main": "index.js",
        },
        "packages/greeting/index.js": "export const greet = () => 'from a sibling';",
    }
    evidence = await evaluate(app)
    assert "from a sibling" in evidence.last_dom
    assert set(evidence.istanbul) == {"apps/site/main.js", "packages/greeting/index.js"}
