// Runs Istanbul over one piece of JavaScript or TypeScript.
import { parse } from "@babel/parser";
import babelTraverse from "@babel/traverse";
import * as types from "@babel/types";
import programVisitor from "istanbul-lib-instrument/src/visitor.js";

const { default: traverse, Scope } = babelTraverse;

// Babel's scope tracker rejects some redeclarations that TypeScript and sloppy mode allow.
Scope.prototype.checkBlockScopedCollisions = () => {};

const COMMON = ["decorators-legacy", "deprecatedImportAssert"];
const DIALECTS = {
  js: [COMMON],
  jsx: [[...COMMON, "jsx"]],
  ts: [[...COMMON, "typescript"]],
  tsx: [[...COMMON, "typescript", "jsx"]],
  // Bundlers accept JSX, and some accept Flow, in a file named .js.
  any: [[...COMMON, "jsx"], [...COMMON, "jsx", "flow"]],
};

export function parseScript(code, { dialect, sourceTypes, isHandler = false }) {
  let firstError;
  for (const plugins of DIALECTS[dialect]) {
    for (const sourceType of sourceTypes) {
      try {
        return parse(code, {
          plugins,
          sourceType,
          attachComment: false,
          allowReturnOutsideFunction: isHandler,
          allowUndeclaredExports: dialect !== "js",
        });
      } catch (error) {
        firstError ??= error;
      }
    }
  }
  throw firstError;
}

/** Adds Istanbul's counters to `ast`, and returns its maps of statements, functions and branches. */
export function addCounters(ast) {
  // An app doesn't get to raise its coverage with `istanbul ignore` comments.
  ast.comments = [];
  // Istanbul overlooks private methods, which differ from others only in their key.
  types.traverseFast(ast, (node) => {
    if (node.type === "ClassPrivateMethod") node.type = "ClassMethod";
  });
  const visitor = programVisitor(types, "script", { coverageGlobalScopeFunc: false });
  let maps;
  traverse(ast, {
    Program(path) {
      visitor.enter(path);
      // `exit` is the only way to the maps. Its preamble goes to a program that is thrown away.
      const discard = Object.create(path, { node: { value: types.program([]) } });
      maps = visitor.exit(discard).fileCoverage;
      path.stop();
    },
  });
  return maps;
}
