import json

import pytest
from support import EXAMPLES, FIXTURES, listener, wait

from appyard.orchestrator.sandbox.services import catalogue

SCHEMA = """
create table notes (body text, owner uuid default auth.uid());
alter table notes enable row level security;
create policy own on notes using (owner = auth.uid());
"""
CLIENT = """<p id=out>Ready</p><script>
// What @supabase/supabase-js would send, to its author's project and with its author's key.
async function ask(path, body, token = "the-authors-key") {
  const headers = {apikey: "the-authors-key", Authorization: `Bearer ${token}`, "Content-Type": "application/json"};
  const answer = await fetch(`https://abcdefgh.supabase.co/${path}`, {method: body ? "POST" : "GET", headers, body: JSON.stringify(body)});
  return answer.json().catch(() => answer.status);
}
async function keep(body) {
  const {access_token} = await ask("auth/v1/signup", {email: "same@example.com", password: "a-long-password"});
  await ask("rest/v1/notes", {body}, access_token);
  return [await ask("rest/v1/notes?select=body", undefined, access_token), await ask("rest/v1/notes")];
}
</script>"""
SUPABASE_APP = {"index.html": CLIENT, "scripts/001_notes.sql": SCHEMA}


def server(code, **dependencies):
    manifest = {"scripts": {"start": "node server.js"}, "dependencies": dependencies}
    return {"package.json": manifest, "server.js": code}


async def test_two_apps_at_once_never_see_each_others_data(sandbox_of):
    async with sandbox_of(SUPABASE_APP) as one, sandbox_of(SUPABASE_APP) as other:
        for sandbox, text in ((one, "one"), (other, "other")):
            own, strangers = json.loads(await sandbox.session.evaluate(f"keep('{text}')"))
            assert (own, strangers) == ([{"body": text}], [])


async def test_supabase_serves_its_own_client_as_a_hosted_project_would(sandbox_of):
    async with sandbox_of(FIXTURES / "supabase") as sandbox:
        text = json.loads(await sandbox.session.evaluate("document.body.innerText"))
    assert json.loads(text) == {
        "inserted": {"tags": ["a"], "n": 1, "people": {"name": "ada"}},
        "count": 1,
        "email": "bob@example.com",
        "own": "mine",
        "others": True,
        "later": [{"x": 1}],
    }, text


async def test_a_gap_in_a_service_is_not_the_apps_fault(evaluate):
    page = f"{CLIENT}<script>ask('functions/v1/hello', {{}})</script>"
    evidence = await evaluate({**SUPABASE_APP, "index.html": page}, [wait(300)])
    assert "service_gap: supabase lacks Edge Functions" in evidence.adjustments
    assert (evidence.result.status, evidence.result.findings) == ("ok", [])


async def test_a_server_finds_postgres_with_its_schema(evaluate):
    code = """const pool = new (require("pg").Pool)();
    require("http").createServer(async (_, r) => r.end((await pool.query("select * from t")).rows[0].x)).listen(3000)"""
    files = {"schema.sql": "create table t as select 'from the schema' as x;"}
    evidence = await evaluate(server(code, pg="8.23.1") | files)
    assert "from the schema" in evidence.last_dom
    assert evidence.result.services == ["postgres"]


async def test_a_relay_leads_to_the_users_service_and_to_no_other(evaluate):
    with listener(lambda _: (200, {}, b"relayed")) as named, listener(None) as other:
        code = f"""const get = (url) => fetch(url).then((r) => r.text(), () => "refused");
        require("http").createServer(async (_, r) => r.end(await get(process.env.API_URL) + " " + await get("{other.url}"))).listen(3000)"""
        evidence = await evaluate(server(code), services=(f"api={named.url}",))
    assert "relayed refused" in evidence.last_dom
    assert other.requests == []


async def test_a_service_that_does_not_start_is_our_failure(evaluate, monkeypatch):
    monkeypatch.setitem(catalogue.KINDS, "postgres", catalogue.Kind(port=99999))
    result = (await evaluate({"index.html": "Hi"}, services=("postgres",))).result
    assert result.status == "harness_failed"
    assert result.reason.startswith("services: postgres didn't start")


async def test_nexts_server_code_is_covered(evaluate):
    evidence = await evaluate(
        EXAMPLES / "sound/recipes", [{"action": "goto", "url": "/api/recipes"}]
    )
    files = evidence.json("coverage/server-coverage-final.json")
    assert all(files["app/api/recipes/route.ts"]["f"].values())


@pytest.mark.alone
async def test_a_compose_apps_own_dockerfile_is_opt_in_and_nothing_is_left(evaluate, worker):
    base = await worker.images.ensure("python")
    files = {
        "docker-compose.yml": """services:
  web: {build: ./web, ports: ["4173:4173"]}
  api: {build: ./api, ports: ["8000:8000"]}""",
        "web/index.html": "<iframe src='http://localhost:8000/made.txt'></iframe>",
        "web/Dockerfile": "FROM nginx\n",
        "api/Dockerfile": f"FROM {base}\nWORKDIR /srv\nRUN echo from the image > made.txt\nCMD python -m http.server 8000\n",
    }
    refused = (await evaluate(files)).result
    assert refused.status == "unsupported"
    assert "--dockerfiles" in refused.reason
    images = await worker.engine.call(lambda api: {*api.images(quiet=True)})
    assert "from the image" in (await evaluate(files, dockerfiles=True)).last_dom
    assert (
        await worker.engine.call(lambda api: api.networks(filters={"label": "appyard.run"})) == []
    )
    assert await worker.engine.call(lambda api: {*api.images(quiet=True)}) == images
