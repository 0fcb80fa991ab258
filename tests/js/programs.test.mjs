// Properties of generated programs. `@` stands for a number that is unique in its program.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { cover, run } from "./support.mjs";

/** A tag for templates whose holes are generated. */
const code = (texts, ...holes) => fc.tuple(...holes).map((filled) => String.raw({ raw: texts }, ...filled));
const end = fc.constantFrom(";", ";\n", "\n", " // note\r\n");

const { list } = fc.letrec((tie) => {
  const [value, statement, list] = ["value", "statement", "list"].map(tie);
  const nested = (...choices) => fc.oneof({ maxDepth: 4, depthIdentifier: "program", depthSize: "large" }, ...choices);
  return {
    value: nested(
      fc.constantFrom("0", "1", "null", "n++", "log(-@)", "typeof this"),
      code`(${value} ${fc.constantFrom("&&", "||", "??", ",", "+")} ${value})`,
      code`(${value} ? ${value} : ${value})`,
      code`((a = ${value}) => ${value})(${fc.constantFrom("", "1")})`,
      code`(function () {${fc.constantFrom("", "'use strict';")}${list}return ${value}})()`,
      code`new (class { a = ${value}; #b() {${list}} c() { this.#b(); return this.a } })().c()`,
    ),
    statement: nested(
      code`log(${fc.constantFrom("'s@'", "n")})${end}`,
      code`n = ${value}${end}`,
      code`var v@ = ${value}, w@ = log(${value})${end}`,
      code`{${list}}`,
      code`if (${value}) ${statement}`,
      code`if (${value}) ${statement} else ${statement}`,
      code`for (let i = 0; i < 2; i++) ${statement}`,
      code`l@: for (const i of [0, 1]) { if (${value}) continue${end}${list}}`,
      code`do ${statement} while (0)${end}`,
      code`switch (${value}) { case 0: ${list} case 1: ${list} break; default: ${list}}`,
      code`try { ${list} if (${value}) throw 1${end}} catch {${list}} finally {${list}}`,
    ),
    list: fc.array(statement, { maxLength: 2 }).map((statements) => statements.join("")),
  };
});

const program = code`var n = 0;\n${list}${list}log('s@');`.map((text) => text.replace(/@/g, (_, offset) => offset));
const forAllPrograms = (check) => fc.assert(fc.property(program, check), { seed: 1, numRuns: 100 });

test("any program does the same when instrumented, on the same lines", () => {
  const marksByLine = (text) => text.split("\n").map((line) => line.match(/'s\d+'|note/g));
  forAllPrograms((text) => {
    const { code, logged, excluded } = cover(text);
    assert.deepEqual(excluded, []);
    assert.deepEqual(logged, run(text));
    assert.deepEqual(marksByLine(code), marksByLine(text));
  });
});

test("in any program, a statement's count is the number of times that it ran", () => {
  forAllPrograms((text) => {
    const logged = run(text);
    const { statements } = cover(text);
    for (const [call, mark] of text.matchAll(/log\('(s\d+)'\)/g)) {
      const counts = statements.filter(([source]) => source.startsWith(call)).map(([, count]) => count);
      assert.deepEqual(counts, [logged.filter((value) => value === mark).length], call);
    }
  });
});
