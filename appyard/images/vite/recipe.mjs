// Vite: build, then serve the output as `vite preview` would.
export const env = {};

/** Source maps give errors the author's lines. The quieter log doesn't compress files to size them. */
export function prepare({ build, strict }) {
  const flags = ["--sourcemap=true", ...(strict ? [] : ["--minify=false", "--logLevel=warn"])];
  const added = (own) => flags.filter((flag) => !own.includes(flag.split("=")[0]));
  return build?.replace(/\bvite build(?=([^&|;]*))/, (command, own) => [command, ...added(own)].join(" "));
}

export function site({ output, start }) {
  const found = !start?.startsWith("vite preview") && output();
  return found && { ...found, fallback: true };
}
