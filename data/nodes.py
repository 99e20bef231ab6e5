"""The table of a page's DOM nodes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from .boxes import NOWHERE
from .tree import Tree

TEXT = "#text"
IMAGE_TAGS = frozenset({"img", "svg", "video", "canvas", "object", "embed"})
FRAME_TAGS = frozenset({"iframe", "frame"})
CONTROL_TAGS = frozenset({"input", "button", "select", "textarea", "audio", "progress", "meter"})
HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

# Each column's dtype (None for a list) and its value where a source does not know it.
_COLUMNS: dict[str, tuple[type | None, Any]] = {
    "parent": (np.int32, -1),
    "tag": (None, "div"),
    "xpath": (None, ""),
    "host": (np.int32, -1),
    "box": (np.float32, (0, 0, 0, 0)),
    "visible": (np.bool_, True),
    "text": (None, ""),
    "attributes": (None, {}),
    "display": (None, "block"),
    "position": (None, "static"),
    "floating": (np.bool_, False),
    "rtl": (np.bool_, False),
    "font_size": (np.float32, 16),
    "font_weight": (np.int16, 400),
    "color": (np.uint8, (0, 0, 0, 255)),
    "background": (np.uint8, (0, 0, 0, 0)),
    "background_image": (np.bool_, False),
    "border": (np.float32, (0, 0, 0, 0)),
    "traits": (np.uint32, 0),
}


@dataclass(frozen=True, eq=False, repr=False)
class Nodes:
    """Elements and text nodes as parallel arrays, in preorder of the tree as it is rendered.

    Row 0 is the root element. The content of a frame or shadow root hangs under its host.
    """

    parent: np.ndarray  # [N] row of the parent; -1 for the root
    tag: list[str]  # lower-case local name, "#text", or "::before" and "::after" for generated content
    xpath: list[str]  # within the node's own document or shadow root; "" for generated content
    host: np.ndarray  # [N] row of the frame or shadow host that `xpath` starts from; -1 in the main document
    box: np.ndarray  # [N, 4] the node's own box in page pixels, cut to what is not clipped away
    visible: np.ndarray  # [N] whether that box can be seen; a descendant may be visible when this is not
    text: list[str]  # of a text node, with its white space as in the source
    attributes: list[dict[str, str]]  # descriptive ones only, as `kept_attributes` has them
    display: list[str]  # CSS value; "none" where nothing is rendered, "inline" for text
    position: list[str]  # CSS value
    floating: np.ndarray  # [N]
    rtl: np.ndarray  # [N]
    font_size: np.ndarray  # [N] pixels
    font_weight: np.ndarray  # [N] 100 to 900
    color: np.ndarray  # [N, 4] RGBA
    background: np.ndarray  # [N, 4] RGBA, the node's own
    background_image: np.ndarray  # [N]
    border: np.ndarray  # [N, 4] widths in pixels: left, top, right, bottom
    traits: np.ndarray  # [N] bits of `Trait`: what its style means for a reader

    @classmethod
    def from_columns(cls, **columns: Any) -> Self:
        """Build the table from lists or arrays. All columns but `parent` have a neutral default."""
        count = len(columns["parent"])
        table: dict[str, Any] = {}
        for name, (dtype, default) in _COLUMNS.items():
            if (values := columns.get(name)) is None:
                values = np.full((count, *np.shape(default)), default, dtype) if dtype else [default] * count
            if len(values) != count:
                raise ValueError(f"column {name} has {len(values)} rows, not {count}")
            table[name] = list(values) if dtype is None else np.asarray(values, dtype)
        parent = table["parent"]
        if count == 0 or parent[0] != -1 or ((parent < 0) | (parent >= np.arange(count)))[1:].any():
            raise ValueError("the nodes are not one tree in document order")
        return cls(**table)

    def to_columns(self) -> dict[str, list[Any]]:
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: values if isinstance(values, list) else values.tolist() for name, values in columns.items()
        }

    def __len__(self) -> int:
        return len(self.parent)

    def is_tag(self, tags: Iterable[str]) -> np.ndarray:
        """[N] whether each node has one of `tags`."""
        names, codes = self._tag_codes
        wanted = np.zeros(len(names), bool)
        for tag in tags:
            if tag in names:
                wanted[names[tag]] = True
        return wanted[codes]

    def has(self, traits: int) -> np.ndarray:
        """[N] whether each node has any of `traits`."""
        return self.traits & int(traits) != 0

    def inside(self, tags: Iterable[str]) -> np.ndarray:
        """[N] whether each node, or an ancestor of it, has one of `tags`."""
        return self.tree.spread(self.is_tag(tags), np.logical_or)

    def find(self, xpath: str, within: Sequence[str] = ()) -> int | None:
        """The row at `xpath`, reached through the hosts at the XPaths `within`."""
        row: int | None = -1
        for path in (*within, xpath):
            row = self._rows.get((row, path))
            if row is None:
                break
        return row

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.parent)

    @cached_property
    def characters(self) -> np.ndarray:
        """[N] length of each visible text node, with white space collapsed; 0 for other nodes."""
        counts = np.zeros(len(self), np.int64)
        rows = np.flatnonzero(self.visible & self.is_tag({TEXT}))
        counts[rows] = [len(" ".join(self.text[row].split())) for row in rows.tolist()]
        return counts

    @cached_property
    def is_image(self) -> np.ndarray:
        """[N] visible pictures."""
        return self.visible & self.is_tag(IMAGE_TAGS)

    @cached_property
    def extent(self) -> np.ndarray:
        """[N, 4] bounding box of each node and its visible descendants; `NOWHERE` if nothing shows."""
        return self.tree.bounds(np.where(self.visible[:, None], self.box, NOWHERE))

    @cached_property
    def faces(self) -> np.ndarray:
        """[N, 4] where each node is to the eye: its box, or its extent if that box is inline or unseen."""
        boxed = self.visible & np.array([display != "inline" for display in self.display])
        return np.where(boxed[:, None], self.box, self.extent)

    @cached_property
    def shown(self) -> np.ndarray:
        """[N] whether the node or a descendant is visible."""
        return np.isfinite(self.extent[:, 0])

    @cached_property
    def _tag_codes(self) -> tuple[dict[str, int], np.ndarray]:
        codes = {tag: code for code, tag in enumerate(set(self.tag))}
        return codes, np.fromiter(map(codes.__getitem__, self.tag), np.intp, len(self))

    @cached_property
    def _rows(self) -> dict[tuple[int, str], int]:
        return {key: row for row, key in enumerate(zip(self.host.tolist(), self.xpath, strict=True))}
