"""The lists and quotations around a node, with the numbers that the page shows."""

import re

from ..traits import Trait
from .parts import Container, integer
from .survey import Survey, tidy

_DEEPEST = 8  # Markdown parsers give up on much more
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        strict=True,
    )
)


class Lists:
    def __init__(self, survey: Survey, nearest: list[int]) -> None:
        """`nearest` is the closest list item or quotation around each row."""
        self.survey, self._nearest = survey, nearest
        self._numbers: dict[int, int] = {}
        self._chains: dict[int, tuple[Container, ...]] = {-1: ()}

    def around(self, row: int) -> tuple[Container, ...]:
        """Outermost first."""
        parent, nearest = self.survey.parent, self._nearest
        unknown = [nearest[row]]
        while unknown[-1] not in self._chains:
            unknown.append(nearest[parent[unknown[-1]]] if unknown[-1] else -1)
        chain = self._chains[unknown.pop()]
        for inner in reversed(unknown):
            chain = self._chains[inner] = (*chain, self._container(inner))[:_DEEPEST]
        return chain

    def _container(self, row: int) -> Container:
        survey, parent = self.survey, self.survey.parent[row]
        if survey.tag[row] != "li":
            return Container(row, parent, "> ")
        shown = tidy(survey.get(row, "marker"))
        if not shown and survey.tag[parent] == "ol" and not survey.nodes.traits[row] & Trait.UNNUMBERED:
            shown = _written(self._number(row), survey.get(row, "type") or survey.get(parent, "type")) + "."
        if match := re.fullmatch(r"([0-9]{1,9})[.)]?", shown):
            return Container(row, parent, f"{int(match[1])}. ")
        return Container(row, parent, "- ", shown + " " if shown else "")

    def _number(self, row: int) -> int:
        if row not in self._numbers:
            survey, parent = self.survey, self.survey.parent[row]
            hidden = survey.undisplayed if not survey.undisplayed[row] else survey.nodes.has(Trait.HIDDEN)
            items = [
                one
                for one in survey.children(parent)
                if survey.tag[one] == "li" and (one == row or not hidden[one])
            ]
            step = -1 if "reversed" in survey.attributes[parent] else 1
            number = integer(survey.get(parent, "start"), len(items) if step < 0 else 1)
            for item in items:
                number = self._numbers[item] = integer(survey.get(item, "value"), number)
                number += step
        return self._numbers[row]


def _written(number: int, kind: str) -> str:
    """`number` as a list of the given `type` shows it."""
    if kind not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    text = ""
    if kind in "aA":
        while number:
            number, letter = divmod(number - 1, 26)
            text = chr(ord("a") + letter) + text
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        text += letters * count
    return text.upper() if kind.isupper() else text
