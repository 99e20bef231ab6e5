"""The rules file: SQLite, in which every change is one transaction."""

import sqlite3
import threading
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import platformdirs

from ..data.errors import PagecutError, first_problem
from .rule import Checks, Rule

VERSION = 1
_APPLICATION = int.from_bytes(b"pcut")
_LOCK_TIMEOUT = 60  # seconds to wait for another process's transaction
_SAMPLES = 48  # kept for each site
_SCHEMA = (
    """CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, site TEXT NOT NULL, rule TEXT NOT NULL,
       by_hand INTEGER NOT NULL, pinned INTEGER NOT NULL, score REAL, changed TEXT NOT NULL)""",
    """CREATE TABLE samples (id INTEGER PRIMARY KEY AUTOINCREMENT, site TEXT NOT NULL, rule INTEGER,
       sample BLOB NOT NULL)""",
    "CREATE INDEX rules_by_site ON rules (site)",
    "CREATE INDEX samples_by_site ON samples (site)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)


@lru_cache(256)
def _parse(stored: str, by_hand: bool) -> Rule:
    """Version 0.1.0 learned to omit a site's repeated paragraphs, which loses warnings and terms."""
    return Rule.of(stored) if by_hand else Rule.of(stored).model_copy(update={"omit": []})


class Template(NamedTuple):
    """A rule as it is stored."""

    id: int
    site: str
    rule: Rule
    by_hand: bool
    pinned: bool
    score: float | None  # shingle F1 on the page that tested a learned rule
    changed: str  # UTC


class Rules:
    """The rules in the file at `path`, by default in the user's data folder. Processes may share one."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = Path(path) if path else platformdirs.user_data_path("pagecut", False) / "rules.sqlite"
        self._lock = threading.RLock()
        with self._explained():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):  # it tells which sites were read, so it is the user's alone
                self.path.touch(0o600, exist_ok=False)
            self._db = sqlite3.connect(
                self.path.resolve(), _LOCK_TIMEOUT, isolation_level=None, check_same_thread=False
            )
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        self._run("PRAGMA secure_delete = ON")
        if self._is_new():
            with self._transaction():
                for statement in _SCHEMA if self._is_new() else ():
                    self._run(statement)
        if self._run("PRAGMA application_id") != [(_APPLICATION,)]:
            raise PagecutError(f"{self.path}: is a database, but not one of pagecut's rules")
        if (version := self._run("PRAGMA user_version")[0][0]) != VERSION:
            raise PagecutError(f"{self.path}: rules format {version} needs a newer pagecut")

    def _is_new(self) -> bool:
        return not self._run("SELECT 1 FROM sqlite_master LIMIT 1")

    def templates(self, site: str | None = None) -> list[Template]:
        """In the order in which they are tried: hand-written from the newest, pinned, then the rest."""
        where, values = ("WHERE site = ?", [site]) if site is not None else ("", [])
        return self._templates(f"{where} ORDER BY site, by_hand * id DESC, pinned DESC, id", *values)

    def get(self, number: int) -> Template:
        if not (found := self._templates("WHERE id = ?", number) if abs(number) < 2**63 else []):
            raise PagecutError(f"{self.path}: there is no rule {number}")
        return found[0]

    def sites(self) -> set[str]:
        return {site for (site,) in self._run("SELECT site FROM rules UNION SELECT site FROM samples")}

    def add(self, site: str, **fields: Any) -> int:
        """Store a hand-written rule, from the fields of `Rule`. Gives its number."""
        return self._insert(site, Rule.of(fields), True, None)

    def edit(self, number: int, **fields: Any) -> None:
        """Replace some fields of a rule, which then counts as hand-written."""
        with self._transaction():
            old = self.get(number)
            new = Rule.of(old.rule.model_dump() | fields)
            # What was measured under other selectors would turn the new ones down.
            changed = (new.keep, new.drop) != (old.rule.keep, old.rule.drop)
            if changed and not old.by_hand and new.checks == old.rule.checks:
                new = new.model_copy(update={"checks": _still_true(old.rule, new)})
            self._update(number, new, True, None)

    def pin(self, number: int, pinned: bool = True) -> None:
        """Keep a learned rule as it is."""
        with self._transaction():
            self._run("UPDATE rules SET pinned = ? WHERE id = ?", pinned, self.get(number).id)

    def forget(self, number: int) -> None:
        """Remove a rule, and the samples that it was learned from."""
        with self._transaction():
            self._run("DELETE FROM samples WHERE rule = ?", self.get(number).id)
            self._run("DELETE FROM rules WHERE id = ?", number)

    def forget_site(self, site: str) -> int:
        """Remove all that was learned of a site. Gives how many rules stay, as pinned or hand-written."""
        with self._transaction():
            if site not in self.sites():
                raise PagecutError(f"{self.path}: nothing is known of {site}")
            self._run("DELETE FROM samples WHERE site = ?", site)
            self._run("DELETE FROM rules WHERE site = ? AND NOT by_hand AND NOT pinned", site)
            return len(self.templates(site))

    def samples(self, site: str) -> dict[int, bytes]:
        rows = self._run("SELECT id, sample FROM samples WHERE site = ? ORDER BY id", site)
        with self._explained():
            return {number: zlib.decompress(sample) for number, sample in rows}

    def add_sample(self, site: str, sample: bytes, replaces: Sequence[int] = ()) -> int:
        with self._transaction():
            self._run("INSERT INTO samples (site, sample) VALUES (?, ?)", site, zlib.compress(sample))
            numbers = [
                number for (number,) in self._run("SELECT id FROM samples WHERE site = ? ORDER BY id", site)
            ]
            for number in (*replaces, *numbers[:-_SAMPLES]):
                self._run("DELETE FROM samples WHERE id = ?", number)
            return numbers[-1]

    def save_learned(self, site: str, rule: Rule, score: float, samples: Sequence[int]) -> int:
        """Store a rule in place of the one that most of its `samples` taught, unless the user holds that."""
        listed = f"IN ({', '.join('?' * len(samples))})"
        with self._transaction():
            query = "SELECT rules.id FROM samples JOIN rules ON samples.rule = rules.id"
            earlier = Counter(
                self._run(f"{query} WHERE NOT by_hand AND NOT pinned AND samples.id {listed}", *samples)
            )
            (number,), shared = earlier.most_common(1)[0] if earlier else ((0,), 0)
            if shared > 1:
                self._update(number, rule, False, score)
            else:
                number = self._insert(site, rule, False, score)
            self._run(f"UPDATE samples SET rule = ? WHERE id {listed}", number, *samples)
            return number

    def _templates(self, clause: str, *values: Any) -> list[Template]:
        found = []
        query = f"SELECT id, site, rule, by_hand, pinned, score, changed FROM rules {clause}"
        for number, site, rule, by_hand, pinned, score, changed in self._run(query, *values):
            try:
                found.append(
                    Template(number, site, _parse(rule, by_hand), bool(by_hand), bool(pinned), score, changed)
                )
            except PagecutError as error:
                raise PagecutError(f"{self.path}, rule {number}: {error}") from error
        return found

    def _insert(self, site: str, rule: Rule, by_hand: bool, score: float | None) -> int:
        with self._lock:
            self._run(
                "INSERT INTO rules (site, rule, by_hand, pinned, score, changed) VALUES (?, ?, ?, 0, ?, ?)",
                *(site, rule.model_dump_json(), by_hand, score, _now()),
            )
            return self._run("SELECT last_insert_rowid()")[0][0]

    def _update(self, number: int, rule: Rule, by_hand: bool, score: float | None) -> None:
        self._run(
            "UPDATE rules SET rule = ?, by_hand = ?, score = ?, changed = ? WHERE id = ?",
            *(rule.model_dump_json(), by_hand, score, _now(), number),
        )

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._lock, self._explained():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, zlib.error) as error:
            raise PagecutError(f"{self.path}: cannot use it for rules ({first_problem(error)})") from error

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _still_true(old: Rule, new: Rule) -> Checks:
    used = {*new.keep, *new.drop}
    return Checks(
        matches={selector: bounds for selector, bounds in old.checks.matches.items() if selector in used}
    )


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M}"
