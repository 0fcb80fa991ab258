// Gives the host `__appyard__`, to look at the page with.

// The sandbox has no network interface, which is no reason for an app to show its offline page.
Object.defineProperty(Navigator.prototype, "onLine", { get: () => true });

// A syntax error has no stack, and Playwright doesn't pass its place on.
const log = console.debug;
listen("error", ({ filename, lineno, colno }) => log(`__appyard__ error at ${filename}:${lineno}:${colno}`));

const noteChooser = (element) => element?.type === "file" && log(`__appyard__ file chooser:${element.accept}`);
listen("click", (event) => noteChooser(event.composedPath()[0]), true);
intercept(HTMLElement.prototype, "click", (native, self) => (noteChooser(self), native.call(self)));

const counts = () => stringify(globalThis.__coverage__?.take() ?? []);

const boxOf = (element) => element.getBoundingClientRect().toJSON();

let aimed = null;
let changesWhenAimed = -1;
let scrollBefore = 0;
let markupWhenAimed = "";
const markupOfAimed = () => (aimed?.isConnected && aimed.clientHeight < 200 ? aimed.outerHTML : "");

/**
 * Scrolls to an element, given as itself or by CSS, and says where to click it. `spot` is a place
 * in it, as two fractions. Returns "missing" or "unreachable" where that can't be done.
 */
async function aim(element, spot) {
  try {
    if (typeof element === "string") element = document.querySelector(element);
  } catch {
    element = null; // One of Playwright's own selectors.
  }
  if (!element) return "missing";
  beginAction();
  // A styled checkbox is used by its label.
  if (element.labels?.length && element.getBoundingClientRect().width < 2) element = element.labels[0];
  element = faceOf(element);
  const spots = spot ? [spot] : undefined;
  if (!pointOn(element, spots)) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    await drawn();
    if (isClockOurs) moveAnimations(0, ENTRANCE_MS);
    element = faceOf(element);
  }
  const page = survey();
  const point = !element.matches(":disabled") && pointOn(element, spots);
  if (!point || isTransparent(element, page.hoverable)) return "unreachable";
  [aimed, changesWhenAimed, scrollBefore] = [element, changes, scrolled()];
  markupWhenAimed = markupOfAimed();
  return stringify({ ...point, box: boxOf(element), control: { ...page.control(element), row: rowOf(element), place: placeInRow(element), attributes: element.getAttributeNames().slice(0, 30).map((name) => clip(name)) } });
}

async function observe({ ms, time, ref, given, step, patience }) {
  const cuts = [];
  catchUp(time);
  beginObserving(step);
  const { awaited, caused } = await settle(ms, patience, async (span) => cuts.push(await advance(span, given[cuts.length])));
  if (awaited) return stringify({ awaited });
  nextRef = Math.max(nextRef, ref);
  const page = survey();
  const controls = page.controls();
  const root = document.scrollingElement;
  const has_scrolled = scrolled() !== scrollBefore;
  scrollBefore = scrolled();
  const canvases = [...document.querySelectorAll("canvas")].filter((canvas) => canvas.clientWidth * canvas.clientHeight > 10_000);
  return stringify({
    dom: markup(controls, page.hoverable),
    controls: [...controls.values()],
    handlers: [...page.pageHandlers(), ...waiting()],
    ...page.unusable(),
    is_blank: isBlank(),
    canvases: canvases.slice(0, 10).map(boxOf),
    aimed: aimed?.checkVisibility() ? boxOf(aimed) : null,
    pointed: [document.activeElement, [...document.querySelectorAll(":hover")].at(-1)?.closest(INTERACTIVE)].filter((one) => one?.matches(":not(body, canvas)")).map(boxOf),
    is_fetching: hasRequests(),
    ...takePassing(),
    late: endObserving(),
    below: root ? Math.max(Math.round(root.scrollHeight - innerHeight - scrollY), 0) : 0,
    above: Math.round(scrolled()),
    has_restyled: markupWhenAimed !== markupOfAimed(),
    has_scrolled,
    width: innerWidth,
    height: innerHeight,
    has_changed: caused !== changesWhenAimed,
    counts: counts(),
    time: wallTime(),
    cuts,
    next_ref: nextRef,
  });
}

/** For a person who is watching. */
const pass = async (ms) => void (await advance(ms), moveAnimations(ms, -1));

Object.defineProperty(globalThis, "__appyard__", {
  value: { observe, counts, aim, aimed: () => aimed, advance: advanceBriefly, pass, selectorOf, bequeath, widgets, innerOverflow, reveal, clipped },
});
