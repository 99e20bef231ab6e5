"""The things on a page that BCubed counts: pixels, edges, nodes and characters."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

import cv2
import numpy as np
import shapely

from ..data.boxes import areas
from ..data.datasets import webis
from ..data.errors import PagecutError
from ..data.images import read_image
from ..data.nodes import IMAGE_TAGS, TEXT
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..export.selection import split_names
from .bcubed import Groups, distinct_rows
from .geometry import boxes_within, count_marks, cut_up, require_size

KINDS = ("pixels", "edges-fine", "edges-coarse", "nodes", "chars")
# As in Webis-WebSeg-20: the blur in pixels, and the upper threshold as a share of the strongest gradient.
_CANNY = {"edges-fine": (1, 0.02), "edges-coarse": (5, 0.16)}
EDGE_KINDS = tuple(_CANNY)
# Two renderings of one saved page can differ by a few lines; more means another layout.
_RENDERING_SLACK = 0.02
_NEEDS = {
    "nodes": f"the page's DOM or {webis.NODES_FILE}",
    "chars": f"the page's DOM, or {webis.NODES_FILE} and {webis.TEXTS_FILE}",
}


def kinds_in(names: str | Iterable[str]) -> tuple[str, ...]:
    """The kinds of element in a list, or in a string with commas."""
    return split_names(names, KINDS, "kind of element")


def find_edges(screenshot: np.ndarray, kind: str) -> np.ndarray:
    """[height, width] Canny edges, non-zero on an edge."""
    sigma, upper = _CANNY[kind]
    # 12 bits keep faint gradients through the blur, and leave Sobel's sums room in 16.
    grey = cv2.GaussianBlur(cv2.cvtColor(screenshot, cv2.COLOR_RGB2GRAY).astype(np.int16) * 16, (0, 0), sigma)
    dx, dy = cv2.Sobel(grey, cv2.CV_16S, 1, 0), cv2.Sobel(grey, cv2.CV_16S, 0, 1)
    strongest = float(cv2.magnitude(dx.astype(np.float32), dy.astype(np.float32)).max())
    return cv2.Canny(dx, dy, 0.01 * strongest, upper * strongest, L2gradient=True)


@dataclass(eq=False)
class Elements:
    """What is known of one page. With only a size, pixels alone can be counted."""

    source: str
    width: int
    height: int
    edges: dict[str, Callable[[], np.ndarray]] = field(default_factory=dict)  # by kind, as `find_edges` gives
    boxes: np.ndarray | None = None  # [N, 4] of the visible nodes
    characters: np.ndarray | None = None  # [N]
    content: np.ndarray | None = None  # [M, 4] boxes of text and images
    slack: float = 0  # the share by which a segmentation's height may differ from the page's
    _marks: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, page: Page | Self) -> Self:
        if not isinstance(page, Page):
            return page
        elements = cls(page.source, page.width, page.height, slack=_RENDERING_SLACK)
        elements.edges = {kind: partial(find_edges, page.screenshot, kind) for kind in EDGE_KINDS}
        if (nodes := page.nodes) is not None:
            boxes = nodes.box.round().astype(np.float64)  # as blocks are rounded
            seen = nodes.visible & (areas(boxes) > 0)
            elements.boxes, elements.characters = boxes[seen], nodes.characters[seen]
            elements.content = boxes[seen & ((nodes.characters > 0) | nodes.is_image)]
        return elements

    @classmethod
    def of_webis(cls, folder: str | Path, width: int, height: int) -> Self:
        """Whatever a Webis page folder holds, exactly as the data set recorded it."""

        def picture(path: Path, kind: str) -> np.ndarray:
            pixels = read_image(path)
            pixels = find_edges(pixels, kind) if path.name == webis.SCREENSHOT_FILE else pixels[..., 0]
            if pixels.shape != (height, width):
                size = " x ".join(map(str, pixels.shape[::-1]))
                raise PagecutError(f"{path}: the picture is {size}, but the page is {width} x {height}")
            return pixels

        folder = Path(folder)
        elements = cls(str(folder), width, height)
        for kind in EDGE_KINDS:
            paths = (webis.edges_file(folder, kind), folder / webis.SCREENSHOT_FILE)
            if path := next(filter(Path.exists, paths), None):
                elements.edges[kind] = partial(picture, path, kind)
        if webis.is_page_folder(folder):
            table = webis.read_nodes(folder)
            elements.boxes, elements.characters = table.box, table.characters
            elements.content = table.box[[tag == TEXT or tag in IMAGE_TAGS for tag in table.tag]]
        return elements

    @property
    def kinds(self) -> list[str]:
        """The kinds that can be counted."""
        known = {"pixels": True, "nodes": self.boxes is not None, "chars": self.characters is not None}
        return [kind for kind in KINDS if known.get(kind, kind in self.edges)]

    def require(self, kinds: Sequence[str]) -> None:
        for kind in kinds_in(kinds):
            if kind not in self.kinds:
                needed = _NEEDS.get(kind, f"a screenshot or screenshot-{kind}.png")
                raise PagecutError(f"{self.source}: counting {kind} needs {needed}")

    def require_size(self, segmentation: Segmentation) -> None:
        require_size(segmentation, self.source, self.width, self.height, self.slack)

    def groups(
        self, segments: np.ndarray, kinds: Sequence[str], tolerance: float = 0
    ) -> Iterator[tuple[str, Groups]]:
        """Each kind's elements, grouped by the `segments` that hold them.

        A node may stick out of a segment by `tolerance` pixels.
        """
        self.require(kinds)
        if flat := [kind for kind in kinds if kind == "pixels" or kind in EDGE_KINDS]:
            pieces = cut_up(segments)
            # As in the official scripts, an edge on a border counts on both sides of it.
            grown = shapely.buffer(pieces.shapes, 1, quad_segs=2) if flat != ["pixels"] else pieces.shapes
            for kind in flat:
                if kind == "pixels":
                    yield kind, Groups(pieces.member, shapely.area(pieces.shapes))
                else:
                    yield kind, Groups(pieces.member, count_marks(grown, self._edge_pixels(kind), self.width))
        if self.boxes is not None and (boxed := [kind for kind in kinds if kind not in flat]):
            if tolerance:
                segments = shapely.buffer(segments, tolerance, join_style="mitre")
            member, index = distinct_rows(boxes_within(segments, self.boxes))
            for kind in boxed:
                yield kind, Groups(member, np.bincount(index, self.characters if kind == "chars" else None))

    def _edge_pixels(self, kind: str) -> np.ndarray:
        if kind not in self._marks:
            self._marks[kind] = np.flatnonzero(self.edges[kind]() != 0)
        return self._marks[kind]
