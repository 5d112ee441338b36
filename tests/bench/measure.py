"""Measures daybook against baselines in the same run, and prints the table of docs/performance.md."""
import argparse
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

import idle_agents
import opencode_corpus
import recipe
import vscode_corpus
from terminal import Terminal

TYPED = ["the", "a", "s", "retry checkout", "that test file", "change the timeout handler", '"of the"', '"run tests" fix',
         "src/checkout/retry.ts", "token_cache", "一七", "cache -timeout", "build OR merge", "repo:project-1 error",
         "file:components config", "since:2w agent:codex query", "xylophonist",
         "chekout timeuot", "xylophnoist", "retrying handlers", "lophoni",
         "how did I fix the timeout in the checkout handler?", "where did we ask the xylophonist about caching"]
CLIENT_FOLDERS = [".copilot", ".claude", ".codex"]
MB = 1e6


class Corpus:
    def __init__(self, build: Path, home: Path) -> None:
        self.home, self.daybook, self.tool = home, str(build / "daybook"), str(build / "tests/bench/bench")
        self.env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC", "TERM": "xterm-256color"}
        self.folders = [str(home / name) for name in CLIENT_FOLDERS]
        self.facts: dict[str, int] = {}
        self.sessions = 0

    def generate(self, sessions: int) -> "Corpus":
        self.sessions, record = sessions, self.home / "corpus.json"
        # Its sessions are dated back from now, and the standup needs some of today.
        if not record.exists() or time.time() - record.stat().st_mtime > 6 * 3600:
            shutil.rmtree(self.home, ignore_errors=True)
            self.home.mkdir(parents=True)
            record.write_text(self.output(self.tool, "corpus", str(self.home), str(sessions)))
        self.facts = json.loads(record.read_text())
        for number in range(self.facts["repositories"]):
            folder = self.home / f"src/project-{number}"
            if not folder.exists():
                self.output("git", "init", "-q", "-b", "main", str(folder))
                self.output("git", "-C", str(folder), "remote", "add", "origin", f"git@example.com:acme/project-{number}")
        return self

    def output(self, *argv: str) -> str:
        return subprocess.run(argv, env=self.env, check=True, stdout=subprocess.PIPE, text=True).stdout

    def run(self, *argv: str) -> float:
        started = time.perf_counter()
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        _, status = os.waitpid(os.posix_spawnp(argv[0], argv, self.env, file_actions=quiet), 0)
        if status:
            raise RuntimeError(f"{argv} failed")
        return time.perf_counter() - started

    def run_with_peak(self, *argv: str) -> tuple[float, int]:
        """Seconds, and the most memory that it held."""
        started = time.perf_counter()
        kilobytes = int(self.output(self.tool, "peak", *argv))
        return time.perf_counter() - started, kilobytes * 1024

    def time(self, *argv: str, runs: int = 9) -> float:
        return median(lambda: self.run(*argv), runs)

    def forget(self) -> None:
        for name in (".cache", ".local"):
            shutil.rmtree(self.home / name, ignore_errors=True)
        os.sync()

    def browser(self, *args: str) -> Terminal:
        return Terminal([self.daybook, "--offline", *args], self.env)

    def log_bytes(self) -> int:
        return sum(path.stat().st_size for folder in self.folders for path in Path(folder).rglob("*") if path.is_file())


def median(measure: Callable[[], float], runs: int) -> float:
    return statistics.median(measure() for _ in range(runs))


