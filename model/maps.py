"""What the convolutional network reads and writes. Nothing here needs torch."""

from collections.abc import Callable

import numpy as np

from ..data.channels import SHRINK
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES

STRIDE = 4  # view pixels to one cell of the maps
CELL = SHRINK * STRIDE  # CSS pixels to one cell
MULTIPLE = 32  # the network's input is padded to a multiple of this
REACH = 32  # cells; the distance to a block's side is told up to here
_TILE, _OVERLAP = 2048, 256  # view pixels

# The channels of the maps. All are logits but SIDES.
JOINED = slice(0, 2)  # a vertical (0) or horizontal (1) cut through this cell would split a block
CONTENT = slice(2, 7)  # the cell holds text, a link, an image, a control, a heading
SIDES = slice(7, 11)  # log(1 + distance in cells) to the block's left, top, right and bottom
ROLE = slice(11, 11 + len(BLOCK_ROLES))
IMPORTANCE = slice(ROLE.stop, ROLE.stop + 3)
REGION = slice(IMPORTANCE.stop, IMPORTANCE.stop + len(REGION_ROLES))
MAPS = REGION.stop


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


def chances(output: np.ndarray) -> np.ndarray:
    """A [MAPS, rows, columns] output as [rows, columns, MAPS] probabilities; SIDES stay as they are."""
    values = output.astype(np.float32)
    values[: CONTENT.stop] = sigmoid(values[: CONTENT.stop])
    for part in (ROLE, IMPORTANCE, REGION):
        values[part] = softmax(values[part], 0)
    return np.ascontiguousarray(values.transpose(1, 2, 0))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: np.ndarray, axis: int = -1) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis, keepdims=True))
    return odds / odds.sum(axis, keepdims=True)


def run_tiled(network: Callable[[np.ndarray, np.ndarray], np.ndarray], planes: np.ndarray) -> np.ndarray:
    """The `chances` of a whole view. A tall one is run in overlapping tiles, to bound memory."""
    height, width = planes.shape[:2]
    parts = []
    for start in range(0, height, _TILE):
        top, stop = max(start - _OVERLAP, 0), min(start + _TILE, height)
        rows = round_up(min(stop + _OVERLAP, height) - top)
        tile, place = window(planes, top, max(rows, 2 * MULTIPLE), max(round_up(width), 2 * MULTIPLE))
        output = network(tile[None], place[None])[0]
        parts.append(output[:, (start - top) // STRIDE : -((top - stop) // STRIDE), : -(-width // STRIDE)])
    return chances(np.concatenate(parts, 1))
