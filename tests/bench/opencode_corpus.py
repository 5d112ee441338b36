"""A large database in the form of OpenCode 1.x, with its tables and indexes, made from a fixed seed."""
import json
import random
import sqlite3
import string
from pathlib import Path
from typing import Any

SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE session (id text PRIMARY KEY, project_id text, parent_id text, directory text, title text, version text,
    revert text, time_created integer, time_updated integer);
CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_created integer, time_updated integer,
    data text);
CREATE TABLE event_sequence (aggregate_id text PRIMARY KEY, seq integer, owner_id text);
CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE INDEX part_message_id_id_idx ON part (message_id, id);
CREATE INDEX part_session_idx ON part (session_id);
"""
START_MS = 1_780_000_000_000
TURNS_IN_A_SESSION = 8
REQUESTS_IN_A_TURN = 5
OUTPUT_BYTES = 9600  # of a call, on average: it brings 5,000 sessions to 2 GB
TOKENS = {"total": 12921, "input": 3, "output": 22, "reasoning": 0, "cache": {"write": 480, "read": 12416}}


class Writer:
    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path)
        self.random = random.Random(1)
        self.rows = 0
        words = ["".join(self.random.choices(string.ascii_lowercase, k=self.random.randint(2, 10))) for _ in range(20000)]
        zipf = [1 / rank for rank in range(1, len(words) + 1)]
        self.prose = " ".join(self.random.choices(words, zipf, k=500000))

    def text(self, usual_bytes: int) -> str:
        start = self.random.randrange(len(self.prose) // 2)
        return self.prose[start:start + 1 + int(self.random.expovariate(1 / usual_bytes))]

    def now_ms(self) -> int:
        return START_MS + self.rows * 1000

    def next_id(self, prefix: str) -> str:
        self.rows += 1
        return f"{prefix}_{self.rows:012x}{self.random.getrandbits(56):014x}"

    def add_message(self, session: str, data: dict[str, Any], parts: list[dict[str, Any]]) -> None:
        message, now = self.next_id("msg"), self.now_ms()
        data = {**data, "time": {"created": now, "completed": now}}
        self.db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (message, session, now, now, json.dumps(data)))
        self.db.executemany("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)",
                            [(self.next_id("prt"), message, session, now, now, json.dumps(part)) for part in parts])

    def call(self) -> dict[str, Any]:
        name, arguments = self.random.choice([("read", {"filePath": f"src/file-{self.random.randrange(200)}.ts"}),
                                              ("bash", {"command": f"npm test {self.text(20)}"})])
        state = {"status": "completed", "input": arguments, "output": self.text(OUTPUT_BYTES), "metadata": {"exit": 0}}
        return {"type": "tool", "tool": name, "callID": self.next_id("call"), "state": state}

    def add_turn(self, session: str) -> None:
        self.add_message(session, {"role": "user"}, [{"type": "text", "text": f"Please {self.text(200)}"}])
        for request in range(1, REQUESTS_IN_A_TURN + 1):
            is_last = request == REQUESTS_IN_A_TURN
            data = {"role": "assistant", "modelID": "claude-sonnet-4-6", "providerID": "anthropic", "tokens": TOKENS,
                    "finish": "stop" if is_last else "tool-calls"}
            content = {"type": "text", "text": self.text(1200)} if is_last else self.call()
            self.add_message(session, data, [{"type": "step-start"}, content, {"type": "step-finish", "tokens": TOKENS}])
        self.db.execute("REPLACE INTO event_sequence VALUES (?, ?, NULL)", (session, self.rows))

    def add_session(self, folder: str) -> None:
        session, now = self.next_id("ses"), self.now_ms()
        self.db.execute("INSERT INTO session VALUES (?, 'p', NULL, ?, ?, '1.19.5', NULL, ?, ?)",
                        (session, folder, self.text(30), now, now))
        for _ in range(TURNS_IN_A_SESSION):
            self.add_turn(session)


def generate(path: Path, sessions: int) -> Writer:
    """Leaves the database open, as a running client has it."""
    path.parent.mkdir(parents=True)
    writer = Writer(path)
    writer.db.executescript(SCHEMA)
    for number in range(sessions):
        writer.add_session(f"/src/project-{number % 40}")
    writer.db.commit()
    writer.db.execute("PRAGMA journal_mode = WAL")
    return writer
