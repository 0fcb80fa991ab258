import json

import pytest
from support import FIXTURES, click, example_packages

VITE = {"package.json": {"scripts": {"build": "vite build"}, **example_packages("kanban")}}
VITE |= {"index.html": "<body><script type=module src=/main.js></script>"}

SERVER = """const { readFile } = require("fs/promises");
const { total } = require("./lib/sum");
require("http").createServer(async (request, response) => {
  if (request.url === "/api") return response.end(String(total(40, 2)));
  const file = request.url === "/" ? "/index.html" : request.url;
  response.setHeader("Content-Type", file.endsWith(".js") ? "text/javascript" : "text/html");
  response.end(await readFile(__dirname + "/public" + file).catch(() => ""));
}).listen(8123);"""


async def test_a_node_server_is_found_on_its_own_port(evaluate):
    app = {
        "package.json": {"scripts": {"start": "node server.js"}},
        "server.js": SERVER,
        "lib/sum.js": "exports.total = (a, b) => a + b;",
        "public/index.html": "<button>ask</button><script src=/client.js></script>",
        "public/client.js": "onclick = async function ask() { document.body.append(await (await fetch('/api')).text()) }",
    }
    evidence = await evaluate(app, [click("button")])
    assert (evidence.result.stack, evidence.calls) == ("node", {"ask": 1})
    assert "\n42\n" in evidence.last_dom
    assert evidence.excluded == {"server.js": "server_only", "lib/sum.js": "server_only"}


async def test_a_server_that_crashes_is_the_apps_failure(evaluate):
    app = {
        "package.json": {"scripts": {"start": "node server.js"}},
        "server.js": "require('expres')",
    }
    result = (await evaluate(app)).result
    assert (result.status, "Cannot find module 'expres'" in result.reason) == ("app_failed", True)


async def test_another_bundlers_output_is_served_with_a_fallback(evaluate):
    build = "esbuild src/main.js --bundle --minify --outdir=out && cp src/index.html out"
    app = {
        "package.json": {"scripts": {"build": build}, "devDependencies": {"esbuild": "0.28.2"}},
        "src/index.html": "<body><a href=/deep/link>go</a><script src=/main.js></script>",
        "src/main.js": "import { show } from './show.js'; show();",
        "src/show.js": "export function show() { document.body.append('at ' + location.pathname) }",
        "src/spare.js": "export function spare() {}",
    }
    evidence = await evaluate(app, [click("a")])
    assert "at /deep/link" in evidence.last_dom
    assert (evidence.calls, evidence.excluded) == ({"show": 2}, {"src/spare.js": "unused"})


async def test_a_manifest_overrides_commands_port_and_environment(evaluate):
    serve = "require('http').createServer((_, r) => r.end(process.env.WORD + require('./made.json'))).listen(process.env.PORT)"
    overrides = {
        "root": "site",
        "build": "echo 7 > made.json",
        "start": "node run.js",
        "port": 4321,
    }
    app = {"package.json": {}, "site/run.js": serve}
    evidence = await evaluate(app, overrides={**overrides, "env": {"WORD": "given"}})
    assert (evidence.trace[0].url, "given7" in evidence.last_dom) == (
        "http://localhost:4321/",
        True,
    )


async def test_a_static_app_keeps_its_base_path_routes_and_file_name_case(evaluate):
    app = {
        "index.html": '<body><script src="/repo/js/App.js"></script>',
        "js/app.js": "document.body.append('at ' + location.pathname); history.pushState({}, '', 'next')",
    }
    evidence = await evaluate(app, [{"action": "reload"}])
    assert "at /repo/next" in evidence.last_dom
    assert set(evidence.istanbul) == {"js/app.js"}


async def test_pages_read_as_their_author_meant_them(evaluate):
    page = "<body>{}<script>document.body.append('é')\r\n</script>"
    files = {
        "none.html": page.format("€1").encode(),
        "bom.html": page.format("€2").encode("utf-8-sig"),
        "wide.html": page.format("€3").encode("utf-16"),
        "windows.html": page.format("€4").encode("cp1252"),
        "chinese.html": ('<meta charset="gb2312">' + page.format("你好")).encode("gbk"),
    }
    frames = "".join(f'<iframe src="{name}"></iframe>' for name in files)
    evidence = await evaluate({"index.html": frames, **files}, [{"action": "wait", "ms": 200}])
    for text in ("€1", "€2", "€3", "€4", "你好"):
        assert f"<body>\n{text}\né\n" in evidence.last_dom
    assert set(evidence.istanbul) == set(files)


