// Signs that a page is still loading, and what it shows only meanwhile.
const INDICATORS =
  "[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow], [aria-valuemax]), " +
  "[class*=spin i], [class*=loading i], [class*=loader i], [class*=skeleton i], .animate-pulse";
const INDICATOR_CLASS = /(^|[\s_-])(spin|spinner|spinning|loading|loader|skeleton)($|[\s_-])/i;
const AT_WORK = new RegExp(
  "^\\W*(loading\\W*$|(load|sav|submitt|send|process|generat|search|fetch|upload|sign|logg|creat|analy[sz]|" +
    "calculat|think|check|initiali[sz]|connect)ing\\b.{0,40}(\\.\\.\\.|…)$|please wait)|" +
    "^.{0,10}((加载|处理|保存|生成|提交|読み込み)中|로딩).{0,4}$",
  "i",
);
const MAX_PASSING = 40;

/** Those that a step has already waited for in vain, such as a logo that spins. */
const lasting = new WeakSet();
/** @type {Set<string>} */
const passing = new Set();
let changesWhenSampled = -1;
let showedLoading = false;
/** @type {Event[]} */
let invalid = [];

listen("invalid", (event) => invalid.push(event), true);

/** @type {NonNullable<ProxyHandler<Function>["apply"]>} An app that only asks gets no message shown. */
function checkQuietly(native, target, args) {
  const shown = [...invalid];
  const isValid = Reflect.apply(native, target, args);
  invalid = shown;
  return isValid;
}
for (const kind of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
  intercept(kind.prototype, "checkValidity", checkQuietly);
}

/** @param {Element} element */
function isShown(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** @param {Element} element */
function isIndicator(element) {
  if (element.matches("[aria-busy=true], progress, [role=progressbar]")) return true;
  if ((element.textContent ?? "").trim().length > 60) return false;
  const word = INDICATOR_CLASS.exec(element.getAttribute("class") ?? "")?.[2];
  // A game has a wheel to spin, and a form a loader of files.
  if (word)
    return /spinner|loading|skeleton/i.test(word)
      ? !element.matches("input")
      : element.getAnimations({ subtree: true }).some((one) => one.effect?.getTiming().iterations === Infinity);
  // A pulsing block is a skeleton. A dot, an icon or a glow behind the page is an ornament.
  const isBlock = !element.textContent?.trim() && element.clientWidth > 48;
  return isBlock && element.matches(".animate-pulse") && getComputedStyle(element).position === "static";
}

const indicators = () => [...document.querySelectorAll(INDICATORS)].filter((one) => isShown(one) && isIndicator(one));

const decoded = new WeakSet();
const decoding = new WeakSet();

/** Those in the window that aren't drawn yet. A lazy one is asked for, and decoded, some frames late. */
function imagesToCome() {
  const waiting = [...document.images].filter((image) => {
    if (decoded.has(image) || lasting.has(image) || !(image.src || image.srcset)) return false;
    const { top, bottom, left, right } = image.getBoundingClientRect();
    return bottom >= 0 && top < innerHeight && right >= 0 && left < innerWidth && image.checkVisibility();
  });
  for (const image of waiting.filter((one) => !decoding.has(one))) {
    decoding.add(image);
    const end = () => decoded.add(image);
    image.decode().then(end, end);
  }
  return waiting;
}

/** With the words that say so, such as "Saving…". */
function signsOfLoading() {
  /** @type {Node[]} */
  const signs = indicators();
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const text = node.nodeValue?.trim() ?? "";
    if (text.length < 70 && AT_WORK.test(text) && node.parentElement && isShown(node.parentElement)) signs.push(node);
  }
  return signs.filter((sign) => !lasting.has(sign));
}

/** @type {(element: HTMLElement | null) => string} */
// biome-ignore lint/performance/useDomNodeTextContent: only what is rendered counts.
const shownText = (element) => element?.innerText ?? "";

const shownLines = () =>
  shownText(document.body)
    .split(/[\n\t]/)
    .map((line) => clip(line, 200));

/** For each look while a step waits, or a toast could come and go unseen. */
function samplePassing() {
  if (changesWhenSampled === changes) return;
  changesWhenSampled = changes;
  showedLoading ||= signsOfLoading().length > 0;
  for (const line of shownLines()) passing.add(line);
}

/** What was shown during the step, and isn't at its end. */
function takePassing() {
  const left = signsOfLoading();
  for (const sign of [...left, ...imagesToCome()]) lasting.add(sign);
  const withoutNumbers = (/** @type {string} */ text) => text.replace(/[\d.,]+/g, "");
  const now = passing.size ? withoutNumbers(shownLines().join("\n")) : "";
  const gone = [...passing].filter((line) => /\p{L}/u.test(line) && !now.includes(withoutNumbers(line)));
  const field = invalid.find((event) => !event.defaultPrevented)?.target;
  const message = field instanceof Element && `${nameOfField(field)}: ${Reflect.get(field, "validationMessage")}`;
  const taken = {
    passing: gone.slice(0, MAX_PASSING),
    showed_loading: showedLoading && !left.length,
    validation: message ? clip(message, 200) : null,
  };
  passing.clear();
  [showedLoading, invalid, changesWhenSampled] = [false, [], -1];
  return taken;
}
