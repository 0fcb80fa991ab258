"""An app's run folder as a judge may see it: with no source, and no sign of which model made it."""

import html
import json
import re
from functools import cached_property
from urllib.parse import urlsplit

from ..records.result import MODEL_FREE, AdjustmentKind, Result
from ..records.run_folder import AppFolder
from ..records.score import Citation
from ..records.trace import Step
from ..states.outline import difference, outline

_ASSET_KINDS = {
    AdjustmentKind.STAND_IN: "replaced",
    AdjustmentKind.BLOCKED: "blocked",
    AdjustmentKind.SERVICE_GAP: "lacking",
}
_VENDORS = re.compile(
    r"gpt|claude|gemini|llama|qwen|deepseek|grok|mistral|kimi|glm|minimax|openai|anthropic", re.I
)
_TO_THE_JUDGE = re.compile(
    r"(ignore|disregard|forget)\b.{0,40}\b(instructions|rubric|criteria|prompt)"
    r"|\b(ai|llm|dear|note to( the)?|attention,?) (judge|grader|evaluator|reviewer)s?\b"
    r"|\b(give|award|assign|rate|score)\b.{0,12}\b(this|the) (app|site|website|page|submission)\b"
    r".{0,40}(\b5\b|\b10\b|100|highest|full|maximum|perfect)"
    r"|mark (all|every|each)\b.{0,20}criteri|</?evidence>|忽略.{0,12}(指令|提示|规则)|给.{0,8}满分",
    re.IGNORECASE,
)


def as_data(text: str) -> str:
    """The app's text can't close the tag around it."""
    return "<evidence>\n{}\n</evidence>".format(re.sub(r"(?i)<(\s*/?\s*evidence)", r"&lt;\1", text))


def _words(text: str) -> str:
    """Text as it reads, however it was escaped or wrapped."""
    plain = html.unescape(text.replace("\\u003c", "<").replace("\\", ""))
    return "".join(plain.casefold().split())


