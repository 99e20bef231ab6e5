"""Finding and ranking headings by how marked their text is, after Burget, whatever their tags."""

import math
from collections import Counter
from dataclasses import dataclass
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
_LISTING = ("cards", "links")  # these lie in a section, but their own headings end with them
_ASIDES = ("aside", "nav", "figure", "blockquote", "details", "dialog", "footer")
_SECTIONS = ("section", "article", "li")


@dataclass(frozen=True, eq=False)
class Heading:
    text: str
    box: Box
    markedness: float
    size: float  # 0 if it is not known
    tag_level: int  # 1 to 6, or 0 if it is a heading only to the eye
    is_title: bool

    def outranks(self, other: "Heading") -> bool:
        alike = self.size == other.size or not (self.size and other.size)
        tie = abs(self.markedness - other.markedness) < _TIE
        if self.tag_level and (tie or (alike and other.tag_level) or (self.is_title and self.tag_level == 1)):
            return self.tag_level < (other.tag_level or 7)
        return self.markedness > other.markedness + _TIE


class Section(NamedTuple):
    """A block from where one heading comes or ends to the next such place."""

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
    scopes = _Scopes(nodes)
    found: dict[int, list[Section]] = {}
    # By the role of the region and by importance, so that an article runs on after an advertisement.
    carried: dict[tuple[str | None, int | None], tuple[Heading, ...]] = {}
    announced: dict[str | None, tuple[Heading, ...]] = {}  # by a block that ends in a heading, to the next
    for entry in selection.every_entry:
        parts, role, region = selection.content(entry), entry.block.role, entry.region.role
        headings = _headings(nodes, entry, parts, body)
        if any(heading and heading.is_title for heading in headings):
            # An article's headline may stand in a hero, and in the page's header.
            role, region = "title", "main" if region == "header" and entry.block.importance == 3 else region
        key = region, entry.block.importance
        titles = tuple(heading for heading in carried.get((region, 3), ())[:1] if heading.is_title)
        runs_on = role in _RUNNING or (role in _LISTING and entry.block.importance == 3)
        path = announced.pop(region, ()) or (carried.get(key, titles) if runs_on else titles)
        found[entry.number] = own = _split(parts, headings, path, scopes)
        path = own[-1].path
        if role == "title":  # what follows stands under its headline, not under its subtitle
            path = path[: next((depth for depth, one in enumerate(path, 1) if one in headings), len(path))]
        if any(headings) and (role == "title" or (headings[-1] and role in _RUNNING)):
            announced[region] = path
        if role in _RUNNING and (entry.block.importance in (3, None) or any(headings)):
            carried[key] = path
        elif entry.block.importance != 3:
            carried.pop(key, None)
    return found


def sections_by_tags(parts: list[Part], nodes: Nodes) -> list[Section]:
    """For content that has no look, only h1 to h6."""
    headings = [
        Heading(part.text.replace("\n", " "), (0, 0, 0, 0), 0, 0, part.level, False)
        if isinstance(part, Paragraph) and part.level and part.text
        else None
        for part in parts
    ]
    return _split(parts, headings, (), _Scopes(nodes, by_look=False))


class _Scopes:
    """How far headings reach: one in an aside, a section or a card says nothing of what comes after that."""

    def __init__(self, nodes: Nodes, by_look: bool = True) -> None:
        self._nodes, self._end = nodes, nodes.tree.end
        self._asides = nodes.tree.nearest(nodes.is_tag(_ASIDES))
        self._sections = nodes.is_tag(_SECTIONS)
        self._boxed = (nodes.background[:, 3] > 0) | (nodes.border > 0).all(1)
        self._boxed &= nodes.is_tag({"div"}) & by_look
        self._characters = np.cumsum(nodes.characters)
        # For a heading: the element that it ends with, and the headings that hold again after an aside.
        self._scopes: dict[Heading, tuple[int, tuple[Heading, ...] | None]] = {}

    def open(self, heading: Heading, row: int, before: tuple[Heading, ...]) -> None:
        """`row` is the heading's last, and `before` the headings that held until it came."""
        aside, above = int(self._asides[row]), row
        is_headline = heading.tag_level == 1 or (heading.is_title and not before)
        while not is_headline and (above := int(self._nodes.parent[above])) > aside:
            bounds = self._sections[above] or (self._boxed[above] and not heading.is_title)
            if bounds and self._characters[self._end[above] - 1] > self._characters[row]:
                self._scopes[heading] = above, None
                return
        if aside >= 0:
            self._scopes[heading] = aside, before

    def at(self, row: int, path: tuple[Heading, ...]) -> tuple[Heading, ...]:
        """What is left of `path` at `row`."""
        depth = 0
        while depth < len(path):
            scope, before = self._scopes.get(path[depth], (0, None))
            if scope <= row < self._end[scope]:
                depth += 1
            else:
                path, depth = path[:depth] if before is None else before, 0
        return path


def _split(
    parts: list[Part], headings: list[Heading | None], path: tuple[Heading, ...], scopes: _Scopes
) -> list[Section]:
    """`parts`, which start under `path`, cut wherever a heading comes or ends."""
    found = [Section(path, False, [])]
    for part, heading in zip(parts, headings, strict=True):
        if spans := part.spans:
            path = scopes.at(spans[0].row, path)
        if heading:
            scopes.open(heading, spans[-1].row, path)
            while path and not path[-1].outranks(heading):
                path = path[:-1]
            path = (*path, heading)
        if path != found[-1].path:
            found.append(Section(path, heading is not None, []))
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
                is_title = entry.block.role == "title" or (entry.block.role == "hero" and part.level == 1)
                headings[-1] = Heading(text, box, marked, look.size, part.level, is_title)
        elif part.level:  # folded or scrolled away
            headings[-1] = Heading(text, entry.block.box, 0, 0, part.level, False)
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
