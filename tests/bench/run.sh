#!/bin/sh
# Usage: run.sh BUILD_FOLDER [ARGS...]. Installs the peers into that folder, and measures. It needs Linux.
set -eu
peers=$1/peers

install_peer() {
    npm install --prefix "$peers" --silent --ignore-scripts --no-package-lock "$1" >&2
}

case $(uname -m) in aarch64) cpu=arm64 ;; *) cpu=x64 ;; esac
export CCUSAGE="$peers/node_modules/@ccusage/ccusage-linux-$cpu/bin/ccusage"
[ -f "$CCUSAGE" ] || install_peer "@ccusage/ccusage-linux-$cpu@20.0.24"
chmod +x "$CCUSAGE"

# Only for comparison, and it needs a C++ compiler and Node's headers, so it is left out where it does not build.
sqlite=$peers/node_modules/better-sqlite3
if [ ! -d "$sqlite" ]; then
    install_peer copilot-starter@0.1.4
    headers=$(dirname "$(dirname "$(command -v node)")")
    (cd "$sqlite" && npm run --silent build-release -- --nodedir="$headers") >/dev/null 2>&1 || true
fi
if [ -f "$sqlite/build/Release/better_sqlite3.node" ]; then
    export COPILOT_STARTER="$peers/node_modules/.bin/copilot-starter"
else
    echo "bench: copilot-starter did not build, so it is left out" >&2
fi

exec python3 -B "$(dirname "$0")/measure.py" "$@"
