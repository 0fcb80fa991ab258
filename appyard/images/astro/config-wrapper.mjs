// Becomes the app's astro.config, around the app's own. Capitals are filled in by recipe.mjs.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import own from "OWN_CONFIG";
ADAPTER_IMPORT;

const { facts, strict } = OPTIONS;

const report = {
  name: "appyard",
  hooks: {
    "astro:config:done": ({ config: { base, outDir, build } }) => {
      const [files, client, server] = [outDir, build.client, build.server].map((url) => fileURLToPath(url));
      writeFileSync(facts, JSON.stringify({ base, files, client, server, serverEntry: build.serverEntry }));
    },
  },
};

export default {
  ...own,
  // A host's adapter (Vercel, Netlify, Cloudflare) builds something that only that host can run.
  adapter: node?.({ mode: "standalone" }),
  // A script that is inlined into a page has no source map, and in a server looks like server code.
  vite: { ...own.vite, build: { ...own.vite?.build, sourcemap: true, assetsInlineLimit: 0, ...(!strict && { minify: false, reportCompressedSize: false }) } },
  integrations: [...(own.integrations ?? []), report],
};