def show(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def row(what: str, ours: str, baseline: str, result: str, target: str, met: bool | None) -> None:
    print(f"| {what} | {ours} | {baseline} | {result} | {target} | {'' if met is None else 'yes' if met else '**no**'} |",
          flush=True)


def faster(what: str, ours: float, name: str, theirs: float, times: float) -> None:
    row(what, show(ours), f"{name}: {show(theirs)}", f"{theirs / ours:.1f}× faster", f"{times:g}×", theirs / ours >= times)


def within(what: str, ours: float, name: str, theirs: float, times: float) -> None:
    row(what, show(ours), f"{name}: {show(theirs)}", f"{ours / theirs:.2f}×", f"within {times:g}×", ours / theirs <= times)


def lists_sessions(screen: str) -> bool:
    return "acme/project-" in screen


def first_index(large: Corpus, usual: Corpus) -> None:
    parses, indexings = [], []
    for _ in range(3):  # in turn, since a machine's speed drifts
        large.forget()
        parses.append(large.run(large.tool, "parse", *large.folders))
        indexings.append(large.run_with_peak(large.daybook, "reindex"))
    parse, (seconds, memory) = statistics.median(parses), sorted(indexings)[1]
    size, logs = (large.home / ".cache/daybook/index.db").stat().st_size, large.log_bytes()
    large.forget()
    with large.browser("--query", "latecomer") as browser:
        latecomers = 99 if large.sessions <= 1000 else 100  # in a small corpus the longest session is one of the newest
        newest = browser.wait(lambda screen: f" {latecomers} found" in screen)
        browser.settle_for(2)
        browser.send("\x03")
        quitting = browser.wait_for_exit()
    usual.forget()
    usual_seconds = usual.run(usual.daybook, "reindex")
    within("first index", seconds, "`cJSON_Parse` of every line", parse, 1.5)
    within("newest 100 sessions searchable", newest, "twice that parse", 2 * parse, 0.1)
    row("quitting during that", show(quitting), "", "", "", None)
    within("first index, per byte", seconds / large.log_bytes() * 1e9, "1 GB at the usual size",
           usual_seconds / usual.log_bytes() * 1e9, 1.1)
    row("memory, indexing", f"{memory / MB:.0f} MB", "", "", "200 MB", memory <= 200 * MB)
    row("index on disk", f"{size / MB:.0f} MB", f"the logs: {logs / MB:,.0f} MB", f"{size / logs:.1%}", "under 20%",
        size * 5 < logs)


def type_queries(browser: Terminal) -> list[tuple[float, str]]:
    times = []
    for query in TYPED:
        browser.send("/")
        browser.settle(0.05)
        for end in range(1, len(query) + 1):
            browser.send(query[end - 1])
            typed = query[:end]
            times.append((browser.wait(lambda screen: f"/ {typed.strip()}" in screen and " found in " in screen), typed))
            browser.settle(0.03)
        browser.send("\x1b")
        browser.settle(0.1)
    return times


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * (len(values) - 1))]


def typing(large: Corpus, usual: Corpus) -> None:
    with large.browser() as browser:
        browser.wait(lists_sessions)
        browser.settle(1)
        times = type_queries(browser)
        memory = browser.status("VmHWM")
    store = recipe.build(large.home / "recipe.db", [large.daybook], large.env)
    theirs = [recipe.keystroke(store, typed) for _, typed in times]
    ours = [seconds for seconds, _ in times]
    faster(f"keystroke to results drawn, p95 of {len(ours)}", percentile(ours, 0.95), "the store's recipe",
           percentile(theirs, 0.95), 40)
    row("the same, median and worst", f"{show(percentile(ours, 0.5))}, {show(max(ours))}",
        f"{show(percentile(theirs, 0.5))}, {show(max(theirs))}", "", "", None)
    row("memory, browsing", f"{memory / MB:.0f} MB", "", "", "35 MB", memory <= 35 * MB)
    print("slowest:", ", ".join(f"{typed} ({show(seconds)})" for seconds, typed in sorted(times)[-8:]), file=sys.stderr)


def first_frame(corpus: Corpus) -> float:
    with corpus.browser() as browser:
        return browser.wait(lists_sessions)


def view_drawn(corpus: Corpus, key: str, sign: str) -> float:
    with corpus.browser() as browser:
        browser.wait(lists_sessions)
        browser.settle(0.4)
        browser.send(key)
        return browser.wait(lambda screen: sign in screen)


