// Vite: build, then serve the output as `vite preview` would.
export const env = {};

/** Source maps give errors the author's lines. The quieter log doesn't compress files to size them. */
export function prepare({ build, strict }) {
  const flags = ["--sourcemap=true", ...(strict ? [] : ["--minify=false", "--logLevel=warn"])];
  const added = (own) => flags.filter((flag) => !own.includes(flag.split("=")[0]));
  return build?.replace(/\bvite build(?=([^&|;]*))/, (command, own) => [command, ...added(own)].join(" "));
}

export function site({ output, start }) {
  // SvelteKit's build is a server. With `--host`, `preview` runs only for the config's proxies.
  const found = !start?.startsWith("vite preview --port") && output();
  return found && { ...found, fallback: true };
}
