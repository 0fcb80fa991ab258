// What a user would allow. The host grants it, and is told when the page makes use of a stand-in.

/** @type {[object | undefined, string, string][]} */
const STOOD_IN = [
  [globalThis.Geolocation?.prototype, "getCurrentPosition", "location"],
  [globalThis.Geolocation?.prototype, "watchPosition", "location"],
  [globalThis.MediaDevices?.prototype, "getUserMedia", "media"],
  [globalThis.WakeLock?.prototype, "request", "wake_lock"],
  [globalThis.Notification, "requestPermission", "notifications"],
];

for (const [owner, method, fact] of STOOD_IN) {
  /** @type {NonNullable<ProxyHandler<Function>["apply"]>} */
  const apply = (native, target, args) => {
    reportFact(fact);
    return Reflect.apply(native, target, args);
  };
  if (owner) intercept(owner, method, apply);
}

// Headless Chromium says "denied" here, whatever it was told to grant.
if (globalThis.Notification) Object.defineProperty(Notification, "permission", { get: () => "granted" });
