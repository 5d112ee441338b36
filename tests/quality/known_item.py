"""How often search puts first the one session that is meant, beside plain BM25. Prints the table of docs/search.md.

The sessions are made from a git repository's commits, in a scratch HOME. Nothing of them is kept.
"""
import argparse
import json
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from commit_sessions import Session, read_commits
from queries import Queries

FEWEST_SESSIONS, MOST_SESSIONS = 50, 1500
Engine = Callable[[str], list[str]]


def daybook_engine(binary: Path, home: Path) -> Engine:
    def run(*arguments: str) -> bytes:
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC"}
        return subprocess.run([str(binary), *arguments], env=env, stdout=subprocess.PIPE, check=True).stdout

    def search(text: str) -> list[str]:
        return [hit["id"] for hit in json.loads(run("search", "--json", "--no-refresh", "--best", "--near", "--limit=5",
                                                    "--", text))]

    run("reindex")
    return search


def bm25_engine(sessions: list[Session]) -> Engine:
    """Any of the words, stemmed, over one row for each session. It scores lower with tool output, so that is left out."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE plain USING fts5(id UNINDEXED, text, tokenize = 'porter unicode61')")
    db.executemany("INSERT INTO plain VALUES (?, ?)", [(session.id, session.said_and_run()) for session in sessions])

    def search(text: str) -> list[str]:
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", text))
        return [row[0] for row in db.execute("SELECT id FROM plain(?) ORDER BY rank LIMIT 5", [any_word])]

    return search


def percentages(engine: Engine, queries: list[tuple[str, str]]) -> list[float]:
    """Of the queries whose session is first, and among the first five."""
    answers = [(engine(text), wanted) for text, wanted in queries]
    return [100 * statistics.mean(wanted in found[:places] for found, wanted in answers) for places in (1, 5)]


def print_row(name: str, figures: list[float]) -> None:
    print("| {} | {:.0f} / {:.0f} | {:.0f} / {:.0f} |".format(name, *figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev quality", description=__doc__)
    parser.add_argument("binary", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("repository", help="any git repository whose commits have messages of a few sentences")
    parser.add_argument("--seed", type=int, default=1, help="picks the queries, and the sessions that have titles")
    parser.add_argument("--queries", type=int, default=100, help="for each family; 100 by default")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    try:
        sessions = [Session(rng, commit) for commit in islice(read_commits(args.repository), MOST_SESSIONS)]
    except subprocess.CalledProcessError:
        sys.exit(f"git cannot read the history of {args.repository}")
    if len(sessions) < FEWEST_SESSIONS:
        sys.exit(f"{args.repository} has {len(sessions)} commits with a message to use, and it takes {FEWEST_SESSIONS}")
    queries = Queries(rng, sessions)
    with tempfile.TemporaryDirectory() as scratch:
        for session in sessions:
            session.write(Path(scratch))
        engines = [daybook_engine(args.binary.resolve(), Path(scratch)), bm25_engine(sessions)]
        print(f"{len(sessions):,} sessions. Per cent first / among the first five.\n")
        print("| Typed | daybook | BM25 |\n|---|---|---|")
        table = []
        for family in queries.families():
            if asked := list(islice(queries.of_family(family), args.queries)):
                table.append([figure for engine in engines for figure in percentages(engine, asked)])
                print_row(family.__name__.replace("_", " "), table[-1])
    print_row("**mean**", [statistics.mean(column) for column in zip(*table)])


if __name__ == "__main__":
    main()
