"""Makes a Copilot CLI session of each commit that has a real message.

Its paragraphs become the prompts and replies, and its diff what the tools read, changed and printed. Half the sessions
have the commit's subject as their title. For the others the subject is in no log, so it is a true paraphrase.
"""
import json
import random
import re
import subprocess
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path

MOST_FILES, MOST_LINES, MOST_PARAGRAPHS = 6, 150, 24
SOURCES = [f"*.{end}" for end in "c h go rs py js ts tsx svelte swift sh md yml html css".split()]
ERROR_MESSAGE = re.compile(r'(?:Errorf|Fatalf|errors\.New|Error|XCTFail|panic!?|bail!)\(\s*"([^"\\]{30,120})"')
TRAILERS = re.compile(r"(?im)^(\* \w+(\(.*\))?!?: .*|[\w-]+-(by|session): .*|.*generated (with|by) .*|-{3,})$")


@dataclass
class Commit:
    hash: str
    time: int
    subject: str
    paragraphs: list[str]
    diffs: list[tuple[str, list[str]]]  # path and lines


@dataclass
class Call:
    tool: str
    arguments: dict[str, str]
    output: str


@dataclass
class Turn:
    prompt: str
    reply: str
    calls: list[Call] = field(default_factory=list)


def read_commits(repository: str) -> Iterator[Commit]:
    command = ["git", "-C", repository, "log", "--no-merges", "--no-renames", "-p", "-U8",
               "--format=%x00%H %at %s%n%b%x01", "--", *SOURCES]
    log = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.decode(errors="replace")
    for entry in re.split(r"\0(?=[0-9a-f]{40} )", log)[1:]:
        message, _, diff = entry.partition("\1")
        head, _, body = message.partition("\n")
        commit, time, subject = head.split(" ", 2)
        subject = re.sub(r"^[\w/-]+(\(.*?\))?!?: |\s*\(#[^)]*\)", "", subject).strip()
        body = re.sub(re.escape(subject), "", TRAILERS.sub("", body), flags=re.I)
        paragraphs = [" ".join(text.split()) for text in body.split("\n\n") if len(text.split()) >= 6][:MOST_PARAGRAPHS]
        diffs = [(part.split("\n", 1)[0].split(" b/")[-1], [line[:200] for line in part.split("\n")[5:5 + MOST_LINES]])
                 for part in diff.split("\ndiff --git ")[1:MOST_FILES + 1]]
        if diffs and sum(len(text.split()) for text in paragraphs) >= 12:
            yield Commit(commit, int(time), subject, paragraphs, diffs)


