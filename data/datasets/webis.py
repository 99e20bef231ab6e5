"""The formats of Webis-WebSeg-20 (Kiesel et al. 2020): segmentation files, page folders and folds."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field, PositiveInt

from ..blocks import region_of
from ..errors import PagecutError, first_problem
from ..files import write_atomic
from ..images import read_image
from ..nodes import HEADING_TAGS, TEXT, Nodes
from ..page import Page
from ..segmentation import Block, Segmentation

TRUTH_FILE = "ground-truth.json"
NODES_FILE = "nodes.csv"
TEXTS_FILE = "nodes-texts.csv"
SCREENSHOT_FILE = "screenshot.png"

# The data set records no styles, so nodes get those of a browser's defaults.
_INLINE = frozenset(
    {TEXT, "a", "abbr", "b", "big", "br", "button", "cite", "code", "em", "font", "i", "img", "input"}
    | {"label", "mark", "q", "s", "select", "small", "span", "strong", "sub", "sup", "svg", "time", "tt", "u"}
)
_DISPLAY = {"td": "table-cell", "th": "table-cell", "li": "list-item"} | dict.fromkeys(_INLINE, "inline")
_BOLD = HEADING_TAGS | {"b", "strong", "th"}

_Coordinate = Annotated[float, Field(gt=-1e7, lt=1e7)]


class SegmentationFile(BaseModel):
    """Named segmentations of one page. A segment nests as `Block.polygon` does."""

    id: str | int
    height: PositiveInt
    width: PositiveInt
    segmentations: dict[str, list[list[list[list[tuple[_Coordinate, _Coordinate]]]]]]

    def named(self, source: str) -> dict[str, Segmentation]:
        """Each segmentation as one region. Points are rounded to pixels, as the official scripts do."""
        found = {}
        for name, segments in self.segmentations.items():
            blocks = []
            for segment in segments:
                polygon = [[[(round(x), round(y)) for x, y in ring] for ring in part] for part in segment]
                if points := [point for part in polygon for ring in part for point in ring]:
                    xs, ys = zip(*points, strict=True)
                    blocks.append(Block(box=(min(xs), min(ys), max(xs), max(ys)), polygon=polygon))
            regions = [region_of(blocks)] if blocks else []
            found[name] = Segmentation(source=source, width=self.width, height=self.height, regions=regions)
        return found


def to_webis(segmentations: Segmentation | Mapping[str, Segmentation], page_id: str | None = None) -> str:
    """The JSON of one segmentation, called `pagecut`, or of several of one page, by name.

    The id is by default the name of the source: `000123` for the folder or `000123/screenshot.png`.
    """
    named = {"pagecut": segmentations} if isinstance(segmentations, Segmentation) else segmentations
    first = next(iter(named.values()))
    if page_id is None:
        source = Path(first.source)
        page_id = source.parent.name if source.name == SCREENSHOT_FILE else source.name
    segments = {name: [block.polygon for block in one.blocks] for name, one in named.items()}
    content = {"id": page_id or "page", "height": first.height, "width": first.width}
    return json.dumps(content | {"segmentations": segments}, separators=(",", ":"))


class NodeTable(NamedTuple):
    """The rows of `nodes.csv`, joined to those of `nodes-texts.csv`."""

    xpath: list[str]
    box: np.ndarray  # [N, 4]
    text: list[str]
    characters: np.ndarray | None  # [N] as the data set counted them; None without the file of texts

    @property
    def tag(self) -> list[str]:
        return [_tag(xpath) for xpath in self.xpath]


def is_page_folder(path: Path) -> bool:
    return (path / NODES_FILE).is_file()


def edges_file(folder: Path, kind: str) -> Path:
    """Where the picture of `edges-fine` or `edges-coarse` is."""
    return folder / f"screenshot-{kind}.png"


def read_nodes(folder: Path) -> NodeTable:
    path = folder / NODES_FILE
    try:
        rows = _read_csv(path)
        if not all(xpaths := [row["xpath"].strip() for row in rows]):
            raise ValueError("a row has no xpath")
        boxes = np.array([[float(row[side]) for side in ("left", "top", "right", "bottom")] for row in rows])
        if not np.isfinite(boxes).all():
            raise ValueError("a coordinate is not a number")
        boxes, path = boxes.reshape(-1, 4), folder / TEXTS_FILE
        if not path.exists():
            return NodeTable(xpaths, boxes, [""] * len(xpaths), None)
        texts = {row["xpath"].strip(): (row["text"], int(row["ncharacter"])) for row in _read_csv(path)}
    except (OSError, ValueError, KeyError, csv.Error) as error:
        cause = f"no column {error}" if isinstance(error, KeyError) else first_problem(error)
        raise PagecutError(f"{path}: not a readable table of nodes ({cause})") from error
    joined = [texts.get(xpath, ("", 0)) for xpath in xpaths]
    return NodeTable(xpaths, boxes, [text for text, _ in joined], np.array([count for _, count in joined]))


def read_page(path: Path) -> Page:
    """A page folder. Its XPaths stay the data set's own: upper case, counting rendered siblings only."""
    warnings = []
    if (path / SCREENSHOT_FILE).exists() or not (edges := edges_file(path, "edges-fine")).exists():
        screenshot = read_image(path / SCREENSHOT_FILE)
    else:
        screenshot = 255 - read_image(edges)
        warnings.append(f"there is no {SCREENSHOT_FILE}, so {edges.name} stands in for it")
    return Page(screenshot, _tree(read_nodes(path)), source=str(path), warnings=warnings)


