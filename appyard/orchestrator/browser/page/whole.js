// For a picture of the whole page, which is joined from pictures of the window.

/** @type {Set<Element>} */
const pinnedBefore = new Set();
/** @type {Animation[]} */
let veils = [];

const scrolled = () => document.scrollingElement?.scrollTop ?? 0;

/** How much taller the window must be for a page that scrolls inside an element of its own. */
function innerOverflow() {
  if (document.documentElement.scrollHeight > innerHeight + 100) return 0;
  const large = [...document.querySelectorAll("body, body *")].filter(
    (one) => one.clientHeight > innerHeight / 2 && one.clientWidth > innerWidth / 2,
  );
  const scrolling = large.filter((one) => /auto|scroll/.test(getComputedStyle(one).overflowY));
  return Math.max(0, ...scrolling.map((one) => one.scrollHeight - one.clientHeight));
}

/** A header that follows the window is shown once. A background stays. */
function veilPinned() {
  for (const element of document.querySelectorAll("body *")) {
    if (!/fixed|sticky/.test(getComputedStyle(element).position)) continue;
    const { top, bottom, width, height } = element.getBoundingClientRect();
    if (bottom <= 0 || top >= innerHeight || (width > innerWidth * 0.9 && height > innerHeight * 0.9)) continue;
    if (pinnedBefore.has(element)) veils.push(element.animate({ opacity: [0, 0] }, Infinity));
    pinnedBefore.add(element);
  }
}

/**
 * Scrolls, and lets what comes into view finish its entrance. Returns how far down that is.
 * @param {number} top
 */
async function reveal(top) {
  for (const veil of veils) veil.cancel();
  veils = [];
  if (!top) pinnedBefore.clear();
  const from = scrolled();
  realScrollTo({ top, left: 0, behavior: "instant" });
  if (top && scrolled() === from) return Math.round(scrolled());
  lastAddress = "";
  if (isClockOurs) await passWhileBusy(advanceBriefly, -Infinity);
  else await untilAnswered(LONGEST_MOTION_MS);
  veilPinned();
  return Math.round(scrolled());
}
