"""Batches for the node head: skeletons with their features under the trained dense network."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from torch.utils.data import Dataset

from ..data.channels import SHRINK, View
from ..model.columns import Columns, Named
from ..model.declaration import Declaration
from ..model.features import node_features
from ..model.features.indices import NO_TOKENS, links, token_slots
from ..model.features.markup import Markup
from ..model.maps import Maps
from ..model.networks import Networks
from ..model.targets import TrueBlocks, node_targets
from ..model.trees.ink import ink_skeleton
from ..model.trees.skeleton import Skeleton
from .augment import one_screen, random_warp, recolour
from .config import Head
from .samples import Sample

_LARGE = 400  # nodes; a larger tree costs more and teaches no more, so it is drawn less often


def trees_of(
    sample: Sample, fineness: float, networks: Networks, settings: Head, random: np.random.Generator
) -> Iterator[Named]:
    """The head's inputs and targets for the sample as a DOM, as a bare screenshot, and as screens of that."""

    def tree(
        skeleton: Skeleton,
        view: View,
        maps: Maps | None,
        markup: Markup | None,
        owner: np.ndarray,
        truth: TrueBlocks,
    ) -> Named:
        declared, count = networks.declaration, len(skeleton)
        features = Columns(declared.features).stack(
            node_features(skeleton, view, maps, markup, fineness), count
        )
        return {
            "features": features.astype(np.float16),
            "tokens": token_slots(markup.tokens if markup else NO_TOKENS, declared.vocabulary, count).astype(
                np.int32
            ),
            "links": links(skeleton.tree),
            **node_targets(skeleton, owner, truth),
        }

    if dom := sample.dom:
        maps = None if random.random() < settings.drop_maps else networks.maps(sample.view)
        yield tree(dom.skeleton, sample.view, maps, dom.markup, dom.owner, sample.truth)
    bare = replace(sample.view, dom=None)
    for screen in range(1 + settings.screens):
        view, truth = bare, sample.truth
        # The dense network has seen these pages. Changed, they give maps more like those of new ones.
        if screen or random.random() < 0.6:
            warp = random_warp(view, max(round(view.edges.shape[1] * random.uniform(0.88, 1.12)), 1), random)
            warp = one_screen(warp, int(random.integers(150, 240)), random) if screen else warp
            view = recolour(warp.view(view), random)
            truth = truth.moved(warp.boxes).within(np.array([0, 0, warp.width, warp.rows]) * SHRINK)
        if len(truth.box) and (skeleton := ink_skeleton(view, maps := networks.maps(view))):
            yield tree(skeleton, view, maps, None, truth.owners(skeleton.content), truth)


def common_tokens(samples: Iterable[Sample], min_sites: int) -> set[int]:
    """The hashes of the tokens that many sites use: rarer ones only let the head recognise a site."""
    by_site: defaultdict[str, set[int]] = defaultdict(set)
    for sample in samples:
        if sample.dom:
            by_site[sample.site].update(sample.dom.markup.tokens[:, 1].tolist())
    counts = Counter(token for tokens in by_site.values() for token in tokens)
    return {token for token, sites in counts.items() if sites >= min_sites}


class Trees(Dataset[Named]):
    """Item i is the ith batch: several trees in a row. It depends on i alone, so a run resumes exactly."""

    def __init__(
        self, found: list[tuple[float, Named]], declared: Declaration, settings: Head, seed: int
    ) -> None:
        """`found` has each tree with the share of its render."""
        self.settings, self.seed, self.trees = settings, seed, [tree for _, tree in found]
        odds = np.array([share * min(_LARGE / len(tree["links"]), 1) ** 0.7 for share, tree in found])
        self.odds, self.columns = odds / odds.sum(), Columns(declared.features)
        self.exact = self.columns.under("is_dom", "fineness", "anchors.")
        spread = np.concatenate([tree["features"][::16] for tree in self.trees]).std(0, dtype=np.float32)
        self.noise = 12**0.5 * settings.noise * spread * ~self.exact

    def __getitem__(self, index: int) -> Named:
        random = np.random.default_rng([self.seed, index])
        trees, start = [], 0
        for chosen in random.choice(len(self.trees), self.settings.batch, p=self.odds):
            tree = self._blurred(self.trees[chosen], random)
            tree["links"] = np.where(tree["links"] < 0, -1, tree["links"] + start)
            start += len(tree["links"])
            trees.append(tree)
        return {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}

    def _blurred(self, tree: Named, random: np.random.Generator) -> Named:
        """Add noise and hide some evidence: the head would otherwise learn its pages by heart."""
        values, tokens = tree["features"].astype(np.float32), tree["tokens"]
        under, count = self.columns.under, self.columns.count
        is_dom, has_maps = values[0, under("is_dom")].item(), values[0, under("maps.")].any()
        values *= np.where(
            self.exact, 1, random.normal(1, 0.1, count) * (random.random(count) > 0.04)
        ).astype(np.float32)
        values += (random.random(values.shape, np.float32) - 0.5) * self.noise
        if not has_maps or random.random() < 0.1:
            values[:, under("maps.", "pixels.") if is_dom and random.random() < 0.4 else under("maps.")] = 0
        hidden = random.choice([0.1, 0.3, 1.0], p=[0.6, 0.33, 0.07])
        if hidden == 1:
            values[:, under("markup.landmarks", "markup.class_twins", "cues.name")] = 0
        if not is_dom:
            values[:, under("markup.", "subject.", "cues.")] = 0
        shown = (random.random(4096) > hidden)[tokens % 4096] & (random.random(tokens.shape) > 0.2)
        return tree | {"features": values, "tokens": tokens * shown}
