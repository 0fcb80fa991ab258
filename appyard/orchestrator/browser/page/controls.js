// The elements that a user could act on, with what an explorer needs to know of each.
const MAX_CONTROLS = 400;
const FIELDS = "input:not([type=hidden], [type=button], [type=submit], [type=reset]), textarea, select";
const BUTTONS = "button, input[type=submit], input[type=button], [role=button]";
const BUBBLING = /^(click|dblclick|contextmenu|mousedown|pointerdown|input|change|keydown|keyup|keypress|dragstart)$/;
const SELECTED =
  "[aria-selected=true], [aria-pressed=true], [aria-checked=true], [aria-current], [data-state=active], .active, .selected, .current";

const refs = new WeakMap();
let nextRef = 1;

function refOf(element) {
  if (!refs.has(element)) refs.set(element, `e${nextRef++}`);
  return refs.get(element);
}

const clip = (text, length = 80) => String(text ?? "").slice(0, length * 4).replace(/\s+/g, " ").trim().slice(0, length).toWellFormed();

function kindOf(element, listeners) {
  const { localName: tag, type } = element;
  if (tag === "select" || tag === "canvas") return tag;
  if (element.readOnly) return "click";
  if (tag === "textarea" || (element.isContentEditable && !element.parentElement?.isContentEditable)) return "textarea";
  if (tag === "input") return /^(button|submit|reset|image)$/.test(type) ? "click" : type;
  if (tag === "label" && /^(checkbox|radio|file)$/.test(element.control?.type)) return element.control.type;
  const isClicked = listeners.some(({ event }) => /^(click|(mouse|pointer)(down|up))$/.test(event));
  return isClicked || element.matches(INTERACTIVE) || hasPointer(element) ? "click" : "region";
}

const hasPointer = (element) => element && getComputedStyle(element).cursor === "pointer";

/** A row's text without that of the buttons in it. */
function ownText(element) {
  let text = element.textContent.slice(0, 2000);
  if (element.firstElementChild) for (const button of [...element.querySelectorAll("button")].slice(0, 5)) text = text.replace(button.textContent, "");
  return text;
}

/** A label that wraps its field also holds that field's options, or its first text. */
function labelOf(field) {
  const label = field.labels?.[0];
  if (!label?.contains(field)) return label?.textContent;
  const [before, after] = [new Range(), new Range()];
  for (const range of [before, after]) range.selectNodeContents(label);
  before.setEndBefore(field);
  after.setStartAfter(field);
  return `${before} ${after}`;
}

function hasDestination({ hash: fragment }) {
  if (typeof fragment !== "string" || !fragment) return false;
  const names = [fragment.slice(1), new URLSearchParams(`id=${fragment.slice(1)}`).get("id")];
  // One that starts with a slash is a router's, and so is any on a page that listens for them.
  if (listenersOn(globalThis).some(({ event }) => event === "hashchange")) return true;
  return /^#(top$|!?\/)/.test(fragment) || names.some((name) => document.getElementById(name) || document.getElementsByName(name).length);
}

/** The form, or else the smallest part of the page that holds both a field and a button. */
function formOf(element) {
  if (!element.matches(`${FIELDS}, ${BUTTONS}`)) return null;
  if (element.form) return element.form;
  let outer = element.parentElement;
  for (let level = 0; outer && outer !== document.body && level < 4; level++, outer = outer.parentElement) {
    if (outer.querySelector(FIELDS) && outer.querySelector(BUTTONS)) return outer;
  }
  return null;
}

