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

/** A URL's path as it is spelled on disk. Its author's disk may well have ignored case. */
export function spelledOnDisk(files, path) {
  let found = "/";
  try {
    for (const part of decodeURIComponent(path).split("/").filter(Boolean)) {
      const name = readdirSync(join(files, found)).find((entry) => entry.toLowerCase() === part.toLowerCase());
      found = join(found, name);
    }
  } catch {
    return path;
  }
  return encodeURI(found);
}
