// Reading the controls that apps build from plain elements. Nothing here changes the page: the host
// works them with the mouse and the keyboard.
const CODE_EDITORS = ".CodeMirror, .cm-editor, .monaco-editor, .ace_editor";
const CODE_LINES = ".CodeMirror-code .CodeMirror-line, .cm-line, .view-line, .ace_line";
const SLIDERS = "[role=slider], input[type=range]";
const TOGGLES = "[aria-checked], [aria-pressed], input[type=checkbox], input[type=radio]";
const TYPED_INTO =
  "input:not([type=hidden], [type=checkbox], [type=radio], [aria-hidden=true]), textarea, [contenteditable=true]";
const OPTIONS = "[role=option], [role^=menuitem], [role=radio], [role=tab], [role=treeitem], .ant-select-item-option";

/** @type {Element | null} */
let trigger = null;
/** @type {Set<Element>} */
let shownBefore = new Set();

/** @type {(text: unknown) => string} */
const folded = (text) => clip(text, 200).toLowerCase();
/** @type {(root: ParentNode, selector: string) => Element[]} */
const shownIn = (root, selector) => [...root.querySelectorAll(selector)].filter(isShown);
/** @type {(element: Element, selector: string) => Element | undefined} */
function selfOrOnly(element, selector) {
  const inside = element.querySelectorAll(selector);
  return element.matches(selector) ? element : inside.length === 1 ? inside[0] : undefined;
}

/**
 * What a user would click in place of a field that its widget keeps out of sight.
 * @param {Element} element
 */
function faceOf(element) {
  const editor = element.matches("textarea, [role=textbox]") && element.closest(CODE_EDITORS);
  if (editor) return editor;
  if (!element.matches("input:is([type=range], [role=combobox])") || !element.checkVisibility()) return element;
  const isClipped = getComputedStyle(element).clip !== "auto";
  if (!isClipped && element.matches("[type=range]")) return element;
  let face = element;
  for (let level = 0; level < 3 && face.parentElement && (face === element || face.clientHeight < 80); level++) {
    if (face === element ? !isClipped && pointOn(face) : isClipped || pointOn(face)) return face;
    face = face.parentElement;
  }
  return face.clientHeight < 80 && pointOn(face) ? face : element;
}

/**
 * The boxes of a code, from this one on.
 * @param {Element} first
 */
function boxesFrom(first) {
  if (!(first instanceof HTMLInputElement) || first.clientWidth > 90) return [];
  for (let [outer, level] = [first.parentElement, 0]; outer && level < 3; outer = outer.parentElement, level++) {
    const boxes = shownIn(outer, TYPED_INTO);
    const areAlike = boxes.every((box) => Math.abs(box.clientWidth - first.clientWidth) < 3);
    const isCode =
      first.maxLength === 1 || (first.matches("[size='1'], [autocomplete=one-time-code]") && boxes.length > 3);
    if (boxes.length > 1 && areAlike && isCode) return boxes.slice(boxes.indexOf(first));
  }
  return [];
}

/**
 * How an element takes a value. `parts` are the elements to work, where that isn't the element itself.
 * @param {Element} element
 */
function widgetOf(element) {
  const editor = element.closest(CODE_EDITORS) ?? selfOrOnly(element, CODE_EDITORS);
  if (editor) return { kind: "code", parts: [] };
  if (selfOrOnly(element, SLIDERS)) return { kind: "slider", parts: [] };
  const boxes = boxesFrom(element.matches("input") ? element : (element.querySelector("input") ?? element));
  if (boxes.length) return { kind: "boxes", parts: boxes.map(selectorOf) };
  const inner = element.matches(TYPED_INTO) ? [] : shownIn(element, TYPED_INTO);
  return { kind: "plain", parts: inner.length === 1 ? inner.map(selectorOf) : [] };
}

/**
 * What a user would say that it holds. Null once it has left the page.
 * @param {any} element
 * @returns {string | null}
 */
function valueIn(element) {
  if (!element.isConnected) return null;
  const editor = element.closest(CODE_EDITORS) ?? selfOrOnly(element, CODE_EDITORS);
  if (editor) {
    const top = (/** @type {Element} */ line) => line.getBoundingClientRect().top;
    const lines = [...editor.querySelectorAll(CODE_LINES)].sort((a, b) => top(a) - top(b));
    return lines.map((line) => line.textContent).join("\n");
  }
  /** @type {any} */
  const slider = selfOrOnly(element, SLIDERS);
  if (slider) return slider.localName === "input" ? slider.value : slider.ariaValueNow;
  return element.matches("input, textarea, select") ? element.value : shownText(element);
}

/**
 * Null if its markup doesn't say.
 * @param {any} element
 */
function isChecked(element) {
  /** @type {any} */
  const toggle = element.control ?? selfOrOnly(element, TOGGLES);
  if (!toggle?.isConnected) return null;
  return toggle.localName === "input" ? toggle.checked : (toggle.ariaChecked ?? toggle.ariaPressed) === "true";
}

