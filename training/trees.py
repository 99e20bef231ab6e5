"""Batches for the node head: skeletons with their features under the trained dense network."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import Dataset

from ..model.columns import Columns
from ..model.declaration import Declaration
from ..model.features import node_features
from ..model.features.indices import NO_TOKENS, links, token_slots
from ..model.networks import Networks
from ..model.targets import node_targets
from ..model.trees.ink import ink_skeleton
from .augment import Augmenter
from .config import Head
from .samples import Sample

TreeArrays = dict[str, np.ndarray]  # the head's inputs and targets, each [N, ...]


def trees_of(sample: Sample, networks: Networks, random: np.random.Generator | None) -> Iterator[TreeArrays]:
    """The sample as a DOM and as a bare screenshot; changed at random if `random` is given."""
    view, truth, dom, declared = sample.view, sample.truth, sample.dom, networks.declaration
    if random:
        augmenter, zoom = Augmenter(), random.uniform(0.85, 1.15)
        view, move = augmenter.reshape(view, (zoom, zoom * random.uniform(0.92, 1.08)), random.random() < 0.3)
        view, truth = augmenter.recolour(view, random), truth.moved(move)
        if dom:
            boxes = {"box": move(dom.skeleton.box), "content": move(dom.skeleton.content)}
            dom = dom._replace(skeleton=replace(dom.skeleton, **boxes))
    found = [(*dom, networks.maps(view))] if dom else []
    maps = networks.maps(replace(view, dom=None))
    if skeleton := ink_skeleton(view, maps):
        found.append((skeleton, None, truth.owners(skeleton.content), maps))
    for skeleton, markup, owner, maps in found:
        features = Columns(declared.features).stack(
            node_features(skeleton, view, maps, markup), len(skeleton)
        )
        yield {
            "features": features.astype(np.float16),
            "tokens": token_slots(markup.tokens if markup else NO_TOKENS, declared.vocabulary, len(skeleton)),
            "links": links(skeleton.tree),
            **node_targets(skeleton, owner, truth),
        }


def common_tokens(samples: Iterable[Sample], min_sites: int) -> set[int]:
    """The hashes of the tokens that many sites use: rarer ones only let the head recognise a site."""
    by_site: defaultdict[str, set[int]] = defaultdict(set)
    for sample in samples:
        if sample.dom:
            by_site[sample.site].update(sample.dom.markup.tokens[:, 1].tolist())
    counts = Counter(token for tokens in by_site.values() for token in tokens)
    return {token for token, sites in counts.items() if sites >= min_sites}


class Trees(Dataset[dict[str, torch.Tensor]]):
    """Item i is the ith batch: several trees in a row. It depends on i alone, so a run resumes exactly."""

    def __init__(
        self, found: list[tuple[Path, TreeArrays]], declared: Declaration, settings: Head, seed: int
    ) -> None:
        self.settings, self.seed, self.columns = settings, seed, Columns(declared.features)
        self.trees = [tree for _, tree in found]
        chance = np.array([settings.share(path) for path, _ in found])
        self.chance = chance / chance.sum()
        self.spread = np.concatenate([tree["features"][::8] for tree in self.trees]).std(0, dtype=np.float32)

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        random = np.random.default_rng([self.seed, index])
        trees, start = [], 0
        for chosen in random.choice(len(self.trees), self.settings.batch, p=self.chance):
            tree = self._blurred(self.trees[chosen], random)
            tree["links"] = np.where(tree["links"] < 0, -1, tree["links"] + start)
            start += len(tree["links"])
            trees.append(tree)
        return {name: torch.from_numpy(np.concatenate([tree[name] for tree in trees])) for name in trees[0]}

    def _blurred(self, tree: dict[str, np.ndarray], random: np.random.Generator) -> dict[str, np.ndarray]:
        """Add noise and hide some evidence: the head would otherwise learn a few hundred pages by heart."""
        values, tokens = tree["features"].astype(np.float32), tree["tokens"]
        under, count = self.columns.under, self.columns.count
        is_dom = values[0, under("is_dom")].item()
        values *= (random.normal(1, 0.1, count) * (random.random(count) > 0.05)).astype(np.float32)
        values += (random.random(values.shape, np.float32) - 0.5) * (
            12**0.5 * self.settings.noise * self.spread
        )
        values[:, under("is_dom")] = is_dom
        # The dense network has seen these pages, so its maps are better here than they will be on new ones.
        if random.random() < self.settings.drop_maps * (1 if is_dom else 0.4):
            values[:, under("maps.", "pixels.") if is_dom and random.random() < 0.3 else under("maps.")] = 0
        hidden = random.choice([0.1, 0.3, 1.0], p=[0.5, 0.4, 0.1])
        if hidden == 1:
            values[:, under("markup.landmarks", "cues.name")] = 0
        if not is_dom:
            values[:, under("markup.", "subject.", "cues.")] = 0
        shown = (random.random(4096) > hidden)[tokens % 4096] & (random.random(tokens.shape) > 0.2)
        return tree | {"features": values, "tokens": tokens * shown}
