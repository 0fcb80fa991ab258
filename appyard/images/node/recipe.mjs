// Any other app with a package.json: its own server if it has one, else what its build wrote.
import { existsSync } from "node:fs";
import { join } from "node:path";

export const env = { NG_CLI_ANALYTICS: "false", NUXT_TELEMETRY_DISABLED: "1" };

export function prepare() {}

export function site({ root, output }) {
  const built = output();
  if (built) return { ...built, fallback: true };
  // The build may have written only a style sheet or a bundle, for a page that is already there.
  const files = [".", "public", "dist", "src"].map((name) => join(root, name)).find((folder) => existsSync(join(folder, "index.html")));
  return files && { files, base: "/", isMixed: true };
}
