// A clock that stands still until `advance` is called. With `options.time` null, time is real.
const isClockOurs = options.time !== null;
const FRAME_MS = 16;
const MAX_FRAMES = 300;
const MAX_REPEATS = 4000;
const WEBGL_FRAME_COST = 60; // Its drawing is done later, in software, so it can't be timed here.
const FREE_READS = 500;

let origin = inherited.time;
let elapsed = 0;
let reads = 0;
let depth = 0; // How many timers in a row led to the one that is running.
let lastId = 0;
let usesWebGL = false;
let usesCanvas = false;
let isSlowToDraw = false;
const timers = new Map();
const frameRequests = new Map();

const wallTime = () => (isClockOurs ? origin + elapsed : null);

/** A loop that spins until some time has passed must end, so many reads in a row move the clock. */
const read = () => (++reads > FREE_READS ? (elapsed += 1 / 64) : elapsed);

function schedule(callback, delay, args, repeats) {
  delay = Math.max(delay | 0, 0);
  timers.set(++lastId, { callback, args, delay, repeats, since: elapsed, depth: depth + 1, cause: nextCause(repeats) });
  return lastId;
}

if (isClockOurs) {
  const now = () => Math.floor(origin + read());
  const RealDate = Date;
  intercept(Date, "now", now);
  globalThis.Date = Date.prototype.constructor = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
    apply: () => new RealDate(now()).toString(),
  });
  const format = Object.getOwnPropertyDescriptor(Intl.DateTimeFormat.prototype, "format").get;
  Object.defineProperty(Intl.DateTimeFormat.prototype, "format", {
    get() {
      return (date = now()) => format.call(this)(date);
    },
  });
  intercept(Intl.DateTimeFormat.prototype, "formatToParts", (native, self, [date = now()]) => native.call(self, date));
  intercept(Performance.prototype, "now", read);
  intercept(globalThis, "setTimeout", (_, __, [callback, delay, ...args]) => schedule(callback, delay, args, false));
  intercept(globalThis, "setInterval", (_, __, [callback, delay, ...args]) => schedule(callback, delay, args, true));
  intercept(globalThis, "requestIdleCallback", (_, __, [callback]) => {
    let left = 50;
    return schedule(callback, 1, [{ didTimeout: false, timeRemaining: () => Math.max(left--, 0) }], false);
  });
  for (const name of ["clearTimeout", "clearInterval", "cancelIdleCallback"]) {
    intercept(globalThis, name, (_, __, [id]) => void timers.delete(Number(id)));
  }
  intercept(globalThis, "requestAnimationFrame", (_, __, [callback]) => (frameRequests.set(++lastId, callback), lastId));
  intercept(globalThis, "cancelAnimationFrame", (_, __, [id]) => void frameRequests.delete(id));
  intercept(HTMLCanvasElement.prototype, "getContext", (native, self, args) => {
    usesCanvas = true;
    usesWebGL ||= /webgl/.test(args[0]) && (self.isConnected || self.width !== 300 || args.length > 1);
    return native.apply(self, args);
  });
}

function call(callback, args) {
  try {
    if (typeof callback === "function") callback.apply(globalThis, args);
    else (0, eval)(String(callback));
  } catch (error) {
    reportError(error);
  }
}

/**
 * Moves the clock on, and runs the timers and frames that fall due, in order.
 *
 * As on a slow computer, what repeats may run less often than it asks to: in a long wait, and
 * once the page has used up its allowance of real time. What doesn't repeat always runs on time.
 *
 * Returns the cut: after how many calls the allowance was used up, or -1. Given a cut, as in a
 * replay, it keeps to that, however fast the machine is now.
 */
async function advance(ms, given) {
  let cut = -1;
  const [start, end, realStart] = [elapsed, elapsed + ms, realNow()];
  const shortest = Math.max(4, ms / MAX_REPEATS);
  const frameCount = Math.min(Math.ceil(ms / FRAME_MS), MAX_FRAMES);
  let allowance = Math.min(100 + ms / 5, 2500);
  let [frameNumber, calls, nextDrawing] = [0, 0, isSlowToDraw ? 1 : 4];
  for (;;) {
    if (cut < 0 && (given === undefined ? allowance < 0 || realNow() - realStart > 4000 : calls === given)) cut = calls;
    const isSpent = cut >= 0;
    let [due, id] = [Infinity, null];
    for (const [key, timer] of timers) {
      const repeats = timer.repeats || timer.depth > 5;
      let at = timer.since + (repeats ? Math.max(timer.delay, shortest) : timer.delay);
      if (isSpent && repeats) at = Math.max(at, end);
      if (at < due) [due, id] = [at, key];
    }
    const passed = Math.min(Math.floor(((elapsed - start) / ms) * frameCount), frameCount - 1);
    const nextFrame = isSpent ? frameCount : Math.max(frameNumber, passed) + 1;
    const frameDue = frameRequests.size && frameNumber < frameCount ? end - ms * (1 - nextFrame / frameCount) : Infinity;
    if (Math.min(due, frameDue) > end) break;

    const began = realNow();
    elapsed = Math.max(elapsed, Math.min(due, frameDue));
    reads = 0;
    if (due <= frameDue) {
      const timer = timers.get(id);
      if (timer.repeats) timer.since = elapsed;
      else timers.delete(id);
      depth = timer.depth;
      actFor(timer.cause);
      call(timer.callback, timer.args);
    } else {
      frameNumber = nextFrame;
      const time = elapsed;
      for (const [key, callback] of [...frameRequests]) if (frameRequests.delete(key)) call(callback, [time]);
      if (usesWebGL) allowance -= WEBGL_FRAME_COST;
    }
    // Canvas commands pile up until a real frame carries them out, which shows what they cost.
    if (++calls === nextDrawing && usesCanvas && self === top) {
      nextDrawing = Math.min(calls * 4, calls + 100);
      await drawn();
      if (calls <= 4) isSlowToDraw = realNow() - began > 200;
      allowance += FRAME_MS;
    }
    allowance -= realNow() - began;
    await idle();
    depth = 0;
    actFor(null);
  }
  elapsed = Math.max(elapsed, end);
  reads = 0;
  return cut;
}

/** For the time that passes inside a gesture, with a cut that doesn't depend on the machine. */
const advanceBriefly = (ms) => advance(ms, usesWebGL ? 4 : usesCanvas ? 40 : 500);

/** Catches up with the time that has passed in other documents. */
function catchUp(time) {
  if (isClockOurs && time > wallTime()) origin = time - elapsed;
}

/** What is waiting for time to pass. */
function waiting() {
  const pending = [...timers.values()].slice(0, 50).map(({ callback, delay, repeats, since, depth }) => ({
    ...describe(repeats || depth > 5 ? "interval" : "timeout", callback),
    due_ms: Math.ceil(Math.max(since + delay - elapsed, 0)),
  }));
  return [...pending, ...[...frameRequests.values()].slice(0, 10).map((callback) => describe("frame", callback))];
}
