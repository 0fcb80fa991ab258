// Becomes the app's next.config, around the app's own. Capitals are filled in by recipe.mjs.
import { writeFileSync } from "node:fs";
import own from "OWN_CONFIG";

/** Leaves out the work that only a deployment needs. */
function takeShortcuts(config, major) {
  if (major >= 16) Object.assign(config.experimental, { turbopackMinify: false, turbopackFileSystemCacheForBuild: false });
  // From 16 on, a webpack function that the app doesn't have is an error.
  const own = config.webpack;
  if (major >= 16 && !own) return;
  config.webpack = (given, context) => {
    const made = own ? own(given, context) : given;
    made.optimization.minimize = false;
    made.cache = false;
    made.devtool &&= "cheap-module-source-map";
    made.plugins = made.plugins.filter((plugin) => plugin?.constructor.name !== "TraceEntryPointsPlugin");
    return made;
  };
}

export default async function config(...args) {
  const loaded = own?.default ?? own;
  const config = { ...(await (typeof loaded === "function" ? loaded(...args) : loaded)) };
  const { checks, strict, cpus, major, facts } = OPTIONS;
  if (!checks) {
    config.typescript = { ...config.typescript, ignoreBuildErrors: true };
    if (major < 16) config.eslint = { ...config.eslint, ignoreDuringBuilds: true };
  }
  // Next counts the host's processors, not the container's, and runs out of memory on a big host.
  config.experimental = { ...config.experimental, cpus };
  // The optimiser would fetch remote images from the server, which has no route out.
  config.images = { ...config.images, unoptimized: true };
  // Tracing files for deployment takes seconds, and `next start` has no use for it.
  if (config.output === "standalone") delete config.output;
  if (major < 15) config.outputFileTracing = false;
  else config.outputFileTracingExcludes = { "*": ["**/*"] };
  config.productionBrowserSourceMaps = true;
  if (!strict) takeShortcuts(config, major);
  const { output, distDir, basePath } = config;
  writeFileSync(facts, JSON.stringify({ output, distDir, basePath }));
  return config;
}
