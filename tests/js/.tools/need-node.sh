#!/bin/sh
# Makes sure of node and npm. The instrumenter's dependencies set the oldest version that will do.
set -e
OLDEST=20.19
stop() {
  echo "The JavaScript checks need Node $OLDEST or later, with npm, and $1. See https://nodejs.org/en/download." >&2
  exit 1
}
has() { command -v "$1" >/dev/null; }

if has node; then
  node -e "process.exit(+(process.versions.node.localeCompare('$OLDEST', 'en', { numeric: true }) < 0))" ||
    stop "this is Node $(node --version)"
  has npm && exit
  missing=npm
else
  missing=node
fi
[ "$(id -u)" = 0 ] && [ -f /etc/debian_version ] || stop "$missing is missing"
apt-get update >/dev/null || true
offered=$(LC_ALL=C apt-cache policy nodejs | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p')
dpkg --compare-versions "$offered" ge "$OLDEST" || stop "$missing is missing. Debian's Node is ${offered:-not on offer}"
echo "Installing Debian's nodejs and npm." >&2
apt-get install --yes --no-install-recommends nodejs npm >/dev/null
