// A document takes its time and its seed from the one before it, or from the one that opened it.
// So the clock never runs backwards, and a reload doesn't draw the same "unique" ids again.
const HANDOVER = "__appyard__";

const inherited = (() => {
  try {
    const left = self === top && sessionStorage.getItem(HANDOVER);
    if (!left) return (self === top ? opener : parent).__appyard__.bequeath();
    sessionStorage.removeItem(HANDOVER);
    return parse(left);
  } catch {
    return { time: options.time, seed: hash(`${options.seed} ${location.pathname} ${history.length}`) };
  }
})();

let heirs = 0;
const bequeath = () => ({ time: wallTime(), seed: hash(`${inherited.seed} ${++heirs}`) });

listen("pagehide", () => {
  try {
    if (self === top) sessionStorage.setItem(HANDOVER, stringify({ time: wallTime(), seed: hash(`${inherited.seed}`) }));
  } catch {
    // An opaque origin has no storage, and an app may have filled its own.
  }
});
