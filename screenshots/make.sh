#!/bin/sh
# usage: make.sh DAYBOOK [--review FOLDER]
# Remakes the pictures beside this file from the demo. With --review it leaves them alone, and writes every view to
# FOLDER at 80x24 and 160x48, dark and light.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

fail() {
    echo "screenshots: $*" >&2
    exit 1
}

[ $# -eq 1 ] || { [ $# -eq 3 ] && [ "$2" = --review ]; } || fail "usage: make.sh DAYBOOK [--review FOLDER]"
daybook=$1
out=${3:-$here}
mkdir -p "$out"
work=$(mktemp -d)
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

terminal() {
    env -i HOME="$work" TMPDIR="$work" PATH="$PATH" LANG=C.UTF-8 SHELL=/bin/sh TZ=UTC DAYBOOK_NOW=2026-10-15T16:30:00Z \
        tmux -S "$work/tmux" -u -f /dev/null "$@"
}

# Waits until the screen shows the text and has stopped changing.
settle() {
    before='' still=0 tries=300
    while [ $still -lt 3 ]; do
        sleep 0.1
        screen=$(terminal capture-pane -p)
        case $screen in *"$1"*) still=$((still + 1)) ;; esac
        [ "$screen" = "$before" ] || still=0
        before=$screen tries=$((tries - 1))
        [ $tries -gt 0 ] || fail "waited in vain for '$1' on: $screen"
    done
}

# usage: press TEXT KEY...
press() {
    expected=$1
    shift
    terminal send-keys "$@"
    settle "$expected"
}

# usage: start COLUMNS ROWS
start() {
    columns=$1
    terminal new-session -d -x "$1" -y "$2" env TERM=tmux-256color "$daybook" --demo
    settle acme/shop
}

stop() {
    terminal send-keys C-c C-c
    terminal kill-server 2>/dev/null || true
    while terminal has-session 2>/dev/null; do sleep 0.1; done
}

# usage: draw dark|light ZOOM
draw() {
    ! terminal capture-pane -p | grep -F -e "$work" -e daybook-demo >&2 || fail "a picture would show a temporary path"
    terminal capture-pane -epN | PYTHONUTF8=1 python3 "$here/ansi2svg.py" "$columns" daybook "$1" >"$work/picture.svg"
    rsvg-convert --zoom "$2" "$work/picture.svg" >"$work/picture.png"
}

# usage: picture FILE dark|light ZOOM
picture() {
    draw "$2" "$3"
    pngquant --nofs --strip - <"$work/picture.png" >"$1"
}

# Goes through the views, and runs $1 with the name of each.
tour() {
    "$1" list
    press "context" u
    "$1" now
    press "Sessions" b
    press "found" / "flaky checkout retry"
    "$1" browser
    press "q quit" Enter
    press "You" Enter z
    "$1" reader
    press "Sessions" z
    press "2 files" d
    "$1" diff
    press "Sessions" d
    press "that touched" Tab Enter
    "$1" file
    press "In Progress" s
    "$1" standup
    press "dollars per day" c
    "$1" cost
    press "Migrate billing" '['
    press "context in tokens" Enter
    "$1" cost-session
    press "last 7 days" t
    "$1" tips
    press "Cost tips for" ']'
    "$1" cost-tips
    press "Instructions to add" ']'
    press "AGENTS.md" Space
    "$1" improve
    press "" :
    press "rows" -l "SELECT title, repository, branch, agent_name FROM sessions ORDER BY updated_at DESC
"
    "$1" sql
    press "Moving" F1
    "$1" help
    press "Looked in" !
    "$1" sources
}

keep_view() {
    case $1 in now | browser | reader | diff | standup | cost | tips | sql) picture "$out/$1.png" dark 2 ;; esac
    [ "$1" != browser ] || picture "$out/browser-light.png" light 2
}

review_view() {
    for theme in dark light; do
        picture "$out/$1-$size-$theme.png" $theme 1
    done
}

# Adds the screen to the animation, for $1 hundredths of a second.
frame() {
    count=$((count + 1))
    draw dark 1
    mv "$work/picture.png" "$work/frame-$count.png"
    frames="$frames -delay $1 frame-$count.png"
}

animate_search() {
    count=0 frames=''
    frame 150
    press "" /
    frame 50
    for key in c h e c k o u t Space r e t r y; do
        press "found" "$key"
        frame 22
    done
    frame 130
    for key in Down Down; do
        press "found" $key
        frame 150
    done
    # With one small palette for all frames, what stays the same on screen costs nothing.
    convert "$work/frame-1.png" "$work/frame-$count.png" -append png:- | pngquant --nofs 64 - >"$work/palette.png"
    # shellcheck disable=SC2086 # options and plain names
    (cd "$work" && convert -loop 0 $frames +dither -remap palette.png -layers Optimize gif:-) >"$out/search.gif"
}

if [ $# -eq 3 ]; then
    for size in 80x24 160x48; do
        start "${size%x*}" "${size#*x}"
        tour review_view
        stop
    done
else
    start 120 34
    tour keep_view
    stop
    start 110 30
    animate_search
    stop
fi
