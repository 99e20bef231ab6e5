"""Finding and ranking headings by how marked their text is, after Burget, whatever their tags."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from ..data.blocks import whole_pixels
from ..data.boxes import union
from ..data.content.parts import Paragraph, Part
from ..data.nodes import Nodes
from ..data.segmentation import Box
from .selection import Entry, Selection

# Markedness is in octaves of font size: bold counts for as much as type a fifth larger.
_BOLD, _COLOURED, _CAPITALS, _CENTRED = 0.26, 0.1, 0.1, 0.1
_STANDS_OUT = 0.18  # by which a heading is more marked than the text that it introduces
_STANDS_ALONE = 0.6  # so marked that it is a heading though nothing follows, or it ends like a sentence
_TIE = 0.06
_LONGEST = 160  # characters
_WITHOUT_HEADINGS = ("logo", "navigation", "search", "actions", "advertisement")
_RUNNING = (None, "title", "text", "media", "table")  # roles through which a section carries on


class Heading(NamedTuple):
    text: str
    box: Box
    markedness: float
    size: float
    tag_level: int  # 1 to 6, or 0 if it is a heading only to the eye
    is_title: bool

    def outranks(self, other: "Heading") -> bool:
        tagged = self.tag_level and other.tag_level
        if tagged and (self.size == other.size or abs(self.markedness - other.markedness) < _TIE):
            return self.tag_level < other.tag_level
        return self.markedness > other.markedness + _TIE


class Section(NamedTuple):
    """A block from one heading to the next."""

    path: tuple[Heading, ...]  # the headings that it stands under, outermost first
    headed: bool  # whether it opens with the last of them
    parts: list[Part]


class _Look(NamedTuple):
    size: float
    bold: bool
    colour: tuple[int, ...]


def sections(selection: Selection) -> dict[int, list[Section]]:
    """Each block's sections, by the block's number. Blocks that were not chosen still lend headings."""
    nodes = selection.nodes
    body = _usual_look(nodes, np.flatnonzero(nodes.characters).tolist())
    found: dict[int, list[Section]] = {}
    carried: dict[str | None, tuple[tuple[Heading, ...], bool]] = {}  # by the role of the region
    for entry in selection.every_entry:
        parts, role = selection.content(entry), entry.block.role
        path, runs_on = carried.get(entry.region.role, ((), False))
        if not (runs_on and role in _RUNNING):
            path = tuple(heading for heading in path if heading.is_title)
        found[entry.number] = _split(parts, _headings(nodes, entry, parts, body), path)
        path = found[entry.number][-1].path
        # What follows a title stands under its headline, not under its subtitle.
        carried[entry.region.role] = (path[:1] if role == "title" else path), role in _RUNNING
    return found


def sections_by_tags(parts: list[Part]) -> list[Section]:
    """For content that has no look, only h1 to h6."""
    headings = [
        Heading(part.text.replace("\n", " "), (0, 0, 0, 0), 0, 0, part.level, False)
        if isinstance(part, Paragraph) and part.level and part.text
        else None
        for part in parts
    ]
    return _split(parts, headings, ())


def _split(parts: list[Part], headings: list[Heading | None], path: tuple[Heading, ...]) -> list[Section]:
    """`parts`, which stand under `path`, cut before each that is a heading."""
    found = [Section(path, False, [])]
    for part, heading in zip(parts, headings, strict=True):
        if heading:
            while path and not path[-1].outranks(heading):
                path = path[:-1]
            path = (*path, heading)
            found.append(Section(path, True, []))
        found[-1].parts.append(part)
    return [section for section in found if section.parts] or found


def box_of(nodes: Nodes, rows: list[int]) -> Box | None:
    """The box of those `rows` that are visible."""
    seen = [row for row in rows if nodes.visible[row]]
    return whole_pixels(union(nodes.box[seen])) if seen else None


def _headings(nodes: Nodes, entry: Entry, parts: list[Part], body: _Look) -> list[Heading | None]:
    """For each part, the heading that it is, if any."""
    headings: list[Heading | None] = []
    following = None  # the markedness of the next text in the block
    for part in reversed(parts):
        headings.append(None)
        if not isinstance(part, Paragraph):
            rows = [span.row for span in part.spans]
            following = max(math.log2(_usual_look(nodes, rows).size / body.size), 0)
            continue
        rows = [span.row for span in part.spans if span.text.strip()]
        if not rows:
            continue
        text, look = part.text.replace("\n", " "), _usual_look(nodes, rows)
        marked = math.log2(look.size / body.size) + _BOLD * (look.bold - body.bold)
        marked += _CAPITALS * text.isupper()
        marked += _COLOURED * (math.dist(look.colour, body.colour) > 90 and _is_vivid(look.colour))
        could_be = part.level or (len(text) <= _LONGEST and entry.block.role not in _WITHOUT_HEADINGS)
        if could_be and (box := box_of(nodes, rows)):
            left, right = box[0] - entry.block.box[0], entry.block.box[2] - box[2]
            marked += _CENTRED * (abs(left - right) <= 3 and left > 3 * look.size)
            # In running text, a plain line is no heading just because small print follows it.
            usual = entry.block.role == "text" and marked < _TIE
            if part.level or (not usual and _looks_like_heading(nodes, rows, text, look, marked, following)):
                headings[-1] = Heading(text, box, marked, look.size, part.level, entry.block.role == "title")
        following = marked
    return headings[::-1]


def _looks_like_heading(
    nodes: Nodes, rows: list[int], text: str, look: _Look, marked: float, following: float | None
) -> bool:
    uniform = not look.bold or all(nodes.font_weight[row] >= 600 for row in rows)
    if (
        not uniform
        or sum(map(str.isalpha, text)) < 2
        or nodes.tag[nodes.parent[rows[0]]] in ("button", "label")
    ):
        return False
    if following is None:
        return marked >= _STANDS_ALONE
    sentence = text.endswith((".", ",", ";", "。")) or (text.endswith(":") and text.count(" ") > 5)
    least = _STANDS_ALONE if sentence else 0
    return marked >= least and marked - following >= _STANDS_OUT


def _is_vivid(colour: tuple[int, ...]) -> bool:
    """Grey plays text down; only a hue marks it."""
    return max(colour) - min(colour) > 50


def _usual_look(nodes: Nodes, rows: list[int]) -> _Look:
    """The look of most of the characters in the text nodes at `rows`."""
    counts: Counter[_Look] = Counter({_Look(16, False, (0, 0, 0)): -1})
    columns = (nodes.font_size, nodes.font_weight, nodes.color, nodes.characters)
    for size, weight, colour, count in zip(*(column[rows].tolist() for column in columns), strict=True):
        counts[_Look(max(size, 1), weight >= 600, tuple(colour[:3]))] += count + 1
    return max(counts, key=counts.__getitem__)
