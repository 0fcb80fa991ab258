// Which of the app's functions listen where: added listeners, `on*` handlers, and frameworks' own.
const EVENTS = (
  "click dblclick contextmenu mousedown mouseup pointerdown pointerup mousemove pointermove mouseover " +
  "mouseenter mouseleave mouseout pointerenter pointerleave keydown keyup keypress input change submit " +
  "focus blur focusin focusout wheel scroll dragstart dragover drop resize popstate hashchange beforeunload paste"
).split(" ");
const PROPERTIES = EVENTS.map((event) => [event, `on${event}`]);
const REACT_NAMES = { doubleclick: "dblclick" };

const added = new WeakMap();
const descriptions = new WeakMap();

intercept(EventTarget.prototype, "addEventListener", (native, self, args) => {
  const [event, listener] = args;
  const target = self ?? globalThis;
  const result = native.apply(target, args);
  const isPlaywrights = target === globalThis && typeof listener === "function" && sourceOf(listener).includes("_hitTargetInterceptor");
  if (Object(listener) === listener && EVENTS.includes(event) && !isPlaywrights) {
    if (!added.has(target)) added.set(target, []);
    const known = added.get(target);
    if (!known.some((one) => one.event === event && one.listener === listener)) known.push({ event, listener });
  }
  return result;
});

intercept(EventTarget.prototype, "removeEventListener", (native, self, args) => {
  const target = self ?? globalThis;
  const kept = added.get(target)?.filter((one) => one.event !== args[0] || one.listener !== args[1]);
  if (kept) added.set(target, kept);
  return native.apply(target, args);
});

function describeCode(code, name = "") {
  const counter = /__hit\((\d+)\)/.exec(code)?.[1];
  const calls = counter ? [] : [...code.slice(0, 400).matchAll(/([A-Za-z_$][\w$]{2,})\(/g)].map((match) => match[1]);
  const delegated = /(?:closest|matches)\(\s*["'`]([^"'`$]+)|classList\.contains\(\s*["']([\w-]+)/g;
  return {
    // Rows of a list have handlers that differ only in an id.
    key: counter ?? `h${hash(name + code.replace(/\(\s*['"]?[\w.-]*\d[^)]*\)/g, "()"))}`,
    counter: counter ? Number(counter) : null,
    calls: name.startsWith("bound ") ? [name.slice(6)] : calls.slice(0, 8),
    selectors: [...code.matchAll(delegated)].map(([, selector, className]) => selector ?? `.${className}`),
  };
}

function detailsOf(listener) {
  // Vue keeps the app's function in `value`.
  const code = [listener?.value, listener, listener?.handleEvent].find((one) => typeof one === "function");
  if (!code) return describeCode(typeof listener === "string" ? listener : "");
  if (!descriptions.has(code)) descriptions.set(code, describeCode(sourceOf(code), String(code.name)));
  return descriptions.get(code);
}

function describe(event, listener, is_own = true) {
  const { key, counter, calls } = detailsOf(listener);
  return { event, key, counter, calls, is_own };
}

/** `{event, listener}` for each listener on one element, the document or the window. */
function listenersOn(target) {
  const keys = target.nodeType ? Object.keys(target) : [];
  // React listens for everything at its root, and passes events on to the props.
  const isReactRoot = keys.some((key) => key.startsWith("_reactListening"));
  const found = (added.get(target) ?? []).filter(({ listener }) => !isReactRoot || !String(listener.name).startsWith("bound "));
  const props = target[keys.find((key) => /^__react(Props|EventHandlers)/.test(key))];
  for (const [name, listener] of Object.entries(props ?? {})) {
    const event = name.slice(2).toLowerCase();
    if (/^on[A-Z]/.test(name) && typeof listener === "function") found.push({ event: REACT_NAMES[event] ?? event, listener });
  }
  if (props || isReactRoot) return found;
  for (const [event, name] of PROPERTIES) {
    // Reading the property would compile the attribute, and raise its syntax errors too early.
    const listener = target.attributes?.[name]?.value ?? target[name] ?? (keys.length ? target[`__${event}`] : null);
    if (listener) found.push({ event, listener });
  }
  return found;
}
