// The environment in which a package manager reaches the configured registries and nothing else.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";

/** Returns `{env, registryFor, refused}`. `refused` collects the other hosts that were asked for. */
export async function openRegistry({ npmrc, ca_bundle, proxies }) {
  npmrc.registry ??= execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim();
  writeFileSync("/tmp/.npmrc", Object.entries(npmrc).map(([key, value]) => `${key}=${value}\n`).join(""));
  writeFileSync("/tmp/ca.pem", ca_bundle);
  const registryFor = (name) => (npmrc[`${name.split("/")[0]}:registry`] ?? npmrc.registry).replace(/\/?$/, "/");

  // A dependency can name any URL. Everything but the registries goes to a proxy that says no.
  const refused = new Set();
  const refuse = (request, socket) => {
    refused.add(request.headers.host);
    socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
  };
  const wall = createServer((request) => refuse(request, request.socket)).on("connect", refuse);
  await once(wall.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${wall.address().port}`;
  const hosts = Object.entries(npmrc).filter(([key]) => key.endsWith("registry")).map(([, url]) => new URL(url).host);
  // Behind the user's own proxy, that proxy decides.
  const route = proxies.https_proxy || proxies.http_proxy
    ? proxies
    : { http_proxy: address, https_proxy: address, no_proxy: hosts.join(",") };

  const env = {
    ...process.env,
    ...route,
    ...(ca_bundle && { NODE_EXTRA_CA_CERTS: "/tmp/ca.pem" }),
    BUN_INSTALL_CACHE_DIR: "/store/bun",
    npm_config_cache: "/store/npm",
    npm_config_fetch_retries: "1",
    npm_config_fetch_retry_mintimeout: "1000",
    npm_config_update_notifier: "false",
    YARN_CACHE_FOLDER: "/store/yarn",
    DO_NOT_TRACK: "1",
    NO_COLOR: "1",
    CI: "1",
  };
  return { env, registryFor, refused };
}