class Session:
    """Every call of it succeeds, so that none of its output is in the index as text."""

    def __init__(self, rng: random.Random, commit: Commit) -> None:
        self.commit, self.id = commit, str(uuid.UUID(commit.hash[:32]))
        self.title = commit.subject if rng.random() < 0.5 else None
        self.has_whole_hash = rng.random() < 0.5
        first_path = commit.diffs[0][0]
        self.repository = "acme/" + (first_path.split("/")[0].strip(".") if "/" in first_path else "top")
        self.errors: list[str] = []
        self.lines_read: list[str] = []
        self.turns: list[Turn] = []
        for at in range(0, len(commit.paragraphs), 2):
            prompt, *rest = re.split(r"(?<=[.:?]) ", commit.paragraphs[at], maxsplit=1)
            self.turns.append(Turn(prompt, "\n\n".join(rest + commit.paragraphs[at + 1:at + 2]) or "Done."))
        for number, (path, lines) in enumerate(commit.diffs):
            self.add_edit(rng, self.turns[number % len(self.turns)], path, lines)
        self.add_commit(self.turns[-1])

    def add_edit(self, rng: random.Random, turn: Turn, path: str, diff: list[str]) -> None:
        old, new = ("\n".join(line[1:] for line in diff if line[:1] in (" ", sign)) for sign in "-+")
        whole_path = f"/src/{self.repository}/{path}"
        turn.calls.append(Call("view", {"path": whole_path}, new))
        turn.calls.append(Call("edit", {"path": whole_path, "old_str": old[:400], "new_str": new[:400]}, "Updated."))
        self.lines_read += new.split("\n")
        if messages := ERROR_MESSAGE.findall(new):
            turn.calls.append(self.test_run(rng, Path(path), new, rng.choice(messages)))

    def test_run(self, rng: random.Random, path: Path, code: str, message: str) -> Call:
        """One of the code's own error messages, anywhere in a run whose exit status a pipe has swallowed."""
        message = re.sub(r"%[-+#.\d]*[a-zA-Z]", lambda _: str(rng.randrange(100)), message)
        names = re.findall(r"\b(?:func|fn|def|function) (\w+)", code) or ["main"]
        lines = [f"=== RUN   {rng.choice(names)}/{n} ({rng.random():.2f}s)" for n in range(rng.randrange(5, 120))]
        lines.insert(rng.randrange(len(lines)), f"    {path.name}:{rng.randrange(9, 400)}: {message}")
        self.errors.append(message)
        return Call("bash", {"command": f"make test DIR={path.parent} 2>&1 | tail -200"}, "\n".join(lines))

    def add_commit(self, turn: Turn) -> None:
        command = "git commit -a -F .git/MESSAGE"
        output = f"[main {self.commit.hash[:7]}] wip\n {len(self.commit.diffs)} files changed\n"
        if self.has_whole_hash:
            command += " && git rev-parse HEAD"
            output += self.commit.hash
            turn.reply += f"\n\nCommitted as {self.commit.hash}."
        turn.calls.append(Call("bash", {"command": command}, output))

    def calls(self) -> list[Call]:
        return [call for turn in self.turns for call in turn.calls]

    def prose(self) -> list[str]:
        return [f"{turn.prompt}\n{turn.reply}" for turn in self.turns]

    def said_and_run(self) -> str:
        subjects = dict.fromkeys(call.arguments.get("command") or call.arguments["path"] for call in self.calls())
        return "\n".join([self.title or "", *self.prose(), *subjects, self.commit.hash[:7]])

    def printed(self) -> str:
        return "\n".join(call.output for call in self.calls())

    def stamp(self, seconds: int) -> str:
        start = datetime.fromtimestamp(self.commit.time, timezone.utc)
        return (start + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.000Z")

    def events(self) -> Iterator[tuple[str, dict[str, object]]]:
        folder = f"/src/{self.repository}"
        context = {"cwd": folder, "gitRoot": folder, "repository": self.repository, "branch": "main"}
        yield "session.start", {"sessionId": self.id, "version": 1, "producer": "copilot-agent",
                                "copilotVersion": "1.0.102", "startTime": self.stamp(0), "context": context}
        for turn_number, turn in enumerate(self.turns):
            yield "user.message", {"content": turn.prompt}
            for number, call in enumerate(turn.calls):
                call_id = f"{self.commit.hash[:12]}-{turn_number}-{number}"
                request = {"toolCallId": call_id, "name": call.tool, "arguments": call.arguments}
                yield "assistant.message", {"content": "", "toolRequests": [request]}
                yield "tool.execution_start", {"toolCallId": call_id, "toolName": call.tool, "arguments": call.arguments}
                yield "tool.execution_complete", {"toolCallId": call_id, "success": True, "result": {"content": call.output}}
            yield "assistant.message", {"content": turn.reply}

    def write(self, home: Path) -> None:
        folder = home / ".copilot/session-state" / self.id
        folder.mkdir(parents=True)
        with (folder / "events.jsonl").open("w") as log:
            for number, (kind, data) in enumerate(self.events()):
                event = {"type": kind, "data": data, "id": f"{self.id}-{number}", "timestamp": self.stamp(number)}
                print(json.dumps(event, separators=(",", ":")), file=log)
        if self.title:
            name = json.dumps(self.title, ensure_ascii=False)
            (folder / "workspace.yaml").write_text(f"id: {self.id}\nname: {name}\n", "utf-8")
