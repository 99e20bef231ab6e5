"""The two networks as functions of arrays, so that ONNX Runtime and torch can both stand behind them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..data.channels import View
from .columns import Columns, Named
from .declaration import Declaration
from .features import node_features
from .features.indices import NO_TOKENS, links, token_slots
from .features.markup import Markup
from .maps import Maps, run_tiled
from .trees.skeleton import Skeleton


@dataclass(frozen=True)
class Networks:
    dense: Callable[..., np.ndarray]  # as `DenseNet.forward`
    head: Callable[..., np.ndarray]  # as `NodeHead.forward`
    declaration: Declaration

    def maps(self, view: View) -> Maps:
        return run_tiled(self.dense, view.planes(), Columns(self.declaration.maps), self.declaration.cell)

    def outputs(
        self, skeleton: Skeleton, view: View, maps: Maps | None, markup: Markup | None, fineness: float = 0
    ) -> Named:
        """The head's outputs and, where it chooses among anchors, their `anchor_distance`."""
        declared, count = self.declaration, len(skeleton)
        named = node_features(skeleton, view, maps, markup, fineness)
        features = Columns(declared.features).stack(named, count)
        tokens = token_slots(markup.tokens if markup else NO_TOKENS, declared.vocabulary, count)
        output = Columns(declared.outputs).split(self.head(features, tokens, links(skeleton.tree)).mean(0))
        if "anchor_odds" in output and not markup:
            output["anchor_distance"] = named["anchors.distance"]
        return output
