// What it takes to finish a form: where each control lies, what it asks for, and what the page says back.
const LAYERS = "dialog[open], [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";
const DRAG_HANDLES =
  "[draggable=true], [aria-roledescription=sortable], [aria-roledescription=draggable], " +
  "[data-rfd-drag-handle-draggable-id], [data-rbd-drag-handle-draggable-id]";
const DROP_ZONES = "[data-rfd-droppable-id], [data-rbd-droppable-id]";
const DRAWN_TOGGLES = "[role=switch], [role=checkbox], [role=radio]";
const TOASTS = "[data-sonner-toast], [role=alert], [role=status], [class*=toast i], [class*=snackbar i]";
const MARKED_WRONG = /error|invalid|danger|destructive/i;
const LIMITS = "min max step minlength maxlength pattern accept name id placeholder autocomplete inputmode".split(" ");
const MAX_NOTICES = 40;

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
let nextNumber = 1;

/** @param {Element} element */
function numberOf(element) {
  if (!numbers.has(element)) numbers.set(element, nextNumber++);
  return numbers.get(element);
}

/** @param {Element} element */
function isLayer(element) {
  if (element.matches(LAYERS)) return true;
  const isLarge = element.clientWidth > innerWidth * 0.9 && element.clientHeight > innerHeight * 0.9;
  return isLarge && getComputedStyle(element).position === "fixed";
}

/** @typedef {{within: (number | undefined)[], layer?: number, form?: number, is_navigation?: boolean}} Position */

/**
 * The elements around it, outermost first, and those of them that are a dialog or a form.
 * @param {Element} element
 * @param {Map<Element, Position>} known Where the children of each element lie.
 * @returns {Position}
 */
function positionOf(element, known) {
  const parent = parentOf(element);
  if (!parent || parent === document.documentElement) return { within: [] };
  let position = known.get(parent);
  if (!position) {
    const [outer, number] = [positionOf(parent, known), numberOf(parent)];
    position = { ...outer, within: [...outer.within, number] };
    if (isLayer(parent)) position = { within: position.within, layer: number };
    if (parent.localName === "form") position.form = number;
    if (parent.matches("nav, [role=navigation], a[href], footer:not(article *, form *)")) position.is_navigation = true;
    known.set(parent, position);
  }
  return position;
}

/**
 * A field's label, or else the words that stand before it in a box of its own.
 * @param {Element} field
 */
function captionOf(field) {
  const name = nameOfField(field);
  if (name) return name;
  let inner = field;
  for (let level = 0; level < 4 && inner.parentElement; level++, inner = inner.parentElement) {
    const before = inner.previousElementSibling;
    if (before?.matches(INTERACTIVE) || before?.querySelector(INTERACTIVE)) return "";
    const text = clip(before?.textContent);
    if (text.length > 1) return text.length < 70 ? text : "";
  }
  return "";
}

/**
 * The calendar of which it is a day.
 * @param {Element} element
 */
function calendarAround(element) {
  if (element.childElementCount > 2 || !/^\s*\d\d?\s*$/.test(element.textContent ?? "")) return null;
  const grid = element.closest("[role=grid], table") ?? element.parentElement;
  return grid &&
    /27\s*28/.test(grid.textContent ?? "") &&
    monthShownIn(grid.parentElement?.parentElement ?? document.body)
    ? grid
    : null;
}

/** @param {Element} field */
function drawnAs(field) {
  if (field.matches("select, input[list]")) return "";
  if (field.matches("[role=combobox], [aria-haspopup=listbox]")) return "list";
  if (field.matches("[role=slider]:not(input)")) return "slider";
  if (field.matches("[role=radio]")) return "radio";
  if (field.matches(DRAWN_TOGGLES)) return "toggle";
  if (field.matches("input") && field.closest("input[maxlength='1']") && boxesFrom(field).length) return "box";
  return calendarAround(field) ? "day" : "";
}

/**
 * The parts of a control's record that concern forms.
 * @param {Element} element
 * @param {any} field The element itself, or the one that it is the label of.
 * @param {Map<Element, Position>} known
 */
function formFactsOf(element, field, known) {
  const widget = drawnAs(field);
  const opens =
    field.ariaHasPopup ||
    (field.ariaExpanded === "false" || field.matches("details:not([open]) > summary") ? "more" : "");
  const isField = widget ? widget !== "day" : field.matches(FIELDS) || field.isContentEditable;
  const group = widget === "day" ? calendarAround(field) : field.closest("[role=radiogroup]");
  const limits = LIMITS.map((name) => [
    name,
    clip(field.getAttribute(name) ?? field.getAttribute(`aria-value${name}`), 200),
  ]);
  return {
    limits: Object.fromEntries(isField ? limits.filter(([, value]) => value) : []),
    layout: {
      ...positionOf(element, known),
      number: numberOf(element),
      group: group && numberOf(group),
      look: hash(element.getAttribute("class") ?? ""),
      icon: element.querySelector("svg, i") ? iconName(element) : "",
      is_drop_zone: element.matches(DROP_ZONES),
      is_in_toast: Boolean(element.closest("[data-sonner-toast], li[role=status], [data-swipe-direction]")),
    },
    entry: {
      widget,
      opens,
      caption: isField || opens === "dialog" || field.readOnly ? captionOf(field) : "",
      is_required: Boolean(field.required) || field.ariaRequired === "true",
      is_unset: field.hasAttribute("data-placeholder"),
      is_marked_wrong: field.ariaInvalid === "true",
      objection: field.willValidate && !field.validity.valid ? clip(field.validationMessage, 200) : "",
    },
  };
}

/** @type {Map<string, string>} */
const tones = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/**
 * Red means an error in every language. A canvas reads each of CSS's ways to write a colour.
 * @param {string} colour
 */
function toneOf(colour) {
  if (!tones.has(colour)) {
    palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    if (!palette) return "";
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = colour;
    palette.fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0, alpha = 0] = palette.getImageData(0, 0, 1, 1).data;
    const isRed = red > 120 && red > green * 1.9 && red > blue * 1.6 && green < blue + 45;
    tones.set(colour, alpha > 128 && isRed ? "red" : "");
  }
  return tones.get(colour);
}

/**
 * Toasts, alerts, and text that is red or is marked as an error.
 * @param {Map<Element, Position>} known
 */
function notices(known) {
  const found = new Map();
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node && found.size < MAX_NOTICES; node = walker.nextNode()) {
    const holder = node.parentElement;
    if (!holder || !/\p{L}/u.test(node.nodeValue ?? "") || holder.closest("a, button, label, option, script, style"))
      continue;
    const toast = holder.closest("[data-sonner-toast]") ?? holder.closest(TOASTS);
    const element = toast ?? holder;
    // Utility classes name states that the element isn't in, as `group-[.destructive]:text-red` does.
    const names = [...element.classList, element.id, element.getAttribute("data-type")].filter(
      (one) => !one?.includes(":"),
    );
    const is_error =
      MARKED_WRONG.test(names.join(" ")) ||
      toneOf(getComputedStyle(holder).color) === "red" ||
      Boolean(toast && toneOf(getComputedStyle(toast).backgroundColor) === "red");
    if ((toast || is_error) && !found.get(element)?.is_error && isShown(element) && isShown(holder)) {
      const text = clip(shownText(/** @type {HTMLElement} */ (element)), 300);
      const { within } = positionOf(element, known);
      found.set(element, { number: numberOf(element), text, is_error, is_toast: Boolean(toast), within });
    }
  }
  return [...found.values()];
}
