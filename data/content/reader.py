"""The one reader of DOM subtrees, rendered or raw. Every format draws on it, so they all agree."""

import weakref
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ..nodes import HEADING_TAGS, Nodes
from ..traits import Trait
from .clutter import is_own_link
from .grids import Grids
from .listings import CODE_TAGS
from .lists import Lists
from .meaning import Meaning
from .media import live_address, picture
from .parts import Code, Paragraph, Part, Span
from .raised import write_shifts
from .survey import CELL_TAGS, Survey, tidy

_READERS: "weakref.WeakKeyDictionary[Nodes, _Reader]" = weakref.WeakKeyDictionary()
_DEEPEST_SHIFT = 4


def read(nodes: Nodes, roots: Sequence[int], guests: bool = True) -> list[Part]:
    """What the subtrees at `roots` say, in that order: a block, an item of one, or any other nodes.

    With `guests`, folded text beside them, of which nothing shows, comes with the text that it belongs to.
    """
    return _reader(nodes).read(roots, guests)


def meaning_of(nodes: Nodes) -> Meaning:
    return _reader(nodes).meaning


def readable(nodes: Nodes) -> np.ndarray:
    """[N] the nodes that a reader can see, scroll to or unfold, their ancestors, and the space between."""
    meaning = meaning_of(nodes)
    return meaning.survey.holding(
        (meaning.reach.found & ~meaning.taken) | meaning.leaves | meaning.survey.mask(meaning.wholes)
    )


def _reader(nodes: Nodes) -> "_Reader":
    if nodes not in _READERS:
        _READERS[nodes] = _Reader(weakref.proxy(nodes))  # so that the reader goes when its nodes do
    return _READERS[nodes]