/** Looks at the page once, and remembers what it has learnt of each element. */
function survey() {
  const known = new Map();
  const ownListeners = (target) => known.get(target) ?? known.set(target, listenersOn(target)).get(target);
  const hoverable = revealers();
  const positions = new Map();

  function handlersOf(element, isSubmit) {
    const field = element.control ?? element;
    const own = [...new Set([element, field])].flatMap(ownListeners);
    const isUsed = field.matches(INTERACTIVE) || own.some(({ event }) => event === "click");
    for (const one of isUsed ? componentListeners(field) : []) if (!own.some(({ listener }) => listener === one.listener)) own.push(one);
    if (isSubmit) own.push(...ownListeners(element.form).filter(({ event }) => event === "submit"));
    const above = [];
    for (let outer = parentOf(element); outer; outer = parentOf(outer)) above.push(outer);
    const delegated = [...above, document, globalThis].flatMap((outer) =>
      ownListeners(outer).filter(({ event }) => BUBBLING.test(event) && (outer.nodeType === 1 || !event.startsWith("key"))),
    );
    return [
      ...own.map(({ event, listener }) => describe(event, listener)),
      ...delegated.map(({ event, listener }) => describe(event, listener, false)),
    ].slice(0, 24);
  }

  function control(element) {
    const kind = kindOf(element, ownListeners(element));
    const field = (element.localName === "label" && element.control) || element;
    const isField = field.matches(FIELDS);
    const attribute = (name) => clip(field.getAttribute(name), 200);
    const text = isField ? labelOf(field) : clip(ownText(element)) || (element.matches(DRAWN_TOGGLES) ? "" : element.value);
    const is_submit = Boolean(element.form) && element.type === "submit";
    const form = formOf(field);
    const firstClass = (one) => one?.classList[0] ?? "";
    return {
      ref: refOf(element),
      selector: selectorOf(element),
      tag: element.localName,
      kind,
      label: clip(element.ariaLabel) || clip(text) || attribute("placeholder") || attribute("title") || attribute("name") || (kind === "click" && iconName(element)) || nameOfField(field),
      role: attribute("role"),
      family: clip(`${element.localName}.${firstClass(element)} in ${firstClass(element.parentElement)}`),
      hint: clip(["id", "name", "placeholder", "autocomplete", "inputmode", "title", "class"].map(attribute).join(" "), 160),
      handlers: handlersOf(element, is_submit),
      href: element.localName === "a" ? element.getAttribute("href")?.slice(0, 300).toWellFormed() : null,
      has_destination: hasDestination(element),
      is_logo: element === document.querySelector("header a, nav a") || /logo|brand/i.test(attribute("class")),
      form: form && refOf(form),
      is_submit,
      is_button: element.matches(`${BUTTONS}, a[href]`),
      is_selected: Boolean(field.checked) || element.matches(SELECTED),
      is_draggable: element.matches(DRAG_HANDLES),
      reveals: element.matches(hoverable) && [...element.querySelectorAll(INTERACTIVE)].some((one) => !one.checkVisibility({ visibilityProperty: true })),
      value: clip(isField ? field.value : kind === "textarea" ? element.textContent : ""),
      options: kind === "select" ? [...element.options].filter((o) => !o.disabled).slice(0, 60).map((o) => o.value.toWellFormed()) : [],
      ...formFactsOf(element, field, positions),
    };
  }

  function controls() {
    const elements = document.body ? [...elementsIn(document.body)] : [];
    const selectors = [globalThis, document, document.body ?? document, ...elements].flatMap((target) =>
      ownListeners(target).flatMap(({ listener }) => detailsOf(listener).selectors),
    );
    const named = [INTERACTIVE, DRAG_HANDLES, DROP_ZONES, ...[...new Set(selectors)].filter(isSelector)].join(",");
    const page = { isPageCovered: isCovered(), hoverable };
    const isControl = (element) => {
      if (element.localName === "label" && element.control) {
        return (/^(checkbox|radio|file)$/.test(element.control.type) || element.control.matches(DRAWN_TOGGLES)) && !element.control.disabled && !isReachable(element.control, page);
      }
      if (element.matches(named) || ownListeners(element).some(({ event }) => event !== "submit")) return true;
      if (element.matches(hoverable) && element.querySelector(INTERACTIVE)) return true;
      return hasPointer(element) && !hasPointer(parentOf(element));
    };
    const found = new Map();
    for (const element of elements) {
      if (found.size < MAX_CONTROLS && isControl(element) && isReachable(element, page)) found.set(element, control(element));
    }
    return found;
  }

  const pageHandlers = () =>
    [globalThis, document, document.body].filter(Boolean).flatMap(ownListeners).slice(0, 60).map(({ event, listener }) => describe(event, listener));

  function unusable() {
    const buttons = [...document.querySelectorAll("button, input[type=submit]")].slice(0, MAX_CONTROLS);
    const hidden = buttons.filter((one) => !one.checkVisibility()).slice(0, 30);
    const disabled = buttons.filter((one) => one.matches(":disabled") && isShown(one) && !calendarAround(one)).slice(0, 12);
    return {
      disabled: disabled.map(control),
      hidden_handlers: hidden.flatMap((one) => handlersOf(one, false)).filter(({ is_own }) => is_own),
      notices: notices(positions),
    };
  }

  return { control, controls, pageHandlers, hoverable, unusable };
}
