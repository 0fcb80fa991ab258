// Seeded randomness, by Mulberry32.
let randomState = inherited.seed;

function random32() {
  let mixed = (randomState = (randomState + 0x6d2b79f5) | 0);
  mixed = Math.imul(mixed ^ (mixed >>> 15), mixed | 1);
  mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
  return (mixed ^ (mixed >>> 14)) >>> 0;
}

intercept(Math, "random", () => (random32() * 2 ** 21 + (random32() >>> 11)) / 2 ** 53);

// A server may remember ids from another visit, so an app that has one keeps real ones.
if (options.time !== null) {
  intercept(Crypto.prototype, "getRandomValues", (native, self, [array]) => {
    native.call(self, array);
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).forEach((_, i, bytes) => (bytes[i] = random32()));
    return array;
  });
  intercept(Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx".replace(/x/g, () => (random32() % 16).toString(16)),
  );
}
