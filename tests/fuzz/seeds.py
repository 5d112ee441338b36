#!/usr/bin/env python3
"""Write a fuzz target's first inputs, cut from tests/samples, and its dictionary, from the strings in the code.

Usage: seeds.py TARGET FOLDER DICTIONARY
"""
import json
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any, Callable, Iterator

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "tests/samples"
# The sessions that the targets' files are named after.
FIRST, SECOND = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
LONGEST_TEXT = 200
SLICE_BYTES = 4000
MOST_ITEMS = 8

# A seed's parts, in the order of its target's files.
Seeds = Iterator[list[str]]


def shorten(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: shorten(member) for key, member in value.items()}
    if isinstance(value, list):
        return [shorten(item) for item in value[:MOST_ITEMS]]
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        inner = decoded(value)
        return value[:LONGEST_TEXT - 50] + value[-50:] if inner is value else line(shorten(inner)).strip()
    return value


def decoded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith(("{", "[")) else value
    except ValueError:
        return value


def line(value: Any) -> str:
    return json.dumps(value, separators=(",", ":")) + "\n"


def lines_of(path: Path) -> list[str]:
    text = path.read_text(errors="replace") if path.is_file() else ""
    return [line(shorten(decoded(record))) for record in ([text] if path.suffix == ".json" else text.split("\n")) if record]


def slices(path: Path) -> list[str]:
    """Runs of lines, each after the log's first."""
    lines = lines_of(path)
    head = "".join(lines[:1])
    runs = [head]
    for record in lines[1:]:
        if len(runs[-1]) > len(head) + SLICE_BYTES:
            runs.append(head)
        runs[-1] += record
    return runs


def start_of(folder: Path, pattern: str) -> str:
    return next((slices(path)[0] for path in sorted(folder.glob(pattern))), "")


def tables(path: Path, session: str) -> str:
    """The rows that mention the session, in the form that harness.h describes."""
    out = ""
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        db.row_factory = sqlite3.Row
        for (name,) in db.execute("SELECT name FROM pragma_table_list WHERE type = 'table'").fetchall():
            rows = [{key: decoded(row[key]) for key in row.keys()} for row in db.execute(f'SELECT * FROM "{name}"')
                    if name == "schema_version" or session in str(tuple(row))]
            out += line({"table": name, "rows": shorten(rows[:4])}) if rows else ""
    return out


def renamed(parts: list[str], first: str, others: list[str]) -> list[str]:
    for name, new_name in [(first, FIRST)] + [(other, SECOND) for other in others]:
        parts = [part.replace(name, new_name) for part in parts]
    return parts


def log_seeds(logs: dict[str, Path], side_parts: Callable[[str, Path], list[str]]) -> Seeds:
    """Each slice alone; and the first with the side files and, where the log names another, the start of that."""
    for name, path in logs.items():
        runs = slices(path)
        named = [other for other in logs if other != name and other in path.read_text()]
        yield renamed([runs[0], slices(logs[named[0]])[0] if named else "", *side_parts(name, path)], name, named)
        yield renamed([runs[0], runs[0]], name, named)
        yield from (renamed([run], name, named) for run in runs[1:])


def copilot() -> Seeds:
    home = SAMPLES / "copilot-cli/home/.copilot"
    logs = {path.parent.name: path for path in sorted(home.glob("session-state/*/events.jsonl"))}
    yield from log_seeds(logs, lambda name, path: [
        (path.parent / "workspace.yaml").read_text()[:1000], tables(home / "session-store.db", name)])


def claude_code() -> Seeds:
    logs = {path.stem: path for path in sorted(SAMPLES.glob("claude-code/home/.claude/projects/*/*.jsonl"))}
    sides = ["subagents/*.jsonl", "subagents/*.meta.json", "subagents/model-calls/*", "custom-title.json"]
    yield from log_seeds(logs, lambda _, path: [start_of(path.with_suffix(""), side) for side in sides])