def frames(large: Corpus, usual: Corpus) -> None:
    start = median(lambda: first_frame(large), 21)
    within("start to first useful frame", start, "at the usual size", median(lambda: first_frame(usual), 21), 1.5)
    within("standup view drawn", median(lambda: view_drawn(large, "s", "  Why  "), 7), "the first frame", start, 3)
    within("cost view drawn", median(lambda: view_drawn(large, "c", "$"), 7), "the first frame", start, 3)


def session_opened(corpus: Corpus, word: str) -> float:
    with corpus.browser() as browser:
        browser.wait(lists_sessions)
        browser.settle(0.4)
        browser.send("/" + word)
        return browser.wait(lambda screen: " 1 found" in screen and screen.count(word) > 3)


def reader(large: Corpus, usual: Corpus) -> None:
    long, short = (median(partial(session_opened, large, word), 9) for word in ("marathoner", "xylophonist"))
    row("a session of 2,000 turns found and opened", show(long), f"a usual one: {show(short)}", f"{long / short:.2f}×", "", None)


def live(large: Corpus, usual: Corpus) -> None:
    folder = large.home / ".copilot/session-state/00000000-0000-4000-8000-000000000000"
    waits = []
    with large.browser("--query", "newcomer") as browser:
        browser.wait(lambda screen: " found" in screen)
        browser.settle(3)
        idle = browser.cpu_seconds()
        browser.settle(5)
        idle = browser.cpu_seconds() - idle
        folder.mkdir()
        for turn in range(1, 8):
            event = {"type": "user.message", "id": str(turn), "timestamp": datetime.now(timezone.utc).isoformat(),
                     "data": {"content": "Ask the newcomer"}}
            with (folder / "events.jsonl").open("a") as log:
                print(json.dumps(event), file=log)
            browser.send("")
            waits.append(browser.wait(lambda screen: f" {turn} turn" in screen))
    shutil.rmtree(folder)
    row("a new turn on screen, worst of 7 in a row", show(max(waits)), "", "", "2 s", max(waits) <= 2)
    row("CPU in 5 idle seconds", show(idle), "", "", "none", idle == 0)


def portable(large: Corpus, usual: Corpus) -> None:
    seconds = 65  # so that the look at everything, once a minute, is in it
    with Corpus(Path(large.daybook).parent / "portable", large.home).browser() as browser:
        browser.wait(lists_sessions)
        browser.settle_for(5)
        spent = browser.cpu_seconds()
        browser.settle_for(seconds)
        share = (browser.cpu_seconds() - spent) / seconds
    row("CPU, idle with the portable watcher", f"{share:.2%} of a core", "", "", "under 1%", share < 0.01)


def agents(large: Corpus, usual: Corpus) -> None:
    seconds = 30
    sessions = json.loads(large.output(large.daybook, "sessions", "--json"))
    with idle_agents.running(large.home, sessions, 10) as state_file:
        assert large.output(large.daybook, "status", "--line") == "10 idle\n"
        pairs = [(large.run(large.daybook, "status", "--json"),
                  large.run(large.daybook, "search", "--no-refresh", "xylophonist")) for _ in range(41)]
        with large.browser() as browser:
            browser.wait(lambda screen: "10 idle" in screen)
            browser.settle_for(5)
            spent = browser.cpu_seconds()
            browser.settle_for(seconds)
            share = (browser.cpu_seconds() - spent) / seconds
            waits = []
            for status, sign in [("waiting", "1 waiting"), ("idle", "10 idle")] * 4:
                browser.send("")
                idle_agents.set_status(state_file, status)
                waits.append(browser.wait(lambda screen: sign in screen))
    ours, theirs = (statistics.median(times) for times in zip(*pairs))
    within("`status`, ten agents running", ours, "`search --no-refresh`", theirs, 2)
    row("CPU, watching ten idle agents", f"{share:.2%} of a core", "", "", "under 1%", share < 0.01)
    row("a change of state on screen, worst of 8", show(max(waits)), "", "", "2 s", max(waits) <= 2)


