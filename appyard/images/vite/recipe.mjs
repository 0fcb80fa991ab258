// Vite: build, then serve the output as `vite preview` would.
export const env = {};

export function prepare() {}

export function site({ output }) {
  const found = output();
  return found && { ...found, fallback: true };
}