def codex() -> Seeds:
    home = SAMPLES / "codex/home/.codex"
    logs = {path.stem[-len(FIRST):]: path for path in sorted(home.rglob("rollout-*.jsonl"))}
    yield from log_seeds(logs, lambda *_: [start_of(home, "session_index.jsonl")])


def pi() -> Seeds:
    logs = {path.stem[-len(FIRST):]: path for path in sorted(SAMPLES.glob("pi/home/.pi/agent/sessions/*/*.jsonl"))}
    yield from log_seeds(logs, lambda *_: [])


def gemini_cli() -> Seeds:
    for path in sorted(SAMPLES.glob("gemini-cli*/home/.gemini/tmp/*/chats/**/*.json*")):
        place = 2 if path.suffix == ".json" else 0 if path.parent.name == "chats" else 1
        yield from ([""] * place + [run] for run in slices(path))
    yield ["", "", "", "/src/app"]


def qwen_code() -> Seeds:
    logs = {path.stem: path for path in sorted(SAMPLES.glob("qwen-code/home/.qwen/projects/*/chats/*.jsonl"))}
    yield from log_seeds(logs, lambda name, path: [
        start_of(path.parents[1], f"subagents/{name}/*{suffix}") for suffix in (".jsonl", ".meta.json")])


def cursor() -> Seeds:
    """There is no recording of it."""
    prompt = "<timestamp>Friday, Dec 25, 2026, 9:45 AM (UTC+5:30)</timestamp><user_query>look</user_query>"
    arguments = {"path": "/src/app/a.c", "command": "rm a.c", "contents": "a", "old_string": "a", "new_string": "b"}
    meta = {"table": "meta", "rows": [{"key": "0", "value": line({"name": "A", "createdAt": 1767225600000}).encode().hex()}]}
    for tool in ("Read", "Write", "StrReplace", "Shell"):
        blocks = [{"type": "text", "text": "Yes.\n[REDACTED]"}, {"type": "tool_use", "name": tool, "input": arguments}]
        transcript = (line({"role": "user", "message": {"content": [{"type": "text", "text": prompt}]}})
                      + line({"role": "assistant", "message": {"content": blocks}})
                      + line({"type": "turn_ended", "status": "success"}))
        yield [transcript, f"user:\n{prompt}\nassistant:\n[Thinking] so\n[Tool call] {tool}\n  path: /src/app/a.c\nYes.\n"]
        yield [transcript, "", line({"cwd": "/src/app"}), line(meta)]


def ids_in(database: Path, table: str) -> list[str]:
    with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as db:
        present = db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone()
        return [name for (name,) in db.execute(f"SELECT id FROM {table}")] if present else []


def vscode() -> Seeds:
    for store in sorted(SAMPLES.glob("vscode*/home/**/session-store.db")):
        user = store.parents[2]
        for name in sorted({*ids_in(store, "sessions"), *(path.stem for path in user.rglob("*hatSessions/*"))}):
            files = [f"*hatSessions/{name}.jsonl", f"*hatSessions/{name}.json", f"transcripts/{name}.jsonl",
                     f"{name}/main.jsonl", f"{name}/runSubagent-*", f"{name}/title-*", "workspace.json"]
            yield renamed([*(start_of(user, f"**/{file}") for file in files), tables(store, name)], name, [])
            for place, file in enumerate(files):
                for path in user.rglob(file):
                    yield from (renamed([""] * place + [run], name, []) for run in slices(path))
    # A transcript has the form of Copilot CLI's log.
    yield from (["", "", parts[0]] for parts in list(copilot())[:10])


def agentlog() -> Seeds:
    for database in sorted(SAMPLES.glob("agentlog*/home/.agentlog/agentlog.db")):
        for name in ids_in(database, "agent_sessions") + ids_in(database, "traces"):
            text = tables(database, name)
            yield ["", text]
            for table in map(json.loads, text.splitlines()):
                if table["table"] == "agent_sessions":
                    row = table["rows"][0]
                    yield [line({re.sub("_(.)", lambda found: found[1].upper(), key): row[key] for key in row})]


