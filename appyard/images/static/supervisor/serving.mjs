// Starting and stopping the app's server: our file server, or a process of the app's own.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createFileServer } from "./file-server.mjs";
import { start } from "./processes.mjs";

let stop, exit, listened;

/** How the command ended, or null while it serves. A watcher may outlive its server, or start it again. */
export async function serverExit() {
  if (!listened) return exit?.code ? exit : null;
  for (const deadline = Date.now() + 3000; !listeningPorts().includes(listened); await sleep(20)) {
    if (exit || Date.now() > deadline) return exit ?? stop();
  }
  return null;
}

function listeningPorts() {
  const rows = ["tcp", "tcp6"].flatMap((table) => {
    try {
      return readFileSync(`/proc/net/${table}`, "utf8").split("\n");
    } catch {
      return [];
    }
  });
  const listening = rows.map((row) => row.trim().split(/\s+/)).filter((fields) => fields[3] === "0A");
  return listening.map((fields) => parseInt(fields[1].split(":")[1], 16)).sort((a, b) => a - b);
}

export async function serveFiles(site, port) {
  await stop?.();
  exit = listened = undefined;
  const server = createFileServer(site);
  await once(server.listen(port, "0.0.0.0"), "listening");
  stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { port };
}

/**
 * Returns `{port}` once the command listens, or `{exit}` if it ends or runs out of time first.
 * One that `mayBeSilent` is left running at the deadline, as a worker listens nowhere.
 */
export async function serveCommand(command, options, port, timeout, mayBeSilent) {
  await stop?.();
  const taken = listeningPorts();
  const server = start(command, options);
  stop = () => (server.kill(), server.exited);
  exit = listened = undefined;
  server.exited.then((result) => (exit = result));
  let patience = 25;
  for (const deadline = Date.now() + timeout * 1000; !exit; await sleep(20)) {
    const ports = listeningPorts().filter((other) => !taken.includes(other));
    if (ports.includes(port)) return { port: (listened = port) };
    // Many servers ignore PORT. Wait a little, in case this one is only a side channel.
    if (ports.length && !patience--) return { port: (listened = ports[0]) };
    if (Date.now() > deadline) return mayBeSilent ? {} : { exit: { ...(await stop()), timed_out: true } };
  }
  return { exit };
}
