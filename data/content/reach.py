"""What a reader can get to: what shows, what can be scrolled to and what can be unfolded."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from ..leaves import content_nodes
from ..nodes import IMAGE_TAGS
from ..traits import Trait
from .folds import Folds
from .survey import BLOCK_TAGS, CELL_TAGS, Survey

_NEVER_SHOWN = ("head", "title", "noscript", "noembed", "noframes", "datalist", "script", "style", "template")
_WITH_FALLBACK = ("video", "audio", "canvas", "object", "iframe")


class Reach:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        nodes, is_text = survey.nodes, survey.is_text
        is_tag, parent = nodes.is_tag, nodes.parent
        seen = nodes.visible | nodes.has(Trait.SCROLLED)
        self.boxless = ~is_text & ~survey.holding(seen | (~is_text & ~survey.undisplayed))
        hidden = self._hidden(survey.holding(seen))
        self.folds = Folds(survey, seen, hidden)
        hidden[self.folds.opened] = False
        self.unfolded = survey.within(survey.mask(self.folds.roots))
        self.blocked = survey.within(hidden)

        # Long lines of code and far columns of a table, whatever cuts them off.
        shown = survey.holding(nodes.visible)
        wide = (is_tag({"pre"}) & shown) | (is_tag(CELL_TAGS) & ~shown & nodes.visible[parent])
        aside = ~shown & (self.placed | is_tag({"button", "::before", "::after"}))
        reached = self.unfolded | (survey.within(wide) & is_text & ~survey.within(aside))
        found = seen | (reached & ~self.blocked) | self._lazy_pictures(shown)
        illegible = nodes.has(Trait.ILLEGIBLE)
        found &= ~(is_text & (illegible | illegible[parent] | (survey.length == 0)))
        holds = survey.holding(found)
        between = (is_text & (survey.length == 0)) | is_tag({"br"})
        between &= ~survey.within(~holds & (hidden | aside | survey.undisplayed) & ~is_tag({"br"}))
        self.found = found | (between & ~(is_tag({"br"}) & hidden))  # [N] the nodes that are read themselves

    @cached_property
    def placed(self) -> np.ndarray:
        """[N] the nodes that are out of the flow."""
        return np.array([position in ("absolute", "fixed") for position in self.survey.nodes.position])

    @property
    def is_block(self) -> np.ndarray:
        """[N] the nodes that start a line, or will once they are unfolded."""
        nodes = self.survey.nodes
        would = nodes.has(Trait.BLOCK) | (nodes.is_tag(BLOCK_TAGS) & ~nodes.has(Trait.INLINE))
        return self.survey.is_block | (would & self.boxless & self.unfolded & ~self.blocked)

    def _hidden(self, holds_seen: np.ndarray) -> np.ndarray:
        """[N] the nodes that hide themselves and all in them. A closed `details` is not among them."""
        survey, boxless = self.survey, self.boxless
        nodes, parent = survey.nodes, survey.nodes.parent
        shut = nodes.is_tag({"details"})
        hidden = nodes.has(Trait.HIDDEN) | nodes.is_tag({*_NEVER_SHOWN, "dialog"})
        hidden |= nodes.is_tag(_WITH_FALLBACK)[parent] & ~nodes.is_tag({"html"})
        for row in np.flatnonzero(~holds_seen & ~survey.is_text).tolist():
            if "hidden" in survey.attributes[row]:
                hidden[row] = True
        for row in np.flatnonzero(boxless & ~boxless[parent]).tolist():
            above = survey.parent[row]
            hidden[row] |= not shut[above] and survey.get(above, "hidden") != "until-found"
        return hidden & ~holds_seen

    def _lazy_pictures(self, shown: np.ndarray) -> np.ndarray:
        """[N] pictures that have no size, or are faded out, until a script loads them."""
        survey = self.survey
        unseen = survey.nodes.is_tag({"img"}) & ~shown & ~survey.undisplayed & shown[survey.nodes.parent]
        rows = np.flatnonzero(unseen & survey.nodes.has(Trait.COMPUTED)).tolist()
        return survey.mask([row for row in rows if survey.get(row, "data-src")])

    def guests(self, events: np.ndarray, things: np.ndarray) -> dict[int, list[int]]:
        """Subtrees that are read and yet in no block, as they show no text or picture, by their hosts.

        A host is the shown text or picture that such a subtree is read with. `events` [N] are the leaves
        that are read, and `things` [N] those of them that stand for a subtree.
        """
        survey, nodes = self.survey, self.survey.nodes
        outside = events & (things | (~nodes.visible & (survey.mass > 0)))
        if not outside.any():
            return {}
        content = content_nodes(nodes)
        holds = survey.holding(content)
        hosts = np.flatnonzero(content)
        best = np.flatnonzero(content & events & (survey.is_text | nodes.is_tag(IMAGE_TAGS)))
        panels = {survey.parent[row]: row for row in self.folds.panels if holds[row]}
        found = defaultdict(list)
        for row in np.flatnonzero(survey.holding(outside) & ~holds & holds[nodes.parent]).tolist():
            around = survey.parent[row]
            if row in self.folds.panels:
                around = panels.get(around, around)
            for choice in (best, hosts):
                first, at, last = np.searchsorted(choice, (around, row, survey.end[around])).tolist()
                if first < last:
                    found[int(choice[min(max(at - 1, first), last - 1)])].append(row)
                    break
        return dict(found)
