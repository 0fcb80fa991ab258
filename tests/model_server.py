"""A scripted Chat Completions server on loopback."""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

KEY = "sk-test-not-a-real-key"


@dataclass
class Failure:
    status: int
    message: str = "trouble"
    headers: dict = field(default_factory=dict)


def call(name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    function = {"name": name, "arguments": text}
    return {"tool_calls": [{"id": "call_1", "type": "function", "function": function}]}


def act(action, label=None, **more):
    """Acts on the control with this label, by the reference that the request gave it."""

    def reply(request):
        told = "\n".join(message.get("content") or "" for message in request["messages"])
        ref = {"ref": re.findall(rf'\[(e\d+)\][^\n]*"{label}"', told)[-1]} if label else {}
        return call("act", {"action": action, **ref, **more})

    return reply


def finish(summary="Done."):
    return call("finish", {"summary": summary})


@contextmanager
def model_server(monkeypatch, tester=(), hint="Try the other button.", check="OK"):
    """`tester` holds replies in order, the last of which repeats: text, a message, or a Failure."""
    seen = SimpleNamespace(tester=[], adviser=[])
    replies = list(tester)

    def choose(request):
        if request.get("tools"):
            seen.tester.append(request)
            return replies.pop(0) if len(replies) > 1 else replies[0]
        if len(request["messages"]) > 1:
            seen.adviser.append(request)
            return hint
        return check

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = choose(request)
            if (given := self.headers["Authorization"]) != f"Bearer {KEY}":
                reply = Failure(401, f"Incorrect key: {given}")
            reply = reply(request) if callable(reply) else reply
            if isinstance(reply, Failure):
                self.send(reply.status, {"error": {"message": reply.message}}, reply.headers)
                return
            message = {"content": reply} if isinstance(reply, str) else reply
            choice = {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", **message},
            }
            usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}
            about = {
                "id": "1",
                "object": "chat.completion",
                "created": 1,
                "model": request["model"],
            }
            self.send(200, {**about, "choices": [choice], "usage": usage}, {})

        def send(self, status, body, headers):
            data = json.dumps(body).encode()
            self.send_response(status)
            headers = {"Content-Type": "application/json", "Content-Length": len(data), **headers}
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        seen.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("OPENAI_BASE_URL", f"{seen.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        try:
            yield seen
        finally:
            server.shutdown()
