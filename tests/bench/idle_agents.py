"""Stands in for idle clients: real processes, with the files and locks that each client holds, on a corpus's sessions."""
import contextlib
import fcntl
import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path


def start(stack: contextlib.ExitStack, program: Path, held: list[Path]) -> int:
    """A process of that name, which keeps the files open and has locked the first."""
    if not program.exists():
        program.symlink_to(shutil.which("sleep") or "/bin/sleep")
        stack.callback(program.unlink)
    with contextlib.ExitStack() as ours:
        files = [ours.enter_context(path.open("rb")) for path in held]
        if files:
            fcntl.flock(files[0], fcntl.LOCK_EX)
        process = subprocess.Popen(["sleep", "3600"], executable=program, pass_fds=[file.fileno() for file in files])
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process.pid


def make(stack: contextlib.ExitStack, path: Path, text: str = "") -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    stack.callback(path.unlink)
    return path


def set_status(state_file: Path, status: str) -> None:
    state = json.loads(state_file.read_text())
    state_file.write_text(json.dumps({**state, "status": status, "statusUpdatedAt": int(time.time() * 1000)}))


@contextlib.contextmanager
def running(home: Path, sessions: list[dict[str, str]], count: int) -> Iterator[Path]:
    """Runs the newest sessions of the three clients in turn, and gives the state file of one of Claude Code's."""
    clients = ["claude-code", "copilot-cli", "codex"]
    newest = sorted(sessions, key=lambda session: session["updated_at"], reverse=True)
    state_files = []
    with contextlib.ExitStack() as stack:
        for number in range(count):
            client = clients[number % len(clients)]
            session = [each for each in newest if each["source"] == client][number // len(clients)]
            name = session["id"]
            if client == "claude-code":
                pid = start(stack, home / "claude", [])
                state = {"pid": pid, "sessionId": name, "cwd": session["cwd"], "status": "idle", "promptedAt": 1,
                         "procStart": Path(f"/proc/{pid}/stat").read_text().split()[21]}
                state_files.append(make(stack, home / f".claude/sessions/{pid}.json", json.dumps(state)))
            elif client == "copilot-cli":
                pid = start(stack, home / "copilot", [make(stack, home / f".copilot/session-state/{name}/inuse.1.hold")])
                make(stack, home / f".copilot/logs/process-0-{pid}.log")
            else:
                rollout = next(home.glob(f".codex/sessions/*/*/*/*{name}.jsonl"))
                start(stack, home / "codex", [make(stack, home / f".codex/thread-writer-locks/{name}.lock"), rollout])
        yield state_files[0]
