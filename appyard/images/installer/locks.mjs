// Points a lock file's downloads at the configured registry, wherever its author's was.

function tarball(registry, name, version) {
  return `${registry}${name}/-/${name.split("/").pop()}-${version}.tgz`;
}

function relocateNpm(text, registryFor) {
  const lock = JSON.parse(text);
  for (const [path, entry] of Object.entries(lock.packages ?? {})) {
    if (!path.includes("node_modules/") || entry.link || entry.inBundle || !entry.version) continue;
    if (entry.resolved && !/^https?:.*\.tgz/.test(entry.resolved)) continue;
    const name = entry.name ?? path.split("node_modules/").pop();
    entry.resolved = tarball(registryFor(name), name, entry.version);
  }
  return JSON.stringify(lock);
}

const TARBALL_URL = /https?:\/\/[^\s"']*?\/((?:@[\w.-]+(?:\/|%2[fF]))?[\w.-]+)\/-\/(?:@[\w.-]+\/)?([^/\s"']+\.tgz)/g;

export function relocate(path, content, registryFor) {
  if (/(package-lock|npm-shrinkwrap)\.json$/.test(path)) return relocateNpm(String(content), registryFor);
  if (!/\.(lock|yaml)$/.test(path)) return content;
  return String(content).replace(TARBALL_URL, (_, escaped, file) => {
    const name = decodeURIComponent(escaped);
    return `${registryFor(name)}${name}/-/${file}`;
  });
}
