"""The result of every method: regions that hold blocks."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from .content.metadata import Metadata, rendered_metadata
from .files import read_json
from .page import Page

REGION_ROLES = ("header", "main", "sidebar", "footer", "overlay")
BLOCK_ROLES = (
    *("logo", "navigation", "search", "hero", "title", "text", "media", "cards", "links", "table"),
    *("form", "comments", "advertisement", "notice", "actions"),
)

Box = tuple[int, int, int, int]  # left, top, right, bottom
MultiPolygon = list[list[list[tuple[int, int]]]]  # polygons, closed rings (the outer first), points


def rectangle(box: Box) -> MultiPolygon:
    left, top, right, bottom = box
    return [[[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]]]


class Locator(BaseModel):
    """Where a DOM node is. For a text node, `css` selects its parent."""

    xpath: str
    css: str = ""
    # The frames and shadow hosts on the way to the node, outermost first.
    within: list["Locator"] = Field(default=[], exclude_if=lambda hosts: not hosts)


class Item(BaseModel):
    """One of a block's repeated units, such as a card, a result, a row or a comment."""

    box: Box
    nodes: list[Locator] = []
    text: str = ""


class Control(BaseModel):
    """Something to press, choose or type in."""

    box: Box
    nodes: list[Locator] = []
    text: str = ""
    role: str  # as ARIA names it
    name: str = ""  # the accessible name
    url: str = ""  # where a link leads
    state: list[str] = []  # such as "checked" or "filled"; never what was typed
    off_screen: bool = False
    covered: bool = False


class Block(BaseModel):
    """A part of the page that belongs together. Methods that know no role or importance leave them None."""

    role: str | None = Field(default=None, json_schema_extra={"enum": [*BLOCK_ROLES, None]})
    # 1 noise, 2 useful, 3 what the page is about
    importance: int | None = Field(default=None, json_schema_extra={"enum": [1, 2, 3, None]})
    score: float = 1.0
    box: Box
    polygon: MultiPolygon
    nodes: list[Locator] = []
    text: str = ""
    items: list[Item] = []
    controls: list[Control] = []


class Region(BaseModel):
    role: str | None = Field(default=None, json_schema_extra={"enum": [*REGION_ROLES, None]})
    box: Box
    polygon: MultiPolygon
    blocks: list[Block]


class Segmentation(BaseModel):
    """Regions and their blocks, both in reading order, in pixels of the page's screenshot."""

    model_config = ConfigDict(arbitrary_types_allowed=True, serialize_by_alias=True, validate_by_name=True)

    version: Literal[1] = Field(default=1, alias="schema")
    source: str = ""
    url: str = ""
    title: str = ""
    metadata: Metadata = Metadata()
    width: int
    height: int
    warnings: list[str] = []
    regions: list[Region]
    # The page that was segmented, which most export formats need. It is not saved.
    page: SkipJsonSchema[Page | None] = Field(default=None, exclude=True, repr=False)

    @classmethod
    def of(cls, page: Page, regions: list[Region]) -> Self:
        facts = {
            name: getattr(page, name) for name in ("source", "url", "title", "width", "height", "warnings")
        }
        metadata = Metadata() if page.nodes is None else rendered_metadata(page.nodes, page.url, page.title)
        return cls(regions=regions, page=page, metadata=metadata, **facts)

    @property
    def blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region.blocks]

    def to_json(self) -> str:
        return self.model_dump_json()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return read_json(Path(path), cls, "a readable segmentation")
