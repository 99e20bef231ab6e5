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

    def outputs(self, skeleton: Skeleton, view: View, maps: Maps | None, markup: Markup | None) -> Named:
        declared, count = self.declaration, len(skeleton)
        features = Columns(declared.features).stack(node_features(skeleton, view, maps, markup), count)
        tokens = token_slots(markup.tokens if markup else NO_TOKENS, declared.vocabulary, count)
        return Columns(declared.outputs).split(self.head(features, tokens, links(skeleton.tree)).mean(0))
