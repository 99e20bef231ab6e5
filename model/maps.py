"""What the convolutional network reads and writes. Nothing here needs torch."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..data.channels import SHRINK
from .columns import Columns, Named
from .outputs import CLASSES

STRIDE = 4  # view pixels to one cell of the maps that training makes
CELL = SHRINK * STRIDE  # CSS pixels to one such cell
MULTIPLE = 32  # the network's input is padded to a multiple of this
REACH = 32  # cells; the distance to a block's side is told up to here
_TILE, _OVERLAP = 2048, 256  # view pixels

# All are logits but the sides.
MAPS = Columns(
    {
        "joined": 2,  # a vertical (0) or horizontal (1) cut through this cell would split a block
        "content": 5,  # the cell holds text, a link, an image, a control, a heading
        "sides": 4,  # log(1 + distance in cells) to the block's left, top, right and bottom
        **CLASSES,
        "frame": 1,  # the share of the cell that is not the page, but a browser's bars or a desktop
    }
)


class Maps(NamedTuple):
    named: Named  # each [rows, columns, width] of probabilities; the sides stay as they are
    cell: int  # CSS pixels


def window(planes: np.ndarray, top: int, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The network's two inputs for `rows` of a view's `planes` from `top`, padded with zeros to that size.

    The second says where the window lies: its top, and the view's height and width, in view pixels.
    """
    part = planes[top : top + rows, :columns]
    padded = np.zeros((rows, columns, planes.shape[2]), np.uint8)
    padded[: part.shape[0], : part.shape[1]] = part
    return padded, np.array([top, *planes.shape[:2]], np.float32)


def round_up(size: int) -> int:
    return -(-size // MULTIPLE) * MULTIPLE


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: np.ndarray, axis: int = -1) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis, keepdims=True))
    return odds / odds.sum(axis, keepdims=True)


def run_tiled(
    network: Callable[..., np.ndarray], planes: np.ndarray, channels: Columns = MAPS, cell: int = CELL
) -> Maps:
    """The maps of a whole view. A tall one is run in overlapping tiles, to bound memory."""
    (height, width), stride = planes.shape[:2], cell // SHRINK
    parts = []
    for start in range(0, height, _TILE):
        top, stop = max(start - _OVERLAP, 0), min(start + _TILE, height)
        rows = round_up(min(stop + _OVERLAP, height) - top)
        tile, place = window(planes, top, max(rows, 2 * MULTIPLE), max(round_up(width), 2 * MULTIPLE))
        output = network(tile[None], place[None])[0]
        parts.append(output[:, (start - top) // stride : -((top - stop) // stride), : -(-width // stride)])
    output, named = np.concatenate(parts, 1, dtype=np.float32), {}
    for name, at in channels.items():
        part = output[at]
        part = softmax(part, 0) if name in CLASSES else part if name == "sides" else sigmoid(part)
        named[name] = part.transpose(1, 2, 0)
    return Maps(named, cell)
