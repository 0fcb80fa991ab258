import pytest
from background import Background, essence
from steady_apps import built, pages, under
from support import write

HOG = "const a = []; for (;;) a.push(Buffer.alloc(2e7, 1))"
TAMPER = "echo 'throw 1' > node_modules/ms/index.js && touch /store/x /scratch/x"
USES_MS = {"dependencies": {"ms": "2.1.3"}}


def server(on_request):
    code = f"require('http').createServer((_, r) => r.end('<p>Hi', () => {{ {on_request} }})).listen(process.env.PORT)"
    return {"package.json": {"scripts": {"start": "node server.js"}}, "server.js": code}


def on_click(code):
    return {"index.html": f'<button onclick="{code}">Go</button>'}


GREEDY = {
    "forks": (built(1, "bash -c 'f() { f | f; }; f'"), "unsupported", "too many processes"),
    "eats": (built(1, f"node -e '{HOG}'"), "unsupported", "ran out of memory"),
    "server-eats": (server(HOG), "unsupported", "the server ran out of memory"),
    "fills": (built(1, "cat /dev/zero > big"), "unsupported", "filled its disk"),
    "fills-tmp": (built(1, "cat /dev/zero > /tmp/big"), "unsupported", "filled its disk"),
    "logs": (built(1, "yes | head -c 100000000"), "ok", "flooded its log"),
    "console": (
        on_click("for (let i = 0; i < 9000; i++) console.log(i)"),
        "ok",
        "flooded its console",
    ),
    "popups": (
        on_click(
            "(function more() { for (let n = 0; n < 9; n++) window.open(); setTimeout(more) })()"
        ),
        "ok",
        "too many popups",
    ),
    "tampers": (built(1, TAMPER, **USES_MS), "app_failed", "Read-only file system"),
}


@pytest.mark.alone
def test_greedy_apps_end_with_a_named_reason_and_their_neighbours_are_unmoved(tmp_path):
    neighbours = {**pages(2), **under("uses-ms", built(2, "node -e 'require(`ms`)'", **USES_MS))}
    limits = {"BUILD_MEMORY": 300, "DISK": 50, "PROCESSES": 200, "BUILD_CACHE_SIZE": 0}
    env = {f"APPYARD_{name}": value for name, value in limits.items()}
    options = ["--steps", "3", "--no-audit"]
    apps = write(tmp_path / "apps", neighbours)
    with Background(apps, tmp_path / "alone", *options, env=env) as run:
        alone = essence(run.results())
    for name, (files, _, _) in GREEDY.items():
        write(apps / name, files)
    with Background(apps, tmp_path / "crowded", *options, env=env) as run:
        results = run.results(exit_code=1)
        assert (run.containers(), run.volumes()) == ([], [])
    for name, (_, status, reason) in GREEDY.items():
        result = results.pop(name)
        assert (result.status, reason in str(result.reason)) == (status, True), result
    assert essence(results) == alone
    assert {status for status, _, _ in alone.values()} == {"ok"}