def commands(large: Corpus, usual: Corpus) -> None:
    word = "xylophonist"
    faster("`search --no-refresh`, a rare word", large.time(large.daybook, "search", "--no-refresh", word, runs=21),
           "`rg -l`", large.time("rg", "-l", word, *large.folders, runs=5), 30)
    within("refresh, nothing changed", large.time(large.daybook, "sql", "SELECT 1"), "`find`",
           large.time("find", *large.folders, "-type", "f", "-printf", "%s %T@\n"), 2)
    within("`limits`, with its refresh", large.time(large.daybook, "limits"), "a refresh alone",
           large.time(large.daybook, "sql", "SELECT 1"), 2)


def joining(large: Corpus, usual: Corpus) -> None:
    newest = "SELECT id FROM sessions ORDER BY updated_at DESC LIMIT 10"
    ids = ", ".join(f"'{session['id']}'" for session in json.loads(large.output(large.daybook, "sql", newest, "--json")))
    join, named = ((large.daybook, "sql", "--no-refresh", f"SELECT count(*) FROM {source}")
                   for source in (f"({newest}) s JOIN events e ON e.session_id = s.id", f"events WHERE session_id IN ({ids})"))
    assert large.output(*join) == large.output(*named)
    within("ten sessions joined to `events`", large.time(*join), "the same, named by id", large.time(*named), 2)


