// Runs `tsc --checkJs` on the files that Biome checks, less the tests.
//
// tsc checks whatever a file imports, excluded or not. So it runs on a copy of the tree, in which
// the files that biome.jsonc excludes are marked `@ts-nocheck`. They still lend their types.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ignore from "ignore";

const HERE = import.meta.dirname;
const ROOT = join(HERE, "../..");
const PAGE = "appyard/orchestrator/browser/page";
const COMMON = ["--checkJs", "--strict", "--noEmit", "--skipLibCheck", "--target", "es2024"];
const NODE = ["--module", "nodenext", "--lib", "esnext", "--types", "node"];
const BROWSER = ["--module", "preserve", "--moduleDetection", "legacy", "--lib", "esnext,dom"];

/** @param {string} path */
const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** @type {string[]} */
const patterns = JSON.parse(read("biome.jsonc").replace(/^\s*\/\/.*/gm, "")).files.includes;
const outside = patterns.filter((pattern) => pattern.startsWith("!!")).map((pattern) => `/${pattern.slice(2)}`);
const skipped = ignore().add(read(".gitignore")).add(".git/").add(outside);

/** @type {(folder: string) => string[]} */
const filesIn = (folder) =>
  readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return skipped.ignores(`${path}/`) ? [] : filesIn(path);
    return /\.([cm]?js|json)$/.test(path) && !skipped.ignores(path) ? [path] : [];
  });

/** @param {string} path */
const isTest = (path) => /^tests\/|\.test\.[cm]?js$/.test(path) && path !== relative(ROOT, import.meta.filename);

const files = filesIn(".");
const scripts = files.filter((path) => !path.endsWith(".json"));
const checked = scripts.filter((path) => !patterns.includes(`!${path}`) && !isTest(path));

// .mjs and .cjs files are for Node. .js files are for a browser, where a folder's scripts share one scope.
const programs = [[...NODE, ...checked.filter((path) => !path.endsWith(".js"))]];
for (const folder of new Set(checked.filter((path) => path.endsWith(".js")).map(dirname))) {
  const together = scripts.filter((path) => path.endsWith(".js") && dirname(path) === folder);
  programs.push([...BROWSER, ...together, ...(folder === PAGE ? [join(HERE, ".tools/page.d.ts")] : [])]);
}

// From here, imports find both the tools' packages and the instrumenter's.
const copy = mkdtempSync(join(HERE, ".tsc-"));
try {
  for (const path of files) {
    const mark = scripts.includes(path) && !checked.includes(path) ? "// @ts-nocheck\n" : "";
    mkdirSync(join(copy, dirname(path)), { recursive: true });
    writeFileSync(join(copy, path), mark ? mark + read(path).replace(/^#!.*/, "") : read(path));
  }
  for (const program of programs) {
    const tsc = spawnSync(join(HERE, "node_modules/.bin/tsc"), [...COMMON, ...program], {
      cwd: copy,
      stdio: "inherit",
    });
    if (tsc.error) throw tsc.error;
    if (tsc.status !== 0) process.exitCode = 1;
  }
} finally {
  rmSync(copy, { recursive: true });
}
