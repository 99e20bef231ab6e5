"""Accessible names, after W3C's Accessible Name and Description Computation, but with no field's value."""

from collections import defaultdict

import numpy as np

from ..content.reach import Reach
from ..content.survey import tidy
from ..traits import Trait
from .roles import FIELD_ROLES, FORM_TAGS, role_of

_LONGEST = 1000  # characters; a link may hold a whole article
_BUTTON_NAMES = {"submit": "Submit", "reset": "Reset", "button": ""}


def caption(tag: str, own: dict[str, str]) -> str:
    """The words that an `input` button shows."""
    kind = own.get("type", "").lower()
    return tidy(own.get("value", _BUTTON_NAMES[kind])) if tag == "input" and kind in _BUTTON_NAMES else ""


class AccessibleNames:
    def __init__(self, reach: Reach) -> None:
        self._survey = survey = reach.survey
        nodes = survey.nodes
        self._host = nodes.host.tolist()
        self._boxless, self._invisible = reach.boxless.tolist(), nodes.has(Trait.INVISIBLE).tolist()
        self._apart = (survey.is_block | survey.is_inline_box | nodes.is_tag({"br"})).tolist()
        self._by_id: dict[tuple[int, str], int] = {}  # an id holds within its document or shadow root
        for row, own in enumerate(survey.attributes):
            if "id" in own:
                self._by_id.setdefault((self._host[row], own["id"]), row)
        self.labels: dict[int, list[int]] = defaultdict(list)  # by the row of their field
        fields = np.array([row for row in survey.rows(FORM_TAGS) if survey.get(row, "type") != "hidden"], int)
        for label in survey.rows({"label"}):
            if "for" in survey.attributes[label]:
                field = self._by_id.get((self._host[label], survey.get(label, "for")), -1)
            else:
                first, last = np.searchsorted(fields, (label, survey.end[label]))
                field = int(fields[first]) if first < last else -1
            if field >= 0 and survey.tag[field] in FORM_TAGS:
                self.labels[field].append(label)
        self._said: dict[int, str] = {}  # by the rows that name others

    def of(self, row: int, role: str) -> str:
        survey = self._survey
        own, is_field = survey.attributes[row], role in FIELD_ROLES
        ids = own.get("aria-labelledby", "").split()
        namers = [self._by_id[key] for name in ids if (key := (self._host[row], name)) in self._by_id]
        # A list that is drawn by a script may be labelled by its own choice.
        namers = [one for one in namers if not (is_field and row < one < survey.end[row])]
        name = (
            self._joined(namers)
            or tidy(own.get("aria-label", ""))
            or self._joined(self.labels.get(row, []))
            or caption(survey.tag[row], own)
            or tidy(own.get("alt", ""))
            or ("" if is_field else self._content(row))
            or tidy(own.get("title", ""))
            or tidy(own.get("placeholder", ""))
        )
        return name[:_LONGEST]

    def _joined(self, rows: list[int]) -> str:
        for row in rows:
            if row not in self._said:
                self._said[row] = tidy(self._survey.get(row, "aria-label")) or (
                    "" if self._is_field(row) else self._content(row)
                )
        return " ".join(filter(None, map(self._said.__getitem__, rows)))

    def _is_field(self, row: int) -> bool:
        return role_of(self._survey.tag[row], self._survey.attributes[row]) in FIELD_ROLES

    def _content(self, root: int) -> str:
        """What a screen reader finds in a subtree. A hidden one that names another is read whole."""
        survey, texts = self._survey, self._survey.nodes.text
        shown = not (self._boxless[root] or self._invisible[root])
        pieces: list[str] = []
        closing: list[int] = []  # where the boxes around `row` end
        row, length = root + 1, 0
        while row < survey.end[root] and length < _LONGEST:
            while closing and closing[-1] <= row:
                closing.pop()
                pieces.append(" ")
            own, tag = survey.attributes[row], survey.tag[row]
            hidden = shown and tag != "br" and (self._boxless[row] or self._invisible[row])
            if hidden or own.get("aria-hidden") == "true" or (own and self._is_field(row)):
                row = survey.end[row]
                continue
            if own and (label := own.get("aria-label") or own.get("alt") or self._title(row)):
                pieces.append(f" {label} ")
                row = survey.end[row]
                continue
            if self._apart[row]:
                closing.append(survey.end[row])
            pieces.append(" " if self._apart[row] else texts[row])
            length += survey.length.item(row)
            row += 1
        return tidy("".join(pieces))

    def _title(self, row: int) -> str:
        """The tooltip of an element that says nothing else."""
        survey = self._survey
        silent = survey.mass[row] == (survey.tag[row] == "img") and "alt" not in survey.attributes[row]
        return survey.get(row, "title") if silent else ""
