"""What the node head writes for each node of a skeleton."""

import numpy as np

from ..data.segmentation import BLOCK_ROLES, REGION_ROLES
from .columns import Columns

CLASSES = {"role": len(BLOCK_ROLES), "importance": 3, "region": len(REGION_ROLES)}
# All are logits but the padding.
OUTPUTS = Columns(
    {
        "cut": 1,  # a block ends between this node and the sibling before it
        "split": 1,  # the node holds parts of more than one block
        "keep": 1,  # the node is in some block
        "padding": 4,  # `squash` of how far its block reaches past its content: left, top, right, bottom
        **CLASSES,
        "style": 1,  # the page is like those whose labels have no roles, and are often cut finer
    }
)

OUTWARD = np.array([-1, -1, 1, 1], np.float32)


def squash(pixels: np.ndarray) -> np.ndarray:
    """A signed distance on a scale where 10 px is about 0.5 and 1,000 px about 3."""
    return np.arcsinh(pixels / 8) / 2


def unsquash(values: np.ndarray) -> np.ndarray:
    return np.sinh(values * 2) * 8
