// Create React App, with or without craco.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

export const env = { CI: "false", GENERATE_SOURCEMAP: "false", SKIP_PREFLIGHT_CHECK: "true" };

export function prepare({ root, checks, adjust }) {
  if (!checks) {
    Object.assign(env, { DISABLE_ESLINT_PLUGIN: "true", TSC_COMPILE_ON_ERROR: "true" });
    adjust("checks_skipped", "lint and type errors do not stop the build");
  }
  if (installedMajor(root) < 5) {
    env.NODE_OPTIONS = "--openssl-legacy-provider";
    adjust("build", "allowed the old hash functions that webpack 4 needs");
  }
}

function installedMajor(root) {
  try {
    const manifest = createRequire(join(root, "package.json")).resolve("react-scripts/package.json");
    return parseInt(JSON.parse(readFileSync(manifest, "utf8")).version);
  } catch {
    return NaN; // The build will say what is missing.
  }
}

export function site({ output }) {
  const found = output();
  return found && { ...found, fallback: true };
}
