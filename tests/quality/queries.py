"""What someone who half remembers a session might type. Each family gives "" for a session that has nothing for it."""
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator

from commit_sessions import Session

ENDINGS = ["", "s", "es", "e", "ed", "ing", "er", "ion", "ation", "ment", "ly"]
FRAMES = ["where did we {}", "the session where I asked to {}", "that time we had to {}", "when did I {}?", "{}"]
KEY_ROWS = ["qwertyuiop", "asdfghjkl", "zxcvbnm"]


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", text).lower())


class Queries:
    def __init__(self, rng: random.Random, sessions: list[Session]) -> None:
        self.rng, self.sessions = rng, sessions
        self.text = {session.id: session.said_and_run().lower() for session in sessions}
        self.printed = [session.printed().lower() for session in sessions]
        self.spread = Counter(word for session in sessions for word in set(words(session.said_and_run())))

    def pick(self, text: str, count: int) -> list[str]:
        """Whole words that at most one session in ten has, in the text's order."""
        fit = [word for word in dict.fromkeys(re.findall(r"\b[a-z]{4,}\b", text.lower()))
               if 0 < self.spread[word] <= len(self.sessions) / 10]
        return [fit[at] for at in sorted(self.rng.sample(range(len(fit)), count))] if len(fit) >= count else []

    def remembered(self, session: Session, count: int = 0) -> list[str]:
        return self.pick(self.rng.choice(session.prose()), count or self.rng.choice((2, 3)))

    def with_one_changed(self, session: Session, change: Callable[[str], str]) -> str:
        picked = self.remembered(session)
        for at in self.rng.sample(range(len(picked)), len(picked)):
            other = change(picked[at])
            if other and not re.search(rf"\b{other}", self.text[session.id]):
                return " ".join(picked[:at] + [other] + picked[at + 1:])
        return ""

    def slip(self, word: str) -> str:
        at = self.rng.randrange(len(word) - 1)
        this, following = word[at], word[at + 1]
        row = next(row for row in KEY_ROWS if this in row)
        beside = row[row.index(this) - 1] if this != row[0] else row[1]
        middle = self.rng.choice([following + this, following, beside + following, this + beside + following])
        return word[:at] + middle + word[at + 2:] if len(word) >= 5 else ""

    def another_form(self, word: str) -> str:
        roots = [word[:len(word) - len(end)] for end in ENDINGS if word.endswith(end) and len(word) - len(end) >= 4]
        forms = sorted({root + end for root in roots for end in ENDINGS if self.spread[root + end] > 1} - {word})
        return self.rng.choice(forms) if forms else ""

    def only_printed(self, session: Session, line: str) -> str:
        """The line, if at most two sessions printed its longest run of words, and this one never said it."""
        core = max(re.split(r"\d+", line), key=len).strip().lower()
        if len(words(core)) < 4 or core in self.text[session.id] or sum(core in text for text in self.printed) > 2:
            return ""
        return re.sub(r'"|(?<!\S)-+', " ", line).strip()

    def exact_words(self, session: Session) -> str:
        return " ".join(self.remembered(session))

    def across_turns(self, session: Session) -> str:
        turns = self.rng.sample(session.prose(), min(len(session.turns), 3))
        picked = [word for text in turns for word in self.pick(text, 1)]
        return " ".join(picked) if len(set(picked)) > 1 else ""

    def half_typed(self, session: Session) -> str:
        picked = self.remembered(session, 3)
        return " ".join(picked[:2] + [picked[2][:max(3, len(picked[2]) // 2)]]) if picked else ""

    def title_words(self, session: Session) -> str:
        fit = [word for word in re.findall(r"\b[a-z]{4,}\b", (session.title or "").lower())
               if self.spread[word] < len(self.sessions) / 3]
        return " ".join(self.rng.sample(fit, self.rng.choice((2, 3)))) if len(fit) > 2 else ""

    def one_typo(self, session: Session) -> str:
        return self.with_one_changed(session, self.slip)

    def other_form(self, session: Session) -> str:
        return self.with_one_changed(session, self.another_form)

    def one_wrong_word(self, session: Session) -> str:
        picked, wrong = self.remembered(session), self.remembered(self.rng.choice(self.sessions), 1)
        if not picked or not wrong or wrong[0] in self.text[session.id]:
            return ""
        picked.insert(self.rng.randrange(len(picked) + 1), wrong[0])
        return " ".join(picked)

    def sentence(self, session: Session) -> str:
        plain = re.findall(r"\w[\w.'/-]*", session.commit.subject.lower())
        return self.rng.choice(FRAMES).format(" ".join(plain)) if not session.title and len(plain) >= 5 else ""

    def identifier_middle(self, session: Session) -> str:
        names: list[str] = re.findall(r"\b(?=\w*[a-z][A-Z_])[A-Za-z_]{14,}\b", " ".join(session.prose()))
        if not names:
            return ""
        part = self.rng.choice(names)[self.rng.randrange(2, 6):-self.rng.randrange(1, 4)].strip("_").lower()
        return part if sum(part in text for text in self.text.values()) <= 3 else ""

    def partial_hash(self, session: Session) -> str:
        """Its start; or its end, where the log has it whole; or all of it, where the log has only the start."""
        if self.rng.random() < 1 / 3:
            return session.commit.hash[:6]
        return session.commit.hash[-8:] if session.has_whole_hash else session.commit.hash

    def error_line(self, session: Session) -> str:
        return self.only_printed(session, self.rng.choice(session.errors)) if session.errors else ""

    def line_of_a_file(self, session: Session) -> str:
        return self.only_printed(session, " ".join(self.rng.choice(session.lines_read).split()[:8]))

    def of_family(self, family: Callable[[Session], str]) -> Iterator[tuple[str, str]]:
        """Queries, each with the id of its session."""
        for _ in range(3):
            for session in self.rng.sample(self.sessions, len(self.sessions)):
                if query := family(session):
                    yield query, session.id

    def families(self) -> list[Callable[[Session], str]]:
        return [self.exact_words, self.across_turns, self.half_typed, self.title_words, self.one_typo, self.other_form,
                self.one_wrong_word, self.sentence, self.identifier_middle, self.partial_hash, self.error_line,
                self.line_of_a_file]
