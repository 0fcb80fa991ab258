// The files here are joined into one function, which runs first in every document and is given
// `options`. This one keeps what the others replace, and what an app might.
const { parse, stringify } = JSON;
const { MutationObserver, reportError, requestAnimationFrame: realFrame, setTimeout: realTimeout } = globalThis;
const { URL, Node, NodeFilter, Element, Range } = globalThis;
const realScrollTo = scrollTo.bind(globalThis);
const childrenOf = (node) => Reflect.get((node.nodeType === 1 ? Element : node.host ? DocumentFragment : Document).prototype, "children", node);
const realNow = performance.now.bind(performance);
const postTask = scheduler.postTask.bind(scheduler);
const listen = addEventListener.bind(globalThis);
const sourceOf = Function.prototype.call.bind(Function.prototype.toString);

/** Waits until the page has been drawn, and its observers have been told. */
const drawn = () => new Promise((resolve) => (realFrame(() => realTimeout(resolve)), realTimeout(resolve, 250)));

/** Waits until the page has nothing else to do. */
const idle = () => new Promise((resolve) => (postTask(resolve, { priority: "background" }), realTimeout(resolve, 50)));

/** Replaces a function with one that still looks native. `apply` is as in a Proxy. */
function intercept(owner, name, apply) {
  if (owner[name]) owner[name] = new Proxy(owner[name], { apply });
}

function hash(text) {
  let value = 2166136261;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 16777619);
  return value >>> 0;
}

function* elementsIn(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
  }
}

const parentOf = (element) => element.parentElement ?? element.parentNode?.host ?? null;
