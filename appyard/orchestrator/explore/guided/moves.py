"""Everything that could be done on a page, and what each might set off."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ...code import Code, Piece
from ...records import actions as a
from ...records.view import Control, Handler, View
from .keys import USUAL_KEYS, keys_in
from .values import FIELD_KINDS, TEXT_KINDS, Values, is_search, passage

_PRESSES = ("mousedown", "mouseup", "pointerdown", "pointerup")
_CLICKS = ("click", "submit", *_PRESSES)
_MOVES = ("mousemove", "pointermove")
_HOVERS = ("mouseover", "mouseenter", "mouseleave", "mouseout", "pointerenter", "pointerleave")
_KEYS = ("keydown", "keyup", "keypress")
_EDITS = ("input", "change", "focus", "blur", "focusin", "focusout")
_SPOTS = ((0.5, 0.5), (0.3, 0.6), (0.7, 0.4), (0.5, 0.65), (0.2, 0.3), (0.8, 0.8))
_PHONE = 390
_WAITS = (3_000, 65_000, 31 * 60_000, 10_000, 61 * 60_000)
_OUTSIDE = re.compile(r"(?!https?://localhost|javascript:)([a-z][a-z0-9+.-]*:|//)", re.IGNORECASE)
_SUBMITS = re.compile(
    r"add|save|submit|create|send|search|go\b|apply|ok\b|log ?in|sign|convert|calc|generate|\+|"
    r"update|confirm|check|post|run",
    re.IGNORECASE,
)

Plan = Callable[[int], Sequence[a.Action]]
"""The actions of a move, given how often it has been tried."""


@dataclass(frozen=True)
class Move:
    gesture: str
    plan: Plan = field(compare=False)
    causes: Sequence[Handler | Piece] = ()
    control: Control | None = None
    weight: float = 1
    """How much a first try is worth, apart from the code that it may run."""

    @property
    def family(self) -> str:
        """The same for the same gesture on controls that look alike and share their code."""
        if not (control := self.control):
            return self.gesture
        own = sorted({handler.key for handler in control.handlers if handler.is_own})
        return f"{self.gesture} {control.kind} {' '.join(own) or control.family}"

    @property
    def name(self) -> str:
        if not (control := self.control):
            return self.gesture
        is_labelled = control.label and control.kind != "region"
        which = control.label[:30] if is_labelled else control.selector
        return f"{self.family}: {which} {control.href}"


def _once(*actions: a.Action) -> Plan:
    return lambda _: actions


def _on(handlers: Sequence[Handler], *events: str, own: bool = False) -> list[Handler]:
    return [h for h in handlers if h.event in events and (h.is_own or not own)]


def _is_plain(box: Control) -> bool:
    """A checkbox that only matters when its form is sent."""
    return not _on(box.handlers, "click", "change", own=True) or "agree" in box.label.lower()


@dataclass(frozen=True)
class Moves:
    view: View
    code: Code | None
    values: Values
    chance: random.Random
    is_real_time: bool

    def __iter__(self) -> Iterator[Move]:
        for control in self.view.controls:
            yield from self._uses(control)
            yield from self._gestures(control)
        yield from self._keys(None, self.view.handlers)
        yield from self._page()
        yield from self._time()

    def _uses(self, c: Control) -> Iterator[Move]:
        """What the control is plainly for."""
        edits = _on(c.handlers, *_EDITS)
        if c.kind in FIELD_KINDS:
            causes = edits + _on(c.handlers, *_KEYS, own=True)
            weight = 0.2 if c.form and not causes else 1
            yield Move("fill", lambda n: [self._set(c, n)], causes, c, weight)
            if c.kind in TEXT_KINDS:
                yield from self._keys(c, c.handlers)
        elif c.kind == "select" and len(c.options) > 1:
            yield Move("select", lambda n: [self._set(c, n)], edits, c, 1 if edits else 0.3)
        elif c.kind == "file":
            yield Move("upload", lambda n: [upload(c, c.limits.get("accept", ""), n)], edits, c)
        elif c.kind in ("checkbox", "radio"):
            if not (c.kind == "radio" and c.is_selected):
                click = a.Click(selector=c.selector, frame=c.frame)
                yield Move("click", _once(click), edits + _on(c.handlers, *_CLICKS), c)
        elif c.kind in ("click", "canvas"):
            clicks = _on(c.handlers, *_CLICKS)
            leaves = c.href and _OUTSIDE.match(c.href) and not _on(clicks, "click", own=True)
            weight = 0.05 if leaves else 0.4 if c.is_selected else 1
            yield Move("click", lambda n: self._click(c, n), clicks, c, weight)

    def _click(self, c: Control, tries: int) -> list[a.Action]:
        at = _SPOTS[tries % len(_SPOTS)] if c.kind == "canvas" else None
        click = a.Click(
            selector=c.selector,
            frame=c.frame,
            at=at,
            dialog="dismiss" if tries == 2 else "accept",
            dialog_text="5" if tries == 1 else None,
        )
        if tries % 2 == 0 and self._reads_selection(c.handlers):
            return [self._select_text(), click]
        if c.is_submit or _SUBMITS.search(c.label):
            return [*self._fill_form(c, tries), click]
        return [click]

    def _reads_selection(self, handlers: Sequence[Handler]) -> bool:
        code = self.code
        return bool(code) and any(
            "getSelection" in code.text(piece)
            for handler in _on(handlers, *_CLICKS)
            if code
            for piece in code.reach(handler).pieces[:3]
        )

    def _select_text(self) -> a.Action:
        words = re.sub(r"[^\w ,.-].*", "", passage(self.view)[:40])
        return a.Click(
            action="double_click", selector=f"text={words} >> visible=true", at=(0.1, 0.3)
        )

    def _fill_form(self, button: Control, tries: int) -> list[a.Action]:
        """Valid values twice, then edge cases and valid values in turn."""
        fields: list[a.Fill | a.Select | a.Check] = []
        for c in self.view.controls:
            is_apart = is_search(c) and not button.is_submit and _on(c.handlers, "input", "keyup")
            if not button.form or c.form != button.form or is_apart:
                continue
            if c.kind in TEXT_KINDS and (not c.value or (tries and c.kind != "textarea")):
                fields.append(self._set(c, tries))
            elif c.kind in FIELD_KINDS and not c.value:
                fields.append(self._set(c, 0))
            elif c.kind == "select" and len(c.options) > 1 and (tries or not c.value):
                fields.append(self._set(c, tries))
            elif c.kind == "checkbox" and _is_plain(c) and not c.is_selected and not tries % 2:
                fields.append(a.Check(selector=c.selector, frame=c.frame))
        if len(fields) > 1:
            return [a.FillForm(fields=tuple(fields[:12]))]
        return list(fields)

    def _set(self, c: Control, tries: int) -> a.Fill | a.Select:
        if c.kind == "select":
            options = [option for option in c.options[:12] if option] or list(c.options)
            after = options.index(c.value) + 1 if c.value in options else tries
            return a.Select(selector=c.selector, frame=c.frame, value=options[after % len(options)])
        is_odd = tries >= 2 and tries % 2 == 0
        choose = self.values.odd if is_odd else self.values.valid
        text = choose(c, self.view, tries // 2 - 1 if is_odd else (tries + 1) // 2)
        return a.Fill(selector=c.selector, frame=c.frame, text=text)

    def _gestures(self, c: Control) -> Iterator[Move]:
        """What only its listeners give away."""
        selector, frame = c.selector, c.frame
        own = [handler for handler in c.handlers if handler.is_own]
        for event, name in (("dblclick", "double_click"), ("contextmenu", "right_click")):
            if causes := _on(c.handlers, event):
                click = a.ACTION.validate_python(
                    {"action": name, "selector": selector, "frame": frame}
                )
                yield Move(name, _once(click), causes, c, 0.5 if _on(own, event) else 0.05)
        if (causes := _on(own, *_HOVERS, *_MOVES)) or c.reveals:
            hover = a.Hover(selector=selector, frame=frame)
            yield Move("hover", _once(hover), causes, c, 0.8 if c.reveals else 0.1)
        if causes := _on(own, "wheel", "scroll"):
            turns = [a.Scroll(selector=selector, frame=frame, dy=dy) for dy in (300, -300)]
            yield Move("wheel", lambda n: [turns[n % 2]], causes, c, 0.3)
        if self._reads_selection(_on(own, "mouseup")):
            yield Move("select text", lambda _: [self._select_text()], _on(own, "mouseup"), c)
        if c.is_draggable or _on(own, "dragstart"):
            yield from self._drags(c)
        elif _on(own, "mousedown", "pointerdown") or c.kind == "canvas":
            causes = _on([*own, *self.view.handlers], *_PRESSES, *_MOVES)
            stroke = a.Stroke(selector=selector, frame=frame)
            yield Move("stroke", _once(stroke), causes, c, 0.6 if c.kind == "canvas" else 0.1)
        if c.kind not in FIELD_KINDS and _on(own, *_KEYS):
            yield from self._keys(c, own)

    def _drags(self, c: Control) -> Iterator[Move]:
        others = [o for o in self.view.controls if o.frame == c.frame and o is not c]
        zones = [o for o in others if _on(o.handlers, "drop", "dragover")]
        zones = zones or [o for o in others if o.is_draggable]
        causes = _on([h for o in [c, *zones] for h in o.handlers], "dragstart", "dragover", "drop")
        away = [zone for zone in zones if not c.selector.startswith(zone.selector)] or zones

        def plan(_: int) -> list[a.Action]:
            return [
                a.Drag(selector=c.selector, frame=c.frame, to=self.chance.choice(away).selector)
            ]

        if away:
            yield Move("drag", plan, causes, c)

    def _keys(self, c: Control | None, handlers: Sequence[Handler]) -> Iterator[Move]:
        listening = _on(handlers, *_KEYS)
        keys: dict[str, list[Handler | Piece]] = {}
        is_game = not c and bool(_on(self.view.handlers, "frame", "interval"))
        if self.code and listening:
            pieces = [p for h in listening for p in self.code.reach(h).pieces[:6]]
            # A game only notes keys down in its handler, and reads them elsewhere.
            if is_game and self.view.has_canvas:
                pieces = self.code.whole_files()
            for piece in pieces:
                for key, effect in keys_in(self.code, piece):
                    keys.setdefault(key, []).append(effect)
        if listening and not keys:
            keys = {key: [] for key in (USUAL_KEYS[:2] if c else USUAL_KEYS)}
        if c and c.form and c.kind != "textarea":
            keys.setdefault("Enter", [])
        if not c and len(characters := [key for key in keys if len(key) == 1]) > 3:
            yield Move("type", lambda _: self._type(characters), listening, weight=0.4)
        unrun = [h for h in listening if self.code and h.counter not in {None, *self.code.ran}]
        for key, effects in keys.items():
            hold = 600 if is_game and self.view.has_canvas else 0
            selector, frame = (c.selector, c.frame) if c else ("body", ())
            press = a.Press(key=key, selector=selector, frame=frame, hold_ms=hold)
            typed = [self._set(c, 0)] if c and c.kind in TEXT_KINDS and not c.value else []
            weight = 0.1 if c and not effects else 0.4
            yield Move(f"press {key}", _once(*typed, press), [*effects, *unrun], c, weight)

    def _type(self, characters: list[str]) -> list[a.Action]:
        """Some keys only matter after others."""
        pairs = (self.chance.choice("123456789") + c for c in self.chance.sample(characters, 4))
        return [a.Type(text="".join(pairs) + "2\n")]

    def _page(self) -> Iterator[Move]:
        view, handlers = self.view, self.view.handlers
        if view.is_popup:
            yield Move("close", _once(a.Navigate(action="close")), weight=0.5)
        causes = _on(handlers, "scroll", "wheel")
        if view.below or causes:
            down = a.Scroll(dy=max(700, view.below // 3)) if view.below else a.Scroll(dy=-5000)
            yield Move("scroll", _once(down), causes, weight=0.9 if view.below else 0.1)
        # A phone's layout has controls of its own, such as a menu button.
        if view.width > _PHONE:
            yield Move(
                "narrow", _once(a.Resize(width=_PHONE)), _on(handlers, "resize"), weight=0.12
            )
        else:
            yield Move("widen", _once(a.Resize(width=1280)), weight=0.3)
        if causes := _on(handlers, *_CLICKS, *_MOVES):
            anywhere = [a.Click(selector="html", at=spot) for spot in ((0.02, 0.9), *_SPOTS)]
            yield Move(
                "click anywhere", lambda n: [anywhere[n % len(anywhere)]], causes, weight=0.2
            )
        if causes := _on(handlers, "popstate", "hashchange"):
            yield Move("back", _once(a.Navigate(action="back")), causes, weight=0.2)

    def _time(self) -> Iterator[Move]:
        timeouts = _on(self.view.handlers, "timeout")
        intervals = _on(self.view.handlers, "interval")
        frames = _on(self.view.handlers, "frame")
        if self.is_real_time:
            yield Move("wait", _once(a.Wait(ms=1000)), weight=0.03 if self.view.controls else 1)
        if timeouts:
            due = max(
                min(h.due_ms for h in timeouts), *(h.due_ms * (h.due_ms < 9000) for h in timeouts)
            )
            wait = a.Wait(ms=min(due + 100, a.DAY_MS))
            yield Move("wait for a timeout", _once(wait), timeouts, weight=0.15)
        if intervals or frames:
            # An animation sees few frames of a long wait.
            waits = _WAITS if intervals and not self.view.has_canvas else (4_000, 4_000, 15_000)
            keys = " ".join(sorted({h.key for h in intervals or frames}))
            plan: Plan = lambda n: [a.Wait(ms=waits[n % len(waits)])]  # noqa: E731
            yield Move(f"wait {keys}", plan, intervals + frames, weight=0.4)


def upload(control: Control, accept: str, tries: int) -> a.Upload:
    patterns: dict[a.FileKind, str] = {
        "json": "json",
        "csv": "csv|excel",
        "png": r"png|image/\*",
        "jpeg": r"jpe?g|image/\*",
        "txt": r"txt|text/|\.md|\.log",
        "pdf": "pdf",
    }
    kinds = [kind for kind, p in patterns.items() if re.search(p, accept.lower())] or list(patterns)
    return a.Upload(selector=control.selector, frame=control.frame, file=kinds[tries % len(kinds)])
