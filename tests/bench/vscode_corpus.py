"""One long chat as VS Code logs it: a snapshot and then changes to it, made from a fixed seed."""
import json
import random
import string
from pathlib import Path
from typing import Any

START_MS = 1_780_000_000_000
CALLS_IN_A_TURN = 4


class Chat:
    def __init__(self, home: Path) -> None:
        self.path = home / ".config/Code/User/workspaceStorage/long/chatSessions/long.jsonl"
        self.path.parent.mkdir(parents=True)
        self.random = random.Random(1)
        self.turns = 0
        words = ["".join(self.random.choices(string.ascii_lowercase, k=self.random.randint(2, 10))) for _ in range(20000)]
        self.prose = " ".join(self.random.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=500000))
        self.write({"kind": 0, "v": {"version": 3, "creationDate": START_MS, "requests": []}})

    def write(self, *changes: dict[str, Any]) -> None:
        with self.path.open("a") as log:
            log.writelines(json.dumps(change, separators=(",", ":")) + "\n" for change in changes)

    def text(self, usual_bytes: int) -> str:
        start = self.random.randrange(len(self.prose) // 2)
        return self.prose[start:start + 2 + int(self.random.expovariate(1 / usual_bytes))]

    def add_turn(self) -> None:
        number, time_ms = self.turns, START_MS + (self.turns + 1) * 60_000
        ids = [f"call_{number}_{call}" for call in range(CALLS_IN_A_TURN)]
        calls = [{"id": name, "name": "read_file", "arguments": json.dumps({"filePath": f"/src/{self.random.randrange(200)}.ts"})}
                 for name in ids]
        shown = [{"kind": "toolInvocationSerialized", "toolCallId": name, "toolId": "copilot_readFile", "isComplete": True}
                 for name in ids]
        metadata = {"toolCallRounds": [{"toolCalls": calls}],
                    "toolCallResults": {name: {"content": [{"value": self.text(7000)}]} for name in ids}}
        request = {"requestId": f"request_{number}", "timestamp": time_ms, "modelId": "copilot/gpt-5",
                   "message": {"text": "Now " + self.text(130)}}
        self.write({"kind": 2, "k": ["requests"], "v": [request]},
                   {"kind": 2, "k": ["requests", number, "response"], "v": [*shown, {"value": self.text(900)}]},
                   {"kind": 1, "k": ["requests", number, "result"], "v": {"metadata": metadata}},
                   {"kind": 1, "k": ["requests", number, "modelState"], "v": {"value": 1, "completedAt": time_ms + 30_000}},
                   {"kind": 1, "k": ["requests", number, "completionTokens"], "v": 300})
        self.turns += 1
