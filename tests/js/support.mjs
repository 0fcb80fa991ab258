import { runInNewContext } from "node:vm";
import { applyEdits, SourceFile } from "../../appyard/images/static/instrument/source-file.mjs";

/** Instruments a whole file. Files of one build share `numbers`. */
export function instrument(text, { path = "app.js", numbers = { next: 0 }, ...options } = {}) {
  const file = new SourceFile(path, text, numbers);
  file.instrumentRange(0, text.length, { dialect: "js", sourceTypes: ["script", "module"], ...options });
  return { code: applyEdits(text, file.edits), map: file.map, excluded: file.excluded };
}

/** Runs a script, and returns what it gave to `log`, followed by the name of any error that ended it. */
export function run(code, globals = {}) {
  const logged = [];
  const log = (value) => {
    logged.push(structuredClone(value));
    return value;
  };
  try {
    runInNewContext(code, { log, ...globals }, { timeout: 10_000 });
  } catch (error) {
    logged.push(`threw ${error.name}`);
  }
  return logged;
}

/** Instruments and runs a script, and returns its log with the counts that a report would show. */
export function cover(text, options) {
  const { code, map, excluded } = instrument(text, options);
  const hits = [];
  const logged = run(code, { __coverage__: { __hit: (counter) => void hits.push(counter) } });
  const count = ({ counter }) => hits.filter((hit) => hit === counter).length;
  const lines = text.split(/\r\n?|\n/);
  const source = ({ loc: { start, end } }) =>
    lines[start.line - 1].slice(start.column, start.line === end.line ? end.column : undefined);
  return {
    code,
    excluded,
    logged,
    statements: map.statements.map((item) => [source(item), count(item)]),
    functions: map.functions.map((item) => [item.name, count(item)]),
    branches: map.branches.map(({ type, arms }) => [type, ...arms.map(count)]),
  };
}
