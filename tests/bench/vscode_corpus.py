"""One long chat as VS Code logs it: a snapshot and then changes to it, made from a fixed seed."""
import json
import random
import sqlite3
import string
from contextlib import closing
from pathlib import Path
from typing import Any, Iterator

START_MS = 1_780_000_000_000
CALLS_IN_A_TURN = 4


class Chat:
    def __init__(self, home: Path, has_side_files: bool) -> None:
        user = home / ".config/Code/User"
        self.path = user / "workspaceStorage/long/chatSessions/long.jsonl"
        self.transcript = user / "workspaceStorage/long/GitHub.copilot-chat/transcripts/long.jsonl"
        self.store = user / "globalStorage/github.copilot-chat/session-store.db"
        self.has_side_files = has_side_files
        for path in self.path, self.transcript, self.store:
            path.parent.mkdir(parents=True)
        self.events = 0
        self.random = random.Random(1)
        self.turns = 0
        words = ["".join(self.random.choices(string.ascii_lowercase, k=self.random.randint(2, 10))) for _ in range(20000)]
        self.prose = " ".join(self.random.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=500000))
        self.write({"kind": 0, "v": {"version": 3, "creationDate": START_MS, "requests": []}})
        self.tell_store("CREATE TABLE sessions (id PRIMARY KEY, summary)")
        self.tell_store("CREATE TABLE turns (session_id, turn_index, user_message, assistant_response, timestamp,"
                        " UNIQUE (session_id, turn_index))")

    def write(self, *changes: dict[str, Any]) -> None:
        with self.path.open("a") as log:
            log.writelines(json.dumps(change, separators=(",", ":")) + "\n" for change in changes)

    def tell_transcript(self, time_ms: int, kind: str, **data: Any) -> None:
        self.events += 1
        if self.has_side_files:
            with self.transcript.open("a") as log:
                log.write(json.dumps({"type": kind, "data": data, "id": str(self.events), "timestamp": time_ms}) + "\n")

    def tell_store(self, statement: str, *values: Any) -> None:
        if self.has_side_files:
            with closing(sqlite3.connect(self.store)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(statement, values)

    def text(self, usual_bytes: int) -> str:
        start = self.random.randrange(len(self.prose) // 2)
        return self.prose[start:start + 2 + int(self.random.expovariate(1 / usual_bytes))]

    def add_turn(self) -> None:
        for _ in self.saves_of_turn():
            pass

    def saves_of_turn(self) -> Iterator[bool]:
        """Adds a turn, and stops after each time that VS Code saves it: twice in mid-reply, and with True at its end."""
        number, time_ms = self.turns, START_MS + (self.turns + 1) * 60_000
        ids = [f"call_{number}_{call}" for call in range(CALLS_IN_A_TURN)]
        calls = [{"id": name, "name": "read_file", "arguments": json.dumps({"filePath": f"/src/{self.random.randrange(200)}.ts"})}
                 for name in ids]
        shown = [{"kind": "toolInvocationSerialized", "toolCallId": name, "toolId": "copilot_readFile", "isComplete": True}
                 for name in ids]
        metadata = {"toolCallRounds": [{"toolCalls": calls}],
                    "toolCallResults": {name: {"content": [{"value": self.text(7000)}]} for name in ids}}
        prompt, reply = "Now " + self.text(130), self.text(900)
        request = {"requestId": f"request_{number}", "timestamp": time_ms, "modelId": "copilot/gpt-5",
                   "message": {"text": prompt}}
        response = ["requests", number, "response"]
        self.turns += 1
        self.tell_transcript(time_ms, "user.message", content=prompt)
        self.write({"kind": 2, "k": ["requests"], "v": [{**request, "response": shown[:1]}]})
        yield False
        for call in calls:
            self.tell_transcript(time_ms, "tool.execution_start", toolCallId=call["id"], toolName=call["name"],
                                 arguments=json.loads(call["arguments"]))
            self.tell_transcript(time_ms, "tool.execution_complete", toolCallId=call["id"], success=True)
        self.write({"kind": 2, "k": response, "v": [*shown[1:], {"value": reply[:len(reply) // 2]}]})
        yield False
        self.tell_transcript(time_ms + 30_000, "assistant.message", content=reply)
        self.tell_store("REPLACE INTO sessions VALUES ('long', ?)", prompt[:100])
        self.tell_store("INSERT INTO turns VALUES ('long', ?, ?, ?, ?)", number, prompt, reply[:1000], time_ms + 32_000)
        self.write({"kind": 2, "k": response, "i": CALLS_IN_A_TURN, "v": [{"value": reply}]},
                   {"kind": 1, "k": ["requests", number, "result"], "v": {"metadata": metadata}},
                   {"kind": 1, "k": ["requests", number, "modelState"], "v": {"value": 1, "completedAt": time_ms + 30_000}},
                   {"kind": 1, "k": ["requests", number, "completionTokens"], "v": 300})
        yield True