def opencode_files() -> Seeds:
    storage = SAMPLES / "opencode-json/home/.local/share/opencode/storage"
    for session in sorted(storage.glob("session/*/*.json")):
        prompt, *replies = sorted((storage / "message" / session.stem).iterdir())
        for reply in replies:
            parts = sorted(storage.glob(f"part/{reply.stem}/*"))[-3:-1]
            files = [*parts, *[Path()] * (2 - len(parts)), *sorted(storage.glob(f"part/{prompt.stem}/*"))[:1]]
            yield ["".join(lines_of(path)) for path in [*files, prompt, reply, session]]


def opencode_rows(db: sqlite3.Connection, table: str, rest: str, *values: Any) -> str:
    rows = [{key: decoded(row[key]) for key in row.keys()} for row in db.execute(f"SELECT * FROM {table} {rest}", values)]
    return line({"table": table, "rows": [shorten(row) for row in rows]})


def opencode() -> Seeds:
    """Three messages at a time, with their session and parts."""
    yield from opencode_files()
    for sample, sessions, messages in ("opencode", "session", "message"), ("opencode-v2", "session_v2", "session_message"):
        path = SAMPLES / sample / "home/.local/share/opencode/opencode.db"
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
            db.row_factory = sqlite3.Row
            for session, count in db.execute(f"SELECT session_id, count(*) FROM {messages} GROUP BY 1").fetchall():
                for first in range(0, count, 3):
                    some = f"WHERE session_id = ? ORDER BY time_created LIMIT 3 OFFSET {first}"
                    text = opencode_rows(db, sessions, "WHERE id = ?", session) + opencode_rows(db, messages, some, session)
                    text += opencode_rows(db, "part", f"WHERE message_id IN (SELECT id FROM message {some})", session)
                    yield [""] * 6 + [text]


def status() -> Seeds:
    """Each log's slices beside the file that says that its client runs, and then one of each other kind of file."""
    now, soon = "2026-12-25T11:59:00Z", 1798203600
    state = {"pid": 11, "sessionId": FIRST, "cwd": "/src/app", "procStart": "1", "startedAt": now, "name": "A"}
    states: list[dict[str, Any]] = [
        {"status": "busy"}, {"status": "idle"}, {"status": "waiting", "waitingFor": "permission prompt"}, {"pid": 9}]
    for place, parts in enumerate(list(claude_code())[::4]):
        yield [line({**state, **states[place % len(states)]}), parts[0]]
    process_log = (f"{now} [INFO] Registering foreground session: {FIRST}\n"
                   f"{now} [WARNING] Model provider request failed " + line({"http_status": 429, "retry_after_ms": 90000}))
    yield from (["", "", line({FIRST: {"refreshedAt": now}}), parts[0], process_log] for parts in list(copilot())[::4])
    yield from ([""] * 5 + parts[:1] for parts in list(codex())[::4])

    refusal = {"type": "assistant", "timestamp": now, "isApiErrorMessage": True, "error": "rate_limit",
               "message": {"content": [{"text": "Limit"}]}, "quotaLimits": {"rateLimitType": "five_hour", "resetsAt": soon}}
    yield [line({**state, "status": "idle"}), line(refusal)]
    share = {"used_percent": 40, "window_minutes": 300, "resets_at": soon}
    limits = {"limit_id": "a", "limit_name": "b", "primary": share, "secondary": {"used_percent": 9, "resets_in_seconds": 60}}
    yield [""] * 5 + [line({"timestamp": now, "payload": {"type": "token_count", "rate_limits": limits}})]
    yield [""] * 6 + [line([{"source": "codex", "id": FIRST, "updated_at": now}])]

    rates: dict[str, Any] = {"input": 3, "output": 15, "cache_read": 0.3}
    litellm = {f"{side}_cost_per_token{tier}": 3e-6 for side in ("input", "output") for tier in ("", "_above_200k_tokens")}
    yield [""] * 7 + [line({"a/claude-x-1": {**litellm, "litellm_provider": "anthropic", "max_input_tokens": 9}})]
    model = {"cost": {**rates, "tiers": [{**rates, "tier": {"size": 9}}]}, "limit": {"context": 9}}
    yield [""] * 7 + [line({"openai": {"models": {"gpt-5": model}}})]
    yield [""] * 8 + [line({"version": 1, "as_of": "2027-01", "models": {"gpt-5": {**rates, "fast_multiplier": 2}}})]

    window = {"used_percentage": 50, "resets_at": soon}
    handed = {"transcript_path": f".claude/projects/-src-app/{FIRST}.jsonl", "model": {"display_name": "A"},
              "cost": {"total_cost_usd": 1.5}, "rate_limits": {"five_hour": window, "seven_day_opus": window},
              "context_window": {"context_window_size": 9000, "current_usage": {"input_tokens": 300}}}
    kept = line({"version": 1, "limits": [{**share, "read_at": now}, {**share, "scope": "a"}]})
    yield from (["", log] + [""] * 7 + [kept, line(handed)] for log in ("", line(refusal)))


