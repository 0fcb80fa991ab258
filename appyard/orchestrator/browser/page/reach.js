// Where an element is, and whether a user could get at it.
const INTERACTIVE =
  "a[href], button, input, select, textarea, summary, canvas, [contenteditable=true], [contenteditable=''], " +
  "[draggable=true], [role=button], [role=tab], [role=link], [role=checkbox], [role=switch], [role=slider], " +
  "[role=radio], [role=option], [role^=menuitem], [role=combobox]";
const GENERATED_ID = /\d{5}|[0-9a-f]{8}|^radix-|[:«]r\w+[:»]/;
const SPOTS = [[0.5, 0.5], [0.15, 0.15], [0.85, 0.85], [0.02, 0.5], [0.98, 0.02]];

function selectorOf(element) {
  const root = element.getRootNode();
  const prefix = root.host ? `${selectorOf(root.host)} ` : "";
  const id = element.getAttribute("id");
  if (id && !GENERATED_ID.test(id) && root.querySelectorAll(`#${CSS.escape(id)}`).length === 1) return `${prefix}#${CSS.escape(id)}`;
  const name = CSS.escape(element.localName);
  if (element === document.body || !element.parentNode) return name;
  const twins = [...childrenOf(element.parentNode)].filter((other) => other.localName === element.localName);
  const own = twins.length > 1 ? `${name}:nth-of-type(${twins.indexOf(element) + 1})` : name;
  return element.parentElement ? `${selectorOf(element.parentElement)} > ${own}` : prefix + own;
}

/** A point in the viewport where a click lands on the element, if possible not on a control inside it. */
function pointOn(element, spots = SPOTS) {
  let onInner = null;
  for (const box of element.getClientRects()) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    // A backdrop is clicked beside what it holds.
    const isBackdrop = width > innerWidth * 0.9 && height > innerHeight * 0.9 && element.firstElementChild;
    for (const [across, down] of isBackdrop && spots === SPOTS ? spots.toReversed() : spots) {
      const point = { x: left + width * across, y: top + height * down };
      const hit = element.getRootNode().elementFromPoint(point.x, point.y);
      if (hit?.closest("label")?.control === element) return point;
      if (!element.contains(hit)) continue;
      const inner = hit.closest(INTERACTIVE);
      if (inner === element || !element.contains(inner)) return point;
      onInner ??= point;
    }
  }
  return onInner;
}

let hoverRules = { count: -1 };

/** Selectors for what shows more when it is hovered. */
function revealers() {
  const rulesOf = (holder) => {
    try {
      return [...(holder.cssRules ?? [])];
    } catch {
      return []; // A sheet from another origin.
    }
  };
  const sheets = [...document.styleSheets];
  const count = sheets.reduce((sum, sheet) => sum + rulesOf(sheet).length, 0);
  if (count !== hoverRules.count) {
    const flatten = (rule) => [rule, ...rulesOf(rule).flatMap(flatten)];
    const showing = sheets.flatMap(flatten).filter(({ style }) => style?.display || style?.visibility || style?.opacity);
    const selectors = showing.flatMap((rule) => rule.selectorText?.split(",") ?? []);
    const found = selectors.map((text) => /:where\((\.group)\):hover/.exec(text) ?? /^(.+?):hover\s*[\s>+~]\s*\S/.exec(text.trim()));
    hoverRules = { count, selectors: [...new Set(found.filter(Boolean).map((match) => match[1]))].filter(isSelector) };
  }
  return hoverRules.selectors.join(",") || ":not(*)";
}

function isSelector(text) {
  return CSS.supports(`selector(:is(${text}))`) && CSS.supports(`selector(${text.split(",")[0]})`);
}

/** Transparent things can't be seen, except for styled inputs and what hovering shows. */
const isTransparent = (element, hoverable) =>
  !element.checkVisibility({ opacityProperty: true }) && element.localName !== "input" && !element.closest(hoverable);

/** Whether a user could get at the element, perhaps by scrolling. */
function isReachable(element, { isPageCovered, hoverable }) {
  if (element.matches(":disabled") || element.closest("[inert]")) return false;
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  if (box.width < 2 || box.height < 2) return false;
  if (box.bottom > 0 && box.top < innerHeight && pointOn(element)) return !isTransparent(element, hoverable);
  if (box.right <= 0 || box.left >= innerWidth) return false;
  for (let outer = element; outer && outer !== document.body; outer = parentOf(outer)) {
    const style = getComputedStyle(outer);
    if (style.pointerEvents === "none") return false;
    const edge = outer.getBoundingClientRect();
    const isClipped = box.top >= edge.bottom || box.bottom <= edge.top || edge.top >= innerHeight && !edge.height;
    if (isClipped && style.overflowY !== "visible") return style.overflowY !== "hidden" && Boolean(pointOn(outer));
    if (style.position === "fixed") return false;
  }
  if (box.bottom + scrollY <= 0) return false;
  // What lies under a fixed header comes out when the page is scrolled.
  return !isPageCovered && (box.top >= innerHeight || box.bottom <= 0 || (scrollY > 0 && box.top < 120));
}

/** Whether something like a dialog's backdrop lies over the page and stays there as it scrolls. */
function isCovered() {
  if (document.querySelector("dialog:modal")) return true;
  for (let top = document.elementFromPoint(1, innerHeight / 2); top; top = top.parentElement) {
    const { width, height } = top.getBoundingClientRect();
    if (getComputedStyle(top).position === "fixed" && width > innerWidth * 0.9 && height > innerHeight * 0.9) return true;
  }
  return false;
}
