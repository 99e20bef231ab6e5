"""Which units of a page are its listing: the items of the chosen blocks, less related ones."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from ..data.boxes import sizes
from ..data.content.reader import meaning_of, readable
from ..data.content.records import SPONSORED
from ..data.nodes import HEADING_TAGS, Nodes
from .selection import Selection

_RELATED = re.compile(
    r"\W*((related|similar)(?! (search|keyword|categor|tag|topic|quer))\b|more like this|see also"
    r"|recommended (for you|products|articles)|you (may|might|could) (also )?(like|enjoy|be interested)"
    r"|(customers|people|others) (also|who)\b|recently viewed|frequently bought|we also recommend"
    r"|ähnliche (?!such)|das könnte|kunden kauften|zuletzt angesehen|prodotti correlati"
    r"|vous aimerez|(produits|articles) (similaires|associés)"
    r"|también te puede|(productos|artículos) (relacionados|similares)"
    r"|相关(文章|推荐|商品)|猜你喜欢|関連(商品|記事))",
    re.I,
)
_LONGEST_HEADING = 70  # characters
_BETWEEN = 40  # characters, such as "See all", that may stand between a heading and its first item


class Listing:
    """`units` has the rows of each, in order, and `sponsored` the first rows of those under such a label."""

    def __init__(self, selection: Selection) -> None:
        self.nodes = nodes = selection.nodes
        self._survey = meaning_of(nodes).survey
        found = [
            (entry, selection.rows(entry, item)) for entry in selection.entries for item in entry.block.items
        ]
        units = [sorted(rows) for _, rows in found if rows]
        self._taken = self._survey.within(self._survey.mask([row for rows in units for row in rows]))
        # Blocks that were asked for by role or by a lower importance are given as they are.
        is_main = selection.filter.min_importance == 3 and not selection.filter.roles
        closed = [row for entry in selection.entries if entry.block.items for row in selection.rows(entry)]
        units = list(self._completed(units, closed if is_main else [0]))
        self._starts = sorted(rows[0] for rows in units)
        related = self._under(_RELATED.match) if is_main else set()
        self.units = [rows for rows in units if rows[0] not in related]
        self.sponsored = self._under(SPONSORED.fullmatch)
        if len(self.sponsored) == len(units):  # that was the label of an advert above the list
            self.sponsored = set()
        self.sponsored |= {min(rows) for entry, rows in found if rows and entry.block.role == "advertisement"}

    def _completed(self, units: list[list[int]], closed: list[int]) -> Iterator[list[int]]:
        """`units` and their twins that are out of view, or that show outside the subtrees `closed`."""
        nodes, survey = self.nodes, self._survey
        families: dict[tuple[int, str], list[int]] = defaultdict(list)
        for first, *others in units:
            families[survey.parent[first], nodes.tag[first]] += [] if others else [first]
        free = readable(nodes) & ~survey.holding(self._taken)
        free &= ~(nodes.shown & survey.within(survey.mask(closed)))
        placed: dict[int, list[int]] = {}  # by the row of a unit: that row among its twins
        for (parent, tag), members in families.items():
            if len(members := sorted(members)) < 2:
                continue
            tally = Counter(shape for row in members for shape in _shapes(nodes, row))
            usual = {shape for shape, count in tally.items() if 2 * count > len(members)}
            width = sizes(nodes.box[members[0]])[0]
            for row in survey.children(parent):
                if nodes.tag[row] == tag and free[row] and survey.mass[row]:
                    own = _shapes(nodes, row)
                    fits = not nodes.shown[row] or abs(sizes(nodes.box[row])[0] - width) <= 2
                    if fits and len(own & usual) >= 0.6 * len(own | usual):
                        host = members[max(bisect_left(members, row) - 1, 0)]
                        placed.setdefault(host, [host]).append(row)
                        self._taken[row : survey.end[row]] = True
        for rows in units:
            yield from ([row] for row in sorted(placed[rows[0]])) if rows[0] in placed else [rows]

    def _under(self, matches: Callable[[str], object]) -> set[int]:
        """The first rows of the units that follow a heading whose words `matches` takes."""
        nodes, survey, starts = self.nodes, self._survey, self._starts
        outside = nodes.characters * ~self._taken
        passed = outside.cumsum()
        headings = np.flatnonzero(nodes.is_tag(HEADING_TAGS) & nodes.shown & ~self._taken)
        found: set[int] = set()
        for row in np.flatnonzero(
            (outside > 0) & (outside < _LONGEST_HEADING) & ~nodes.inside({"h1"})
        ).tolist():
            at = bisect_left(starts, row)
            if (
                at == len(starts)
                or passed[starts[at]] - passed[row] > _BETWEEN
                or not matches(survey.words(row))
            ):
                continue
            section = row
            while survey.end[section] <= starts[at]:
                section = survey.parent[section]
            stop = min([survey.end[section], *headings[np.searchsorted(headings, row) :][:1].tolist()])
            found.update(starts[at : bisect_left(starts, stop)])
        return found


def _shapes(nodes: Nodes, root: int) -> set[tuple[str, int]]:
    """The tags in a subtree, each with its depth."""
    inner = slice(root, nodes.tree.end[root])
    return set(zip(nodes.tag[inner], nodes.tree.depth[inner].tolist(), strict=True))
