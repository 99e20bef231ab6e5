"""The changes between two pages that both have a DOM."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ..data.boxes import union
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..export.selection import Entry
from .changes import Blocks, Change, Edit, Spot, Stretch, change_of
from .pairing import ALONE, Pairing
from .passages import Word, read_passages
from .pieces import Nesting, PagePiece
from .sequences import common_runs, heaviest_rising
from .swaps import swapped

_NEEDS_CONTEXT = 60  # characters
_PRICE = re.compile(r"[$€£¥₹₽₩]\s?\d|\d\s?(?:[$€£¥₹₽₩元円]|USD|EUR|GBP|CHF|zł|kr\b)")


class Version(Nesting):
    """One version of a page: its passages, and the blocks that they are in."""

    def __init__(self, result: Segmentation, known: dict[str, str]) -> None:
        assert result.page is not None
        self.page: Page = result.page
        super().__init__(read_passages(self.page, known), self.page.require_nodes("reading its text"))
        self.blocks = Blocks(result)

    def entry(self, index: int) -> Entry | None:
        return self.blocks.holding(self.passages[index].rows, self.passages[index].box)

    def spot(self, indices: Sequence[int], words: Sequence[Word] = ()) -> Spot:
        """Its block is that of `words`, if any: a line may run through several."""
        passages = [self.passages[i] for i in indices]
        box = union(np.array([passage.box for passage in passages]))
        rows = [word.row for word in words] or [row for passage in passages for row in passage.rows]
        return Spot(box, "\n".join(passage.text for passage in passages), self.blocks.holding(rows, box))

    def context(self, index: int) -> str:
        """The heading or the first words of the item around a passage. An entry of a plain list has none."""
        piece, passage = self.leaves[index], self.passages[index]
        for _ in range(3):
            if not (piece := piece.parent or piece).parent:
                break
            before = self.passages[max(piece.span.start, index - 50) : index]
            named = [one for one in before if one.heading][-1:]
            if len(piece.span) <= 12:
                named += [one for one in before if one.path != passage.path or one.words[0].href]
            if named := [one for one in named if not all(word.picture for word in one.words)]:
                return named[0].text[:_NEEDS_CONTEXT]
        return ""


def read_changes(old: Version, new: Version, cropped: bool) -> Iterator[Change]:
    """`cropped` pages are windows on a longer one, so what is pushed over their edge has not gone."""
    pairing = Pairing(old, new)
    for i, j in enumerate(pairing.forward):
        if j >= 0 and (change := _edited(old, i, new, j)):
            yield change
    for run in _alone(old, pairing.forward, new if cropped else None):
        yield change_of("removed", old.spot(run), None)
    for run in _alone(new, pairing.backward, old if cropped else None):
        yield change_of("added", None, new.spot(run))
    for run in _moved(old, new, pairing.forward):
        before, after = old.spot(run), new.spot([pairing.forward[i] for i in run])
        if np.abs(before.box - after.box).max() > 1:  # else only the markup has
            yield change_of("moved", before, after)


def _edited(old: Version, i: int, new: Version, j: int) -> Change | None:
    ours, theirs = old.passages[i].words, new.passages[j].words
    if old.passages[i].key == new.passages[j].key and not any(word.picture for word in ours):
        return None
    edits, stretches, touched = list[Edit](), list[Stretch](), (list[Word](), list[Word]())
    x = y = 0
    for start, other, length in common_runs([word.key for word in ours], [word.key for word in theirs]):
        gone, come = ours[x:start], theirs[y:other]
        if gone or come:
            stretches.append(Stretch(_text(gone), _text(come), same=False))
            edits.append(Edit(what="words", old=_text(gone).strip(), new=_text(come).strip()))
        x, y = start + length, other + length
        stretches.append(Stretch(_text(ours[start:x]), _text(theirs[other:y]), same=True))
        for a, b in zip(ours[start:x], theirs[other:y], strict=True):
            found = [Edit(what="link", old=a.href, new=b.href)] if a.link != b.link else []
            if a.picture and b.picture and swapped(old.page, a, new.page, b):
                found.append(Edit(what="picture", old=a.picture[0], new=b.picture[0]))
            if found:
                edits += [edit for edit in found if edit not in edits[-2:]]  # a link has several words
                gone, come = [*gone, a], [*come, b]
        touched[0].extend(gone)
        touched[1].extend(come)
    if not edits:
        return None
    change = change_of("changed", old.spot([i], touched[0]), new.spot([j], touched[1]))
    change.edits, change.stretches = edits, stretches
    if len(text := new.passages[j].text) < _NEEDS_CONTEXT and not new.passages[j].heading:
        change.context = new.context(j)
    if change.importance == 1 and change.region == "main" and change.role != "advertisement":
        figures = any(
            char.isdigit() for edit in edits if edit.what == "words" for char in edit.old + edit.new
        )
        change.importance = 2 if figures and _PRICE.search(text) else 1  # a price is never noise
    return change


def _text(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)


def _alone(version: Version, partners: list[int], window: Version | None) -> Iterator[list[int]]:
    """The passages without a counterpart, in runs: an item each, or paragraphs in a row."""
    unseen = _out_of_view(version, partners, window) if window else set()
    runs: list[list[int]] = []
    last = None
    for piece in version.largest(lambda i: partners[i] == ALONE and i not in unseen):
        joins = last and last.span.stop == piece.span.start and last.parent is piece.parent
        if not (last and joins and _is_prose(version, last) and _is_prose(version, piece)):
            runs.append([])
        runs[-1] += piece.span
        last = piece
    for run in runs:
        yield from _by_block(version, run)


def _is_prose(version: Version, piece: PagePiece) -> bool:
    tag = version.page.require_nodes("this").tag[piece.row]
    return bool(piece.passage and (piece.passage.heading or tag in ("p", "pre", "code")))


def _by_block(version: Version, run: list[int]) -> Iterator[list[int]]:
    parts = groupby(run, lambda i: (entry := version.entry(i)) and entry.number)
    return (list(part) for _, part in parts)


def _out_of_view(version: Version, partners: list[int], window: Version) -> set[int]:
    """The passages that would lie below `window`, had they moved with the nearest one that is paired."""
    paired = np.flatnonzero(np.array(partners) >= 0)
    unseen = set()
    for i in np.flatnonzero(np.array(partners) == ALONE).tolist() if len(paired) else ():
        near = paired[max(np.searchsorted(paired, i) - 1, 0)]
        shift = window.passages[partners[near]].box[1] - version.passages[near].box[1]
        if version.passages[i].box[1] + shift >= window.page.height - 1:
            unseen.add(i)
    return unseen


def _moved(old: Version, new: Version, forward: list[int]) -> Iterator[list[int]]:
    """The least that must have moved, in runs of old passages. The main content rather stays."""
    paired = [i for i, j in enumerate(forward) if j >= 0]
    places = [forward[i] for i in paired]
    if places == sorted(places):
        return
    importances = [(entry := old.entry(i)) and entry.block.importance for i in paired]
    weights = [
        (20 + min(len(old.passages[i].text), 80)) * 8 ** (importance or 1)
        for i, importance in zip(paired, importances, strict=True)
    ]
    stayed, ranks = heaviest_rising(places, weights), np.argsort(np.argsort(places)).tolist()
    for key, run in groupby(range(len(paired)), lambda k: None if k in stayed else ranks[k] - k):
        if key is not None:
            yield from _by_block(old, [paired[k] for k in run])
