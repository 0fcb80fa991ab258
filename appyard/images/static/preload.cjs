// Loaded first by each Node process of the app's. It counts what runs on the server, and leads
// hard-coded addresses to the sandbox's services.
const fs = require("node:fs");
const tls = require("node:tls");
const vm = require("node:vm");
require("./network.cjs");

// A counter is written down when it first runs, so nothing is lost with a process that is killed.
const seen = new Set();
const { openSync, writeSync } = fs;
let file;
function __hit(counter) {
  if (seen.has(counter)) return;
  seen.add(counter);
  try {
    writeSync((file ??= openSync("/tmp/appyard-hits", "a")), `${counter}\n`);
  } catch {
    // A full disk is reported elsewhere.
  }
}
const count = (scope) => Reflect.defineProperty(scope, "__coverage__", { value: { __hit } });
count(globalThis);

// Next runs middleware in a context of its own.
const { createContext } = vm;
vm.createContext = (...args) => {
  const context = createContext(...args);
  count(context);
  return context;
};

const hosts = Object.entries(JSON.parse(process.env.APPYARD_HOSTS ?? "{}"));
if (hosts.length) {
  const { connect } = tls;
  tls.connect = (options, ...rest) => {
    const name = String(options?.host ?? options?.hostname);
    const [, port] = hosts.find(([pattern]) => (pattern[0] === "*" ? name.endsWith(pattern.slice(1)) : name === pattern)) ?? [];
    return connect(port ? { ...options, host: "127.0.0.1", port, rejectUnauthorized: false } : options, ...rest);
  };
}
