"""The segmentation methods, by name."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from ..data.errors import PagecutError
from ..data.page import Page
from ..data.segmentation import Segmentation
from .insides import fill_blocks

# A method takes a page and a granularity from 0 to 1.
Method = Callable[[Page, float], Segmentation]

# Each is the function `segment` of the module of that name in `baselines`.
_CLASSIC = ("vips", "block-fusion", "xy-cut", "dom")
METHODS = ("network", *_CLASSIC)


def load_method(name: str, weights: str | Path | None = None, device: str = "cpu") -> Method:
    cut = _cutter(name, weights, device)
    return lambda page, granularity: fill_blocks(page, cut(page, granularity))


def _cutter(name: str, weights: str | Path | None, device: str) -> Method:
    if name == "network":
        from .predictor import Predictor

        return Predictor(weights, device).segment
    if name not in _CLASSIC:
        raise PagecutError(f"no method is called {name!r}; choose from {', '.join(METHODS)}")
    return import_module(f".baselines.{name.replace('-', '_')}", __package__).segment
