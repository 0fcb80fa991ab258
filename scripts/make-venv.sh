#!/bin/sh
# Usage: make-venv.sh PYTHON FOLDER. Debian's Python can't make a venv without one more package.
set -e
if ! "$1" -c 'import ensurepip' 2>/dev/null; then
  if [ "$(id -u)" != 0 ] || [ ! -f /etc/debian_version ]; then
    echo "Python's venv module is incomplete. On Debian and Ubuntu, install python3-venv." >&2
    exit 1
  fi
  echo "Installing Debian's python3-venv." >&2
  apt-get update >/dev/null || true
  apt-get install --yes --no-install-recommends python3-venv >/dev/null
fi
"$1" -m venv "$2"
