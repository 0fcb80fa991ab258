// Serves a folder as a static host would.
import { existsSync } from "node:fs";
import { join } from "node:path";
import sirv from "sirv";
import { spelledOnDisk } from "./files.mjs";

const TEXT = /^text\/|javascript|json|svg/;

// Imported only when it is needed, as a snapshot can't hold it.
const http = () => process.getBuiltinModule("node:http");

/** As nginx does it: a target with a path replaces the prefix, and one without keeps it. */
function proxy(request, response, [prefix, target]) {
  const [, origin, path] = target.match(/^(\w+:\/\/[^/]+)(.*)/);
  const options = { path: path ? path + request.url.slice(prefix.length) : request.url, method: request.method, headers: request.headers };
  const onward = http().request(origin, options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
  request.pipe(onward).on("error", () => (response.headersSent ? response : response.writeHead(502)).end());
}

/**
 * @param fallback the page that answers for those that don't exist, as a router expects; `true` for index.html
 * @param proxies URLs by the prefix of the paths that are passed on to them
 */
export function createFileServer({ files, base, fallback = false, proxies = {} }) {
  const setHeaders = (response, path) => {
    if (/\.(jsx|tsx?)$/.test(path)) response.setHeader("Content-Type", "text/plain");
  };
  const serve = sirv(files, { dev: true, extensions: ["html", "htm"], setHeaders });

  const routes = Object.entries(proxies).sort(([one], [other]) => other.length - one.length);

  return http().createServer((request, response) => {
    const route = routes.find(([prefix]) => request.url.startsWith(prefix));
    if (route) return proxy(request, response, route);

    // Every text file is UTF-8 by now, whatever it declares.
    const writeHead = response.writeHead.bind(response);
    response.writeHead = (status, headers = {}) => {
      const type = headers["Content-Type"]?.split(";")[0];
      if (TEXT.test(type)) headers["Content-Type"] = `${type}; charset=utf-8`;
      return writeHead(status, headers);
    };
    const redirect = (location) => response.writeHead(302, { Location: location }).end();
    const notFound = () => response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found");

    const [, path, query] = request.url.match(/^([^?]*)(.*)$/);
    // Apps with a base path still link to `/logo.png` now and then, which works on their dev server.
    const inside = `${path}/`.startsWith(base) ? `/${path.slice(base.length)}` : path;
    if (path === "/" && base !== "/") return redirect(base);
    // Relative links in a folder's index page need the slash.
    if (!path.endsWith("/") && existsSync(join(files, inside, "index.html"))) return redirect(`${path}/${query}`);

    request.url = inside + query;
    const attempt = (url, otherwise) => () => serve(Object.assign(request, { url }), response, otherwise);
    const wantsPage = fallback && request.headers.accept?.includes("text/html");
    const last = wantsPage ? attempt(encodeURI(`/${fallback === true ? "index.html" : fallback}`), notFound) : notFound;
    serve(request, response, () => attempt(spelledOnDisk(files, inside), last)());
  });
}
