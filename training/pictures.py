"""Pictures of what the dense network is given, is asked for, and says."""

import cv2
import numpy as np
from torch import Tensor

from ..model import maps
from ..model.columns import Named


def draw_batch(batch: Named, output: Tensor | None = None) -> np.ndarray:
    """An RGB picture with a row for each crop: image, edges, DOM channels, target, and `output` if given."""
    rows = []
    for index, planes in enumerate(batch["planes"]):
        image, dom = planes[..., :3], planes[..., 4:]
        panels = [image, np.dstack([255 - planes[..., 3]] * 3), np.maximum(dom[..., :3], dom[..., 6:7] // 2)]
        panels.append(_tinted(image, batch["joined"][index].astype(np.float32)))
        if output is not None:
            panels.append(
                _tinted(image, maps.sigmoid(output[index, maps.MAPS["joined"]].float().cpu().numpy()))
            )
        rows.append(
            np.hstack([np.pad(panel, ((3, 3), (3, 3), (0, 0)), constant_values=128) for panel in panels])
        )
    return np.vstack(rows)


def _tinted(image: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """`image`, blue where it is inside a block."""
    inside = cv2.resize(joined.mean(0), image.shape[1::-1], interpolation=cv2.INTER_NEAREST)[..., None] * 0.55
    return (image * (1 - inside) + np.array([30, 110, 255]) * inside).astype(np.uint8)
