"""The baseline for typing: Copilot's session store, searched as its own skill does."""
import contextlib
import json
import sqlite3
import subprocess
import time
from pathlib import Path

SCHEMA = """
CREATE VIRTUAL TABLE search_index USING fts5(content, session_id UNINDEXED, source_type UNINDEXED, source_id UNINDEXED);
CREATE TABLE session_files (session_id, file_path);
CREATE TABLE session_refs (session_id, ref_value);
"""
SOURCES = {
    "search_index": "SELECT user_message || char(10) || coalesce(assistant_response, '') AS a, session_id AS b,"
                    " 'turn' AS c, session_id || ':turn:' || turn_index AS d FROM turns",
    "session_files": "SELECT session_id, file_path FROM session_files",
    "session_refs": "SELECT session_id, ref_value FROM session_refs",
}
SESSION_STORE = {
    "sessions": "id, cwd, repository, host_type, branch, summary, created_at, updated_at",
    "turns": "session_id, turn_index, user_message, assistant_response, timestamp",
}
TEXT = """SELECT session_id, snippet(search_index, 0, '<', '>', '...', 10) FROM search_index
          WHERE search_index MATCH ? ORDER BY bm25(search_index) LIMIT 50"""


def copy(store: sqlite3.Connection, table: str, query: str, daybook: list[str], env: dict[str, str]) -> None:
    printed = subprocess.run([*daybook, "sql", "--json", query], env=env, check=True, capture_output=True).stdout
    rows = [tuple(row.values()) for row in json.loads(printed)]
    store.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def build(path: Path, daybook: list[str], env: dict[str, str]) -> sqlite3.Connection:
    path.unlink(missing_ok=True)
    store = sqlite3.connect(path)
    store.executescript(SCHEMA)
    for table, query in SOURCES.items():
        copy(store, table, query, daybook, env)
    store.commit()
    return store


def write_session_store(path: Path, daybook: list[str], env: dict[str, str]) -> None:
    """Copilot CLI's own list of its sessions, without which copilot-starter shows none."""
    with contextlib.closing(sqlite3.connect(path)) as store:
        for table, columns in SESSION_STORE.items():
            store.execute(f"CREATE TABLE {table} ({columns})")
            copy(store, table, f"SELECT {columns} FROM {table} WHERE {columns.split(',')[0]} IN"
                 " (SELECT id FROM sessions WHERE source = 'copilot-cli')", daybook, env)
        store.execute("CREATE INDEX turns_by_session ON turns (session_id)")
        store.commit()


def keystroke(store: sqlite3.Connection, typed: str) -> float:
    words = typed.replace('"', " ").split()
    started = time.perf_counter()
    if words:
        store.execute(TEXT, [" ".join(f'"{word}"' for word in words) + "*"]).fetchall()
    store.execute("SELECT session_id FROM session_files WHERE file_path LIKE ? LIMIT 50", [f"%{typed}%"]).fetchall()
    store.execute("SELECT session_id FROM session_refs WHERE ref_value LIKE ? LIMIT 50", [f"%{typed}%"]).fetchall()
    return time.perf_counter() - started
