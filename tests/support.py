"""Helpers for all tests."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
EXAMPLES = Path(__file__).parents[1] / "examples"


def write(folder, files):
    """Writes text, bytes, or anything else as JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def click(selector, **more):
    return {"action": "click", "selector": selector, **more}


def wait(ms):
    return {"action": "wait", "ms": ms}


def example_packages(task):
    """An example's dependencies. Tests that share them share one install."""
    manifest = json.loads((EXAMPLES / "sound" / task / "package.json").read_text())
    return {key: manifest[key] for key in ("dependencies", "devDependencies") if key in manifest}


class Evidence:
    """One app's folder in a run."""

    def __init__(self, folder):
        self.path = folder.path
        self.result = folder.result()
        self.trace = folder.trace()

    def json(self, name):
        return json.loads((self.path / name).read_text())

    @property
    def istanbul(self):
        assert self.result.mode == "instrumented", self.result.reason
        return self.json("coverage/coverage-final.json")

    @property
    def calls(self):
        """How often each function ran, by name."""
        files = self.istanbul.values()
        return {fn["name"]: file["f"][i] for file in files for i, fn in file["fnMap"].items()}

    @property
    def excluded(self):
        return {item.path: item.kind for item in self.result.excluded}

    @property
    def adjustments(self):
        return "\n".join(f"{item.kind}: {item.detail}" for item in self.result.adjustments)

    @property
    def last_dom(self):
        assert self.trace, self.result.reason
        return (self.path / "dom" / f"{self.trace[-1].state}.txt").read_text()