class _Reader:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes, self.survey = nodes, Survey(nodes)
        survey, is_tag = self.survey, nodes.is_tag
        self.meaning = meaning = Meaning(survey)
        letters = nodes.tree.total(survey.length * meaning.leaves)
        drop_cap = nodes.floating & (letters == 1)
        shifted = meaning.raised | meaning.lowered
        breaks = meaning.is_block & ~drop_cap & ~(shifted & (letters < 8))
        marks = {
            "box": breaks,
            "link": is_tag({"a"}),
            "listing": survey.mask(meaning.listings.roots),
            "heading": is_tag(HEADING_TAGS),
            "container": is_tag({"li", "blockquote"}),
            "cell": is_tag(CELL_TAGS),
            "shift": shifted,
            "drop_cap": drop_cap,
            "word": survey.is_inline_box & (letters > 1),
        }
        # For each mark and row: the closest node with that mark, from the row itself upwards, or -1.
        self._above = {name: survey.nearest(marked) for name, marked in marks.items()}
        styles = (is_tag({"b", "strong"}), is_tag({"i", "em"}), is_tag(CODE_TAGS), meaning.struck)
        self._bold, self._italic, self._code, self._struck = (survey.within(one).tolist() for one in styles)
        self._keeps_lines = survey.inherits(Trait.LINES).tolist()
        # Even an empty box ends a line.
        in_flow = ~meaning.reach.placed & ~nodes.floating & ~meaning.reach.blocked
        self._events = meaning.leaves | (breaks & (in_flow | survey.holding(meaning.leaves)))
        self._guests = meaning.reach.guests(meaning.leaves & ~meaning.spare, survey.mask(meaning.things))
        self._hosts = sorted(self._guests)
        self._lists, self._grids = Lists(survey, self._above["container"]), Grids(survey)
        self._addresses = {-1: ""}

    def read(self, roots: Sequence[int], guests: bool) -> list[Part]:
        roots = self._with_guests(roots) if guests else list(roots)
        return self._read(roots, spare=False) or self._read(roots, spare=True)

    def _with_guests(self, roots: Sequence[int]) -> list[int]:
        end, hosts = self.survey.end, self._hosts
        if not hosts:
            return list(roots)
        own, found = set(roots), []
        for root in roots:
            inside = hosts[bisect_left(hosts, root) : bisect_left(hosts, end[root])]
            guests = (guest for host in inside for guest in self._guests[host])
            found += sorted(
                [root, *(one for one in guests if not root <= one < end[root] and one not in own)]
            )
        return found

    def _read(self, roots: list[int], spare: bool) -> list[Part]:
        end, events, unread = self.survey.end, self._events, self.meaning.spare
        rows: list[int] = []
        for root in roots:
            inner = slice(root, end[root])
            rows += (
                root + np.flatnonzero(events[inner] if spare else events[inner] & ~unread[inner])
            ).tolist()
        parts: list[Part] = []
        for listing, run in groupby(rows, self._above["listing"].__getitem__):
            own = list(run)
            parts += self._paragraphs(own) if listing < 0 else self._listing(listing, own)
        return self._grids.gather(parts)

    def _pieces(self, rows: list[int]) -> Iterator[tuple[int, str]]:
        """Each row with its text, in which a line feed that counts stands alone."""
        texts, tags, things = self.nodes.text, self.nodes.tag, self.meaning.things
        for row in rows:
            text = "\n" if tags[row] == "br" else "" if row in things else texts[row]
            if text == "\n" and tags[row] != "br" and not self._keeps_lines[row]:
                text = " "
            if self._keeps_lines[row] and len(text) > 1:
                for place, line in enumerate(text.split("\n")):
                    yield from ((row, "\n"), (row, line))[not place :]
            else:
                yield row, text

    def _paragraphs(self, rows: list[int]) -> Iterator[Paragraph]:
        box, things, tabs = self._above["box"], self.meaning.things, self.meaning.tabs
        is_picture = self.meaning.leaves
        spans: list[Span] = []
        gap = ""  # the white space since the latest word or picture
        broken = False  # whether a box has begun since then
        for row, text in self._pieces(rows):
            broken |= box[row] == row
            if text == "\n":
                gap = gap.strip(" ") + "\n"
                continue
            if text[:1].isspace():
                gap = gap or " "
            if text and (words := tidy(text)):
                span = self._span(row, words)
            elif row in things:
                span = self._placed(things[row])
            elif not text and is_picture[row] and not self.survey.is_text[row]:
                span = self._placed(picture(self.survey, row))
            else:
                continue
            if spans:
                last = spans[-1].row
                broken |= box[row] != box[last]
                if (
                    len(gap) > 1
                    or (row in tabs and row != last)
                    or (broken and not self._continues(last, row))
                ):
                    yield self._paragraph(spans)
                    spans = []
                elif gap or broken or self._apart(spans[-1], span):
                    spans.append(spans[-1].gap_before(span, gap or " "))
            if row in tabs and not spans and text == self.nodes.text[row][: len(text)]:
                yield from self._tab(row, span.text)
            spans.append(span)
            gap, broken = " " if text[-1:].isspace() else "", False
        if spans:
            yield self._paragraph(spans)

    def _tab(self, row: int, first_words: str) -> Iterator[Paragraph]:
        """The name of the tab whose panel starts at `row`, unless the panel opens with it."""
        name = self.meaning.tabs[row]
        if name and name.lower() != first_words.lower():
            yield Paragraph([Span(name, row, bold=True)])

    def _span(self, row: int, words: str) -> Span:
        styles = self._bold[row], self._italic[row], self._code[row]
        return Span(words, row, self._address(row), *styles, None, self._struck[row])

    def _placed(self, thing: Span) -> Span:
        return thing._replace(href=thing.href or self._address(thing.row), struck=self._struck[thing.row])

    def _address(self, row: int) -> str:
        link = self._above["link"][row]
        if link not in self._addresses:
            heading = self._above["heading"][row]
            own = heading >= 0 and is_own_link(self.survey, link, heading)
            self._addresses[link] = "" if own else live_address(self.survey.get(link, "href"))
        return self._addresses[link]

    def _continues(self, last: int, row: int) -> bool:
        """Whether two boxes make one line of text to the eye, as the parts of a byline do."""
        above = self._above
        if any(above[mark][last] != above[mark][row] for mark in ("container", "cell", "heading")):
            return False
        if self.nodes.tag[last] == "input":  # a checkbox and its label
            return above["container"][row] >= 0
        a, b, em = self.nodes.box[last].tolist(), self.nodes.box[row].tolist(), self.nodes.font_size.item(row)
        level = abs(a[1] - b[1]) < em / 3 and abs(a[3] - b[3]) < em / 3 and 0 < a[3] - a[1] < 2 * em
        return level and -1 <= max(b[0] - a[2], a[0] - b[2]) < 2 * em

    def _apart(self, before: Span, after: Span) -> bool:
        """Whether two spans that have no space between them in the source need one."""
        above, things, meeting = self._above, self.meaning.things, before.text[-1:] + after.text[:1]
        if before.struck != after.struck and not meeting.isalpha():
            return bool(meeting[1:]) and meeting[1] not in ".,;:!?)" and meeting[0] != "("
        for thing, other in ((before, meeting[-1:]), (after, meeting[:1])):
            if thing.row in things and thing.text and thing.text[0] != "$":
                return thing.text[0] == "[" or other.isalnum()
        if not meeting.isalnum() or above["drop_cap"][before.row] >= 0:
            return False
        if above["shift"][before.row] != above["shift"][after.row]:
            return False
        if above["word"][before.row] != above["word"][after.row]:
            return True
        a, b = self.nodes.box[before.row].tolist(), self.nodes.box[after.row].tolist()
        em = self.nodes.font_size.item(after.row)
        distance = max(b[0] - a[2], a[0] - b[2], b[1] - a[3] + em / 4)
        ruby = "ruby" in (
            self.nodes.tag[self.survey.parent[span.row]].replace("rb", "ruby") for span in (before, after)
        )
        return a[3] > a[1] and b[3] > b[1] and distance > em / 5 and not ruby

    def _paragraph(self, spans: list[Span]) -> Paragraph:
        row, above = spans[0].row, self._above
        if any(above["shift"][span.row] >= 0 for span in spans):
            spans = write_shifts(spans, self._shifts)
        heading = above["heading"][row]
        level = int(self.nodes.tag[heading][1]) if heading >= 0 else 0
        return Paragraph(spans, level, containers=self._lists.around(row), cell=above["cell"][row])

    def _shifts(self, row: int) -> list[tuple[int, str]]:
        """The raised and lowered elements around `row` within its line, outermost first."""
        found, nearest, box = [], self._above["shift"], self._above["box"][row]
        while (row := nearest[row]) > box and len(found) < _DEEPEST_SHIFT:
            mark = "^" if self.meaning.raised[row] else "_"
            # A style may say again what the tag around it says.
            if not found or found[0][1] != mark or self.survey.mass[found[0][0]] != self.survey.mass[row]:
                found.insert(0, (row, mark))
            row = self.survey.parent[row]
        return found

    def _listing(self, root: int, rows: list[int]) -> Iterator[Part]:
        listings = self.meaning.listings
        if text := listings.text(root, rows, self._above["box"]):
            for row in self.meaning.tabs.keys() & rows:
                yield from self._tab(row, "")
            place = {"containers": self._lists.around(root), "cell": self._above["cell"][root]}
            yield Code(
                [row for row in rows if self.survey.is_text[row]], text, listings.language(root), **place
            )
