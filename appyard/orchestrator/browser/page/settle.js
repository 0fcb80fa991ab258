// Letting a page finish what an action began.
const ENTRANCE_MS = 2000;
const REAL_SETTLE_MS = 350;
const SHORT_ANIMATION_MS = 600;

let isParsed = false;
let arrived;
let changes = 0;
let structuralChanges = 0;

let leaving = -Infinity;
globalThis.navigation?.addEventListener("navigate", (event) => {
  const { sameDocument, url } = event.destination;
  if (!sameDocument && event.downloadRequest === null && url.startsWith(`${location.origin}/`)) leaving = realNow();
});

listen("DOMContentLoaded", () => (isParsed = true));
for (const event of ["scroll", "submit", "invalid", "reset", "toggle", "input"]) listen(event, () => changes++, true);
new MutationObserver((records) => {
  changes++;
  if (records.some(({ type }) => type === "childList")) structuralChanges++;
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
  let isStirred = moveAnimations(ms, SHORT_ANIMATION_MS) || (isNew && changes > before);
  for (let round = 0; (isStirred && round < 2) || isArriving(); round++) {
    const seen = changes;
    await drawn();
    if (changes === seen && !isArriving()) break;
    await pass(100);
    isStirred = moveAnimations(100, SHORT_ANIMATION_MS);
  }
}

/** Waits briefly for animations to end and for the DOM to stop changing. */
async function settleInRealTime(seen) {
  const start = realNow();
  const lastMoment = Math.max(start + REAL_SETTLE_MS, arrived + ENTRANCE_MS);
  const endsInTime = (animation) => {
    const { endTime, localTime } = animation.effect.getComputedTiming();
    const isCosmetic = /color|shadow/.test(animation.transitionProperty);
    return animation.playState === "running" && realNow() + endTime - localTime < lastMoment && !isCosmetic;
  };
  const isBusy = () => structuralChanges > seen && realNow() < start + REAL_SETTLE_MS;
  while (isBusy() || isArriving() || document.getAnimations().some(endsInTime)) {
    seen = structuralChanges;
    await drawn();
  }
}

/** `pass` moves our clock. Returns the count of changes that the action itself had caused, before any timer ran. */
async function settle(ms, pass) {
  // A page that sets off to another site while it is parsed, and is kept here, fires no event.
  while (!isParsed && document.readyState !== "complete") await drawn();
  const isNew = arrived === undefined;
  arrived ??= realNow();
  const seen = structuralChanges;
  if (isClockOurs) moveAnimations(0, -1);
  // A frame that is out of sight is never drawn.
  await (self === top ? drawn() : idle());
  const caused = changes;
  if (isClockOurs) await settleOnOurClock(ms, isNew, pass);
  else if (self === top) await settleInRealTime(seen);
  // The page to look at is the next one. The host tries again when this one is gone.
  while (realNow() < leaving + 1000) await drawn();
  return isClockOurs ? caused : changes;
}
