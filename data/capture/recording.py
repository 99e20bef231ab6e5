"""What the browser hands over, and the Page that is made of it without the browser."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np


class CaptureError(Exception):
    """Why a page cannot be captured. The caller adds the input's name."""


class DomPosition(NamedTuple):
    """Where a node is in the DOM, which differs from the rendered tree around shadow roots."""

    parent: int  # backend id of its parent, or of the host if it is at the top of a shadow root
    position: int  # among the siblings of its name, from 1
    tops_shadow: bool


class Tile(NamedTuple):
    """A piece of the screenshot. The numbers are page pixels, whatever the image's own size."""

    left: int
    top: int
    width: int
    height: int
    image: bytes = b""  # PNG or JPEG


class Screen(NamedTuple):
    """What the reader had in view before the page was spread out for its picture. In page pixels."""

    height: float
    scrolled: float = 0
    pane: list[float] | None = None  # the box of the element that was scrolled, if the window was not
    grown: float = 0  # by which that element was made taller


@dataclass
class Dump:
    """The documents of one renderer process. Nodes are keyed by their backend ids."""

    snapshot: dict[str, Any]  # the reply to DOMSnapshot.captureSnapshot
    places: dict[int, DomPosition] = field(default_factory=dict)  # empty without shadow roots
    closed_roots: dict[int, str] = field(default_factory=dict)  # shadow roots, with the id of their frame
    # The element that holds each frame: the frame's id, and its content box as fractions of its border box.
    owners: dict[int, tuple[str, list[float]]] = field(default_factory=dict)
    # By frame id, the boxes of the frames that hold a document of another origin.
    foreign: dict[str, list[float]] = field(default_factory=dict)


@dataclass
class Recording:
    width: int
    height: int
    window_width: float  # with its scroll bar, if it has one
    tiles: list[Tile]  # later ones cover earlier ones
    dumps: list[Dump]  # the main frame's first
    colours: dict[str, list[int]]  # RGBA of the CSS colours that are not written as rgb()
    unrendered: dict[str, str]  # by XPath, the style of folded elements, for which the snapshot has none
    url: str
    title: str
    borrowed: bool  # the user's own tab, where they may have typed
    warnings: list[str]
    screen: Screen
    viewport: bool = False  # only what was on the screen
    sheets: list[str] = field(default_factory=list)

    def screenshot(self) -> np.ndarray:
        picture = np.empty((self.height, self.width, 3), np.uint8)
        for left, top, width, height, image in self.tiles:
            pixels = cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_COLOR)
            if pixels is None:
                raise CaptureError("the browser gave no screenshot")
            cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, pixels)
            if pixels.shape[:2] != (height, width):  # half scale, or the pixels of a device
                how = cv2.INTER_AREA if pixels.shape[1] > width + 2 else cv2.INTER_NEAREST
                pixels = cv2.resize(pixels, (width, height), interpolation=how)
            picture[top : top + height, left : left + width] = pixels[
                : self.height - top, : self.width - left
            ]
        return picture
