// Finds what a build wrote, without reading the app's configuration.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFiles, spelledOnDisk } from "./files.mjs";

const depth = (path) => path.split("/").length;

/** The shallowest folder that got a page since `since`, and the URL path it expects to be under. */
export function findOutput(folder, since) {
  const pages = listFiles(folder)
    .filter((path) => path.endsWith(".html") && statSync(join(folder, path)).ctimeMs >= since)
    .sort((a, b) => depth(a) - depth(b) || b.endsWith("index.html") - a.endsWith("index.html"));
  if (!pages.length) return null;
  const page = join(folder, pages[0]);
  const files = dirname(page);
  const entry = page.endsWith("/index.html") ? "" : page.slice(files.length + 1);
  return { files, entry, base: basePath(files, readFileSync(page, "utf8")) };
}

/** How to serve a folder that was not built: under which path, and whether it routes by itself. */
export function describe(files, page) {
  const read = (path) => (existsSync(join(files, path)) ? readFileSync(join(files, path), "utf8") : "");
  const code = listFiles(files).filter((path) => /\.(html|m?js)$/.test(path));
  const routes = code.some((path) => !path.includes(".min.") && /\.pushState\(/.test(read(path)));
  return { base: basePath(files, read(page)), fallback: routes && page };
}

/** `/shop/` if the page asks for `/shop/assets/app.js` and the folder has `assets/app.js`. */
function basePath(files, html) {
  for (const [, url] of html.matchAll(/(?:src|href|-url)="(\/[^/"][^"?]*\.(?:js|css))["?]/g)) {
    const parts = url.split("/").slice(1);
    const skipped = parts.findIndex((_, i) => existsSync(join(files, spelledOnDisk(files, parts.slice(i).join("/")))));
    if (skipped > 0) return `/${parts.slice(0, skipped).join("/")}/`;
  }
  return html.match(/<base href="(\/[\w./-]+\/)"/)?.[1] ?? "/";
}
