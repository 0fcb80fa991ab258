// Bundles play.js with Tailwind's compiler. Of Node, that needs only to read one file.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const preflight = readFileSync("node_modules/tailwindcss/src/css/preflight.css", "utf8");
const absent = {
  name: "absent",
  setup(bundler) {
    const filter = /^(node:)?(fs|path|url|os|crypto|util|source-map-js|fast-glob|glob-parent|micromatch|jiti|sucrase)(\/.*)?$/;
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: "absent" }));
    bundler.onLoad({ filter: /^fs$/, namespace: "absent" }, () => ({
      contents: `exports.readFileSync = () => ${JSON.stringify(preflight)}`,
    }));
    bundler.onLoad({ filter: /./, namespace: "absent" }, () => ({ contents: 'exports.join = () => ""' }));
  },
};

await build({
  entryPoints: ["tailwind/play.js"],
  outfile: "play.js",
  bundle: true,
  minify: true,
  plugins: [absent],
  define: { "process.env": "{}", __dirname: '""' },
  logLevel: "error",
});
