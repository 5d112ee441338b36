#!/bin/sh
# Makes the .deb, the source tarball and the standalone one in build-package/, and shows that they and a clone each work
# on their own. The builds are in Release with -Werror: by gcc, by clang, and with the portable twins of *_linux.c.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
out=$root/build-package
cores=$(getconf _NPROCESSORS_ONLN)
work=$(mktemp -d)
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

fail() {
    echo "package: $*" >&2
    exit 1
}

# Shows the command's output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "failed: $*"; }
}

terminal() {
    env -i HOME="$work/home" PATH="$PATH" LANG=C.UTF-8 SHELL=/bin/sh tmux -S "$work/tmux" -u -f /dev/null "$@"
}

wait_for() {
    tries=300
    until terminal capture-pane -p | grep -qF -- "$1"; do
        tries=$((tries - 1))
        [ $tries -gt 0 ] || { terminal capture-pane -p >&2 && fail "the screen never showed: $1"; }
        sleep 0.1
    done
}

start() {
    # shellcheck disable=SC2016 # for the inner shell
    terminal new-session -d -x 100 -y 30 -c "$work/home" sh -c '"$@"; echo "exit status $?."; exec cat' sh "$@"
}

quit() {
    terminal send-keys q
    wait_for "exit status 0."
    terminal kill-session
}

# The arguments are the command that starts daybook.
try_browser() {
    rm -rf "${work:?}/home"
    mkdir "$work/home"
    start "$@" --demo
    wait_for acme/shop
    quit
    [ -z "$(ls -A "$work/home")" ] || fail "--demo wrote to the home folder"

    # A session that begins while the browser is open, for the watcher to find.
    mkdir -p "$work/home/.claude/projects/notes"
    start "$@"
    wait_for "q quit"
    id=0a1b2c3d-0000-4000-8000-000000000001
    printf '{"type":"user","uuid":"u1","sessionId":"%s","timestamp":"%s","message":{"role":"user","content":"%s"}}\n' \
        $id "$(date -u +%Y-%m-%dT%H:%M:%SZ)" "Count the herons" >"$work/home/.claude/projects/notes/$id.jsonl"
    wait_for "Count the herons"
    quit
}

# usage: check_installed PREFIX ZSH_FOLDER
check_installed() {
    for file in bin/daybook share/man/man1/daybook.1 share/bash-completion/completions/daybook "share/zsh/$2/_daybook" \
        share/fish/vendor_completions.d/daybook.fish share/doc/daybook/copyright share/doc/daybook/README.md; do
        [ -s "$1/$file" ] || fail "$file was not installed"
    done
    for page in "$1"/share/doc/daybook/README.md "$1"/share/doc/daybook/docs/*.md; do
        grep -o '\]([^):#][^):#]*[)#]' "$page" | sed 's/^..//; s/.$//' >"$work/links"
        while IFS= read -r link; do
            [ -e "${page%/*}/$link" ] || fail "${page##*/} links to $link, which was not installed"
        done <"$work/links"
    done
}

# Each library that the program names comes from a package in Depends, and what Depends asks for is installed here.
check_dependencies() {
    depends=$(dpkg-deb --field "$1" Depends)
    for library in $(objdump -p "$2" | awk '$1 == "NEEDED" { print $2 }'); do
        dpkg-query --search "*/$library" | sed 's/[:,].*//' | sort -u >"$work/owners"
        echo "$depends" | tr , '\n' | awk '{ print $1 }' | grep -qxFf "$work/owners" ||
            fail "Depends has no package for $library"
    done
    printf 'Source: daybook\n\nPackage: daybook\nArchitecture: any\n' >"$work/control"
    dpkg-checkbuilddeps -I -d "$depends" "$work/control" || fail "dpkg finds Depends unmet"
    echo "  Depends: $depends"
}

configure() {
    quietly cmake -DCMAKE_BUILD_TYPE=Release -DDAYBOOK_WERROR=ON "$@"
}

echo "The .deb, built by gcc"
rm -f "$out"/*.deb "$out"/*.tar.gz "$out"/*.sha256
configure -S "$root" -B "$out" -DCMAKE_C_COMPILER=gcc
quietly cmake --build "$out" -j "$cores" --target package
quietly cmake --build "$out" --target package_source
dpkg-deb --extract "$out"/*.deb "$work/deb"
check_installed "$work/deb/usr" vendor-completions
check_dependencies "$out"/*.deb "$work/deb/usr/bin/daybook"
[ "$("$work/deb/usr/bin/daybook" --version)" = "daybook $(dpkg-deb --field "$out"/*.deb Version)" ] ||
    fail "--version differs from the package's"
try_browser "$work/deb/usr/bin/daybook"

echo "The source tarball, built by clang and installed"
mkdir "$work/source"
tar -xzf "$out"/*.tar.gz -C "$work/source" --strip-components 1
for stray in "$work/source/.git" "$work/source"/build*; do
    [ ! -e "$stray" ] || fail "the tarball holds ${stray##*/}"
done
git -C "$root" ls-files | while IFS= read -r file; do
    [ -e "$work/source/$file" ] || fail "the tarball lacks $file"
done
configure -S "$work/source" -B "$work/source/build" -DCMAKE_C_COMPILER=clang
quietly cmake --build "$work/source/build" -j "$cores"
quietly cmake --install "$work/source/build" --prefix "$work/prefix"
rm -rf "$work/source"
check_installed "$work/prefix" site-functions
try_browser "$work/prefix/bin/daybook"

echo "A clone of the last commit, built portably by ./dev run"
quietly git clone "file://$root" "$work/clone"
configure -S "$work/clone" -B "$work/clone/build" -DDAYBOOK_PORTABLE=ON
"$work/clone/dev" run --version >/dev/null
[ "$("$work/clone/dev" run --version 2>&1)" = "$("$work/clone/build/daybook" --version)" ] ||
    fail "./dev run prints more than the program does"
! objdump -T "$work/clone/build/daybook" | grep -q inotify || fail "the portable build uses inotify"
try_browser "$work/clone/dev" run

echo "The standalone tarball"
"$root/tests/package/standalone.sh" "$out"

echo "All run the browser. Made:"
ls "$out"/*.deb "$out"/*.tar.gz "$out"/*.sha256
