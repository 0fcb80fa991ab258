// Writes down where the app's Node processes connect to: the ports that answered, and the hosts that
// the sandbox has no way to. The supervisor reads and empties the file.
const { appendFileSync } = require("node:fs");
const { Socket } = require("node:net");

/** @param {string} line */
function note(line) {
  try {
    appendFileSync("/tmp/appyard-connections", `${line}\n`);
  } catch {
    // A full disk is reported elsewhere.
  }
}

Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
  apply(connect, /** @type {import("node:net").Socket} */ socket, args) {
    socket.once("connect", () => note(`port ${socket.remotePort}`));
    socket.once("lookup", (error, _address, _family, host) => error && note(`blocked ${host}`));
    return Reflect.apply(connect, socket, args);
  },
});
