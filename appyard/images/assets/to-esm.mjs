// Makes one ES module of an entry point of the package in /tmp/node_modules, as esm.sh does.
// Other packages stay imports, so that a page has one React. None of the package's code runs.
// Usage: to-esm.mjs SPECIFIER NAME EXTERNALS. Prints `{code, has_default}` or `{error}` as JSON.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { init, parse } from "cjs-module-lexer";
import { build } from "esbuild";

const [specifier, name, externals] = process.argv.slice(2);
const folder = `/tmp/node_modules/${name}`;
const manifest = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
const ranges = { ...manifest.dependencies, ...manifest.peerDependencies, [name]: manifest.version };
const POLYFILLED = /^(buffer|events|process|util|url|assert|punycode|string_decoder)$/;

function urlOf(path) {
  const [, dependency, rest] = path.match(/^((?:@[^/]+\/)?[^/]+)(.*)$/);
  if (externals === "*" || externals.split(",").includes(dependency)) return path;
  const query = externals ? `?external=${externals}` : "";
  return `https://esm.sh/${dependency}@${encodeURIComponent(ranges[dependency] ?? "*")}${rest}${query}`;
}

const dependencies = {
  name: "dependencies",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./#]/ }, ({ path, kind, importer, namespace }) => {
      if (namespace === "required") return { path, external: true };
      if (!importer.startsWith(folder)) return undefined;
      const bare = path.replace(/^node:/, "");
      const isAbsent = manifest.browser?.[path] === false || (isBuiltin(path) && !POLYFILLED.test(bare));
      if (isAbsent) return { path, namespace: "absent" };
      // A module can't `require` a URL, so a small module imports it in its place.
      return kind === "require-call" ? { path: urlOf(bare), namespace: "required" } : { path: urlOf(bare), external: true };
    });
    bundler.onLoad({ filter: /./, namespace: "absent" }, () => ({ contents: "module.exports = {}" }));
    bundler.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `import * as m from ${JSON.stringify(path)};
        module.exports = "__commonjs" in m ? m.__commonjs : { __esModule: true, ...m };`,
    }));
  },
};

function bundle(contents) {
  return build({
    stdin: { contents, resolveDir: "/tmp" },
    absWorkingDir: "/tmp",
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
    metafile: true,
    logLevel: "silent",
    loader: { ".css": "empty" },
    define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
    plugins: [dependencies],
  });
}

function commonJsNames(file, seen = new Set()) {
  if (seen.has(file)) return [];
  seen.add(file);
  try {
    const code = readFileSync(file, "utf8");
    const { exports, reexports } = parse(code);
    const own = reexports.filter((path) => path.startsWith("."));
    return [...exports, ...own.flatMap((path) => commonJsNames(createRequire(file).resolve(path), seen))];
  } catch {
    return [];
  }
}

async function convert(entry) {
  const quoted = JSON.stringify(entry);
  const { inputs } = (await bundle(`export * from ${quoted}`)).metafile;
  const file = inputs["<stdin>"].imports[0].path;
  let result;
  if (inputs[file].format === "esm") {
    const all = `export * from ${quoted};`;
    result = await bundle(`${all} export { default } from ${quoted}`).catch(() => bundle(all));
  } else {
    await init();
    const names = [...new Set(commonJsNames(`/tmp/${file}`))].filter((n) => n !== "default" && n !== "__esModule");
    const named = names.map((n, i) => `const _${i} = m[${JSON.stringify(n)}]; export { _${i} as ${JSON.stringify(n)} };`);
    result = await bundle(`const m = require(${JSON.stringify(`/tmp/${file}`)}); export { m as __commonjs };
      export default m?.__esModule && "default" in m ? m.default : m; ${named.join("")}`);
  }
  const [{ exports }] = Object.values(result.metafile.outputs);
  return { code: result.outputFiles[0].text, has_default: exports.includes("default") };
}

// A CDN also serves the files that a package's `exports` doesn't list.
const answer = await convert(specifier)
  .catch(() => convert(`/tmp/node_modules/${specifier}`))
  .catch((error) => ({ error: error.errors?.[0]?.text ?? error.message }));
console.log(JSON.stringify(answer));
