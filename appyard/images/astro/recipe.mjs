// Astro, static or with a server.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FACTS = "/tmp/appyard-astro.json";
const serverEntries = /(^|\/)src\/(pages\/|middleware|content[./])/;

export const env = { ASTRO_TELEMETRY_DISABLED: "1" };

export function prepare({ root, strict, added_packages, adjust }) {
  const name = (extension) => join(root, `astro.config.${extension}`);
  let extension = ["mjs", "js", "ts", "mts"].find((end) => existsSync(name(end)));
  if (!extension) writeFileSync(name((extension = "mjs")), "export default {};");
  const own = readFileSync(name(extension), "utf8");
  renameSync(name(extension), name(`own.${extension}`));

  const isReplaced = added_packages.includes("@astrojs/node");
  const usesNode = isReplaced || /^[^/\n]*from\s*["']@astrojs\/node["']/m.test(own);
  const wrapper = readFileSync(new URL("config-wrapper.mjs", import.meta.url), "utf8")
    .replace("OWN_CONFIG", `./astro.config.own.${extension}`)
    .replace("ADAPTER_IMPORT", usesNode ? 'import node from "@astrojs/node"' : "const node = null")
    .replace("OPTIONS", JSON.stringify({ facts: FACTS, strict }));
  writeFileSync(name("mjs"), `// @ts-nocheck\n${wrapper}`);
  if (isReplaced) adjust("config", "served with Astro's Node adapter in place of the app's own");
}

export function site({ output }) {
  if (!existsSync(FACTS)) return null;
  const { base: path, files, client, server, serverEntry } = JSON.parse(readFileSync(FACTS, "utf8"));
  const base = path.replace(/\/?$/, "/");
  if (existsSync(join(server, serverEntry))) {
    const env = { HOST: "127.0.0.1", ENTRY: join(server, serverEntry) };
    return { command: 'node "$ENTRY"', env, base, client: [client], server: [server], serverEntries };
  }
  const found = output();
  const entry = found?.files === files ? found.entry : "";
  return found && { files: existsSync(client) ? client : files, entry, base, serverEntries };
}
