"""A page as every method sees it, and the folder that stores one."""

import gzip
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from .errors import PagecutError, first_problem
from .files import write_files
from .images import read_image
from .nodes import Nodes

CAPTURE_VERSION = 1
CAPTURE_FILE = "capture.json"


@dataclass(eq=False, repr=False)
class Page:
    """A screenshot and, unless it came bare, its DOM nodes in the same pixels."""

    screenshot: np.ndarray  # [height, width, 3] uint8 RGB
    nodes: Nodes | None = None
    source: str = ""  # the input as it was named
    url: str = ""  # the page's own address, where known
    title: str = ""
    scale: float = 1.0  # screenshot pixels to one CSS pixel
    warnings: list[str] = field(default_factory=list)  # ways in which the capture is incomplete
    sheets: list[str] = field(default_factory=list)  # its linked CSS, if that was asked for; never saved

    @property
    def width(self) -> int:
        return self.screenshot.shape[1]

    @property
    def height(self) -> int:
        return self.screenshot.shape[0]

    def __repr__(self) -> str:
        return f"Page({self.source!r}, {self.width} x {self.height}, {len(self.nodes or ())} nodes)"

    def require_nodes(self, purpose: str) -> Nodes:
        """The nodes, or an error saying that `purpose` cannot work from a bare screenshot."""
        if self.nodes is None:
            raise PagecutError(
                f"{self.source}: {purpose} needs the page's DOM, and this is a bare screenshot"
            )
        return self.nodes

    def save(self, folder: str | Path) -> None:
        """Write a capture folder, which `load` reads without a browser."""
        write_files(Path(folder), self.files())

    def files(self) -> dict[str, bytes]:
        """The files of a capture folder, in the order of writing: a folder that has the last is whole."""
        _, png = cv2.imencode(".png", cv2.cvtColor(self.screenshot, cv2.COLOR_RGB2BGR))
        files = {"screenshot.png": png.tobytes()}
        if self.nodes is not None:
            files["nodes.json.gz"] = gzip.compress(json.dumps(self.nodes.to_columns()).encode(), 3, mtime=0)
        facts = {name: getattr(self, name) for name in ("source", "url", "title", "scale", "warnings")}
        header = {"version": CAPTURE_VERSION, "has_nodes": self.nodes is not None, **facts}
        return files | {CAPTURE_FILE: json.dumps(header, indent=1).encode()}

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        folder = Path(folder)
        try:
            facts = json.loads((folder / CAPTURE_FILE).read_bytes())
            if (version := facts.pop("version")) != CAPTURE_VERSION:
                raise PagecutError(f"{folder}: capture format {version} needs a newer pagecut")
            nodes = None
            if facts.pop("has_nodes"):
                columns = json.loads(gzip.decompress((folder / "nodes.json.gz").read_bytes()))
                nodes = Nodes.from_columns(**columns)
            return cls(read_image(folder / "screenshot.png", stored=True), nodes, **facts)
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
            raise PagecutError(f"{folder}: not a readable capture folder ({first_problem(error)})") from error