def exports() -> Seeds:
    yield from ([path.read_text()] for path in sorted(ROOT.glob("tests/fixtures/export-*.jsonl")))


def mcp() -> Seeds:
    def request(method: str, **params: Any) -> str:
        return line({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    usage = {"input_tokens": 9, "output_tokens": 2, "cache_read_tokens": 1}
    turn = {"role": "tool", "content": "ok", "tool_name": "edit", "tool_input": {"path": "a.c"}, "reasoning": "hm"}
    calls = [
        ("session_store_sql", {"action": "query", "query": "SELECT * FROM turns", "dialect": "cloud"}),
        ("search_sessions", {"query": "retry", "order": "best", "limit": 2, "repo": "shop", "since": "3d"}),
        ("get_session", {"session_id": "a1", "turn": 0}),
        ("get_session", {"session_id": "b2", "cursor": "0:1"}),
        ("standup", {"since": "2w", "until": "today", "agent": "codex"}),
        ("cost", {"by": "model"}),
        ("cost", {"session_id": "c3"}),
        ("blame", {"file": "src/a.c", "line": 1}),
        ("log_turn", {**turn, "model": "gpt-5", "token_usage": usage, "workspace_path": "~/src/shop"}),
        ("log_intent", {"task": "Fix it", "model": "gpt-5", "affected_files": ["a.c"], "duration_ms": 5,
                        "transcript": [{"role": "user", "content": "Fix it"}, turn], "token_usage": usage}),
    ]
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    hello = request("initialize", protocolVersion="2025-03-26", clientInfo={"name": "dev"})
    yield from ([request("tools/call", name=name, arguments=arguments)] for name, arguments in calls)
    yield from ([request("prompts/get", name=name, arguments={"query": "retry"})] for name in ("search", "tips"))
    yield from ([request(method, _meta=meta)] for method in ("server/discover", "tools/list", "prompts/list"))
    yield [hello + line([json.loads(request("ping")), {"jsonrpc": "2.0", "method": "notifications/initialized"}])]


def sql() -> Seeds:
    yield from ([case["sql"]] for case in json.loads((SAMPLES / "sql-cases.json").read_text()) if "sql" in case)
    yield from ([text] for text in strings_in("tests/store/query/sql/test_sql_dialect.c") if "SELECT" in text)


def texts() -> list[str]:
    """The samples' prompts and replies."""
    found = {text for path in SAMPLES.glob("*/truth.json") for text in re.findall(r'"(?:[^"\\]|\\.)*"', path.read_text())}
    return sorted(json.loads(text)[:400] for text in found if text.count(" ") > 5)


def search() -> Seeds:
    typed = ['retry', '"the café" -build', 'src/a.c OR C++', '登录 repo:shop agent:codex', 'file:a.c ref:#42 tag:x',
             'since:3d until:2026-12-31 is:starred', 'branch:"a b" foo( NOT "half']
    yield from ([query, "withRetryPolicy in src/a.c 登录失败 at the café"] for query in typed)
    yield from ([text[:12], text] for text in texts()[::8])


def layout() -> Seeds:
    markdown = ["# A\n> - [x] *b* `c`\n>   1. [d](e) ![f](g) &amp; &#27;\n\n---\n```c\n\tint h;\n```\n<b>i</b>",
                "|a|登录|\n|-:|:-|\n|e\u0301 🙂|👩\u200d💻 ~~b~~ c d e f g|"]
    yield from ([chr(20 + place % 60) + text, text[:4]] for place, text in enumerate(markdown + texts()[::4]))


def strings_in(*patterns: str) -> Iterator[str]:
    for path in sorted(path for pattern in patterns for path in ROOT.glob(pattern)):
        for literal in re.findall(r'^#include.*|\'(?:\\.|[^\'\\])\'|"((?:[^"\\\n]|\\.)*)"', path.read_text(), re.M):
            yield literal.replace("\\n", "\n").replace('\\"', '"').replace("\\\\", "\\")


def dictionary(*patterns: str) -> str:
    words = {word for text in strings_in(*patterns) for word in [text, *re.split("[.,] ?", text)] if 0 < len(word) < 50}
    spelled = ("".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}"
                       for byte in word.encode()) for word in sorted(words))
    return "".join(f'"{word}"\n' for word in spelled)


