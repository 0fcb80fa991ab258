// The only way in or out of the sandbox's network: TCP connections carried over the protocol.
// The host asks for every read and waits for every write, so neither side can flood the other.
import { on, once } from "node:events";
import { connect, createServer } from "node:net";

const channels = new Map();
const listeners = new Map();
let nextChannel = 0;

function adopt(socket) {
  socket.on("error", () => {});
  channels.set(nextChannel, { socket, chunks: socket.iterator({ destroyOnReturn: false }) });
  return nextChannel++;
}

export const gateway = {
  async connect({ port }) {
    const loopback = [{ address: "127.0.0.1", family: 4 }, { address: "::1", family: 6 }];
    const lookup = (_name, _options, done) => done(null, loopback);
    const socket = connect({ port, host: "localhost", lookup, autoSelectFamily: true, allowHalfOpen: true });
    await once(socket, "connect");
    return adopt(socket);
  },

  async listen({ port }) {
    const server = createServer({ allowHalfOpen: true }, (socket) => socket.on("error", () => {}));
    server.maxConnections = 256;
    listeners.set(port, on(server, "connection"));
    await once(server.listen(port, "0.0.0.0"), "listening");
  },

  async accept({ port }) {
    return adopt((await listeners.get(port).next()).value[0]);
  },

  /** Empty at the end of the stream. */
  async read({ channel }) {
    return (await channels.get(channel).chunks.next()).value ?? Buffer.alloc(0);
  },

  /** An empty payload ends our half of the stream. */
  write({ channel }, payload) {
    const { socket } = channels.get(channel);
    return new Promise((resolve, reject) => {
      const done = (error) => (error ? reject(error) : resolve());
      if (payload.length) socket.write(payload, done);
      else socket.end(done);
    });
  },

  close({ channel }) {
    channels.get(channel)?.socket.destroy();
    channels.delete(channel);
  },
};
