// The app inside this container: unpacked, instrumented, built and served, in that order.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bundledDenominator, servedDenominator } from "./denominator.mjs";
import { createFileServer } from "./file-server.mjs";
import { findOutput } from "./output.mjs";
import { Log, run, start } from "./processes.mjs";

const FOLDER = "/app";
const MAP_FILE = "/tmp/appyard-map.json";
const RECIPE = "/opt/appyard/recipe.mjs";

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
const serverLog = new Log();
let app; // The plan's fields, with `root` absolute, and the environment for the app's commands.
let recipe, unpacking, map, site, stopServer;

/** What `npm run` would tell a script about its package. */
function npmVariables(cwd) {
  try {
    const { name = "", version = "" } = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8"));
    return { npm_package_name: name, npm_package_version: version };
  } catch {
    return {};
  }
}

function environment(cwd) {
  const bins = [];
  for (let folder = cwd; folder !== "/"; folder = dirname(folder)) bins.push(join(folder, "node_modules/.bin"));
  return { ...process.env, ...npmVariables(cwd), ...recipe.env, ...app.env, PATH: [...bins, process.env.PATH].join(":") };
}

const runIn = (cwd, command, timeout) => run(command, { cwd, env: environment(cwd), timeout });

function isListening(port) {
  const socket = connect(port, "localhost");
  return once(socket, "connect").then(() => true, () => false).finally(() => socket.destroy());
}

async function startProcess(timeout) {
  const env = { ...environment(app.root), PORT: String(app.port), ...site.env };
  const server = start(site.command, { cwd: app.root, env, log: serverLog });
  stopServer = () => (server.kill(), server.exited);
  let exit;
  server.exited.then((result) => (exit = result));
  for (const deadline = Date.now() + timeout * 1000; !exit; await sleep(20)) {
    if (await isListening(app.port)) return null;
    if (Date.now() > deadline) return { ...(await stopServer()), timed_out: true };
  }
  return exit;
}

async function startFileServer() {
  const server = createFileServer(site);
  await once(server.listen(app.port, "127.0.0.1"), "listening");
  stopServer = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return null;
}

export const operations = {
  async configure(settings) {
    recipe = await import(RECIPE);
    app = { ...settings, folder: FOLDER, root: join(FOLDER, settings.root) };
  },

  /** Takes a tar archive piece by piece. An empty piece ends it. */
  async unpack(_, piece) {
    if (!unpacking) {
      const tar = spawn("tar", ["--extract", "--no-overwrite-dir"], { cwd: FOLDER, stdio: ["pipe", "ignore", "pipe"] });
      const log = new Log();
      tar.stderr.on("data", (data) => log.add(data));
      tar.stdin.on("error", () => {});
      unpacking = { tar, log, closed: once(tar, "close") };
    }
    const { tar, log, closed } = unpacking;
    if (piece.length) return void (await new Promise((resolve) => tar.stdin.write(piece, resolve)));
    tar.stdin.end();
    unpacking = null;
    if ((await closed)[0] !== 0) throw new Error(String(log));
  },

  run: ({ command, cwd, timeout }) => runIn(cwd ? join(FOLDER, cwd) : app.root, command, timeout),

  async instrument({ timeout }) {
    const args = [FOLDER, app.root, app.build ? "bundled" : "served", MAP_FILE].map(quote).join(" ");
    const exit = await run(`node --stack-size=4000 /opt/appyard/instrument.cjs ${args}`, { timeout });
    if (exit.code === 0) map = JSON.parse(readFileSync(MAP_FILE, "utf8"));
    rmSync(MAP_FILE, { force: true });
    return exit;
  },

  /** `site` is null if the build failed, or wrote nothing that can be served. */
  async build({ timeout }) {
    const adjustments = [];
    const adjust = (kind, detail) => adjustments.push({ kind, detail });
    const command = (await recipe.prepare({ ...app, adjust })) ?? app.build;
    await sleep(command ? 10 : 0); // File times are coarser than the clock.
    const since = Date.now() - 5;
    const exit = command ? await runIn(app.root, command, timeout) : null;
    site = exit?.code ? null : await recipe.site({ ...app, output: () => findOutput(FOLDER, since) });
    const path = site && site.base + (site.entry || app.entry).split("/").map(encodeURIComponent).join("/");
    return { exit, adjustments, path };
  },

  denominator() {
    if (!app.build) return servedDenominator(map, { folder: FOLDER, entry: join(relative(FOLDER, app.root), app.entry || "index.html") });
    return bundledDenominator(map, { folder: FOLDER, client: [site.files], server: [], ...site });
  },

  /** Starts the server, or starts it again. Returns null once it listens, or else how it ended. */
  async serve({ timeout }) {
    await stopServer?.();
    return site.command ? startProcess(timeout) : startFileServer();
  },

  server_log: () => String(serverLog),
};