SHARED = ["store/source/kit/refs.c", "store/source/kit/diff.c", "store/source/kit/message.c"]
TARGETS: dict[str, tuple[Callable[[], Seeds], list[str]]] = {
    "copilot": (copilot, ["store/source/copilot_cli/*.c", "store/source/kit/copilot/*.c", *SHARED]),
    "claude_code": (claude_code, ["store/source/claude_code/*.c", *SHARED]),
    "codex": (codex, ["store/source/codex/*.c", *SHARED]),
    "vscode": (vscode, ["store/source/vscode/*.c", "store/source/kit/copilot/copilot_tools.c"]),
    "opencode": (opencode, ["store/source/opencode/*.c", *SHARED]),
    "pi": (pi, ["store/source/pi/*.c", *SHARED]),
    "gemini_cli": (gemini_cli, ["store/source/gemini_cli/*.c", "store/source/kit/parts.c", *SHARED]),
    "qwen_code": (qwen_code, ["store/source/qwen_code/*.c", "store/source/kit/parts.c", *SHARED]),
    "cursor": (cursor, ["store/source/cursor/*.c", *SHARED]),
    "agentlog": (agentlog, ["store/source/agentlog/agentlog*.c", *SHARED]),
    "status": (status, ["store/source/*/*_life*.c", "store/source/*/*_limits.c", "store/report/limits/*.c", "store/price/*.c"]),
    "import": (exports, ["store/record/*.c", "store/record/secrets.c", "store/report/markdown_*.c"]),
    "mcp": (mcp, ["src/mcp/*.c", "store/source/agentlog/mcp_log.c", "store/source/agentlog/agentlog_tools.c"]),
    "sql": (sql, ["store/query/sql/*.c"]),
    "search": (search, ["store/query/search/pattern*.c", "store/util/timestamp.c"]),
    "layout": (layout, ["ui/text/prose*.c", "ui/views/session/transcript*.c"]),
}

if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {' '.join(TARGETS)}")
    make_seeds, code = TARGETS[sys.argv[1]]
    for number, seed in enumerate(make_seeds()):
        (Path(sys.argv[2]) / f"seed-{number}").write_text("\f".join(seed))
    Path(sys.argv[3]).write_text(dictionary(*code))
