// Installs `globalThis.__coverage__`, which counters call. It runs first in every page and worker.
//
// Counts leave a realm as reports of `{realm, counts: [counter, total, ...]}`, holding only the
// counters that changed. Totals are cumulative, so a report that arrives twice does no harm.
(function install(size, sidecarEvents) {
  if (globalThis.__coverage__) return;
  const { parse, stringify } = JSON;
  const log = console.debug;
  const counts = new Float64Array(size);
  const reported = new Float64Array(size);
  const realm = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const channel = new BroadcastChannel("appyard-coverage");
  let passedOn = []; // Other realms' reports.
  let flush = null; // Set where the realm may end before anyone asks it for its counts.
  let queued = false;

  function take() {
    const changed = [];
    for (let i = 0; i < size; i++) {
      if (counts[i] !== reported[i]) changed.push(i, (reported[i] = counts[i]));
    }
    const reports = passedOn;
    passedOn = [];
    if (changed.length) reports.push({ realm, counts: changed });
    return reports;
  }

  function __hit(counter) {
    counts[counter]++;
    if (flush && !queued) {
      queued = true;
      queueMicrotask(() => {
        queued = false;
        flush();
      });
    }
  }

  Object.defineProperty(globalThis, "__coverage__", { value: { __hit, take } });

  if (typeof document === "undefined") {
    flush = () => take().forEach((report) => channel.postMessage(report));
    // A page often terminates its worker as soon as the answer is in.
    for (const name of ["postMessage", "close"]) {
      if (!globalThis[name]) continue;
      globalThis[name] = new Proxy(globalThis[name], {
        apply: (target, self, args) => (flush(), Reflect.apply(target, self, args)),
      });
    }
    return;
  }

  channel.onmessage = (event) => passedOn.push(event.data);

  // A document that is going away tells the host through the console, which hides these lines.
  // From `pagehide` on the host may not hear it, so the reports also go to the other open pages,
  // and wait in storage for the next document, which removes them before the app can look.
  const KEY = "__coverage__";
  function stored(change) {
    try {
      if (self === top) change(sessionStorage, parse(sessionStorage.getItem(KEY) ?? "[]"));
    } catch {
      // An opaque origin has no storage, and an app may have filled its own.
    }
  }
  stored((storage, reports) => (storage.removeItem(KEY), (passedOn = reports)));
  let isHidden = false;
  function send() {
    const reports = take();
    if (!reports.length) return;
    log(KEY + stringify(reports));
    if (!isHidden) return;
    reports.forEach((report) => channel.postMessage(report));
    stored((storage, earlier) => storage.setItem(KEY, stringify([...earlier, ...reports])));
  }
  addEventListener("beforeunload", () => (flush = send)(), true);
  addEventListener("pagehide", () => ((isHidden = true), (flush = send)()), true);

  // A worker made from `fn.toString()` has counters, and nothing that installs this runtime.
  globalThis.Blob = new Proxy(Blob, {
    construct(target, [parts, ...rest], newTarget) {
      const counted = (part) => typeof part === "string" && part.includes(".__hit(");
      if (Array.isArray(parts) && parts.some(counted) && !/html|json/.test(rest[0]?.type)) {
        parts = [`typeof importScripts=="function"&&(${install})(${size});`, ...parts];
      }
      return Reflect.construct(target, [parts, ...rest], newTarget);
    },
  });
  Blob.prototype.constructor = Blob;

  // Where the app reads its own `onclick` attributes, they stay as written, and the counted copy
  // sits in a sidecar attribute. It becomes the handler just before the event gets there.
  for (const type of sidecarEvents) {
    const name = "on" + type;
    const swap = (event) => {
      for (const element of event.composedPath()) {
        const counted = element.getAttribute?.("data-appyard-" + name);
        const written = counted && element.getAttribute(name);
        if (!written || !counted.startsWith(written + "\n")) continue;
        if (!String(element[name]).endsWith("{\n" + written + "\n}")) continue;
        element.setAttribute(name, counted.slice(written.length));
        const handler = element[name];
        element.setAttribute(name, written);
        element[name] = handler;
      }
    };
    document.addEventListener(type, swap, { capture: true, passive: true });
  }
});
