"""Which boxes lie at a point."""

import numpy as np
import shapely

_MOST_PAIRS = 2_000_000  # beyond which the remaining points count as free
_BATCH = 200  # points


def boxes_at(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """[2, P] the index of each of `points` [M, 2] with that of each of `boxes` [K, 4] that holds it."""
    index = shapely.STRtree(np.asarray(shapely.box(*boxes.T)))
    found, count = [np.zeros((2, 0), np.int64)], 0
    for start in range(0, len(points), _BATCH):
        point, box = index.query(np.asarray(shapely.points(points[start : start + _BATCH])))
        found.append(np.stack([start + point, box]))
        if (count := count + len(point)) > _MOST_PAIRS:
            break
    return np.concatenate(found, 1)
