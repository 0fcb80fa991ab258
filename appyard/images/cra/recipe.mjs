// Create React App, with or without craco.
export const env = { CI: "false", SKIP_PREFLIGHT_CHECK: "true", NODE_OPTIONS: "" };

export function prepare({ checks, strict, adjust, installedMajor }) {
  if (!checks) {
    Object.assign(env, { DISABLE_ESLINT_PLUGIN: "true", TSC_COMPILE_ON_ERROR: "true" });
    adjust("checks_skipped", "lint and type errors do not stop the build");
  }
  if (!strict) env.NODE_OPTIONS += " --require /opt/appyard/shortcuts.cjs";
  if (installedMajor("react-scripts") < 5) {
    env.NODE_OPTIONS += " --openssl-legacy-provider";
    adjust("build", "allowed the old hash functions that webpack 4 needs");
  }
}

export function site({ output }) {
  const found = output();
  return found && { ...found, fallback: true };
}
