"""The trained network as a segmentation method."""

from pathlib import Path

from ..data.channels import View
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..model.columns import Named
from ..model.features.markup import Markup
from ..model.networks import Networks
from ..model.runtime import load_networks
from ..model.trees.ink import ink_skeleton
from ..model.trees.skeleton import Skeleton, dom_skeleton
from .align import align
from .decode import decode


class Predictor:
    def __init__(self, weights: str | Path | Networks | None = None, device: str = "cpu") -> None:
        self.networks = weights if isinstance(weights, Networks) else load_networks(weights, device)

    def segment(self, page: Page, granularity: float = 0.5) -> Segmentation:
        if not (prediction := self.predict(page)):
            return Segmentation.of(page, [])
        skeleton, output = prediction
        groups = decode(skeleton, output, self.networks.declaration.thresholds[skeleton.kind], granularity)
        return Segmentation.of(page, align(page, skeleton, output, groups))

    def predict(self, page: Page) -> tuple[Skeleton, Named] | None:
        """The page's skeleton and the head's output for it; None for a blank page."""
        view, markup = View.of(page), None
        maps = self.networks.maps(view)
        if page.nodes is not None and (skeleton := dom_skeleton(page.nodes, page.scale)):
            markup = Markup.of(page.nodes, skeleton, page.scale)
        elif not (skeleton := ink_skeleton(view, maps)):
            return None
        return skeleton, self.networks.outputs(skeleton, view, maps, markup)
