// Finds the author's line for a place in a script that the browser ran.
import { SourceMap } from "node:module";

const maps = new Map();

async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  return response.text();
}

async function loadMap(url) {
  const address = (await download(url)).match(/\/\/# sourceMappingURL=(\S+)\s*$/)?.[1];
  return address ? new SourceMap(JSON.parse(await download(new URL(address, url)))) : null;
}

/**
 * `path:line` for the first frame that is in one of the app's own files, or null.
 * Instrumenting keeps line numbers, so the bundler's own source map is enough.
 *
 * @param frames `[url, line, column]`, counted from 1
 */
export async function locate(frames, ownFiles, isBundled) {
  const own = (name) => {
    if (name.includes("node_modules/")) return undefined;
    const path = `/${decodeURI(name).replace(/\?.*/, "").replace(/^(\w+:\/\/[^/]*\/|\.*\/)+/, "")}`;
    const found = ownFiles.filter((file) => path.endsWith(`/${file}`) || `/${file}`.endsWith(path));
    return found.sort((a, b) => Math.abs(a.length + 1 - path.length) - Math.abs(b.length + 1 - path.length))[0];
  };
  for (const [url, line, column] of frames) {
    if (isBundled && !maps.has(url)) maps.set(url, loadMap(url).catch(() => null));
    const map = await maps.get(url);
    if (map) {
      const { originalSource, originalLine } = map.findEntry(line - 1, column - 1);
      const file = originalSource && own(originalSource);
      if (file) return `${file}:${originalLine + 1}`;
      continue;
    }
    const { pathname } = new URL(url);
    const file = own(pathname.replace(/\/$/, "/index.html")) ?? own(`${pathname}.html`);
    // A bundler rewrites pages, and gives no map for them.
    if (file && !(isBundled && file.endsWith(".html"))) return `${file}:${line}`;
  }
  return null;
}
