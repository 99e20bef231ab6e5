"""From sections to passages of a bounded size: long ones are split, and small neighbours joined."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from ..data.content.parts import Paragraph, Span
from .headings import Heading, Section
from .pieces import TINY, Piece, cut

_SMALL = 200  # characters; a shorter passage joins a neighbour that lies under the same headings


@dataclass(eq=False)
class Passage:
    path: tuple[Heading, ...]  # the headings that all of it lies under
    pieces: list[tuple[int, Piece]] = field(default_factory=list)  # each with the number of its block
    size: int = 0  # at most, as text or Markdown
    length: int = 0  # of the text of its pieces
    bare: bool = True  # whether its text is all headings

    def room(self, size: int, gap: int) -> int:
        return size - self.size - gap if self.size else size

    def add(self, block: int, piece: Piece, heading: bool = False) -> None:
        self.pieces.append((block, piece))
        self.size += piece.size + (piece.gap if self.size and piece.size else 0)
        self.length += piece.length
        self.bare &= heading or not piece.length

    def holds(self, other: "Passage", size: int) -> bool:
        gap = next((piece.gap for _, piece in other.pieces if piece.size), 0)
        return other.size <= self.room(size, gap)

    def absorb(self, other: "Passage") -> None:
        if not self.length or _introduces(self, other.path):
            self.path = other.path if other.length else self.path
        elif other.length:
            self.path = _shared(self.path, other.path)
        for block, piece in other.pieces:
            self.add(block, piece, other.bare)


def passages(found: Iterable[tuple[int, Section]], size: int) -> list[Passage]:
    """Sections that may share a passage, each with the number of its block. Every passage has text."""
    joined: list[Passage] = []
    for passage in _split(found, size):
        last = joined[-1] if joined else None
        if last and _belong_together(last, passage) and last.holds(passage, size):
            last.absorb(passage)
        else:
            joined.append(passage)
    return _without_textless(_without_scraps(joined, size))


def _shared(one: tuple[Heading, ...], other: tuple[Heading, ...]) -> tuple[Heading, ...]:
    return tuple(a for a, _ in takewhile(lambda pair: pair[0] is pair[1], zip(one, other, strict=False)))


def _introduces(passage: Passage, path: tuple[Heading, ...]) -> bool:
    """Whether `passage` is nothing but headings that `path` lies under."""
    return passage.bare and _shared(passage.path, path) == passage.path


def _belong_together(one: Passage, other: Passage) -> bool:
    return one.path == other.path and min(one.length, other.length) < _SMALL


def _split(found: Iterable[tuple[int, Section]], size: int) -> Iterator[Passage]:
    """One passage a section, or as many as it takes. A heading stays with the text that follows it."""
    passage = Passage(())
    for block, section in found:
        if _introduces(passage, section.path) or not passage.length:
            passage.path = section.path
        else:
            yield passage
            passage = Passage(section.path)
        for index, part in enumerate(section.parts):
            whole = Piece(part, part.spans)
            # A scrap would be left alone if the next piece did not make room for it.
            room = passage.room(size, whole.gap) if passage.bare or passage.length < TINY else size
            room = room if room >= size // 4 else size
            for piece in [whole] if whole.size <= room else cut(part, size, room):
                if piece.size > passage.room(size, piece.gap) and piece.size:
                    yield passage
                    passage = Passage(section.path)
                passage.add(block, piece, section.headed and not index)
    yield passage


def _without_scraps(found: list[Passage], size: int) -> list[Passage]:
    """Join each tiny passage to the neighbour that it shares more headings with, or borrow from that."""
    kept: list[Passage] = []
    waiting = found[::-1]
    while waiting:
        passage = waiting.pop()
        if passage.length < TINY:
            back = len(_shared(kept[-1].path, passage.path)) if kept and kept[-1].holds(passage, size) else -1
            fits = waiting and passage.holds(waiting[-1], size)
            on = len(_shared(passage.path, waiting[-1].path)) if fits else -1
            # On a tie, what continues a section stays with it, and what opens one goes with the next.
            if back > on or (back == on >= 0 and kept[-1].path == passage.path):
                kept[-1].absorb(passage)
                continue
            if on >= 0:
                passage.absorb(waiting.pop())
                waiting.append(passage)
                continue
            if kept and passage.length and kept[-1].path == passage.path:
                kept[-1], passage = _rebalanced(kept[-1], passage, size)
        kept.append(passage)
    return kept


def _rebalanced(full: Passage, scrap: Passage, size: int) -> tuple[Passage, Passage]:
    """The two, with as many of the last pieces of `full` passed on as `scrap` needs and can hold."""
    count, length = len(full.pieces), scrap.length
    while count and length < TINY:
        count -= 1
        length += full.pieces[count][1].length
    first, second = Passage(full.path), Passage(full.path)
    for index, (block, piece) in enumerate(full.pieces + scrap.pieces):
        (first if index < count else second).add(block, piece)
    return (first, second) if first.length >= TINY and second.size <= size else (full, scrap)


def _without_textless(found: list[Passage]) -> list[Passage]:
    """Pictures that no passage has room to write still count among those of the nearest one with text."""
    kept: list[Passage] = []
    leading: list[tuple[int, Piece]] = []
    for passage in found:
        if passage.length:
            passage.pieces[:0], leading = leading, []
            kept.append(passage)
        else:
            unwritten = ((block, _unwritten(piece.spans)) for block, piece in passage.pieces)
            (kept[-1].pieces if kept else leading).extend(unwritten)
    return kept


def _unwritten(spans: list[Span]) -> Piece:
    return Piece(Paragraph([]), spans)
