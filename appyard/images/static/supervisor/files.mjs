import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

const HIDDEN_OUTPUT = /^\.(output|svelte-kit)$/;

/** The regular files under `folder`, relative and sorted, less dependencies and hidden files. */
export function listFiles(folder, prefix = "") {
  if (!existsSync(folder)) return [];
  return readdirSync(join(folder, prefix), { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules" && (!name.startsWith(".") || HIDDEN_OUTPUT.test(name)))
    .flatMap((entry) => {
      const path = join(prefix, entry.name);
      return entry.isDirectory() ? listFiles(folder, path) : entry.isFile() ? [path] : [];
    })
    .sort();
}
