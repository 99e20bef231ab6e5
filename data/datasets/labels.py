"""Labelled pages: a folder with `labels.json` beside a saved page or a capture."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, FiniteFloat

from ..blocks import block_from_box, block_from_nodes, region_of
from ..errors import PagecutError
from ..files import read_json
from ..locators import xpath_step, xpath_steps
from ..nodes import Nodes
from ..page import Page
from ..segmentation import BLOCK_ROLES, REGION_ROLES, Block, Segmentation

LABELS_FILE = "labels.json"


def _one_of(roles: tuple[str, ...]) -> AfterValidator:
    def check(role: str) -> str:
        if role not in roles:
            raise ValueError(f"{role!r} is not one of {', '.join(roles)}")
        return role

    return AfterValidator(check)


class LabelledBlock(BaseModel):
    role: Annotated[str, _one_of(BLOCK_ROLES)] | None = None
    source_role: str | None = None  # a data set's own name for the block's type
    importance: Literal[1, 2, 3] | None = None
    items: int | None = None  # how many repeated units it shows, where they were counted
    nodes: list[str]  # the label itself: paths in the page's light DOM
    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None  # fonts move it

    def rows(self, nodes: Nodes) -> list[int]:
        """The rows of this block's nodes that are shown in a capture."""
        paths = ("".join(xpath_step(*step) for step in xpath_steps(path)) for path in self.nodes)
        return sorted(row for row in map(nodes.find, paths) if row is not None and nodes.shown[row])


class LabelledRegion(BaseModel):
    role: Annotated[str, _one_of(REGION_ROLES)] | None = None
    source_role: str | None = None
    blocks: list[LabelledBlock]


class Labels(BaseModel):
    version: Literal[1] = 1
    url: str = ""
    site: str = ""  # pages of one site are never split between training and validation
    labelled_by: str = ""
    complete: bool = True  # if not, content in no block is unlabelled rather than background
    width: int = 1366
    regions: list[LabelledRegion]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return read_json(folder / LABELS_FILE, cls, "readable labels")

    def on(self, page: Page) -> Segmentation:
        """The true segmentation of a capture of the labelled page, with boxes derived from its nodes."""
        regions = []
        for region in self.regions:
            blocks = [block for label in region.blocks if (block := _block(label, page))]
            if blocks:
                regions.append(region_of(blocks, region.role))
        return Segmentation.of(page, regions)


def _block(label: LabelledBlock, page: Page) -> Block | None:
    facts = {"role": label.role, "importance": label.importance}
    if page.nodes is None:
        return block_from_box(np.array(label.box), **facts) if label.box else None
    rows = label.rows(page.nodes)
    return block_from_nodes(page.nodes, rows, **facts) if rows else None


def labelled_folders(root: Path) -> list[Path]:
    """The labelled pages in or under `root`."""
    folders = sorted(path.parent for path in root.rglob(LABELS_FILE))
    if not folders:
        cause = f"holds no {LABELS_FILE}" if root.is_dir() else "no such folder"
        raise PagecutError(f"{root}: {cause}")
    return folders
