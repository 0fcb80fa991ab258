"""Everything that could be done on a page."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...code import Code, Piece
from ...records import actions as a
from ...records.view import Control, Handler, View
from .. import words
from ..forms.filler import Filler
from ..forms.form import Form, forms_in
from ..forms.gestures import click, option_of, upload
from ..forms.meanings import (
    FIELD_KINDS,
    TEXT_KINDS,
    is_list,
    is_radio,
    is_search,
    is_slider,
    is_toggle,
)
from ..forms.page_words import passage
from ..jobs import Job
from ..signing import door_of
from .door import Doorman
from .keys import USUAL_KEYS, keys_in
from .move import Move, Plan, on, once
from .routes import Routes, own_address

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
_OPENS = 3
"""The weight of a tab, a menu or the like, whose handler may be only a library's."""


@dataclass(frozen=True)
class Moves:
    view: View
    filler: Filler
    doorman: Doorman
    routes: Routes
    chance: random.Random
    is_real_time: bool

    @property
    def code(self) -> Code | None:
        return self.filler.code

    def __iter__(self) -> Iterator[Move]:
        forms = forms_in(self.view)
        outermost = [f for f in forms if not any(f.submit in other.adders for other in forms)]
        yield from map(self._completion, forms)
        for control in self.view.controls:
            form = next((form for form in outermost if form.holds(control)), None)
            for move in (*self._uses(control), *self._gestures(control)):
                weight = move.weight * (0.05 if control.layout.is_in_toast else 1)
                yield replace(move, part_of=form, weight=weight)
        yield from self._keys(None, self.view.handlers)
        yield from self._page()
        yield from self._time()

    def _completion(self, form: Form) -> Move:
        parts = [*form.fields, *(group[0] for group in form.choices)]
        causes = [h for c in parts for h in on(c.handlers, *_EDITS, "click", own=True)]
        causes += on(form.submit.handlers, *_CLICKS) if form.submit else []

        def plan(tries: int) -> Job[object]:
            """Valid values twice, and then an edge case and valid values in turn."""
            if door_of(form):
                return self.doorman.pass_through(form, self.view)
            typed = [(n, f) for n, f in form.named_fields.items() if f.kind in TEXT_KINDS]
            if tries < 2 or tries % 2 or not typed:
                return self.filler.complete(form, self.view)
            name, field = min(typed, key=lambda named: named[1].kind != "number")
            odd = self.filler.values().odd(field, self.view, tries // 2 - 1)
            return self.filler.complete(form, self.view, {name: odd}, mends=False)

        unique = list({cause.key: cause for cause in causes}.values())
        return Move("complete", plan, unique, weight=3, form=form)

    def _uses(self, c: Control) -> Iterator[Move]:
        """What the control is plainly for."""
        edits, clicks = on(c.handlers, *_EDITS), on(c.handlers, *_CLICKS)
        if is_list(c):
            if c.kind != "select" or len(c.options) > 1:
                causes = edits + (clicks if c.entry.widget else [])
                yield Move(
                    "select",
                    lambda n: [option_of(c, n)],
                    causes,
                    c,
                    2 if causes or c.entry.widget else 0.3,
                )
                first = a.Select(selector=c.selector, frame=c.frame, index=0)
                yield Move("select the first", once(first), control=c, weight=0.02)
        elif c.kind in FIELD_KINDS or is_slider(c):
            causes = edits + on(
                c.handlers, *_KEYS, *(["click"] if c.entry.widget else []), own=True
            )
            weight = 0.2 if c.form and not causes else 1
            yield Move("fill", lambda n: self._fill(c, n), causes, c, weight)
            if c.kind in TEXT_KINDS:
                yield from self._keys(c, c.handlers)
            if c.value and is_search(c):
                empty = a.Fill(selector=c.selector, frame=c.frame, text="")
                yield Move("empty", once(empty), control=c, weight=0.5)
        elif c.kind == "file":
            yield Move("upload", lambda n: [upload(c, c.limits.get("accept", ""), n)], edits, c)
        elif is_toggle(c) or is_radio(c):
            if not (is_radio(c) and c.is_selected):
                yield Move("click", once(click(c)), edits + clicks, c)
        elif c.kind != "region":
            yield self._clicking(c, clicks)
            if words.PAUSES.search(words.words_on(c)) and on(self.view.handlers, "interval"):
                # Only time passing shows that it has stopped.
                yield Move("pause", once(click(c), a.Wait(ms=_WAITS[0])), control=c, weight=2)

    def _clicking(self, c: Control, clicks: list[Handler]) -> Move:
        leaves = (
            c.href
            and _OUTSIDE.match(c.href)
            and not any(
                (h.is_own and h.counter is not None) or (h.calls and h.is_own) for h in clicks
            )
        )
        opens = c.role in ("tab", "menuitem") or c.entry.opens
        is_caption = c.tag == "label" and all(h.counter is None for h in clicks)
        weight = 0.05 if leaves or is_caption else 0.4 if c.is_selected else _OPENS if opens else 1
        url = None if c.frame else own_address(c.href, self.view.url)
        route = url and self.routes.route_of(url)
        return Move("click", lambda n: self._click(c, n), clicks, c, weight, url=url, route=route)

    def _click(self, c: Control, tries: int) -> list[a.Action]:
        at = _SPOTS[tries % len(_SPOTS)] if c.kind == "canvas" else None
        action = a.Click(
            selector=c.selector,
            frame=c.frame,
            at=at,
            dialog="dismiss" if tries == 2 else "accept",
            dialog_text="5" if tries == 1 else None,
        )
        if tries % 2 == 0 and self._reads_selection(c.handlers):
            return [self._select_text(), action]
        return [action]

    def _reads_selection(self, handlers: Sequence[Handler]) -> bool:
        code = self.code
        return bool(code) and any(
            "getSelection" in code.text(piece)
            for handler in on(handlers, *_CLICKS)
            if code
            for piece in code.reach(handler).pieces[:3]
        )

    def _select_text(self) -> a.Action:
        start = re.sub(r"[^\w ,.-].*", "", passage(self.view)[:40])
        return a.Click(
            action="double_click", selector=f"text={start} >> visible=true", at=(0.1, 0.3)
        )

    def _fill(self, c: Control, tries: int) -> list[a.Fill]:
        if tries or c.kind not in TEXT_KINDS or c.kind == "number" or not is_search(c):
            return [self._set(c, tries)]
        texts = reversed(self.filler.values().searches(self.view))
        return [a.Fill(selector=c.selector, frame=c.frame, text=text) for text in texts]

    def _set(self, c: Control, tries: int) -> a.Fill:
        values, is_odd = self.filler.values(), tries >= 2 and tries % 2 == 0
        choose = values.odd if is_odd else values.valid
        text = choose(c, self.view, tries // 2 - 1 if is_odd else (tries + 1) // 2)
        return a.Fill(selector=c.selector, frame=c.frame, text=text)

    def _gestures(self, c: Control) -> Iterator[Move]:
        """What only its listeners give away."""
        selector, frame = c.selector, c.frame
        own = [handler for handler in c.handlers if handler.is_own]
        for event, name in (("dblclick", "double_click"), ("contextmenu", "right_click")):
            if causes := on(c.handlers, event):
                action = a.ACTION.validate_python(
                    {"action": name, "selector": selector, "frame": frame}
                )
                yield Move(name, once(action), causes, c, 0.5 if on(own, event) else 0.05)
        if (causes := on(own, *_HOVERS, *_MOVES)) or c.reveals:
            hover = a.Hover(selector=selector, frame=frame)
            # A chart listens for the pointer and has no other use.
            is_chart = c.kind == "region" or "chart" in c.hint
            weight = 1.2 if is_chart and on(own, *_MOVES) else 0.8 if c.reveals else 0.1
            yield Move("hover", once(hover), causes, c, weight)
        if causes := on(own, "wheel", "scroll"):
            turns = [a.Scroll(selector=selector, frame=frame, dy=dy) for dy in (300, -300)]
            yield Move("wheel", lambda n: [turns[n % 2]], causes, c, 0.3)
        if self._reads_selection(on(own, "mouseup")):
            yield Move("select text", lambda _: [self._select_text()], on(own, "mouseup"), c)
        if c.is_draggable or on(own, "dragstart"):
            yield from self._drags(c)
        elif on(own, "mousedown", "pointerdown") or c.kind == "canvas":
            causes = on([*own, *self.view.handlers], *_PRESSES, *_MOVES)
            stroke = a.Stroke(selector=selector, frame=frame)
            yield Move("stroke", once(stroke), causes, c, 0.6 if c.kind == "canvas" else 0.1)
        if c.kind not in FIELD_KINDS and on(own, *_KEYS):
            yield from self._keys(c, own)

    def _drags(self, c: Control) -> Iterator[Move]:
        others = [o for o in self.view.controls if o.frame == c.frame and o is not c]
        zones = [o for o in others if o.layout.is_drop_zone or on(o.handlers, "drop", "dragover")]
        zones = zones or [o for o in others if o.is_draggable]
        causes = on([h for o in [c, *zones] for h in o.handlers], "dragstart", "dragover", "drop")
        away = [zone for zone in zones if zone.layout.number not in c.layout.within]
        away = away or [o for o in others if o.is_draggable] or zones

        def plan(_: int) -> list[a.Action]:
            return [
                a.Drag(selector=c.selector, frame=c.frame, to=self.chance.choice(away).selector)
            ]

        if away:
            yield Move("drag", plan, causes, c, _OPENS)

    def _keys(self, c: Control | None, handlers: Sequence[Handler]) -> Iterator[Move]:
        listening = on(handlers, *_KEYS)
        keys: dict[str, list[Handler | Piece]] = {}
        is_game = not c and bool(on(self.view.handlers, "frame", "interval"))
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
        # A library's own listeners, as for closing its dialogs, are no reason to try every key.
        is_apps = not self.code or self.view.has_canvas or any(map(self.code.bodies, listening))
        if not c and any(control.layout.layer for control in self.view.controls):
            keys.setdefault("Escape", [])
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
            weight = 0.4 if effects or (is_apps and not c) else 0.1 if is_apps else 0.03
            yield Move(f"press {key}", once(*typed, press), [*effects, *unrun], c, weight)

    def _type(self, characters: list[str]) -> list[a.Action]:
        """Some keys only matter after others."""
        pairs = (self.chance.choice("123456789") + c for c in self.chance.sample(characters, 4))
        return [a.Type(text="".join(pairs) + "2\n")]

    def _page(self) -> Iterator[Move]:
        view, handlers = self.view, self.view.handlers
        if view.is_popup:
            yield Move("close", once(a.Navigate(action="close")), weight=0.5)
        causes = on(handlers, "scroll", "wheel")
        if view.below or causes:
            down = a.Scroll(dy=max(700, view.below // 3)) if view.below else a.Scroll(dy=-5000)
            yield Move("scroll", once(down), causes, weight=0.9 if view.below else 0.1)
        # A phone's layout has controls of its own, such as a menu button.
        if view.width > _PHONE:
            causes = [*on(handlers, "resize"), *on(view.hidden_handlers, "click")[:1]]
            yield Move("narrow", once(a.Resize(width=_PHONE)), causes, weight=0.12)
        else:
            yield Move("widen", once(a.Resize(width=1280)), weight=2)
        if causes := on(handlers, *_CLICKS, *_MOVES):
            anywhere = [a.Click(selector="html", at=spot) for spot in ((0.02, 0.9), *_SPOTS)]
            yield Move(
                "click anywhere", lambda n: [anywhere[n % len(anywhere)]], causes, weight=0.2
            )
        causes = on(handlers, "popstate", "hashchange")
        yield Move("back", once(a.Navigate(action="back")), causes, weight=0.1 if causes else 0)
        for url in self.routes.typable():
            yield Move("goto", once(a.Goto(url=url)), route=self.routes.route_of(url))

    def _time(self) -> Iterator[Move]:
        timeouts = on(self.view.handlers, "timeout")
        intervals = on(self.view.handlers, "interval")
        frames = on(self.view.handlers, "frame")
        if self.is_real_time:
            yield Move("wait", once(a.Wait(ms=1000)), weight=0.03 if self.view.controls else 1)
        if timeouts:
            due = max(
                min(h.due_ms for h in timeouts), *(h.due_ms * (h.due_ms < 9000) for h in timeouts)
            )
            wait = a.Wait(ms=min(due + 100, a.DAY_MS))
            yield Move("wait for a timeout", once(wait), timeouts, weight=0.15)
        if intervals or frames:
            # An animation sees few frames of a long wait.
            waits = _WAITS if intervals and not self.view.has_canvas else (4_000, 4_000, 15_000)
            keys = " ".join(sorted({h.key for h in intervals or frames}))
            plan: Plan = lambda n: [a.Wait(ms=waits[n % len(waits)])]  # noqa: E731
            kind = "an interval" if intervals else "frames"
            yield Move(f"wait for {kind} {keys}", plan, intervals + frames, weight=0.4)
