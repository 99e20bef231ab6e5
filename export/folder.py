"""An output folder, in which only pagecut's own unchanged results for the same input are ever replaced."""

import json
import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from ..data.errors import PagecutError
from ..data.files import Files, digest, write_files, writing
from .claims import PARTS, SHARED, Claim, Origin, files_like
from .upgrade import adopt

_ORDER = f"{PARTS}/order"
_claiming = threading.Lock()
_log = logging.getLogger(__name__)


class NameTaken(PagecutError):
    """A file came or changed between the choice of a page's name and the writing of its files."""


@dataclass
class Slot:
    """Where one page's files go."""

    stem: str
    origin: Origin
    patterns: Sequence[str]
    obstacle: str = ""  # why the page did not get the first name that was tried
    former: list[str] = field(default_factory=list)  # stems of earlier results, which have become the user's


class OutputFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._adopted = False
        if self.path.exists() and not self.path.is_dir():
            raise PagecutError(f"{path}: not a folder")

    def open(self) -> None:
        """Take over the results of an earlier release, before anything changes."""
        with _claiming:
            if not self._adopted:
                adopt(self.path)
                self._adopted = True

    def slot(
        self,
        name: str,
        origin: Origin,
        patterns: Sequence[str],
        earlier: str = "",
        taken: Callable[[str], bool] = lambda _: False,
    ) -> Slot:
        """The first of the page's `earlier` stem, `name`, `name-2` and so on under which nothing is lost."""
        stems = chain(filter(None, [earlier]), [name], (f"{name}-{number}" for number in count(2)))
        return self._first_free(stems, origin, patterns, taken)

    def save(self, slot: Slot, files: Files) -> list[Path]:
        """Write a page's files, and remove those of its earlier result that they replace, such as crops."""
        digests = {name: [digest([files[name]])] for name in files if not name.startswith(f"{PARTS}/")}
        with _claiming:
            claim = Claim.load(self.path, slot.stem) or Claim(ids=slot.origin.ids)
            present = {name for name in digests if os.path.lexists(self.path / name)}
            present.update(files_like(self.path, slot.stem, slot.patterns))
            if obstacle := self._obstacle(claim, slot.origin, present, slot.stem):
                raise NameTaken(f"{obstacle}; run this again to write under another name")
            for name in present.intersection(claim.guessed):
                if claim.files[name] != digests.get(name):
                    write_files(self.path / PARTS / "replaced", {name: (self.path / name).read_bytes()})
            untouched = {name: claim.files[name] for name in claim.files if name not in present}
            guessed = [name for name in claim.guessed if name in untouched]
            final = Claim(ids=slot.origin.ids, files=untouched | digests, guessed=guessed)
            # The claim comes first and holds both digests, so a file is known wherever a kill falls.
            both = {name: [*{*claim.files[name], *digests.get(name, ())}] for name in present}
            meanwhile = final.model_copy(update={"files": final.files | both})
            meanwhile.save(self.path, slot.stem)
        written = write_files(self.path, files)
        # The shared files hold a page once, so its former results give up their parts.
        parts = [name.removeprefix(f"{PARTS}/{slot.stem}") for name in files if name not in digests]
        given_up = (f"{PARTS}/{stem}{part}" for stem in slot.former for part in parts)
        for name in chain(present.difference(files), given_up):
            with writing(self.path / name):
                (self.path / name).unlink(missing_ok=True)
        if meanwhile != final:
            final.save(self.path, slot.stem)
        return written

    def share(self, files: Files) -> list[Path]:
        """Write files that cover all pages. Beside a `coco.json` of the user's goes `coco.pagecut.json`."""
        written = []
        for name, content in files.items():
            stem, ending = os.path.splitext(name)
            others = (f"{stem}.pagecut{f'-{number}' * (number > 1)}{ending}" for number in count(1))
            slot = self._first_free(chain([name], others), SHARED, ["{}"])
            written += self.save(slot, {slot.stem: content})
            if slot.obstacle:
                _log.warning("pagecut: %s, so %s was written", slot.obstacle, written[-1])
        return written

    def withdraw(self, name: str) -> None:
        """Remove a shared file that is no longer needed, unless it has become the user's."""
        if (
            (claim := Claim.load(self.path, name))
            and claim.ids == SHARED.ids
            and claim.holds(self.path, name)
        ):
            self.save(Slot(name, SHARED, ["{}"]), {})

    def in_order(self, stems: Iterable[str], latest: Sequence[str]) -> list[str]:
        """`stems` as the shared files list them: those of earlier runs as before, and then the `latest`."""
        before, moved = [], set(latest)
        with suppress(FileNotFoundError, ValueError):
            before = json.loads((self.path / _ORDER).read_bytes())
        order = [*(stem for stem in before if stem not in moved), *dict.fromkeys(latest)]
        if order != before:
            write_files(self.path, {_ORDER: json.dumps(order)})
        places = {stem: place for place, stem in enumerate(order)}
        return sorted(stems, key=lambda stem: (places.get(stem, -1), stem))

    def _first_free(
        self,
        stems: Iterator[str],
        origin: Origin,
        patterns: Sequence[str],
        taken: Callable[[str], bool] = lambda _: False,
    ) -> Slot:
        self.open()
        slot = Slot("", origin, patterns)
        for slot.stem in stems:
            claim = Claim.load(self.path, slot.stem)
            present = files_like(self.path, slot.stem, patterns)
            obstacle = self._obstacle(claim or Claim(ids=origin.ids), origin, present, slot.stem)
            if not taken(slot.stem):
                if not obstacle:
                    break
                if claim and not {*claim.ids}.isdisjoint(origin.ids):
                    slot.former.append(slot.stem)
            slot.obstacle = slot.obstacle or obstacle
        return slot

    def _obstacle(self, claim: Claim, origin: Origin, present: Iterable[str], stem: str) -> str:
        if {*claim.ids}.isdisjoint(origin.ids):
            return f"{stem} names another page's results"
        for name in sorted(present):
            if not claim.holds(self.path, name):
                return f"{self.path / name} {'was edited' if name in claim.files else 'is not from pagecut'}"
        return ""