def write_page(page: Page, folder: Path, edges: Mapping[str, np.ndarray]) -> None:
    """Write a page folder, with a picture for each kind of `edges`."""
    nodes = page.require_nodes("a Webis page folder")
    pictures = {edges_file(folder, kind): mask != 0 for kind, mask in edges.items()}
    for path, pixels in (pictures | {folder / SCREENSHOT_FILE: page.screenshot}).items():
        Image.fromarray(pixels).save(png := io.BytesIO(), "PNG", compress_level=3)
        write_atomic(path, png.getvalue())
    # Paths count the shown siblings, and run on through frames and shadow roots.
    xpaths, seen = {-1: ""}, {}
    for row in np.flatnonzero(nodes.shown).tolist():
        parent, tag = int(nodes.parent[row]), nodes.tag[row]
        seen[parent, tag] = seen.get((parent, tag), 0) + 1
        xpaths[row] = f"{xpaths[parent]}/{'text()' if tag == TEXT else tag.upper()}[{seen[parent, tag]}]"
    rows = np.flatnonzero(nodes.visible).tolist()
    boxes = nodes.box.round().astype(int)[:, [0, 3, 2, 1]].tolist()
    texts = [
        (xpaths[row], int(nodes.characters[row]), " ".join(nodes.text[row].split()))
        for row in np.flatnonzero(nodes.characters).tolist()
    ]
    _write_csv(folder / TEXTS_FILE, ("xpath", "ncharacter", "text"), texts)
    header = ("left", "bottom", "right", "top", "xpath")
    _write_csv(folder / NODES_FILE, header, ((*boxes[row], xpaths[row]) for row in rows))


def read_folds(path: Path) -> dict[str, int]:
    """The fold of each page id, from lines `<fold> <id>`."""
    try:
        lines = [line.split(maxsplit=1) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
        if not lines:
            raise ValueError("it is empty")
        return {page_id.strip(): int(fold) for fold, page_id in lines}
    except (OSError, ValueError) as error:
        raise PagecutError(f"{path}: not lines of `<fold> <id>` ({first_problem(error)})") from error


def write_folds(path: Path, folds: Mapping[str, int]) -> None:
    write_atomic(path, "".join(f"{fold} {page_id}\n" for page_id, fold in folds.items()))


def _read_csv(path: Path) -> list[dict[str, str]]:
    content = path.read_text("utf-8-sig", "replace")
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))  # one text node can be a whole book
    if not (header := content.lstrip().partition("\n")[0]):
        raise ValueError("it is empty")
    delimiter = max(",;\t", key=header.count)  # a spreadsheet saves with its own
    rows = csv.reader(io.StringIO(content), delimiter=delimiter)
    names, *rows = (row for row in rows if "".join(row).strip())
    names = [name.strip().lower() for name in names]
    return [dict.fromkeys(names, "") | dict(zip(names, row, strict=False)) for row in rows]


def _write_csv(path: Path, header: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> None:
    csv.writer(table := io.StringIO(), lineterminator="\n").writerows([header, *rows])
    write_atomic(path, table.getvalue())


def _tag(xpath: str) -> str:
    name = xpath.rpartition("/")[2].partition("[")[0].lower()
    return TEXT if name == "text()" else name


def _tree(table: NodeTable) -> Nodes:
    """The tree that the XPaths spell out. Ancestors that the table lacks join it, as invisible."""
    root = "/HTML[1]"
    children: dict[str, list[str]] = {root: []}
    for xpath in table.xpath:
        below: list[str] = []
        while xpath and xpath not in children:
            children[xpath], below, xpath = below, [xpath], xpath.rpartition("/")[0]
        children[xpath or root] += below
    order, parent, stack = [], [], [(root, -1)]
    while stack:
        xpath, above = stack.pop()
        stack += [(child, len(order)) for child in reversed(children[xpath])]
        order.append(xpath)
        parent.append(above)
    row_of = {xpath: row for row, xpath in enumerate(table.xpath)}
    rows = [row_of.get(xpath, -1) for xpath in order]
    boxes, texts = np.vstack([table.box, np.zeros(4)])[rows], [*table.text, ""]
    tags = [_tag(xpath) for xpath in order]
    nodes = Nodes.from_columns(
        parent=parent,
        tag=tags,
        xpath=order,
        box=boxes,
        visible=(boxes[:, 2:] > boxes[:, :2]).all(axis=1),
        text=[texts[row] for row in rows],
        display=[_DISPLAY.get(tag, "block") for tag in tags],
    )
    nodes.font_weight[nodes.inside(_BOLD)] = 700
    return nodes
