// Runs first in every document. Gives the host `__appyard__`, to look at the page with.
(() => {
  const { stringify } = JSON;
  const { requestAnimationFrame, setTimeout } = globalThis;
  const now = performance.now.bind(performance);
  const INTERACTIVE =
    "a[href], button, input, select, textarea, summary, canvas, [onclick], [contenteditable=true], " +
    "[contenteditable=''], [role=button], [role=tab], [role=link], [role=checkbox], [role=switch], " +
    "[role=radio], [role=option], [role^=menuitem], [role=combobox]";
  const CLICKED_INPUTS = ["button", "submit", "reset", "image", "checkbox", "radio"];
  const MAX_CONTROLS = 400;
  const MAX_DOM = 2_000_000;
  const ENTRANCE_MS = 2000;
  let arrived;

  // The sandbox has no network interface, which is no reason for an app to show its offline page.
  Object.defineProperty(Navigator.prototype, "onLine", { get: () => true });

  // A syntax error has no stack, and Playwright doesn't pass its place on.
  const log = console.debug;
  addEventListener("error", ({ filename, lineno, colno }) => log(`__appyard__ error at ${filename}:${lineno}:${colno}`));

  let isParsed = false;
  addEventListener("DOMContentLoaded", () => (isParsed = true));

  const frame = () => new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 50)));

  /** Waits a frame, then briefly for animations to end and for the DOM to stop changing. */
  async function settle(limit) {
    // A page that sets off to another site while it is parsed, and is kept here, fires no event.
    while (!isParsed && document.readyState !== "complete") await frame();
    let isChanging = false;
    const observer = new MutationObserver(() => (isChanging = true));
    observer.observe(document, { childList: true, subtree: true });
    const start = now();
    // Many pages fade in, and must not be seen half way.
    arrived ??= start;
    const lastMoment = Math.max(start + limit, arrived + ENTRANCE_MS);
    const endsInTime = (animation) => {
      const { endTime, localTime } = animation.effect.getComputedTiming();
      // A colour that fades under the pointer isn't worth waiting for.
      const isCosmetic = /color|shadow/.test(animation.transitionProperty);
      return animation.playState === "running" && now() + endTime - localTime < lastMoment && !isCosmetic;
    };
    const isBusy = () => isChanging && now() < start + limit;
    // Some show nothing until a timer or a service worker lets them.
    const isEmpty = () => self === top && !document.body?.innerText.trim() && !document.querySelector("canvas, img, svg, iframe, input");
    const isArriving = () => now() < arrived + ENTRANCE_MS && isEmpty();
    do {
      isChanging = false;
      await frame();
    } while (isBusy() || isArriving() || document.getAnimations().some(endsInTime));
    observer.disconnect();
  }

  function selectorOf(element) {
    const root = element.getRootNode();
    const prefix = root.host ? `${selectorOf(root.host)} ` : "";
    const id = element.getAttribute("id");
    if (id && root.querySelectorAll(`#${CSS.escape(id)}`).length === 1) return `${prefix}#${CSS.escape(id)}`;
    const name = CSS.escape(element.localName);
    if (element === document.body || !element.parentNode) return name;
    const twins = [...element.parentNode.children].filter((other) => other.localName === element.localName);
    const own = twins.length > 1 ? `${name}:nth-of-type(${twins.indexOf(element) + 1})` : name;
    return element.parentElement ? `${selectorOf(element.parentElement)} > ${own}` : prefix + own;
  }

  /** A point in the viewport where a click would land on the element, or null. */
  function pointOn(element) {
    for (const box of element.getClientRects()) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      if (width <= 0 || height <= 0) continue;
      for (const [across, down] of [[0.5, 0.5], [0.15, 0.15], [0.85, 0.85]]) {
        const [x, y] = [left + width * across, top + height * down];
        const hit = element.getRootNode().elementFromPoint(x, y);
        if (element.contains(hit) || hit?.closest("label")?.control === element) return { x, y };
      }
    }
    return null;
  }

  /** Whether a user could get at the element, perhaps by scrolling. */
  function isReachable(element, isPageCovered) {
    if (element.matches(":disabled") || element.closest("[inert]")) return false;
    if (!element.checkVisibility({ visibilityProperty: true })) return false;
    const box = element.getBoundingClientRect();
    if (!box.width || !box.height) return false;
    if (box.bottom > 0 && box.top < innerHeight && pointOn(element)) return true;
    if (box.right <= 0 || box.left >= innerWidth || box.bottom + scrollY <= 0) return false;
    for (let outer = element.parentElement; outer && outer !== document.body; outer = outer.parentElement) {
      const style = getComputedStyle(outer);
      if (style.pointerEvents === "none") return false;
      const edge = outer.getBoundingClientRect();
      const isClipped = box.top >= edge.bottom || box.bottom <= edge.top;
      if (isClipped && style.overflowY !== "visible") return style.overflowY !== "hidden" && Boolean(pointOn(outer));
      if (style.position === "fixed") return false;
    }
    return !isPageCovered && (box.top >= innerHeight || box.bottom <= 0);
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

  function* elementsIn(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
    }
  }

  function controls() {
    const hasPointer = (element) => element && getComputedStyle(element).cursor === "pointer";
    const isPageCovered = isCovered();
    const found = [];
    for (const element of document.body ? elementsIn(document.body) : []) {
      const isControl = element.matches(INTERACTIVE) || (hasPointer(element) && !hasPointer(element.parentElement));
      if (!isControl || element.type === "file" || !isReachable(element, isPageCovered)) continue;
      let kind = "click";
      if (element.localName === "select") kind = "select";
      else if (element.readOnly) kind = "click";
      else if (element.localName === "textarea" || element.isContentEditable) kind = "textarea";
      else if (element.localName === "input" && !CLICKED_INPUTS.includes(element.type)) kind = element.type;
      const label = element.ariaLabel || element.placeholder || element.textContent.trim() || element.getAttribute("name") || "";
      const options = kind === "select" ? [...element.options].filter((o) => !o.disabled).map((o) => o.value) : [];
      found.push({ selector: selectorOf(element), kind, label: label.slice(0, 80).toWellFormed(), options });
      if (found.length === MAX_CONTROLS) break;
    }
    return found;
  }

  /** The page as markup with no code or styling, one node a line, and with what was typed or ticked. */
  function markup() {
    const escape = (text) => text.replace(/[&<"]/g, (c) => ({ "&": "&amp;", "<": "&lt;", '"': "&quot;" })[c]);
    const lines = [];
    (function write(node) {
      if (node.nodeType === Node.TEXT_NODE && node.data.trim()) lines.push(escape(node.data.trim()));
      if (node.nodeType !== Node.ELEMENT_NODE || /^(script|style|link|meta|noscript|template)$/.test(node.localName)) return;
      const attributes = new Map(node.getAttributeNames().map((name) => [name, node.getAttribute(name)]));
      if (/^(input|textarea|select)$/.test(node.localName)) {
        attributes.set("value", node.value).delete("checked");
        if (node.checked) attributes.set("checked", "");
      }
      if (node.style?.display === "none") attributes.set("hidden", "");
      const kept = [...attributes].filter(([name]) => !/^(on|style$|data-appyard)/.test(name));
      lines.push(`<${node.localName}${kept.map(([name, value]) => ` ${name}="${escape(value.slice(0, 300))}"`).join("")}>`);
      for (const child of [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes]) write(child);
      lines.push(`</${node.localName}>`);
    })(document.documentElement ?? document);
    return lines.join("\n").slice(0, MAX_DOM).toWellFormed();
  }

  const counts = () => stringify(globalThis.__coverage__?.take() ?? []);

  function aim(element) {
    if (!pointOn(element)) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const point = !element.matches(":disabled") && pointOn(element);
    if (!point) return null;
    const box = element.getBoundingClientRect();
    return { ...point, inside: { x: point.x - box.left - element.clientLeft, y: point.y - box.top - element.clientTop } };
  }

  async function observe(limit) {
    if (limit) await settle(limit);
    return stringify({ dom: markup(), controls: controls(), counts: counts() });
  }

  Object.defineProperty(globalThis, "__appyard__", { value: { observe, counts, aim, selectorOf } });
})();
