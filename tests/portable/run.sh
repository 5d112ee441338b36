#!/bin/sh
# What can be checked of macOS without a Mac. Every source is compiled for it, against Apple's headers as zig carries
# them. Then a current clang builds the portable twins here, and the tests that depend on them run.
# Usage: run.sh TOOLS, the folder with zig/bin/zig and clang/bin/clang.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
tools=$1
build=$root/build-portable
cores=$(getconf _NPROCESSORS_ONLN)

# It comes with a C library of its own, but must build against this machine's.
cmake -S "$root" -B "$build" --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG= -DDAYBOOK_TESTS=ON \
    -DDAYBOOK_WERROR=ON -DDAYBOOK_PORTABLE=ON -DCMAKE_C_COMPILER="$tools/clang/bin/clang" \
    -DCMAKE_C_FLAGS=--no-default-config -DCMAKE_SYSROOT=/ -DCMAKE_EXE_LINKER_FLAGS=-B/usr/bin >/dev/null

# The libraries' headers alone, so that none of glibc's can stand in for one that macOS lacks.
headers=$build/macos/include
rm -rf "$build/macos"
mkdir -p "$headers"
multiarch=/usr/include/$(cc -print-multiarch)
for header in cjson/cJSON.h ini.h md4c.h md4c-html.h sha2.h sqlite3.h utf8proc.h xxhash.h yaml.h zstd.h zstd_errors.h \
    ncurses_dll.h termcap.h unctrl.h; do
    cp "/usr/include/$header" "$headers" 2>/dev/null || cp "$multiarch/$header" "$headers"
done
# As Apple builds it, without a fifth mouse button.
sed 's/^#define NCURSES_MOUSE_VERSION.*/#define NCURSES_MOUSE_VERSION 1/' /usr/include/curses.h >"$headers/curses.h"

flags=$(sed -n 's/^C_\(DEFINES\|FLAGS\) = //p' "$build/CMakeFiles/daybook_store.dir/flags.make" | tr ' ' '\n' |
    grep -E '^-(W|D|std)' | grep -v -e DAYBOOK_PORTABLE -e DAYBOOK_VERSION)
export ZIG_GLOBAL_CACHE_DIR="$build/macos/cache" ZIG_LOCAL_CACHE_DIR="$build/macos/cache"
cd "$build/macos"
find "$root/src" "$root/ui" "$root/store" -name '*.c' | sort >sources
# shellcheck disable=SC2086 # one word for each flag
xargs -P "$cores" -n 1 "$tools/zig/bin/zig" cc -target aarch64-macos $flags '-DDAYBOOK_VERSION="0"' -I"$root" \
    -isystem "$headers" -O0 -g0 -fno-sanitize=undefined -c <sources
echo "$(wc -l <sources) sources compile for arm64 macOS"

cmake --build "$build" -j "$cores" >/dev/null
echo "All builds without a warning with $("$tools/clang/bin/clang" --version | sed 's/ (.*//; q')"
cd "$build" && ctest -j "$cores" --output-on-failure --no-tests=error -L 'screen|live|index|config'