async def test_an_export_that_its_studio_completed_and_an_import_in_the_wrong_case_run(evaluate):
    app = VITE | {"index.html": "<body>", "index.tsx": "import './parts/greeting'"}
    evidence = await evaluate(app | {"parts/Greeting.ts": "document.body.append('hello')"})
    assert "hello" in evidence.last_dom


async def test_missing_variables_get_values_in_order(evaluate):
    names = ["VITE_A", "VITE_B", "VITE_API_URL", "VITE_OWN"]
    main = f"document.body.append([{', '.join(f'import.meta.env.{n}' for n in names)}, import.meta.env.VITE_C || 'default'])"
    example = "VITE_A=example\nVITE_B='b'\nVITE_API_URL=your-url-here\nVITE_OWN=example"
    app = VITE | {"main.js": main, ".env.example": example, ".env": "VITE_OWN=own"}
    evidence = await evaluate(app, overrides={"env": {"VITE_A": "manifest"}})
    assert "manifest,b,https://placeholder.invalid,own,default" in evidence.last_dom
    assert "VITE_B from .env.example" in evidence.adjustments
    assert "VITE_API_URL is a placeholder" in evidence.adjustments


@pytest.mark.parametrize(
    ("app", "need"),
    [
        (VITE | {"main.js": "if (!import.meta.env.VITE_API_KEY.startsWith('real')) throw Error('Invalid API key')"}, "VITE_API_KEY"),
        ({"package.json": {"scripts": {"start": "node s.js"}}, "s.js": "fetch('https://content.invalid')"}, "content.invalid"),
    ],
)  # fmt: skip
async def test_an_app_that_needs_a_secret_or_the_internet_is_unsupported(evaluate, app, need):
    result = (await evaluate(app)).result
    assert (result.status, need in result.reason) == ("unsupported", True)


async def test_a_page_is_not_seen_half_way_through_fading_in(sandbox_of):
    page = (
        "<style>@keyframes in { from { opacity: 0 } }</style><body style='animation: in 1.2s'>Hello"
    )
    async with sandbox_of({"index.html": page}) as sandbox:
        assert await sandbox.session.page.evaluate("getComputedStyle(document.body).opacity") == "1"


@pytest.mark.parametrize(
    ("target", "ends_at"), [("next.html", "next.html"), ("https://away.invalid/", "")]
)
async def test_a_first_page_that_redirects_has_loaded(evaluate, target, ends_at):
    files = {
        "index.html": f"<p>Wait</p><script>location.href = '{target}'</script><p>",
        "next.html": "<p>There",
    }
    evidence = await evaluate(files)
    assert (evidence.result.status, evidence.trace[0].url) == (
        "ok",
        f"http://localhost:3000/{ends_at}",
    )


async def test_a_vite_app_whose_own_server_fails_is_served_without_it(evaluate):
    manifest = {
        **VITE["package.json"],
        "scripts": {"build": "vite build", "start": "node server.js"},
    }
    app = VITE | {"package.json": manifest, "main.js": "document.body.append('front')"}
    evidence = await evaluate(app | {"server.js": "throw Error('no database')"})
    assert "front" in evidence.last_dom
    assert "no database" in evidence.adjustments
    assert evidence.excluded == {"server.js": "server_only"}


async def test_sveltekit_runs_with_its_server(evaluate):
    packages = json.loads((FIXTURES / "vite-mix/package.json").read_text())
    packages["devDependencies"] |= {"@sveltejs/kit": "3.5.3"}
    app = {
        "package.json": packages,
        "vite.config.js": "import { sveltekit } from '@sveltejs/kit/vite'; export default { plugins: [sveltekit()] }",
        "src/app.html": "<head>%sveltekit.head%</head><body><div>%sveltekit.body%</div></body>",
        "src/routes/+page.server.js": "export const load = () => ({ start: 41 });",
        "src/routes/+page.svelte": """<script>let { data } = $props(); let more = $state(0); function add() { more++ }</script>
                                      <button onclick={add}>{data.start + more}</button>""",
    }
    evidence = await evaluate(app, [click("button")])
    assert "\n42\n" in evidence.last_dom
    assert evidence.calls == {"add": 1}
    assert evidence.excluded["src/routes/+page.server.js"] == "server_only"
