"""The blocks of a segmentation that are to be exported."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..data.content.ocr.transcript import Transcript, with_text
from ..data.content.parts import Part
from ..data.content.reader import read
from ..data.errors import PagecutError
from ..data.locators import resolve
from ..data.nodes import Nodes
from ..data.page import Page
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES, Block, Item, Region, Segmentation

CHUNK_SIZE = 2000  # characters
_LEAST_CHUNK_SIZE = 20


class Filter:
    """Keeps blocks that have one of `roles`, or lie in a region that has, and at least `min_importance`."""

    def __init__(
        self,
        roles: str | Iterable[str] | None = None,
        min_importance: int | None = None,
        chunk_size: int | None = None,
    ) -> None:
        self.roles = split_names(roles or (), (*BLOCK_ROLES, *REGION_ROLES), "role")
        if min_importance not in (None, 1, 2, 3):
            raise PagecutError(f"the least importance must be 1, 2 or 3, not {min_importance}")
        self.min_importance = min_importance
        self.chunk_size = checked_chunk_size(chunk_size)

    def keeps(self, region: Region, block: Block) -> bool:
        if self.roles and block.role not in self.roles and region.role not in self.roles:
            return False
        return (block.importance or 1) >= (self.min_importance or 1)

    def select(self, segmentation: Segmentation, usual_importance: int | None = None) -> "Selection":
        """`usual_importance` applies where nothing was asked for; if no block reaches it, the best do."""
        blocks = segmentation.blocks
        highest = max((block.importance or 0 for block in blocks), default=0)
        named = any(part.role for part in (*segmentation.regions, *blocks))
        if blocks and ((self.roles and not named) or ((self.min_importance or 1) > 1 and not highest)):
            raise PagecutError(
                f"{segmentation.source}: this method gives no roles or importance to choose by"
            )
        if usual_importance and highest and not self.roles and self.min_importance is None:
            return Selection(segmentation, Filter(None, min(usual_importance, highest), self.chunk_size))
        return Selection(segmentation, self)


class Entry(NamedTuple):
    number: int  # the block's place in the whole page, from 1: the same in every format, under any filter
    region: Region
    block: Block


@dataclass(frozen=True)
class Selection:
    """What a format's module is given."""

    whole: Segmentation
    filter: Filter

    @cached_property
    def every_entry(self) -> list[Entry]:
        pairs = ((region, block) for region in self.whole.regions for block in region.blocks)
        return [Entry(number, *pair) for number, pair in enumerate(pairs, 1)]

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.every_entry if self.filter.keeps(entry.region, entry.block)]

    @cached_property
    def groups(self) -> list[tuple[Region, list[Entry]]]:
        """The regions that keep a block, each with its chosen blocks."""
        groups = [
            (region, [entry for entry in self.entries if entry.region is region])
            for region in self.whole.regions
        ]
        return [group for group in groups if group[1]]

    @cached_property
    def kept(self) -> Segmentation:
        """The segmentation without the blocks that were not chosen."""
        regions = [
            region.model_copy(update={"blocks": [entry.block for entry in entries]})
            for region, entries in self.groups
        ]
        return self.whole.model_copy(update={"regions": regions})

    @property
    def page(self) -> Page:
        if self.whole.page is None:
            raise PagecutError(f"{self.whole.source}: this format needs the page; set the result's `page`")
        return self.whole.page

    @property
    def nodes(self) -> Nodes:
        """The page's DOM, or else what OCR makes of the chosen blocks."""
        return self._transcript.nodes if self.page.nodes is None else self.page.nodes

    @cached_property
    def _transcript(self) -> Transcript:
        # A title heads what follows it, even where it was not chosen.
        blocks = [
            block
            for _, region, block in self.every_entry
            if block.role == "title" or self.filter.keeps(region, block)
        ]
        return Transcript(self.page, self.whole, blocks)

    def worded(self) -> "Selection":
        """The same choice, in which the blocks of a bare screenshot have their text too."""
        if self.page.nodes is not None:
            return self
        return Selection(with_text(self.whole, self._transcript), self.filter)

    def rows(self, entry: Entry, item: Item | None = None) -> list[int]:
        """The subtrees of a block in `nodes`, or those of one of its items."""
        if self.page.nodes is None:
            return self._transcript.rows(entry.block, item)
        return resolve(self.nodes, (item or entry.block).nodes)

    def content(self, entry: Entry) -> list[Part]:
        return read(self.nodes, self.rows(entry))

    @property
    def parts(self) -> list[Part]:
        """The content of all the chosen blocks."""
        return [part for entry in self.entries for part in self.content(entry)]

    @property
    def header(self) -> dict[str, int | str]:
        """The fields that open a record of one of pagecut's own formats."""
        return {"schema": 1, "source": self.whole.source, "url": self.whole.url, "title": self.whole.title}


def checked_chunk_size(size: int | None) -> int:
    if size is not None and (not isinstance(size, int) or size < _LEAST_CHUNK_SIZE):
        raise PagecutError(f"the chunk size must be a whole number from {_LEAST_CHUNK_SIZE} up, not {size!r}")
    return size or CHUNK_SIZE


def split_names(names: str | Iterable[str], known: tuple[str, ...], kind: str) -> tuple[str, ...]:
    """The distinct names in a list or a comma-separated string, all of which must be `known`."""
    joined = names if isinstance(names, str) else ",".join(names)
    chosen = tuple(dict.fromkeys(filter(None, map(str.strip, joined.split(",")))))
    for name in chosen:
        if name not in known:
            raise PagecutError(f"no {kind} is called {name!r}; choose from {', '.join(known)}")
    return chosen
