// The app's processes: each in a group of its own, with a deadline and a bounded log.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants } from "node:os";

const LOG_BYTES = Number(process.env.APPYARD_LOG_BYTES);

/** Keeps the end of what it is given. */
export class Log {
  #chunks = [];
  #size = 0;
  #isCut = false;

  add(data) {
    this.#chunks.push(Buffer.from(data));
    this.#size += this.#chunks.at(-1).length;
    if (this.#size > 2 * LOG_BYTES) this.#trim();
  }

  #trim() {
    this.#isCut ||= this.#size > LOG_BYTES;
    this.#chunks = [Buffer.concat(this.#chunks).subarray(-LOG_BYTES)];
    this.#size = this.#chunks[0].length;
  }

  toString() {
    this.#trim();
    return (this.#isCut ? "[earlier output was cut]\n" : "") + this.#chunks[0];
  }
}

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
const memoryKills = () => fromCgroup(["memory.events", KILLS], ["memory/memory.oom_control", KILLS]);
const cpuSeconds = () => fromCgroup(["cpu.stat", /^usage_usec (\d+)/m, 1e-6], ["cpuacct/cpuacct.usage", /(\d+)/, 1e-9]);

/** Calls `onIdle` once the container has used under 1% of a core for `seconds`. */
function watchForIdleness(seconds, onIdle) {
  const samples = [];
  return setInterval(() => {
    samples.push(cpuSeconds());
    if (samples.length > 10 && samples.at(-1) - samples.shift() < seconds / 100) onIdle();
  }, seconds * 100);
}

/** Starts a shell command. `exited` resolves to `{code, timed_out, was_idle, out_of_memory, output}`. */
export function start(command, { cwd, env, timeout, idle, log = new Log() }) {
  const killsBefore = memoryKills();
  const stdio = ["ignore", "pipe", "pipe"];
  const child = spawn("sh", ["-c", command], { cwd, env, stdio, detached: true });
  const kill = () => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // Already gone.
    }
  };
  let timedOut = false;
  const timer = timeout && setTimeout(() => ((timedOut = true), kill()), timeout * 1000);
  let wasIdle = false;
  const watcher = idle && watchForIdleness(idle, () => ((wasIdle = true), kill()));
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (data) => log.add(data));

  const exited = new Promise((resolve, reject) => {
    const finish = (code, signal) => {
      const output = String(log);
      resolve({
        code: code ?? 128 + constants.signals[signal],
        timed_out: timedOut,
        was_idle: wasIdle,
        out_of_memory: memoryKills() > killsBefore || output.includes("JavaScript heap out of memory"),
        output,
      });
    };
    child.on("error", reject).on("close", finish);
    child.on("exit", (code, signal) => {
      clearTimeout(timer);
      clearInterval(watcher);
      kill();
      // A process that left the group can hold the pipes open for ever.
      setTimeout(finish, 500, code, signal);
    });
  });
  return { exited, kill };
}

export const run = (command, options) => start(command, options).exited;
