// What the kernel says of this container's limits.
import { readFileSync, statfsSync } from "node:fs";

/** A number from the container's cgroup, given where each version of cgroups keeps it. */
function fromCgroup(...places) {
  for (const [file, pattern, scale = 1] of places) {
    try {
      return Number(readFileSync(`/sys/fs/cgroup/${file}`, "utf8").match(pattern)[1]) * scale;
    } catch {
      // The other version, then.
    }
  }
  return NaN;
}

const KILLS = /^oom_kill (\d+)/m;
const REFUSALS = /^max (\d+)/m;
const memoryKills = () => fromCgroup(["memory.events", KILLS], ["memory/memory.oom_control", KILLS]);
export const refusedForks = () => fromCgroup(["pids.events", REFUSALS], ["pids/pids.events", REFUSALS]);
export const cpuSeconds = () => fromCgroup(["cpu.stat", /^usage_usec (\d+)/m, 1e-6], ["cpuacct/cpuacct.usage", /(\d+)/, 1e-9]);

function isFull(folder) {
  // gVisor gives zeros for what it doesn't count.
  const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
  return (blocks > 0 && bavail * bsize < 2 ** 20) || (files > 0 && ffree === 0);
}

/** Returns a function that names the limit which has been met since, given the output so far. */
export function watchLimits() {
  const [kills, refusals] = [memoryKills(), refusedForks()];
  return (output) => {
    if (refusedForks() > refusals) return "processes";
    if (["/app", "/tmp"].some(isFull) || /ENOSPC(?!: System limit)|No space left on device/.test(output)) return "disk";
    if (memoryKills() > kills || output.includes("JavaScript heap out of memory")) return "memory";
    return null;
  };
}