def appending(large: Corpus, usual: Corpus) -> None:
    for client, name in enumerate(["Copilot CLI", "Claude Code", "Codex"]):
        home = large.home.parent / "growing"
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        corpus = Corpus(Path(large.daybook).parent, home)
        with subprocess.Popen([corpus.tool, "growing", str(home), str(client)], env=corpus.env, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
            assert writer.stdin and writer.stdout
            writer.stdout.readline()
            corpus.forget()
            refresh = (corpus.daybook, "tags")
            whole, grown = corpus.run(*refresh), []
            for _ in range(15):
                print(file=writer.stdin, flush=True)
                turns = json.loads(writer.stdout.readline())["turns"]
                grown.append(corpus.run(*refresh) - corpus.run(*refresh))
        assert json.loads(corpus.output(corpus.daybook, "sessions", "--json"))[0]["turns"] == turns
        faster(f"a turn appended to 100 MB of {name}", statistics.median(grown), "indexing that log", whole, 50)
        shutil.rmtree(home)


def growing_chat(large: Corpus, has_side_files: bool) -> tuple[float, float]:
    """What its first read takes, and what a later one does: of a turn, or with side files of each save."""
    home = large.home.parent / "chat"
    shutil.rmtree(home, ignore_errors=True)
    log = vscode_corpus.Chat(home, has_side_files)
    while log.path.stat().st_size < 100 * MB:
        log.add_turn()
    corpus = Corpus(Path(large.daybook).parent, home)
    os.sync()
    refresh = (corpus.daybook, "tags")
    whole, grown = corpus.run(*refresh), []
    for _ in range(15):
        for is_last in log.saves_of_turn():
            if is_last or has_side_files:
                grown.append(corpus.run(*refresh) - corpus.run(*refresh))
    assert json.loads(corpus.output(corpus.daybook, "sessions", "--json"))[0]["turns"] == log.turns
    shutil.rmtree(home)
    return whole, statistics.median(grown)


def chat(large: Corpus, usual: Corpus) -> None:
    whole, grown = growing_chat(large, has_side_files=False)
    faster("a turn appended to 100 MB of VS Code", grown, "indexing that log", whole, 50)
    whole, grown = growing_chat(large, has_side_files=True)
    faster("a save of that chat in mid-reply, with its transcript and store", grown, "indexing those", whole, 10)


def database(large: Corpus, usual: Corpus) -> None:
    home, sessions = large.home.parent / "database", large.sessions // 2
    shutil.rmtree(home, ignore_errors=True)
    path = home / ".local/share/opencode/opencode.db"
    client = opencode_corpus.generate(path, sessions)
    corpus = Corpus(Path(large.daybook).parent, home)
    os.sync()
    refresh = (corpus.daybook, "tags")
    whole, memory = corpus.run_with_peak(*refresh)
    changed = []
    for (session,) in client.db.execute("SELECT id FROM session LIMIT 9").fetchall():
        client.add_turn(session)
        client.db.commit()
        changed.append(corpus.run(*refresh))
    turns = json.loads(corpus.output(corpus.daybook, "sql", "SELECT count(*) AS n FROM turns", "--json"))[0]["n"]
    assert turns == sessions * opencode_corpus.TURNS_IN_A_SESSION + len(changed)
    faster(f"a turn added to {sessions:,} sessions in {path.stat().st_size / MB:,.0f} MB of OpenCode's database",
           statistics.median(changed), "its first read", whole, 50)
    row("memory, reading that database", f"{memory / MB:.0f} MB", "", "", "200 MB", memory <= 200 * MB)
    client.db.close()
    shutil.rmtree(home)


def cost(large: Corpus, usual: Corpus) -> None:
    command = (large.daybook, "cost", "--by", "day", "--json")
    days = json.loads(large.output(*command))
    exact = all(sum(day[kind] for day in days) == large.facts[kind] for kind in ("input_tokens", "output_tokens"))
    faster("`cost --by day`, with its refresh", large.time(*command), "`ccusage daily --offline`",
           large.time(os.environ["CCUSAGE"], "daily", "--offline", "--json", runs=3), 30)
    row("its totals", "equal" if exact else "differ", "the generator's", "", "equal", exact)


def starter(large: Corpus, usual: Corpus) -> None:
    program = os.environ.get("COPILOT_STARTER", "")
    if not program:
        return

    home = large.home.parent / "starter"
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    (home / "session-state").symlink_to(large.home / ".copilot/session-state")
    recipe.write_session_store(home / "session-store.db", [large.daybook], large.env)
    env = {**large.env, "COPILOT_HOME": str(home)}

    def its_first_frame() -> float:
        with Terminal([shutil.which("node") or "node", program], env, has_frames=False) as terminal:
            return terminal.wait(lambda screen: "project-" in screen)

    ours, theirs = median(lambda: first_frame(large), 9), median(its_first_frame, 3)
    row("start to first useful frame", show(ours), f"copilot-starter: {show(theirs)}", f"{theirs / ours:.0f}× faster", "", None)


PARTS = {part.__name__: part
         for part in (first_index, typing, frames, reader, live, portable, agents, commands, joining, appending, chat,
                      database, cost, starter)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--large", type=int, default=10000, metavar="SESSIONS")
    parser.add_argument("--folder", type=Path, help="where the corpora are kept, about 4 GB; in the build folder by default")
    args = parser.parse_intermixed_args()
    folder = (args.folder or args.build / "corpora").resolve()
    large, usual = (Corpus(args.build.resolve(), folder / str(size)).generate(size) for size in (args.large, args.large // 10))
    logs = large.log_bytes()
    print(f"{args.large:,} sessions, {large.facts['turns']:,} turns, {logs / MB:,.0f} MB of logs, of which "
          f"{large.facts['prose_bytes'] / logs:.1%} is prose; {os.cpu_count()} cores, {platform.machine()}\n")
    print("| Measure | daybook | Baseline | Result | Target | Met |\n|---|---|---|---|---|---|")
    for name in args.parts or PARTS:
        for corpus in (large, usual) if name != "first_index" else ():
            corpus.run(corpus.daybook, "reindex")
        PARTS[name](large, usual)


if __name__ == "__main__":
    main()
