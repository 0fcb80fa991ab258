import assert from "node:assert/strict";
import { test } from "node:test";
import { applyEdits, SourceFile } from "../../appyard/images/static/instrument/source-file.mjs";
import { cover, instrument, run } from "./support.mjs";

const BEHAVIOURS = {
  "a strict script stays strict": ["'use strict'\nlog((function () { return this })() === undefined)", [true]],
  "a strict function stays strict": ["function f() { 'use strict'; return this }\nlog(f() === undefined)", [true]],
  "a function that is only a directive still runs": ["function f() { 'use strict' }\nlog(f())", [undefined]],
  "a sloppy script may still use `with` and octals": ["with ({ a: 010 }) log(a)", [8]],
  "an else stays with its own if": ["if (true) if (false) log(1); else log(2)\nif (false) if (true) log(3)", [2]],
  "code without semicolons runs": ["let a = 1\nif (a) a++\nlog(a)\n;[3].forEach((n) => log(n))", [2, 3]],
  "an arrow still returns its object": ["log((() => ({ a: 1 }))())", [{ a: 1 }]],
  "a labelled loop can still be continued": ["a: for (const n of [1, 2]) for (;;) { log(n); continue a }", [1, 2]],
  "empty cases still fall through": ["switch (1) { case 1: case 2: log(2); case 3: break; default: log(4) }", [2]],
  "a function can still be called above its declaration": ["log(f())\nfunction f() { return 1 }", [1]],
  "an operand that is short-circuited still doesn't run": ["log(0) && log(1); log(2) ?? log(3)", [0, 2]],
  "functions and classes keep the names that they take from their place": [
    `const a = () => {}, B = class {};
     class C { c = () => {}; static d = function () {} }
     function f(e = () => {}) { return e }
     log([a, B, new C().c, C.d, f()].map((x) => x.name))`,
    [["a", "B", "c", "d", "e"]],
  ],
  "a function rebuilt from its text still runs": ["const f = (n) => n + 1; log(new Function('return ' + f)()(1))", [2]],
};
for (const [name, [text, expected]] of Object.entries(BEHAVIOURS)) {
  test(name, () => {
    const { logged, excluded } = cover(text);
    assert.deepEqual(excluded, []);
    assert.deepEqual(run(text), expected);
    assert.deepEqual(logged, expected);
  });
}

for (const oldSyntax of [false, true]) {
  test(`code for ${oldSyntax ? "in-page Babel" : "a browser"} runs whether or not anything collects coverage`, () => {
    const { code, statements } = cover("log(1);", { oldSyntax });
    assert.deepEqual(statements, [["log(1);", 1]]);
    assert.deepEqual(run(code), [1]);
    assert.equal(code.includes("?."), !oldSyntax);
  });
}

test("a stack trace gives the author's line", () => {
  const text = "// one\nfunction f(a) {\n  if (a)\n    return new Error().stack;\n}\nlog(f(1).match(/:(\\d+):/)[1]);";
  assert.deepEqual(cover(text).logged, ["4"]);
});

test("a hashbang and 'use client' stay at the top of the file", () => {
  const head = "#!/usr/bin/env node\n// Note.\n'use client';\n";
  const { code, map } = instrument(`${head}export const a = f();`);
  assert.ok(code.startsWith(head), code);
  assert.equal(map.statements.length, 1);
});

test("initialisers that a framework reads literally stay as written", () => {
  for (const literal of ["export const revalidate = 60;", "const font = Inter({});", "class A { n = $state(0); }"]) {
    const { code, excluded } = instrument(literal);
    assert.deepEqual(excluded, []);
    assert.ok(code.endsWith(literal), code);
  }
});

test("TypeScript and JSX are counted, and keep their types and tags", () => {
  const text = "type P = { on: boolean };\nconst View = ({ on }: P) => <p>{on ? <b>a</b> : null}</p>;";
  const { code, map } = instrument(text, { dialect: "tsx" });
  assert.deepEqual([map.statements.length, map.functions[0].name, map.branches[0].type], [2, "View", "cond-expr"]);
  assert.match(code, /^type P = \{ on: boolean \};\n.*\(\{ on \}: P\) => .*<b>a<\/b>/);
  assert.deepEqual(instrument(code, { dialect: "tsx" }).excluded, []);
});

test("each statement is counted as often as it runs", () => {
  assert.deepEqual(cover("let n = 0;\nwhile (n < 3) n++;\nif (n > 3) log(n);").statements, [
    ["0", 1],
    ["while (n < 3) n++;", 1],
    ["n++;", 3],
    ["if (n > 3) log(n);", 1],
    ["log(n);", 0],
  ]);
});

test("the statement that throws counts, and the next one doesn't", () => {
  assert.deepEqual(cover("missing();\nlog(1);").statements, [
    ["missing();", 1],
    ["log(1);", 0],
  ]);
});

test("each function is listed under its name, with its calls", () => {
  const { functions } = cover(`
    function twice() {}
    const never = () => 1;
    const object = { method() {}, property: () => {} };
    object.assigned = function () {};
    class A { constructor() { this.#hidden() } #hidden() {} }
    twice(); twice(); object.method(); new A(); [1, 2, 3].map((n) => n);`);
  assert.deepEqual(Object.fromEntries(functions), {
    twice: 2,
    never: 0,
    method: 1,
    property: 0,
    assigned: 0,
    constructor: 1,
    "#hidden": 1,
    "(anonymous_7)": 3,
  });
});

test("each arm of a branch is counted apart, even an else that was never written", () => {
  const { branches } = cover(`
    function f(n = 0) {
      if (n) log(n);
      log(n > 1 ? "many" : "few");
      log(n || "none");
      switch (n) { case 0: case 1: break; case 9: }
    }
    f(); f(1); f(2);`);
  assert.deepEqual(branches, [
    ["default-arg", 1],
    ["if", 2, 1],
    ["cond-expr", 1, 2],
    ["binary-expr", 3, 1],
    ["switch", 1, 2, 0],
  ]);
});

test("an app can't raise its coverage with `istanbul ignore`", () => {
  const { functions } = cover("/* istanbul ignore file */\n/* istanbul ignore next */\nfunction f() {}");
  assert.deepEqual(functions, [["f", 0]]);
});

test("the report points at the right text after CRLF, emoji and line separators", () => {
  const { statements } = cover("log('😀'); log(1);\r\nlog('\u2028'); log(2);\r\nlog(3);");
  assert.deepEqual(
    statements.map(([source]) => source),
    ["log('😀');", "log(1);", "log('\u2028');", "log(2);", "log(3);"],
  );
});

test("an inline script is reported at its place in the page, which is otherwise left alone", () => {
  const page = "<p>Hello</p>\n<script>go();</script>";
  const file = new SourceFile("index.html", page, { next: 7 });
  file.instrumentRange(page.indexOf("go"), page.indexOf("</script>"), { dialect: "js", sourceTypes: ["script"] });
  const loc = { start: { line: 2, column: 8 }, end: { line: 2, column: 13 } };
  assert.deepEqual(file.map.statements, [{ counter: 7, loc }]);
  assert.equal(applyEdits(page, file.edits), page.replace("go", "globalThis.__coverage__?.__hit(7);go"));
});

test("a script that doesn't parse is left as written, and listed with the line at fault", () => {
  const text = "log(1);\nlet = = 2;";
  const { code, excluded } = instrument(text);
  assert.equal(code, text);
  assert.deepEqual(excluded, [{ path: "app.js", kind: "syntax_error", reason: "line 2: Unexpected token" }]);
});
