// Vite: build, then serve the output as `vite preview` would.
export const env = {};

/** Source maps give errors the author's lines. */
export function prepare({ build }) {
  return build?.replace(/\bvite build(?![^&|;]*--sourcemap)/, "vite build --sourcemap=true");
}

export function site({ output, start }) {
  const found = !start?.startsWith("vite preview") && output();
  return found && { ...found, fallback: true };
}
