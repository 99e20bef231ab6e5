"""The trained network as a segmentation method."""

from pathlib import Path

import numpy as np

from ..data.channels import View
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..model.features.markup import markup_features, markup_tokens
from ..model.features.nodes import links, node_features, token_slots
from ..model.maps import run_tiled
from ..model.runtime import Networks, load_networks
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
        return Segmentation.of(page, align(page, skeleton, output, decode(skeleton, output, granularity)))

    def predict(self, page: Page) -> tuple[Skeleton, np.ndarray] | None:
        """The page's skeleton and the head's [N, OUTPUTS] for it; None for a blank page."""
        view = View.of(page)
        chances = run_tiled(self.networks.dense, view.planes())
        markup, tokens = None, np.zeros((0, 2), np.uint32)
        if page.nodes is not None and (skeleton := dom_skeleton(page.nodes, page.scale)):
            tokens = markup_tokens(page.nodes, skeleton)
            markup = markup_features(page.nodes, skeleton, page.scale), tokens
        elif not (skeleton := ink_skeleton(view, chances)):
            return None
        features = node_features(skeleton, view, chances, markup)
        output = self.networks.head(
            features, token_slots(tokens, self.networks.vocabulary, len(skeleton)), links(skeleton.tree)
        )
        return skeleton, output.mean(0)
