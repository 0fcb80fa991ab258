// The environment in which a package manager reaches the configured registries and nothing else.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, get } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";

/**
 * A dependency can name any URL, so every host but the registries goes to this proxy, which says
 * no. It lets a registry through, because npm sends one here if its address has a port.
 */
async function openWall(registries) {
  const refused = new Set();
  const pass = (host, client, onOpen) => {
    const portOf = (url) => url.port || (url.protocol === "https:" ? 443 : 80);
    const registry = registries.find((url) => [url.host, `${url.hostname}:${portOf(url)}`].includes(host));
    client.on("error", () => {});
    if (!registry) {
      refused.add(host);
      return client.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
    }
    onOpen({ host: registry.hostname, port: portOf(registry) });
  };
  const wall = createServer((request, response) =>
    pass(request.headers.host, request.socket, (target) => {
      const { pathname, search } = new URL(request.url);
      const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      get({ ...target, path: pathname + search, headers: request.headers }, relay).on("error", () => response.destroy());
    }),
  );
  wall.on("connect", (request, client) =>
    pass(request.url, client, (target) => {
      const upstream = connect(target, () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
      pipeline(client, upstream, client, () => {});
    }),
  );
  await once(wall.listen(0, "127.0.0.1"), "listening");
  return { address: `http://127.0.0.1:${wall.address().port}`, refused };
}

/** Returns `{env, registryFor, refused}`. `refused` collects the other hosts that were asked for. */
export async function openRegistry({ npmrc, ca_bundle, proxies }) {
  npmrc.registry ??= execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim();
  writeFileSync("/tmp/.npmrc", Object.entries(npmrc).map(([key, value]) => `${key}=${value}\n`).join(""));
  writeFileSync("/tmp/ca.pem", ca_bundle);
  const registryFor = (name) => (npmrc[`${name.split("/")[0]}:registry`] ?? npmrc.registry).replace(/\/?$/, "/");

  const registries = Object.entries(npmrc).filter(([key]) => key.endsWith("registry")).map(([, url]) => new URL(url));
  const hosts = registries.map((url) => url.host);
  const { address, refused } = await openWall(registries);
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
