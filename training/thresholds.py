"""The last step of training: fitting the decoder's thresholds and calibration on held-out sites."""

import logging

import numpy as np

from ..model.declaration import Thresholds
from ..model.maps import sigmoid
from .scores import Prediction, mean_scores

FEWEST_SITES = 15
_CHOICES = {"reluctance": (-1, -0.5, 0, 0.5, 1), "cohesion": (0, 1, 2, 3.5, 5), "rise": (0, 0.25, 0.5)}
_GAIN = 0.002  # a smaller gain in the summed scores is noise
_log = logging.getLogger(__name__)


def fit_thresholds(predictions: list[Prediction], start: Thresholds) -> Thresholds:
    """`predictions` are of one kind of skeleton. With too few sites among them, `start` stays."""
    if len({prediction.site for prediction in predictions}) < FEWEST_SITES:
        _log.info("Fewer than %d sites validate, so the decoder keeps its thresholds", FEWEST_SITES)
        return start
    best, reached = start, mean_scores(predictions, start).sum()
    for name in ("cohesion", "rise", "reluctance"):
        for value in _CHOICES[name]:
            tried = best.model_copy(update={name: value})
            if (score := mean_scores(predictions, tried).sum()) > reached + _GAIN:
                best, reached = tried, score
    raw = best.model_copy(update={"slope": 1, "offset": 0})
    slope, offset = platt_scaling(*np.vstack([prediction.score(raw).blocks for prediction in predictions]).T)
    return best.model_copy(update={"slope": round(slope, 3), "offset": round(offset, 3)})


def platt_scaling(scores: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    """Logistic regression of `right` on the logit of `scores`, by Newton's method, with a weak prior at 0."""
    x, fitted = np.column_stack([np.log(scores / (1 - scores)), np.ones(len(scores))]), np.zeros(2)
    for _ in range(20):
        expected = sigmoid(x @ fitted)
        curvature = (x.T * expected * (1 - expected)) @ x + np.eye(2)
        fitted += np.linalg.solve(curvature, x.T @ (right - expected) - fitted)
    return float(fitted[0]), float(fitted[1])
