import assert from "node:assert/strict";
import { test } from "node:test";
import {
  COMPONENT,
  isBuildOutput,
  PAGE,
  SCRIPT,
  whyLeftOut,
} from "../../appyard/images/static/instrument/classify.mjs";

const LONG = "doSomething();\n".repeat(2000);

function assertKind(kind, paths, text = "go();") {
  for (const path of paths) assert.equal(whyLeftOut(path, text)?.kind ?? "own", kind, path);
}

test("scripts, pages and components are instrumented, and data and styles are not", () => {
  const isRead = (path) => [SCRIPT, PAGE, COMPONENT].some((pattern) => pattern.test(path));
  const code = ["a.js", "a.mjs", "a.cts", "a.jsx", "a.tsx", "A.HTM", "a.html", "a.ejs", "a.astro", "a.vue", "a.svelte"];
  assert.deepEqual([...code, "a.json", "a.js.map", "a.css"].filter(isRead), code);
});

test("configuration and tests don't count against an app", () => {
  assertKind("tooling", ["vite.config.ts", "web/tailwind.config.js", ".eslintrc.cjs", "src/setupTests.js"]);
  assertKind("tooling", ["src/App.test.tsx", "a.spec.js", "Button.stories.jsx", "src/__tests__/a.js"]);
});

test("an app's own files count, even when their names resemble a tool's or a library's", () => {
  assertKind("own", ["src/game.config.js", "config.js", "test.js", "admin.js", "vendor.js", "my-vendor/a.js"]);
});

test("a library is left out by its name or its folder", () => {
  assertKind("vendored", ["jquery.min.js", "js/chart-min.mjs", "vendor/a.js", "js/third_party/a.js"]);
});

test("a shop's vendor pages are its own code", () => {
  assertKind("own", ["src/vendors/List.tsx", "vendor/index.html"]);
});

test("a licence banner marks a library only on a large file", () => {
  const banner = "/*! Lib v1 | Released under the MIT licence */\n";
  assertKind("vendored", ["lib.js"], banner + LONG);
  assertKind("own", ["lib.js"], `${banner}go();`);
  assertKind("own", ["lib.js"], LONG);
});

test("a large file with the SPDX header that models write is the app's own", () => {
  assertKind("own", ["app.js"], `/**\n * @license\n * SPDX-License-Identifier: Apache-2.0\n */\n${LONG}`);
});

test("minified code is left out whatever its name, and a long line of data is not", () => {
  assertKind("vendored", ["app.js"], "a(function(){b()});".repeat(2000));
  assertKind("own", ["app.js"], `const levels = [${"1,".repeat(20_000)}];`);
});

test("only output folders at an app's root are taken for an earlier build", () => {
  const output = ["dist/a.js", "build/a.js", "out/a.js", "coverage/a.js"];
  assert.deepEqual([...output, "src/build/a.js", "builder/a.js", "out.js"].filter(isBuildOutput), output);
});
