#!/bin/sh
# Makes the tarball that needs nothing but glibc, with its checksum, and tries it in a root that has nothing else.
# Usage: standalone.sh OUT_FOLDER. It needs Debian, or a system made from it.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
out=$1
work=$(mktemp -d)
trap 'tmux -S "$work/tmux" kill-server 2>/dev/null || true; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

fail() {
    echo "package: $*" >&2
    exit 1
}

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "failed: $*"; }
}

# With lists of its own, so that this machine's apt need not know of sources, and is left as it was.
apt_source() {
    quietly apt-get -o Dir::Etc::SourceList="$work/apt/sources.list" -o Dir::Etc::SourceParts="$work/apt/none" \
        -o Dir::State::Lists="$work/apt/lists" -o Dir::Cache="$work/apt" "$@"
}

# Debian ships no static cJSON or md4c, so these two are compiled from its source packages.
make_static_libraries() {
    mkdir -p "$work/apt/lists/partial" "$work/apt/none" "$work/lib"
    # shellcheck disable=SC2016 # for apt
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
        sort -u >"$work/apt/sources.list"
    cd "$work/lib"
    apt_source update
    apt_source source cjson
    apt_source source --tar-only md4c
    tar -xf md4c_*.orig.tar.*
    quietly gcc -O2 -DENABLE_LOCALES -c cjson-*/cJSON.c md4c-*/src/md4c.c md4c-*/src/md4c-html.c md4c-*/src/entity.c
    ar rcs libcjson.a cJSON.o
    ar rcs libmd4c.a md4c.o
    ar rcs libmd4c-html.a md4c-html.o entity.o
    cd "$root"
}

add_licences() {
    mkdir -p "$1"
    for package in libcjson1 libinih1 libmd0 libmd4c0 libncursesw6 libsqlite3-0 libutf8proc2 libxxhash0 libyaml-0-2 libzstd1; do
        cp "/usr/share/doc/$package/copyright" "$1/$package"
    done
}

# Only the loader, libc, libm and glibc's own UTF-8 locale: no shell, terminfo, time zones, /proc or /etc.
make_bare_root() {
    mkdir -p "$1/home" "$1/tmp" "$1/dev"
    : >"$1/dev/null"
    for file in $(ldd "$2" | grep -o '/[^ ]*') /usr/lib/locale/C.utf8; do
        cp -RL --parents "$file" "$1"
    done
}

screen_shows() {
    tries=300
    until tmux -S "$work/tmux" capture-pane -p | grep -qF -- "$1"; do
        tries=$((tries - 1))
        [ $tries -gt 0 ] || { tmux -S "$work/tmux" capture-pane -p >&2 && fail "the screen never showed: $1"; }
        sleep 0.1
    done
}

make_static_libraries
quietly cmake -S "$root" -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DDAYBOOK_WERROR=ON -DDAYBOOK_STATIC=ON \
    -DCMAKE_C_COMPILER=gcc -DCMAKE_LIBRARY_PATH="$work/lib"
quietly cmake --build "$work/build" -j "$(getconf _NPROCESSORS_ONLN)"
name=$("$work/build/daybook" --version | tr ' ' -)-linux-$(uname -m)
quietly cmake --install "$work/build" --strip --prefix "$work/$name"
add_licences "$work/$name/share/doc/daybook/libraries"
# The list that ./dev uninstall goes by.
(cd "$work/$name" && find -- * -type f | sort) >"$work/installed-files"
mv "$work/installed-files" "$work/$name/share/doc/daybook/"
program=$work/$name/bin/daybook
others=$(objdump -p "$program" | awk '$1 == "NEEDED" && $2 !~ /^(libc|libm|ld-linux.*)\.so/ { print $2 }')
[ -z "$others" ] || fail "the program still needs $others"
mkdir -p "$out"
tar -czf "$out/$name.tar.gz" -C "$work" --owner 0 --group 0 "$name"
(cd "$out" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256" && sha256sum --check --quiet "$name.tar.gz.sha256")

mkdir "$work/prefix"
tar -xzf "$out/$name.tar.gz" -C "$work/prefix" --strip-components 1
quietly "$root/dev" uninstall "$work/prefix"
[ -z "$(find "$work/prefix" -type f)" ] || fail "./dev uninstall leaves some of the tarball's files"

bare=$work/bare
make_bare_root "$bare" "$program"
tar -xzf "$out/$name.tar.gz" -C "$bare/home" --strip-components 1
mkdir -p "$bare/home/.claude/projects/notes"
echo '{"type":"user","timestamp":"2026-01-01T00:00:00Z","message":{"content":"Count the herons"}}' \
    >"$bare/home/.claude/projects/notes/one.jsonl"
set -- env -i HOME=/home TERM=xterm-ghostty "$(command -v unshare)" --map-root-user --root="$bare" /home/bin/daybook
"$@" search herons | grep -q "Count the herons" || fail "search found nothing in the bare root"
"$@" sql 'SELECT 6 * 7' | grep -q 42 || fail "sql does not work in the bare root"
env -i HOME="$work" PATH="$PATH" LANG=C.UTF-8 tmux -S "$work/tmux" -u -f /dev/null new-session -d -x 100 -y 30 "$@"
screen_shows "Count the herons"
screen_shows "─"
echo "  It runs in a bare root, and needs glibc $(objdump -T "$program" | grep -o 'GLIBC_[0-9.]*' | cut -d_ -f2 | sort -V | tail -n 1)"
