// Static HTML: nothing to build. docs/development.md describes what a recipe exports.
export const env = {};

export function prepare() {}

export function site({ root, entry, describe }) {
  return { files: root, ...describe(root, entry || "index.html") };
}
