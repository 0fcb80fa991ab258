// Letting a page finish what an action began.
const ENTRANCE_MS = 2000;
const SHORT_ANIMATION_MS = 600;

let isParsed = false;
let arrived;
let changes = 0;
let isNew = true;

let leaving = -Infinity;
globalThis.navigation?.addEventListener("navigate", (event) => {
  const { sameDocument, url } = event.destination;
  if (!sameDocument && event.downloadRequest === null && url.startsWith(`${location.origin}/`)) leaving = realNow();
  if (event.downloadRequest !== null) reportFact("download");
});

listen("DOMContentLoaded", () => (isParsed = true));
for (const event of ["scroll", "submit", "invalid", "reset", "toggle", "input"]) listen(event, () => changes++, true);
new MutationObserver(() => {
  changes++;
  noteMotion();
}).observe(document, { childList: true, subtree: true, attributes: true, characterData: true });

/** Some pages show nothing until storage or a service worker lets them. */
const isArriving = () => self === top && realNow() < arrived + ENTRANCE_MS && isBlank();

/** Passes `ms` on our clock. A new page gets longer, as many fade in and must not be seen half way. */
async function settleOnOurClock(ms, isNew, pass) {
  while (isNew && document.readyState !== "complete" && realNow() < arrived + ENTRANCE_MS) await drawn();
  if (isNew) ms = Math.max(ms, ENTRANCE_MS);
  const before = changes;
  await pass(ms);
  // What ends or appears now may set off more, by way of events that come with a frame.
  let finished = finishedForScripts;
  let isStirred = moveAnimations(ms, SHORT_ANIMATION_MS) || (isNew && changes > before);
  for (let round = 0; (isStirred && round < 2) || isArriving(); round++) {
    const seen = changes;
    await drawn();
    // A script that hears of an animation's end may act on it only in its next frame, as Motion does.
    const isHeard = options.waits && finished < finishedForScripts;
    finished = finishedForScripts;
    if (changes === seen && !isHeard && !isArriving()) break;
    await pass(100);
    isStirred = moveAnimations(100, SHORT_ANIMATION_MS);
  }
}

/**
 * `pass` moves our clock. Returns `awaited` if the page is still answering after `patience`, and else
 * `caused`, the count of changes that the action itself had caused, before any timer ran.
 */
async function settle(ms, patience, pass) {
  // A page that sets off to another site while it is parsed, and is kept here, fires no event.
  while (!isParsed && document.readyState !== "complete") await drawn();
  arrived ??= realNow();
  if (isClockOurs) moveAnimations(0, -1);
  const awaited = patience && (await (isClockOurs ? untilFetched : untilAnswered)(patience));
  if (awaited) return { awaited };
  // A frame that is out of sight is never drawn.
  if (isClockOurs || !patience) await (self === top ? drawn() : idle());
  const [caused, began] = [changes, elapsed];
  if (isClockOurs) await settleOnOurClock(ms, isNew, pass);
  if (isClockOurs && options.waits && self === top && ms) await passWhileBusy(pass, began);
  for (const end = realNow() + 1000; isClockOurs && self === top && imagesToCome().length && realNow() < end; ) await drawn();
  isNew = false;
  // The page to look at is the next one. The host tries again when this one is gone.
  while (realNow() < leaving + 1000) await drawn();
  return { caused: isClockOurs ? caused : changes };
}
