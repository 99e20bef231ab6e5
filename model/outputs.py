"""What the node head writes for each node of a skeleton."""

import numpy as np

from ..data.segmentation import BLOCK_ROLES, REGION_ROLES
from .columns import Columns

CLASSES = {"role": len(BLOCK_ROLES), "importance": 3, "region": len(REGION_ROLES)}
ANCHORS = 7  # for each side of a node
# All are logits but the distances.
OUTPUTS = Columns(
    {
        "cut": 1,  # a block ends between this node and the sibling before it
        "split": 1,  # the node holds parts of more than one block
        "keep": 1,  # the node is in some block
        "padding": 4,  # `squash` of how far its block reaches past its content: left, top, right, bottom
        **CLASSES,
        # For ink, in place of the padding: the anchor of each side, and the `squash` of how far past it.
        "anchor_odds": 4 * ANCHORS,
        "anchor_offset": 4 * ANCHORS,
    }
)

OUTWARD = np.array([-1, -1, 1, 1], np.float32)


def fineness_of(granularity: float) -> float:
    """How far the head is to go from the usual style of labelling, at 0.5, to the finer one, at 0.75."""
    return min(max(4 * granularity - 2, 0), 1)


def squash(pixels: np.ndarray) -> np.ndarray:
    """A signed distance on a scale where 10 px is about 0.5 and 1,000 px about 3."""
    return np.arcsinh(pixels / 8) / 2


def unsquash(values: np.ndarray) -> np.ndarray:
    return np.sinh(values * 2) * 8
