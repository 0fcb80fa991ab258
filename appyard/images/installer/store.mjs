// The store's lock. Installs share it, and trimming takes it alone.
import { execFileSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";

function lock(path, mode) {
  const descriptor = openSync(path, "a");
  // The lock belongs to the open file, so it outlasts `flock` and ends with this process.
  execFileSync("flock", [mode, "3"], { stdio: ["ignore", "ignore", "inherit", descriptor] });
  return descriptor;
}

/** Returns a function that unlocks. Everyone queues at the door, so that a trim gets its turn. */
export function lockStore(mode) {
  const door = lock("/store/door", "--exclusive");
  const held = lock("/store/lock", mode);
  closeSync(door);
  return () => closeSync(held);
}
