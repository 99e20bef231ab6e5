"""The stored fingerprints of a folder's pages, and the search among them."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from ..data.errors import PagecutError, first_problem
from ..data.files import digest
from ..data.parallel import Progress, in_parallel, no_progress
from ..data.sources.kinds import is_page_folder
from ..data.sources.listing import Input, expand
from ..export.formats import Exporter
from .likeness import Fingerprint, Likeness, TooLittle

_HOME = ".pagecut"
_SHORTLIST = 64  # pages whose details are compared
# Sketches have a table of their own, so that a search reads nothing else of most pages.
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, key BLOB UNIQUE, stamp TEXT, detail BLOB);
CREATE TABLE IF NOT EXISTS sketches (id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, sketch BLOB);
CREATE TABLE IF NOT EXISTS listing (stamp TEXT, failed BLOB);
PRAGMA foreign_keys = ON;
"""


class Place(NamedTuple):
    """Where a page is kept."""

    path: str  # from the folder
    url: str = ""  # of a page in an archive
    version: str = ""  # tells apart the pages of an archive that have one address

    @property
    def key(self) -> bytes:
        return os.fsencode("\0".join(self))


class Index:
    """Each version of the fingerprints, and each setting that changes them, has a file of its own."""

    def __init__(self, folder: Path, likeness: Likeness) -> None:
        if not folder.is_dir():
            raise PagecutError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
        if not os.listdir(folder):
            raise PagecutError(f"{folder}: this folder holds no page, screenshot or capture")
        self._folder, self._likeness = folder, likeness
        self._sketches: tuple[np.ndarray, np.ndarray] | None = None
        name = f"{likeness.name}-{digest([likeness.settings])[:12]}.sqlite"
        self._path = folder / _HOME / name
        if not os.access(next(path for path in (self._path, *self._path.parents) if path.exists()), os.W_OK):
            self._path = user_cache_path("pagecut") / digest([os.fsencode(folder.resolve())]) / name
        with self._explained():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = _open(self._path)

    def refresh(self, workers: int, progress: Progress = no_progress) -> list[str]:
        """Read the pages that are new or changed, and forget those that are gone. Gives why any failed."""
        with self._explained():
            stamp = stamp_of(self._folder)
            last, failed = self._database.execute("SELECT * FROM listing").fetchone() or ("", b"")
            if last == stamp and not failed:
                return []
            retried = [self._folder / os.fsdecode(path) for path in failed.split(b"\0")]
            pages = self._pages(retried if last == stamp else [self._folder])
            stored = dict(self._database.execute("SELECT key, stamp FROM pages"))
            stamps = {path: stamp_of(self._folder / path) for path in {place.path for place in pages}}
            stale = [place for place in pages if stored.get(place.key) != stamps[place.path]]
            gone = set() if last == stamp else stored.keys() - {place.key for place in pages}
            with self._database:
                self._database.execute("DELETE FROM listing")
                self._forget([*gone, *(place.key for place in stale)])
            problems: dict[Place, str] = {}
            outcomes = in_parallel(lambda place: (place, self._read(pages[place])), stale, workers)
            for place, outcome in progress(outcomes, "Reading", len(stale)):
                if isinstance(outcome, str):
                    problems[place] = outcome
                else:
                    self.store([(place, stamps[place.path], outcome)])
            self.mark_read(stamp, problems)
            return [problems[place] for place in sorted(problems)]

    def mark_read(self, stamp: str, failed: Iterable[Place] = ()) -> None:
        """Until the folder has another stamp, only the pages that `failed` are looked at again."""
        paths = b"\0".join({os.fsencode(place.path) for place in failed})
        with self._database:
            self._database.execute("INSERT INTO listing VALUES (?, ?)", (stamp, paths))

    def store(self, pages: Iterable[tuple[Place, str, Fingerprint | None]]) -> None:
        """Keep each page's stamp and fingerprint. One with too little to tell has None."""
        self._sketches = None
        with self._database:
            for place, stamp, fingerprint in pages:
                self._forget([place.key])  # another run may have come first
                row = place.key, stamp, fingerprint and fingerprint.detail
                id = self._database.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?)", row).lastrowid
                if fingerprint:
                    self._database.execute("INSERT INTO sketches VALUES (?, ?)", (id, fingerprint.sketch))

    def nearest(self, query: list[Fingerprint], count: int) -> list[tuple[Place, float]]:
        """At least the `count` best pages, if there are so many, and the best first."""
        scores: dict[Place, float] = {}
        with self._explained():
            ids, sketches = self._sketches = self._sketches or self._load()
            for fingerprint in query if len(ids) else ():
                estimates = self._likeness.estimate(fingerprint, sketches)
                best = np.argpartition(-estimates, min(max(count, _SHORTLIST), len(ids)) - 1)
                select = "SELECT key, detail FROM pages WHERE id = ?"
                rows = {
                    row: found
                    for row in best[: max(count, _SHORTLIST)].tolist()
                    if (found := self._database.execute(select, (int(ids[row]),)).fetchone())
                }
                details = [detail for _, detail in rows.values()]
                refined = self._likeness.refine(fingerprint, details, estimates[list(rows)])
                for (key, _), score in zip(rows.values(), refined.tolist(), strict=True):
                    place = Place(*os.fsdecode(key).split("\0"))
                    scores[place] = max(score, scores.get(place, 0))
        return sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))

    def close(self) -> None:
        self._database.close()

    def _load(self) -> tuple[np.ndarray, np.ndarray]:
        """[N] ids and [N, bytes] sketches."""
        ids, content = [], bytearray()
        for id, sketch in self._database.execute("SELECT id, sketch FROM sketches"):
            ids.append(id)
            content += sketch
        return np.array(ids), np.frombuffer(content, np.uint8).reshape(len(ids), -1 if ids else 0)

    def _pages(self, named: list[Path]) -> dict[Place, Input]:
        results, home = Exporter(self._folder, "json"), self._folder.resolve()
        pages, versions = {}, Counter[tuple[str, str]]()
        for item in expand(named, lambda path: path.is_file() and results.wrote(path)):
            file = item.record.archive if item.record else item.source
            where = os.path.relpath(os.fsdecode(file), self._folder), str(item.source) * bool(item.record)
            versions[where] += 1
            pages[Place(*where, str(versions[where]))] = replace(item, folder=home)
        return pages

    def _read(self, item: Input) -> Fingerprint | str | None:
        try:
            return self._likeness.fingerprints(item, query=False)[0]
        except TooLittle:
            return None
        except PagecutError as error:
            return str(error)

    def _forget(self, keys: list[bytes]) -> None:
        self._database.executemany("DELETE FROM pages WHERE key = ?", zip(keys))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise PagecutError(f"{self._path}: {error}; it is made anew if you delete it") from error
        except OSError as error:
            raise PagecutError(f"{error.filename or self._folder}: {first_problem(error)}") from error


def _open(path: Path, damaged: bool = False) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60)
    try:
        database.executescript(_SCHEMA)
    except sqlite3.DatabaseError as error:
        database.close()
        if damaged or isinstance(error, sqlite3.OperationalError):
            raise
        path.unlink()  # it holds nothing that cannot be read again
        return _open(path, damaged=True)
    return database


def stamp_of(path: Path) -> str:
    """Changes when the file does, or any file under the folder."""
    if not path.is_dir():
        status = path.stat() if path.exists() else None
        return f"{status.st_size} {status.st_mtime_ns}" if status else ""
    lines, waiting, start = [], [str(path)], len(str(path))
    while waiting:
        with suppress(PermissionError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.name[0] == ".":
                    continue
                if entry.is_file():
                    status = entry.stat()
                    lines.append(f"{entry.path[start:]} {status.st_size} {status.st_mtime_ns}")
                elif entry.is_dir() and (not entry.is_symlink() or is_page_folder(Path(entry))):
                    waiting.append(entry.path)
    return digest([os.fsencode("\n".join(sorted(lines)))])
