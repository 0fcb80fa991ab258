// What a coding agent's tools need of its container.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { refusedForks } from "./limits.mjs";

const FLOOD = 2 ** 26;

export const workspace = {
  /** What the command leaves in the background runs on. Keeps `keep` bytes from each end of the output. */
  async shell({ command, env, timeout, keep }, input) {
    const expendable = "{ echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null; exec 2>&1; ";
    const options = { cwd: "/app", env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "ignore"], detached: true };
    const child = spawn("bash", ["-c", expendable + command], options);
    await once(child, "spawn");
    child.stdin.on("error", () => {}).end(input);
    let [head, tail, size, stopped] = [Buffer.alloc(0), Buffer.alloc(0), 0, null];
    function stop(why) {
      stopped ??= why;
      try {
        process.kill(-child.pid, "SIGKILL");
      } catch {
        // Already gone.
      }
    }
    child.stdout.on("data", (data) => {
      const room = keep - head.length;
      if (room) head = Buffer.concat([head, data.subarray(0, room)]);
      tail = Buffer.concat([tail, data.subarray(room)]).subarray(-keep);
      if ((size += data.length) > FLOOD) stop("output");
    });
    const refusals = refusedForks();
    const timers = [setTimeout(stop, timeout * 1000, "time"), setInterval(() => refusedForks() > refusals + 20 && stop("processes"), 500)];
    const closed = once(child, "close");
    const [code, signal] = await once(child, "exit");
    timers.forEach(clearTimeout);
    await Promise.race([closed, sleep(200)]);
    const cut = size - head.length - tail.length;
    const output = cut ? `${head}\n[${cut} bytes are left out]\n${tail}` : String(Buffer.concat([head, tail]));
    return { code: code ?? 128 + constants.signals[signal], stopped, output };
  },

  read_file({ path, limit }) {
    const stat = fs.statSync(path);
    if (!stat.isFile()) throw new Error(`${path} is ${stat.isDirectory() ? "a folder" : "no ordinary file"}`);
    if (stat.size > limit) throw new Error(`${path} has more than ${limit} bytes`);
    return fs.readFileSync(path);
  },

  write_file({ path }, data) {
    if (fs.statSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error(`${path} is no ordinary file`);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, data);
  },

  /** Up to `limit` entries under /app that aren't folders, the shallowest first. Links aren't followed. */
  list_files({ ignored, limit }) {
    const found = [];
    const folders = [""];
    for (const folder of folders) {
      let names = [];
      try {
        names = fs.readdirSync(join("/app", folder));
      } catch {
        found.push({ path: folder, is_file: false });
      }
      for (const name of names.filter((name) => !ignored.includes(name))) {
        const path = join(folder, name);
        let stat;
        try {
          stat = fs.lstatSync(join("/app", path));
        } catch {
          // Its name isn't UTF-8, or it has gone.
        }
        if (stat?.isDirectory()) folders.push(path);
        else found.push({ path, is_file: Boolean(stat?.isFile()), size: stat?.size, is_executable: Boolean(stat?.mode & 0o100) });
        if (found.length >= limit) return found;
      }
    }
    return found;
  },
};
