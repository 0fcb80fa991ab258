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

/** How many processes the kernel has killed here for want of memory. */
function memoryKills() {
  for (const file of ["memory.events", "memory/memory.oom_control"]) {
    try {
      return Number(readFileSync(`/sys/fs/cgroup/${file}`, "utf8").match(/^oom_kill (\d+)/m)[1]);
    } catch {
      // The other version of cgroups, then.
    }
  }
  return 0;
}

/** Starts a shell command. `exited` resolves to `{code, timed_out, out_of_memory, output}`. */
export function start(command, { cwd, env, timeout, log = new Log() }) {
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
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (data) => log.add(data));

  const exited = new Promise((resolve, reject) => {
    const finish = (code, signal) => {
      const output = String(log);
      resolve({
        code: code ?? 128 + constants.signals[signal],
        timed_out: timedOut,
        out_of_memory: memoryKills() > killsBefore || output.includes("JavaScript heap out of memory"),
        output,
      });
    };
    child.on("error", reject).on("close", finish);
    child.on("exit", (code, signal) => {
      clearTimeout(timer);
      kill();
      // A process that left the group can hold the pipes open for ever.
      setTimeout(finish, 500, code, signal);
    });
  });
  return { exited, kill };
}

export const run = (command, options) => start(command, options).exited;
