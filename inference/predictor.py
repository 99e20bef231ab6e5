"""The trained network as a segmentation method."""

from pathlib import Path
from typing import NamedTuple

from ..data.channels import View
from ..data.page import Page
from ..data.screens import cropped
from ..data.segmentation import Box, Region, Segmentation
from ..model.columns import Named
from ..model.features.markup import Markup
from ..model.networks import Networks
from ..model.outputs import fineness_of
from ..model.runtime import load_networks
from ..model.trees.ink import ink_skeleton
from ..model.trees.skeleton import Skeleton, dom_skeleton
from .align import align
from .boxes import block_boxes
from .decode import decode
from .viewport import find_viewport


class HeadOutput(NamedTuple):
    skeleton: Skeleton  # in CSS pixels of the viewport
    output: Named
    viewport: Box  # where the page lies in the screenshot


class Predictor:
    def __init__(self, weights: str | Path | Networks | None = None, device: str = "cpu") -> None:
        self.networks = weights if isinstance(weights, Networks) else load_networks(weights, device)

    def segment(self, page: Page, granularity: float = 0.5) -> Segmentation:
        prediction = self.predict(page, granularity)
        return Segmentation.of(page, self.regions(page, prediction, granularity) if prediction else [])

    def predict(self, page: Page, granularity: float = 0.5) -> HeadOutput | None:
        """None for a blank page."""
        view, markup, viewport = View.of(page), None, (0, 0, page.width, page.height)
        maps = self.networks.maps(view)
        if page.nodes is None and (found := find_viewport(page, maps)) != viewport:
            view, viewport = View.of(cropped(page, found)), found
            maps = self.networks.maps(view)
        if page.nodes is not None and (skeleton := dom_skeleton(page.nodes, page.scale)):
            markup = Markup.of(page.nodes, skeleton, page.scale)
        elif not (skeleton := ink_skeleton(view, maps)):
            return None
        output = self.networks.outputs(skeleton, view, maps, markup, fineness_of(granularity))
        return HeadOutput(skeleton, output, viewport)

    def regions(self, page: Page, prediction: HeadOutput, granularity: float) -> list[Region]:
        skeleton, output, viewport = prediction
        thresholds = self.networks.declaration.thresholds[skeleton.kind]
        groups = decode(skeleton, output, thresholds, granularity)
        return align(page, skeleton, groups, block_boxes(skeleton, output, groups, thresholds), viewport)
