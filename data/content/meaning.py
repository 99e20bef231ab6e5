"""What each node means to a reader: a word, one whole thing such as a formula, or nothing."""

from functools import cached_property

import numpy as np

from ..boxes import union
from ..nodes import IMAGE_TAGS
from ..traits import Trait
from . import clutter, media
from .formulas import formulas
from .listings import CODE_TAGS, Listings
from .parts import Span
from .raised import shifts
from .reach import Reach
from .survey import Survey

_STRUCK_TAGS = ("s", "del", "strike")


def _crossed_out(survey: Survey) -> np.ndarray:
    """[N] the prices through whose middle a `::before` or `::after` draws a line."""
    nodes = survey.nodes
    drawn = (nodes.background[:, 3] > 0) | nodes.border.any(1)
    found = []
    for row in np.flatnonzero(nodes.is_tag({"::before", "::after"}) & nodes.visible & drawn).tolist():
        price = survey.parent[row]
        if not 0 < survey.mass[price] < 20 or not any(map(str.isdigit, survey.words(price))):
            continue
        inner = slice(price, survey.end[price])
        if not len(texts := nodes.box[inner][nodes.characters[inner] > 0]):
            continue
        (left, top, right, bottom), line = union(texts).tolist(), nodes.box[row].tolist()
        slack, margin = (right - left) / 4, (bottom - top) / 4
        spans = abs(line[0] - left) < slack and abs(line[2] - right) < slack
        if spans and top + margin < line[1] and line[3] < bottom - margin:
            found.append(price)
    return survey.mask(found)


class Meaning:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        nodes, is_tag = survey.nodes, survey.nodes.is_tag
        self.reach = reach = Reach(survey)
        self.things: dict[int, Span] = {}  # by the row at which each is read
        self.wholes: dict[int, Span] = {}  # the same, by the subtree that each stands for
        self.is_block = reach.is_block
        self.taken = np.zeros(len(nodes), bool)  # [N] the nodes in those subtrees
        found = reach.found
        holds = survey.holding(found)
        for rows, text in formulas(survey):
            last = rows[-1]
            scripted = survey.tag[last] == "script" and holds[survey.parent[last]] and len(rows) == 1
            if scripted or any(holds[row] for row in rows):
                self._add(Span(text, rows[0], literal=True), rows, apart=text.startswith("$$"))
        for span in media.embeds(survey, found):
            self._add(span, [span.row], apart=True)
        for span in (*media.checkboxes(survey, reach), *media.icons(survey, found)):
            self._add(span, [span.row], apart=False)
        found = found & ~self.taken
        self.listings = Listings(survey, found, self.is_block)
        self.is_block[self.listings.roots] = True
        silent = survey.mask(
            [*clutter.permalinks(survey, found), *self.listings.furniture, *reach.folds.teasers]
        )
        silent |= media.ornaments(survey)
        found &= ~survey.within(silent | is_tag({"rt", "rp", "rtc"}))
        # [N] the words, white space, line breaks, pictures and things that are read.
        self.leaves = found & (survey.is_text | is_tag({"br", *IMAGE_TAGS})) | survey.mask(self.things)

        self.tabs: dict[int, str] = {}  # the name of each tab, by the first row of its panel that is read
        spare = clutter.expanders(survey, found) + clutter.share_bars(survey)
        for panel, tab in reach.folds.panels.items():
            inner, named = slice(panel, survey.end[panel]), slice(tab, survey.end[tab])
            said = np.flatnonzero(self.leaves[inner] & (survey.mass[inner] > 0))
            # An accordion may call its questions tabs, and they are in their place already.
            between = slice(named.stop, panel)
            in_place = tab < panel and not (self.leaves[between] & (survey.length[between] > 0)).any()
            if tab >= 0 and len(said) and not in_place:
                words = np.flatnonzero(found[named] & (survey.length[named] > 0)) + tab
                self.tabs[panel + int(said[0])] = " ".join(map(survey.words, words.tolist()))
                spare.append(tab)
        self.spare = survey.within(survey.mask(spare))  # [N] controls, which are read where nothing else is
        self.struck = is_tag(_STRUCK_TAGS) | nodes.has(Trait.STRUCK) | _crossed_out(survey)
        self.raised, self.lowered = shifts(survey)

    @cached_property
    def styled(self) -> np.ndarray:
        """[N] the traits that CSS starts at each element and its tag does not: what raw HTML must be told."""
        nodes = self.survey.nodes
        parent, is_tag = nodes.parent, nodes.is_tag
        inherited = Trait.LINES | Trait.VERBATIM | Trait.MONOSPACE | Trait.ICON_FONT | Trait.UNSELECTABLE
        traits = nodes.traits & ~nodes.traits[parent] & int(inherited)
        traits[self.survey.within(is_tag({"pre"}))] &= int(Trait.UNSELECTABLE)
        traits[is_tag(CODE_TAGS)] &= int(inherited & ~Trait.MONOSPACE)
        unmarked = np.array(["marker" not in own for own in nodes.attributes])
        for trait, marked in (
            (Trait.STRUCK, self.struck & ~is_tag(_STRUCK_TAGS)),
            (Trait.RAISED, self.raised & ~is_tag({"sup"})),
            (Trait.LOWERED, self.lowered & ~is_tag({"sub"})),
            (Trait.UNNUMBERED, nodes.has(Trait.UNNUMBERED) & unmarked & is_tag({"ol"})[parent]),
        ):
            traits[marked] |= int(trait)
        return traits * ~self.survey.is_text

    def _add(self, span: Span, rows: list[int], apart: bool) -> None:
        """Read `span` in place of the sibling subtrees at `rows`, with whichever block shows their start."""
        start, stop = rows[0], self.survey.end[rows[-1]]
        if self.taken[start:stop].any():
            return
        nodes = self.survey.nodes
        shows = (nodes.visible[start:stop] & (self.survey.length[start:stop] > 0)) | nodes.is_image[
            start:stop
        ]
        row = start + int(shows.argmax())
        self.things[row] = self.wholes[start] = span._replace(row=row)
        self.taken[start:stop] = True
        self.is_block[start + 1 : stop] = False
        self.is_block[start] = apart or (self.is_block[start] and self.survey.tag[start] == "div")