/** @param {Element} element */
function focusSlider(element) {
  /** @type {any} */
  const slider = selfOrOnly(element, SLIDERS);
  slider.focus();
  return [Number(slider.min || slider.ariaValueMin || 0), Number(slider.max || slider.ariaValueMax || 100)];
}

/**
 * Notes what is on the page before a list opens. Returns whether its options are there already.
 * @param {Element} element
 */
function beforeOpening(element) {
  trigger = element;
  const isOpen = element.matches("[aria-expanded=true], :has([aria-expanded=true])");
  shownBefore = new Set(shownIn(document.body, isOpen ? `*:not(${OPTIONS})` : "*"));
  return isOpen || shownIn(element, OPTIONS).length > 0;
}

/** Those inside the trigger, or else those that it brought up, with or without a role. */
function optionsShown() {
  const own = trigger ? shownIn(trigger, OPTIONS) : [];
  if (own.length) return own;
  const fresh = shownIn(document.body, "*").filter((one) => !shownBefore.has(one));
  const withRole = fresh.filter((one) => one.matches(OPTIONS));
  const plain = fresh.filter((one) => one.firstChild?.nodeType === Node.TEXT_NODE && one.textContent?.trim());
  return withRole.length ? withRole : plain;
}

/** @param {string | number} value An option's text or value, or its place among those that can be chosen. */
function findOption(value) {
  const [all, wanted] = [optionsShown(), folded(value)];
  const usable = all.filter((one) => !one.matches(":disabled, [aria-disabled=true], [class*=option-disabled]"));
  const labelOfOption = (/** @type {any} */ one) => clip(shownText(one)) || nameOfField(one);
  const names = (/** @type {Element} */ one) => [
    labelOfOption(one),
    ...["data-value", "value", "title", "aria-label"].map((name) => one.getAttribute(name)),
  ];
  // An option may have a count, a flag or a description beside its name.
  const partly = usable.filter((one) =>
    [...one.querySelectorAll("*")].some((part) => folded(part.textContent) === wanted),
  );
  const named =
    usable.find((one) => names(one).some((name) => name !== null && folded(name) === wanted)) ??
    (partly.length === 1 ? partly[0] : null);
  const found = typeof value === "number" ? (usable[value % usable.length] ?? null) : named;
  const middle = all[all.length >> 1];
  return {
    selector: found && selectorOf(found),
    label: found ? labelOfOption(found) : "",
    labels: all.slice(0, 200).map(labelOfOption),
    middle: middle ? selectorOf(middle) : null,
    can_search: document.activeElement?.matches("input:not([readonly])") ?? false,
  };
}

/**
 * What it shows as chosen. Null if it is a menu, which needn't show anything.
 * @param {Element} list
 */
function chosen(list) {
  if (!list.isConnected) return null;
  const own = shownIn(list, OPTIONS);
  if (own.length) {
    const picked = own.filter((one) => one.matches(SELECTED));
    return picked.map((one) => clip(one.textContent) || nameOfField(one)).join(", ");
  }
  if (!selfOrOnly(list, "[role=combobox], [aria-haspopup=listbox]")) return null;
  let face = list;
  // A search field's choice is often drawn beside it.
  for (let level = 0; level < 3 && list.matches("input") && !face.textContent?.trim(); level++) {
    face = face.parentElement ?? face;
  }
  const field = selfOrOnly(list, "input");
  return clip(`${field ? valueIn(field) : ""} ${face.textContent}`, 500);
}

/**
 * Where an element can be clicked without scrolling, or null.
 * @param {string} selector
 */
function pointOf(selector) {
  const element = isSelector(selector) ? document.querySelector(selector) : null;
  return element && pointOn(element) ? middleOf(element) : null;
}

/**
 * Of the part that is in the window.
 * @param {Element} element
 */
function middleOf(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return [
    (Math.max(left, 0) + Math.min(right, innerWidth)) / 2,
    (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2,
  ];
}

/** Makes it the step's target again. Returns whether its pop-up is still open. */
function backToTrigger() {
  aimed = trigger;
  return trigger?.matches("[aria-expanded=true], :has([aria-expanded=true])") ?? false;
}

/** Lets a pop-up open or close, and a framework render. */
async function breathe(ms = 100) {
  await drawn();
  if (isClockOurs) {
    await advanceBriefly(ms);
    moveAnimations(0, SHORT_ANIMATION_MS);
  } else await new Promise((resolve) => realTimeout(resolve, ms));
  await drawn();
}

const widgets = {
  widgetOf,
  valueIn,
  isChecked,
  focusSlider,
  beforeOpening,
  findOption,
  chosen,
  dateIn: (/** @type {Element} */ one) => valueIn(selfOrOnly(one, "input") ?? one),
  breathe,
  pointOf,
  middleOf,
  calendar: readCalendar,
  calendarButton,
  backToTrigger,
  isPlainField: (/** @type {Element} */ one) =>
    one.matches("textarea, input:not([readonly], [role], [aria-autocomplete], [aria-haspopup])"),
  codeIn: (/** @type {Element} */ one) => (one.isConnected ? boxesFrom(one).map(valueIn).join("") : null),
  copy: navigator.clipboard?.writeText.bind(navigator.clipboard),
};
