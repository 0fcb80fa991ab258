"""localstripe on the port that is given, saying which requests are beyond it."""

import json
import re
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from localstripe.server import app, localstripe_js

ADDITIONS = Path(__file__).with_name("additions.js").read_text()
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def refuse(gap: str) -> web.Response:
    print(json.dumps({"gap": gap}), flush=True)
    error = {"type": "api_error", "message": f"This sandbox's Stripe lacks {gap}."}
    return web.json_response({"error": error}, status=501)


@web.middleware
async def name_gaps(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.host.startswith("js.stripe.com") and request.method == "GET":
        script = localstripe_js(request)
        # It looks for the API where it was loaded from, and misreads this host's name as a path.
        text = script.text.replace("document.currentScript.src", "'https://api.stripe.com/'")
        script.text = f"{text}\n{ADDITIONS}"
        return script
    if request.path.startswith("/lacks/"):
        return refuse(f"{request.path.removeprefix('/lacks/')} in its script")
    if request.method == "OPTIONS":
        return web.Response()
    if request.match_info.http_exception:
        return refuse(
            f"{request.method} {re.sub(r'/[a-z]+_[A-Za-z0-9]{14,}', '/ID', request.path)}"
        )
    response = await handler(request)
    if response.status == 400 and (unknown := re.search(r'"Unexpected ([^"]+)', response.text)):
        return refuse(f"the parameter {unknown[1]}")
    return response


app.middlewares.insert(0, name_gaps)
web.run_app(app, host="0.0.0.0", port=int(sys.argv[1]), print=None)
