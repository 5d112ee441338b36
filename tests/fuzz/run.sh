#!/bin/sh
# usage: run.sh [SECONDS] [TARGET...]
# Fuzzes each target, or those named, under ASan and UBSan. build-fuzz/TARGET keeps its inputs, log and findings.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$here/../.." && pwd)/build-fuzz

seconds=300
case ${1:-} in [0-9]*) seconds=$1 && shift ;; esac
all=$(cd "$here" && printf '%s\n' fuzz_*.c | sed 's/^fuzz_//; s/\.c$//' | tr '\n' ' ')
targets=${*:-$all}
for target in $targets; do
    [ -f "$here/fuzz_$target.c" ] || { echo "fuzz: no target $target. There are: $all" >&2 && exit 2; }
done

cmake -S "$here/../.." -B "$build" --log-level=WARNING -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS_DEBUG='-O1 -gline-tables-only -DDAYBOOK_FUZZING' -DDAYBOOK_TESTS=ON \
    -DDAYBOOK_SANITIZE=address,undefined,fuzzer-no-link >/dev/null

status=0
for target in $targets; do
    cmake --build "$build" -j "$(getconf _NPROCESSORS_ONLN)" --target "fuzz_$target" >/dev/null
    work=$build/$target
    mkdir -p "$work/inputs"
    python3 -B "$here/seeds.py" "$target" "$work/inputs" "$work/words"
    case $target in sql | search | layout) longest=1200 ;; *) longest=20000 ;; esac
    # Leaks are looked for once, at exit. After each input it would take most of the time.
    if UBSAN_OPTIONS=print_stacktrace=1 "$build/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -timeout=60 \
        -max_len="$longest" -dict="$work/words" -artifact_prefix="$work/" -print_final_stats=1 -detect_leaks=0 \
        "$work/inputs" >"$work/log" 2>&1; then
        echo "$target: nothing found in $(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log") inputs"
    else
        echo "$target: FAILED. See $work/log, and repeat it with:"
        echo "  $build/tests/fuzz/fuzz_$target $(sed -n 's/.*Test unit written to //p' "$work/log")"
        status=1
    fi
done
exit $status
