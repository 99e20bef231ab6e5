"""The result of `diff`, and how a change finds its block."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from ..data.blocks import whole_pixels
from ..data.boxes import areas, intersection
from ..data.locators import resolve
from ..data.segmentation import Box, Segmentation
from ..export.selection import Entry, Filter, Selection

Kind = Literal["added", "removed", "changed", "moved"]


class Side(BaseModel):
    """What a change covers in one version: a block, or a part of one."""

    box: Box
    text: str
    block: int | None  # its number in that version's segmentation, from 1


class Edit(BaseModel):
    """Words, a link's target or a picture's address, before and after. Either may be ""."""

    what: Literal["words", "link", "picture"]
    old: str
    new: str


class Stretch(NamedTuple):
    """A piece of a changed text in both versions."""

    old: str
    new: str
    same: bool


class Change(BaseModel):
    kind: Kind
    role: str | None
    region: str | None
    importance: int | None
    old: Side | None
    new: Side | None
    edits: list[Edit] = []
    context: str = ""  # how the item or section starts that a short changed text belongs to
    stretches: list[Stretch] = Field(default=[], exclude=True, repr=False)


class Diff(BaseModel):
    """The changes from one version of a page to another, from the top of the page down."""

    version: Literal[1] = Field(default=1, serialization_alias="schema")
    changes: list[Change]
    warnings: list[str] = []
    # There is no `old` when `update` stores the first version.
    old: Segmentation | None = Field(default=None, exclude=True, repr=False)
    new: Segmentation = Field(exclude=True, repr=False)

    def to_json(self) -> str:
        return json.dumps(self.model_dump(by_alias=True))


class Spot(NamedTuple):
    """A side of a change, with its block."""

    box: np.ndarray
    text: str
    entry: Entry | None

    @property
    def side(self) -> Side:
        return Side(box=whole_pixels(self.box), text=self.text, block=self.entry and self.entry.number)


def change_of(kind: Kind, old: Spot | None, new: Spot | None) -> Change:
    """Where the two versions' blocks differ in importance, the higher one counts, so that nothing is lost."""
    entries = [spot.entry for spot in (new, old) if spot and spot.entry]
    entry = max(entries, key=lambda entry: entry.block.importance or 0, default=None)
    return Change(
        kind=kind,
        role=entry and entry.block.role,
        region=entry and entry.region.role,
        importance=entry and entry.block.importance,
        old=old and old.side,
        new=new and new.side,
    )


class Blocks:
    """Finds the block that a node or a box belongs to."""

    def __init__(self, result: Segmentation) -> None:
        self._page = result.page
        self._entries = Selection(result, Filter()).every_entry
        self._boxes = np.array([entry.block.box for entry in self._entries], np.float64).reshape(-1, 4)

    def at(self, box: np.ndarray) -> Entry | None:
        """The block that covers most of `box`, or else the nearest; of two such, the smaller."""
        if not self._entries:
            return None
        common = intersection(self._boxes, box)
        gaps = np.maximum(common[:, :2] - common[:, 2:], 0).sum(1)
        return self._entries[np.lexsort((areas(self._boxes), gaps, -areas(common)))[0]]

    def holding(self, rows: Sequence[int], box: np.ndarray) -> Entry | None:
        """The most important block of those that hold `rows`, or else the one at `box`."""
        held = [
            self._entries[owner] for owner in dict.fromkeys(self._owners[list(rows)].tolist()) if owner >= 0
        ]
        return max(held, key=lambda entry: entry.block.importance or 0) if held else self.at(box)

    @cached_property
    def _owners(self) -> np.ndarray:
        assert self._page is not None
        nodes = self._page.require_nodes("finding a node's block")
        owners = np.full(len(nodes), -1)
        roots = [
            (row, i) for i, entry in enumerate(self._entries) for row in resolve(nodes, entry.block.nodes)
        ]
        for row, owner in sorted(roots):  # an inner block comes later
            owners[row : nodes.tree.end[row]] = owner
        return owners
