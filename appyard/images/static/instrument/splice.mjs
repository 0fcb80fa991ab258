// Turns the counters that Istanbul put in a syntax tree into insertions in the author's text.
//
// Nothing is printed from the tree, so comments, directives, types, escapes and line numbers stay
// as written. Nodes with no `start` are Istanbul's.
import { VISITOR_KEYS } from "@babel/types";

const LISTS = {
  Program: "body",
  BlockStatement: "body",
  StaticBlock: "body",
  TSModuleBlock: "body",
  SwitchCase: "consequent",
};
const RUNE = /^\$(state|derived|props|bindable|effect)$/;

const isAdded = (node) => node.start == null;

/** `s3`, `f0` or `b2.1` for Istanbul's `cov().s[3]++` and the like, as an expression or statement. */
function counterKey(node) {
  const update = node.type === "ExpressionStatement" ? node.expression : node;
  if (update.type !== "UpdateExpression" || !isAdded(update)) return null;
  const { object, property } = update.argument;
  return object.computed
    ? `b${object.property.value}.${property.value}`
    : `${object.property.name}${property.value}`;
}

const isWrapper = (node) => node?.type === "SequenceExpression" && isAdded(node);

/** The author's node inside whatever Istanbul put around it. */
function written(node) {
  if (!node || !isAdded(node)) return node;
  if (node.type === "BlockStatement") return written(node.body.find((n) => !counterKey(n)));
  return written(node.expressions?.at(-1) ?? node.argument ?? node.expression);
}

function nameFrom(parent) {
  const key = parent.type === "AssignmentExpression" ? parent.left.property ?? parent.left : null;
  const id = key ?? parent.id ?? parent.key ?? (parent.type === "AssignmentPattern" && parent.left);
  return parent.computed ? undefined : id?.name ?? (id?.id && `#${id.id.name}`);
}

const takesItsName = (node) => /^(Arrow)?FunctionExpression$|^ClassExpression$/.test(node.type) && !node.id;

function isRune(node) {
  const callee = node.type === "CallExpression" && (node.callee.object ?? node.callee);
  return Boolean(callee) && RUNE.test(callee.name);
}

/**
 * @param hit gives the expression for a counter's key
 * @returns insertions as `[offset, text]`, in the order they apply, and function names by key
 */
export function spliceCounters(ast, hit) {
  const insertions = [];
  const names = new Map();
  const insert = (offset, text) => insertions.push([offset, text]);
  const asStatements = (keys) => keys.map((key) => `${hit(key)};`).join("");

  function around(node, parent, before, after) {
    const { start, end } = written(node);
    insert(start, before);
    visit(node, parent);
    insert(end, after);
  }

  // Compilers read some initialisers literally: font loaders, route config, Vue's macros, Svelte's
  // runes. So a declaration's counters go in front of it, and its initialisers stay bare.
  function takeInitialiserCounters(statement) {
    const { declarations = [] } = statement.declaration ?? statement;
    return declarations.filter((d) => isWrapper(d.init)).map((declarator) => {
      const [counter, value] = declarator.init.expressions;
      declarator.init = value;
      return counterKey(counter);
    });
  }

  function visitStatements(node, statements) {
    let waiting = [];
    for (const statement of statements) {
      const key = counterKey(statement);
      if (key) {
        waiting.push(key);
        continue;
      }
      waiting.push(...takeInitialiserCounters(statement));
      if (waiting.length) insert(statement.start, asStatements(waiting));
      waiting = [];
      visit(statement, node);
    }
    const end = node.type === "SwitchCase" ? node.end : node.end - 1;
    if (waiting.length) insert(end, `;${asStatements(waiting)}`);
  }

  function visitAddedBlock(block, parent) {
    const inner = written(block);
    const keys = block.body.map(counterKey).filter(Boolean);
    if (parent.type === "ArrowFunctionExpression") {
      around(block.body.at(-1).argument, block, `(${keys.map(hit).join(",")},`, ")");
    } else if (inner) {
      insert(inner.start, "{");
      visitStatements(block, block.body);
      insert(inner.end, "}");
    } else {
      insert(written(parent.consequent).end, `else{${asStatements(keys)}}`);
    }
  }

  function visitWrapper({ expressions: [counter, value] }, parent) {
    if (isRune(value)) return visit(value, parent);
    const open = `(${hit(counterKey(counter))},`;
    // `x = (0, () => {})` has no name, but a property of an object literal gives it one.
    const name = takesItsName(value) && nameFrom(parent);
    if (name && !name.startsWith("#")) around(value, parent, `${open}{${name}:`, `}.${name})`);
    else around(value, parent, open, ")");
  }

  function visit(node, parent) {
    if (isWrapper(node)) return visitWrapper(node, parent);
    if (node.type === "BlockStatement" && isAdded(node)) return visitAddedBlock(node, parent);
    if (node.type in LISTS) return visitStatements(node, node[LISTS[node.type]]);
    if (node.params && node.body?.body?.length) {
      const name = node.id?.name ?? nameFrom(node.key ? node : parent);
      if (name) names.set(counterKey(node.body.body[0]), name);
    }
    for (const key of VISITOR_KEYS[node.type] ?? []) {
      for (const child of [node[key]].flat()) if (child) visit(child, node);
    }
  }

  visit(ast.program, ast);
  return { insertions, names };
}
