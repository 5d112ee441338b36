#!/bin/sh
# usage: run.sh FOLDER DAYBOOK
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
if ! cmp -s "$here/package.json" installed.json; then
    cp "$here/package.json" .
    npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error
    cp package.json installed.json
fi
cp "$here/client.js" .
exec node client.js "$2" "$here/../samples/copilot-cli"
