#!/bin/sh
# Stands in for pnpm, yarn and bun inside an app's scripts.
case "$1" in
  "" | install | i) exit 0 ;;
  run | exec | x) shift ;;
esac
name=$1
shift
if node -e 'process.exit(require("./package.json").scripts?.[process.argv[1]] ? 0 : 1)' -- "$name"; then
  exec npm run "$name" -- "$@"
elif [ -f "$name" ]; then
  exec node "$name" "$@"
fi
exec "$name" "$@"
