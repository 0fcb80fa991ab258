// Connections between the members of one sandbox.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";

function createTlsServer(onConnection) {
  const pem = readFileSync("/opt/appyard/tls.pem");
  return process.getBuiltinModule("node:tls").createServer({ key: pem, cert: pem, allowHalfOpen: true }, onConnection);
}

export const forwarding = {
  /** From now on, connections to `port` lead to `host` and `to`. With `tls`, they are decrypted on the way. */
  async forward({ port, host, to, tls }) {
    function carry(near) {
      const far = connect({ host, port: to, allowHalfOpen: true, noDelay: true });
      const abandon = () => (near.destroy(), far.destroy());
      near.on("error", abandon).pipe(far).on("error", abandon).pipe(near);
    }
    const server = tls ? createTlsServer(carry) : createServer({ allowHalfOpen: true, noDelay: true }, carry);
    await once(server.listen(port, "0.0.0.0"), "listening");
  },

  /** Fails unless something listens there. */
  async reach({ host, port }) {
    const socket = connect({ host, port });
    await once(socket, "connect");
    socket.destroy();
  },

  /** The body of the answer. Fails unless the status is below 400. */
  async get({ url }) {
    const request = process.getBuiltinModule("node:http").get(url, { signal: AbortSignal.timeout(10_000) });
    const [response] = await once(request, "response");
    const body = Buffer.concat(await response.toArray());
    if (response.statusCode >= 400) throw new Error(`${url} answered ${response.statusCode}`);
    return body;
  },
};
