#!/bin/sh
# usage: run.sh BINARY
# Input just under each limit must work, and input past it must be refused by name, all within a capped address space.
# BINARY is a build without sanitizers, which reserve more than any such cap.
set -eu
[ $# -eq 1 ] || { echo "usage: $0 BINARY" >&2 && exit 2; }
binary=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
cd "$scratch"

KB=1024
MB=$((KB * KB))
HUNG_SECONDS=120
failures=0

# MEGABYTES ARGS...: runs daybook in so much address space. The file `said` gets all that it prints, and its status.
run_in() {
    cap=$(($1 * KB))
    shift
    status=0
    # shellcheck disable=SC3045 # dash, bash and busybox all have -v
    (ulimit -v "$cap" && exec timeout "$HUNG_SECONDS" env -i HOME="$scratch/home" TMPDIR="$scratch" "$binary" "$@") \
        >said 2>&1 || status=$?
    echo "exit $status." >>said
}

# WHAT TEXT...: the last run must have said each text.
expect() {
    what=$1
    shift
    for text in "$@"; do
        grep -qF -- "$text" said && continue
        echo "FAILED $what: expected \"$text\" in:"
        cut -c 1-300 said | tail -n 20
        failures=$((failures + 1))
        return
    done
    echo "ok     $what"
}

# COUNT CHARACTER
repeated() {
    head -c "$1" /dev/zero | tr '\0' "$2"
}

# BYTES START END: a line of just so many bytes.
padded() {
    printf %s "$2"
    repeated $(($1 - ${#2} - ${#3})) x
    printf '%s\n' "$3"
}

# START LEVELS END
nested() {
    printf '%s%s%s%s\n' "$1" "$(repeated "$2" '[')" "$(repeated "$2" ']')" "$3"
}

prompt_start() {
    printf '{"type":"user.message","timestamp":"2026-12-25T10:00:00Z","data":{"content":"%s"}' "$1"
}

# Makes standard input the middle of the only session's log, between the prompts "first" and "last".
write_log() {
    rm -rf home
    mkdir -p home/.copilot/session-state/one
    { echo "$(prompt_start first)}" && cat && echo "$(prompt_start last)}"; } >home/.copilot/session-state/one/events.jsonl
}

list_prompts() {
    run_in "$1" sql --csv "SELECT group_concat(user_message, '+') FROM (SELECT * FROM turns ORDER BY turn_index)"
}

check_source_files() {
    yes "$(padded $((64 * KB)) '{"type":"assistant.turn_start","data":{"turnId":"' '"}}')" | head -n 8192 | write_log
    list_prompts 256
    expect "a log of 512 MB is streamed" first+last "exit 0."
}

check_records() {
    middle=$(prompt_start middle)
    padded $((256 * MB)) "$middle"',"padding":"' '"}' | write_log
    list_prompts 1280
    expect "a record of 256 MB is read" first+middle+last "exit 0."
    for bytes in $((256 * MB + 1)) $((1024 * MB)); do
        padded "$bytes" "$middle"',"padding":"' '"}' | write_log
        list_prompts 768
        expect "a record of $bytes bytes is skipped" first+last "exit 0."
        run_in 256 doctor
        expect "  and named by doctor" "events.jsonl:2: a record larger than the limit of 256 MB"
    done

    nested "$middle"',"nest":' 999 '}' | write_log
    list_prompts 256
    expect "a record of 1,000 levels is read" first+middle+last "exit 0."
    for levels in 1000 1000000; do
        nested "$middle"',"nest":' "$levels" '}' | write_log
        list_prompts 256
        expect "a record of $((levels + 1)) levels is skipped" first+last "exit 0."
        run_in 256 doctor
        expect "  and named by doctor" "events.jsonl:2: nested deeper than the limit of 1,000 levels"
    done
}

check_sql() {
    padded $((100 * KB - 1)) 'SELECT 6 * 7 --' '' | run_in 256 sql -
    expect "a query of 100 KB runs" 42 "exit 0."
    padded $((100 * KB)) 'SELECT 6 * 7 --' '' | run_in 256 sql -
    expect "one byte more is refused" "limit of 100 KB" "exit 2."
    yes | run_in 256 sql -
    expect "an endless query is refused" "limit of 100 KB" "exit 2."

    counting='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n'
    run_in 256 sql "$counting LIMIT 2000000) SELECT count(*) FROM n"
    expect "a query of two million steps runs" 2000000 "exit 0."
    run_in 256 sql "$counting) SELECT count(*) FROM n"
    expect "a query without end is stopped" "time limit of 10 s" "exit 1."
    run_in 256 sql "SELECT instr(printf('%.*c', 20000000, 'a'), printf('%.*c', 10000000, 'a') || 'b')"
    expect "so is one endless call of a function" "time limit of 10 s" "exit 1."

    # The cap leaves room for more than the limit, so it is the limit that stops these.
    run_in 1024 sql "SELECT length(randomblob($((250 * MB))))"
    expect "a query may take 250 MB" $((250 * MB)) "exit 0."
    run_in 1024 sql "SELECT length(randomblob($((256 * MB + 1))))"
    expect "a value past 256 MB is stopped" "memory limit of 256 MB" "exit 1."
    run_in 1024 sql "SELECT length(max(randomblob($((130 * MB))), randomblob($((130 * MB)))))"
    expect "so are two that pass it together" "memory limit of 256 MB" "exit 1."
}

check_search() {
    write_log </dev/null
    run_in 256 search "first OR $(repeated 991 x | sed 's/x/é/g')"
    expect "a search of 1,000 characters runs" "one " "exit 0."
    run_in 256 search "$(seq 100 227 | sed 's/$/ OR/' | tr '\n' ' ')first"
    expect "so does one of 129 words" "one " "exit 0."
    run_in 256 search "$(repeated 1001 x)"
    expect "a search of 1,001 characters is refused" "limit of 1,000 characters" "exit 2."
}

# BYTES: a ping of that size, and a small one after it.
pings() {
    padded "$1" '{"jsonrpc":"2.0","id":1,"method":"ping","params":{"padding":"' '"}}'
    echo '{"jsonrpc":"2.0","id":2,"method":"ping"}'
}

check_mcp() {
    pings $((16 * MB)) | run_in 256 mcp
    expect "an MCP message of 16 MB is answered" '"id":1,"result"' '"id":2,"result"' "exit 0."
    for bytes in $((16 * MB + 1)) $((512 * MB)); do
        pings "$bytes" | run_in 256 mcp
        expect "one of $bytes bytes gets an error, and the next an answer" '"id":1,"error"' "limit of 16 MB" \
            '"id":2,"result"' "exit 0."
    done
}

check_source_files
check_records
check_sql
check_search
check_mcp
[ "$failures" -eq 0 ]
