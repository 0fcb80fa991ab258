// Next 13 to 16: the app and pages routers, as a server or an export.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FACTS = "/tmp/appyard-next.json";

export const env = { NEXT_TELEMETRY_DISABLED: "1", NEXT_IGNORE_INCORRECT_LOCKFILE: "1" };

export function prepare({ root, checks, strict, cpus, adjust, installedMajor }) {
  let extension = ["js", "mjs", "ts", "mts"].find((end) => existsSync(join(root, `next.config.${end}`)));
  if (!extension) writeFileSync(join(root, `next.config.${(extension = "mjs")}`), "export default {};");
  renameSync(join(root, `next.config.${extension}`), join(root, `next.config.own.${extension}`));

  const options = { checks, strict, cpus, major: installedMajor("next"), facts: FACTS };
  const wrapper = readFileSync(new URL("config-wrapper.mjs", import.meta.url), "utf8")
    .replace("OWN_CONFIG", `./next.config.own.${extension}`)
    .replace("OPTIONS", JSON.stringify(options));
  const isTypeScript = extension.endsWith("ts");
  writeFileSync(join(root, `next.config.${isTypeScript ? extension : "mjs"}`), `// @ts-nocheck\n${wrapper}`);

  adjust("config", "wrapped next.config to limit workers and to serve images unoptimised");
  if (!checks) adjust("checks_skipped", "lint and type errors do not stop the build");
}

/** `next dev` renders a page only when it is opened, so its author never met these errors. */
export function retry({ installedMajor }, output) {
  if (!/prerender|Failed to collect (page data|configuration)|missing-suspense/.test(output)) return null;
  const major = installedMajor("next");
  const compile = major < 14 ? "next experimental-compile" : "next build --experimental-build-mode compile";
  return {
    // From 15.3 on, a second step writes the environment into the bundles.
    command: major < 15 ? compile : `${compile} && (next build --experimental-build-mode generate-env || true)`,
    detail: "prerendering failed, so pages are rendered when they are opened",
  };
}

export function site({ root, port }) {
  if (!existsSync(FACTS)) return null;
  const { output, distDir = ".next", basePath = "" } = JSON.parse(readFileSync(FACTS, "utf8"));
  const base = `${basePath}/`;
  if (output === "export") {
    const files = join(root, distDir === ".next" ? "out" : distDir);
    return { files, base, server: [join(root, ".next/server")] };
  }
  return {
    command: `next start --port ${port}`,
    base,
    client: [join(root, distDir, "static"), join(root, "public")],
    server: [join(root, distDir, "server")],
  };
}