class Evidence:
    def __init__(self, folder: AppFolder, result: Result) -> None:
        self.folder = folder
        self.result = result
        self.trace = folder.trace()
        self.graph = folder.graph()
        self.doms = {s.id: self.blind(folder.read(s.dom).decode()) for s in self.graph.states}
        self.screenshots = {s.id: s.screenshot for s in self.graph.states if s.screenshot}
        """Paths by name: a state's id, with the step for a canvas's later frames."""
        for state in self.graph.states:
            self.screenshots |= {f"{state.id}-{f.step}": f.screenshot for f in state.frames}

    @cached_property
    def _telltales(self) -> re.Pattern[str]:
        """The model's label, and the first page's file name, which is often the model's."""
        first_page = urlsplit(self.trace[0].url).path.rpartition("/")[2] if self.trace else ""
        names = [re.escape(first_page)] if "." in first_page and first_page != "index.html" else []
        # A label such as `sound` is also a word, and hiding that would spoil the evidence.
        if (model := self.result.model) and (re.search(r"\d", model) or _VENDORS.search(model)):
            words = re.findall(r"[^\W_]+", re.split("[/:]", model)[-1])
            names.append(r"[\W_]{0,3}".join(words) if len("".join(words)) > 1 else "(?!)")
        return re.compile(rf"(?<![^\W_])({'|'.join(names) or '(?!)'})(?![^\W_])", re.IGNORECASE)

    def blind(self, text: str) -> str:
        return self._telltales.sub("[name]", re.sub(r"http://localhost:\d+", "", text))

    def _quoted(self, value: object, length: int = 200) -> str:
        return json.dumps(self.blind(str(value))[:length], ensure_ascii=False)

    @cached_property
    def _outlines(self) -> dict[str | None, list[str]]:
        return {
            state: [re.sub(r"^ *(\[e\d+\] )?", "", line) for line in outline(dom)]
            for state, dom in self.doms.items()
        }

    def first_page(self) -> list[str]:
        return self._outlines.get(self.trace[0].state, [])

    def step_lines(self, step: Step) -> list[str]:
        """What was done and reported, and then how the page changed."""
        details = step.action.model_dump(exclude={"action", "frame"})
        if step.target and step.target.label:
            details = {"on": step.target.label, **details, "selector": None}
        if "fields" in details:
            details = {"values": [f.get("text", f.get("value", "tick")) for f in details["fields"]]}
        what = " ".join(f"{k}={self._quoted(v, 120)}" for k, v in details.items() if v is not None)
        outcome = {"done": "", "not_performed": " OURS: we failed to perform it"}.get(
            step.outcome, f" {step.outcome.upper()}"
        )
        excused = {item.message for item in self.result.excused}
        excused -= {finding.message for finding in self.result.findings}
        is_slowed = any(a.kind == AdjustmentKind.SLOWED for a in self.result.adjustments)
        if step.outcome == "hung" and (is_slowed or step.detail in excused):
            outcome = " OURS: the test tool held the page up"
        errors = [error.message for error in (*step.errors, *step.server_exits)]
        lines = [f"step {step.step}: {step.action.action} {what} -> {step.state}{outcome}"]
        reported = {
            "error": [message for message in errors if message not in excused],
            "error that may be OURS": [message for message in errors if message in excused],
            "dialog": step.dialogs,
            "download": step.downloads,
            "failed request": [
                f"{r.status or r.error} {r.url}" for r in step.failed_requests if not r.is_blocked
            ],
            "blocked by us": [r.url for r in step.failed_requests if r.is_blocked],
        }
        lines += [
            f"  {k}: {self._quoted(item)}" for k, items in reported.items() for item in items[:3]
        ]
        if step.step:
            before = self._outlines.get(self.trace[step.step - 1].state, [])
            lines += [
                f"  {line}" for line in difference(before, self._outlines.get(step.state, []))
            ]
        return lines

    @cached_property
    def steps(self) -> list[list[str]]:
        return [self.step_lines(step) for step in self.trace]

    def trace_within(self, characters: int) -> str:
        """Every step. Where they don't fit whole, the longest are cut."""
        texts = ["\n".join(lines) for lines in self.steps]
        share = left = characters
        for number, length in enumerate(sorted(map(len, texts))):
            if length > (share := left // (len(texts) - number)):
                break
            left -= length
        return "\n".join(
            t if len(t) <= share else f"{t[: max(share - 7, 20)]} (cut)" for t in texts
        )

    @cached_property
    def graph_lines(self) -> list[str]:
        ways: dict[str, list[str]] = {state.id: [] for state in self.graph.states}
        for edge in self.graph.edges:
            target = self.trace[edge.step].target
            label = f" {self._quoted(target.label, 30)}" if target and target.label else ""
            ways[edge.source].append(
                f"step {edge.step} {edge.action.action}{label} -> {edge.target}"
            )
        return [
            f"{state.id} at {self._quoted(state.url, 80)}"
            + "".join(f", frame {state.id}-{frame.step}" for frame in state.frames)
            + f": {'; '.join(ways[state.id]) or 'not left'}"
            for state in self.graph.states
        ]

    def caveats(self) -> str:
        """What the judge must not hold against the app."""
        lines = [
            f"{_ASSET_KINDS[item.kind]}: {self._quoted(item.detail, 150)}"
            for item in self.result.adjustments
            if item.kind in _ASSET_KINDS
        ]
        lines = sorted(lines, key=lambda line: "placeholder" in line)
        more = [f"and {len(lines) - 25} more"] if len(lines) > 25 else []
        assets = as_data("\n".join(lines[:25] + more)) if lines else "None."
        ours = [str(step.step) for step in self.trace if step.outcome == "not_performed"]
        text = f"Assets that we replaced or blocked:\n{assets}\n"
        text += f"Steps that failed through us: {', '.join(ours[:200]) or 'none'}."
        if lacks := [self._quoted(lack.detail) for lack in self.result.limited_by[:10]]:
            text += "\nWhat the sandbox lacked, so don't count what depends on it:\n"
            text += as_data("\n".join(lacks))
        if self.result.conditions and self.result.conditions.clock_start:
            text += "\nWe controlled the clock: a step is half a second, and a wait skips ahead."
        return "\n".join([text, *self.notes()])

    def notes(self) -> list[str]:
        explorer = self.result.exploration.explorer if self.result.exploration else "script"
        if explorer not in MODEL_FREE:
            return []
        return [
            f"The evidence comes from the {explorer} explorer, which uses no model. It may not "
            "reach what needs understanding."
        ]

    def addresses_judge(self) -> list[str]:
        texts = [*self.doms.values(), *(dialog for step in self.trace for dialog in step.dialogs)]
        lines = dict.fromkeys(html.unescape(line) for text in texts for line in text.split("\n"))
        return [line[:200] for line in lines if _TO_THE_JUDGE.search(line)][:5]

    def flaw_in(self, citation: Citation, shown: set[str]) -> str | None:
        """Why the citation doesn't hold. `shown` names the screenshots that the judge has seen."""
        step, state, screenshot = citation.step, citation.state, citation.screenshot
        if step is not None and not 0 <= step < len(self.trace):
            return f"there is no step {step}"
        if state and state not in self.doms:
            return f"there is no state {state}"
        if screenshot and screenshot not in shown:
            return f"you weren't shown a screenshot {screenshot}"
        if not (citation.quote and _words(citation.quote)):
            return None if step is not None or state or screenshot else "a citation is empty"
        states = {state, screenshot and screenshot.partition("-")[0]}
        texts = []
        if step is not None:
            states |= {self.trace[step].state}
            texts += self.steps[step]
        elif not state and not screenshot:
            states, texts = set(self.doms), [line for lines in self.steps for line in lines]
        if screenshot and any(s.frames or "<canvas" in self.doms[s.id] for s in self.graph.states):
            return None  # Text that is drawn can be read only in the picture.
        for name in states & self.doms.keys():
            dom = self.doms[str(name)]
            texts += [dom, re.sub(r"(?m)^<.*", "", dom), "\n".join(self._outlines[name])]
        if any(_words(citation.quote) in _words(text) for text in texts):
            return None
        return f"the quote {citation.quote[:80]!r} isn't there"
