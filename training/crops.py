"""Batches for the dense network."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from torch.utils.data import Dataset

from ..data.channels import DOM_CHANNELS, SHRINK, View
from ..data.datasets.frames import Frame
from ..model.columns import Named
from ..model.maps import CELL, MAPS, MULTIPLE, STRIDE, round_up, window
from ..model.targets import TrueBlocks, dense_targets
from .augment import in_frame, one_screen, random_warp, recolour
from .config import Dense
from .samples import Sample

# In view pixels.
_WIDEST = 480  # wider pages are scaled down to this
_TALLEST = 2000  # a taller page is drawn no more often
_SCREENS = (192, 224, 224, 256)  # the heights of screenshots of one screen


class _Crop(NamedTuple):
    view: View
    truth: TrueBlocks  # in CSS pixels of the view
    viewport: np.ndarray  # the box of the page within the view, in view pixels
    top: int  # of the view within the whole screenshot
    height: int  # of the whole screenshot


class Crops(Dataset[Named]):
    """Item i is the ith batch of full-width crops. It depends on i alone, so a run resumes exactly."""

    def __init__(self, files: dict[Path, tuple[int, int]], settings: Dense, seed: int) -> None:
        """`files` gives the height and width of each sample's view."""
        self.files, self.settings, self.seed = list(files), settings, seed
        self.heights, self.widths = np.array(list(files.values())).T
        self.odds = np.sqrt(self.heights.clip(0, _TALLEST) * self.widths**0.5) * list(
            map(settings.share, files)
        )

    def __getitem__(self, index: int) -> Named:
        random, settings = np.random.default_rng([self.seed, index]), self.settings
        # Pages of like size share a batch, which saves padding.
        first = random.choice(len(self.files), p=self.odds / self.odds.sum())
        odds = self.odds * (np.abs(np.log(self.widths / self.widths[first])) < 0.2)
        columns = max(round_up(min(self.widths[first] - 4, _WIDEST)), 2 * MULTIPLE)
        if screens := random.random() < settings.screens:
            rows, odds = (
                min(int(random.choice(_SCREENS)), settings.crop),
                odds / self.heights.clip(0, _TALLEST) ** 0.25,
            )
        else:
            heights = np.array(
                [max(round_up(height), 2 * MULTIPLE) for height in self.heights.clip(0, settings.crop)]
            )
            rows, odds = int(heights[first]), odds * (np.abs(heights - heights[first]) <= MULTIPLE)
        crops = []
        for chosen in random.choice(len(self.files), settings.batch, p=odds / odds.sum()):
            sample = Sample.load(self.files[chosen], skeleton=False)
            crop = (_screen if screens else _part)(sample, rows, columns, random)
            crops.append(_arrays(crop, rows, columns, random.random() < settings.drop_dom))
        return {name: np.stack([crop[name] for crop in crops]) for name in crops[0]}


def _part(sample: Sample, rows: int, columns: int, random: np.random.Generator) -> _Crop:
    """Some rows of the whole page."""
    width = min(round(sample.view.edges.shape[1] * random.uniform(0.85, 1.2)), columns)
    whole = random_warp(sample.view, width, random)
    # Most crops centre on a block's top or bottom: the middle of a long article teaches little.
    edges = whole.boxes(sample.truth.content)[:, [1, 3]].ravel() / SHRINK
    centre = random.choice(edges) if len(edges) and random.random() < 0.7 else random.uniform(0, whole.rows)
    top = int(
        np.clip(centre - rows * random.uniform(0.2, 0.8), 0, max(whole.rows - rows + random.integers(16), 0))
    )
    warp = whole._replace(top=top, rows=min(rows, whole.rows - top))
    view = recolour(warp.view(sample.view), random)
    return _Crop(view, sample.truth.moved(warp.boxes), np.array([0, 0, width, warp.rows]), top, whole.rows)


def _screen(sample: Sample, rows: int, columns: int, random: np.random.Generator) -> _Crop:
    """One screen as a screenshot of its own, and often in a browser or on a phone."""
    frame, room = Frame(columns * SHRINK, int(random.integers(2**31))), np.array([columns, rows])
    inside = room + np.add(frame.insets[:2], frame.insets[2:]) // -SHRINK
    framed = random.random() < 0.55 and (inside >= 0.55 * room).all()
    width, height = ((inside if framed else room) - random.integers(0, room // 10)).tolist()
    warp = one_screen(random_warp(sample.view, width, random), height, random)
    view = recolour(warp.view(sample.view), random)
    viewport = np.array([0, 0, width, warp.rows])
    truth = sample.truth.moved(warp.boxes).within(viewport * SHRINK)
    if framed:
        view, truth, viewport = in_frame(replace(view, dom=None), truth, frame, random)
    return _Crop(view, truth, viewport, 0, len(view.edges))


def _arrays(crop: _Crop, rows: int, columns: int, drop_dom: bool) -> Named:
    planes, place = window(crop.view.planes(), 0, rows, columns)
    place[:2] = crop.top, crop.height
    cells = rows // STRIDE, columns // STRIDE
    picture = np.array([0, 0, *crop.view.edges.shape[::-1]])
    targets = dense_targets(
        crop.truth.moved(lambda boxes: boxes / CELL), *cells, crop.viewport / STRIDE, picture / STRIDE
    )
    dom = planes[..., -len(DOM_CHANNELS) :]
    kinds = np.moveaxis(dom, 2, 0)[: MAPS.widths["content"]]
    targets["content"] = (
        np.stack([cv2.resize(kind, cells[::-1], interpolation=cv2.INTER_AREA) for kind in kinds]) / 255
    )
    targets["content_weight"] = np.full((1, 1, 1), float(crop.view.dom is not None))
    if drop_dom:
        dom[:] = 0
    small = {
        name: values.astype(np.int8 if name == "classes" else np.float16) for name, values in targets.items()
    }
    return {"planes": planes, "place": place, **small}
