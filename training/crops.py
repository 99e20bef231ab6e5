"""Batches for the dense network."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch.utils.data import Dataset

from ..data.channels import DOM_CHANNELS
from ..model.maps import CELL, MAPS, STRIDE, round_up, window
from ..model.targets import dense_targets
from .augment import Augmenter
from .config import Dense
from .samples import Sample

_WIDEST = 384  # view pixels; wider pages are scaled down to this
_TALLEST = 2000  # view pixels; a taller page is drawn no more often
_FIRST_DOM_PLANE = -len(DOM_CHANNELS)


class Crops(Dataset[dict[str, torch.Tensor]]):
    """Item i is the ith batch of full-width crops. It depends on i alone, so a run resumes exactly."""

    def __init__(self, files: dict[Path, tuple[int, int]], settings: Dense, seed: int) -> None:
        """`files` gives the height and width of each sample's view."""
        self.files, self.settings, self.seed = list(files), settings, seed
        heights, self.widths = np.array(list(files.values())).T
        self.chance = np.sqrt(heights.clip(0, _TALLEST) * self.widths) * list(map(settings.share, files))
        self.augmenter = Augmenter()

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        random = np.random.default_rng([self.seed, index])
        # Pages of like width share a batch, which saves padding.
        width = random.choice(self.widths, p=self.chance / self.chance.sum())
        chance = self.chance * (np.abs(np.log(self.widths / width)) < 0.3)
        columns = round_up(min(width, _WIDEST))
        chosen = random.choice(len(self.files), self.settings.batch, p=chance / chance.sum())
        crops = [self._crop(Sample.load(self.files[i], skeleton=False), columns, random) for i in chosen]
        return {name: torch.from_numpy(np.stack([crop[name] for crop in crops])) for name in crops[0]}

    def _crop(self, sample: Sample, columns: int, random: np.random.Generator) -> dict[str, np.ndarray]:
        rows = self.settings.crop
        zoom = min(random.uniform(0.85, 1.2), columns / sample.view.edges.shape[1])
        stretch = random.uniform(0.9, 1.12)
        view, move = self.augmenter.reshape(sample.view, (zoom, zoom * stretch), random.random() < 0.2)
        truth = sample.truth.moved(move)
        height, width = view.edges.shape
        # Most crops centre on a block's top or bottom: the middle of a long article teaches little.
        edges = truth.content[:, [1, 3]].ravel() * STRIDE / CELL
        centre = random.choice(edges) if len(edges) and random.random() < 0.7 else random.uniform(0, height)
        top = int(
            np.clip(centre - rows * random.uniform(0.2, 0.8), 0, max(height - rows + random.integers(32), 0))
        )
        planes, place = window(self.augmenter.recolour(view, random).planes(), top, rows, columns)

        cells = rows // STRIDE, columns // STRIDE
        shift = np.array([0, top, 0, top]) / STRIDE
        page = np.array([0, 0, width, height]) / STRIDE - shift
        targets = dense_targets(truth.moved(lambda boxes: boxes / CELL - shift), *cells, page)
        kinds = planes[..., _FIRST_DOM_PLANE:][..., : MAPS.widths["content"]]
        content = np.stack(
            [
                cv2.resize(plane, cells[::-1], interpolation=cv2.INTER_AREA)
                for plane in kinds.transpose(2, 0, 1)
            ]
        )
        if random.random() < self.settings.drop_dom:
            planes[..., _FIRST_DOM_PLANE:] = 0
        has_dom = np.full((1, 1, 1), view.dom is not None, np.float32)
        return {
            "planes": planes,
            "place": place,
            "content": content / np.float32(255),
            "content_weight": has_dom,
            **targets,
        }
