"""Batches for the node head: skeletons with their features under the trained dense network."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import Dataset

from ..model.features import nodes as features
from ..model.features.cues import NAME_CUES
from ..model.features.markup import LANDMARKS
from ..model.features.nodes import links, node_features, token_slots
from ..model.maps import run_tiled
from ..model.targets import node_targets
from ..model.trees.ink import ink_skeleton
from .augment import Augmenter
from .config import Head
from .samples import Sample

_NO_TOKENS = np.zeros((0, 2), np.uint32)


@dataclass(frozen=True)
class Example:
    tokens: np.ndarray  # [T, 2] node and hash
    arrays: dict[str, np.ndarray]  # features, links and targets, each [N, ...]


def examples(
    sample: Sample, dense: Callable[[np.ndarray, np.ndarray], np.ndarray], random: np.random.Generator | None
) -> Iterator[Example]:
    """The sample as a DOM and as a bare screenshot; changed at random if `random` is given."""
    view, truth, markup = sample.view, sample.truth, sample.markup
    if random:
        augmenter, zoom = Augmenter(), random.uniform(0.85, 1.15)
        view, move = augmenter.reshape(view, (zoom, zoom * random.uniform(0.92, 1.08)), random.random() < 0.3)
        view, truth = augmenter.recolour(view, random), truth.moved(move)
        if markup:
            skeleton = markup.skeleton
            markup = replace(
                markup, skeleton=replace(skeleton, box=move(skeleton.box), content=move(skeleton.content))
            )
    if markup:
        skeleton = markup.skeleton
        values = node_features(
            skeleton, view, run_tiled(dense, view.planes()), (markup.features, markup.tokens)
        )
        arrays = {"features": values.astype(np.float16), "links": links(skeleton.tree)}
        yield Example(markup.tokens, arrays | node_targets(skeleton, markup.owner, truth))
    chances = run_tiled(dense, replace(view, dom=None).planes())
    if skeleton := ink_skeleton(view, chances):
        values = node_features(skeleton, view, chances)
        arrays = {"features": values.astype(np.float16), "links": links(skeleton.tree)}
        yield Example(_NO_TOKENS, arrays | node_targets(skeleton, truth.owners(skeleton.content), truth))


def common_tokens(samples: Iterable[Sample], min_sites: int) -> np.ndarray:
    """The sorted hashes of the tokens that many sites use: rarer ones only let the head recognise a site."""
    by_site: defaultdict[str, set[int]] = defaultdict(set)
    for sample in samples:
        if sample.markup:
            by_site[sample.site].update(sample.markup.tokens[:, 1].tolist())
    counts = Counter(token for tokens in by_site.values() for token in tokens)
    return np.array(sorted(token for token, sites in counts.items() if sites >= min_sites), np.uint32)


class Trees(Dataset[dict[str, torch.Tensor]]):
    """Item i is the ith batch: several trees in a row. It depends on i alone, so a run resumes exactly."""

    def __init__(
        self, found: list[tuple[Path, Example]], vocabulary: np.ndarray, settings: Head, seed: int
    ) -> None:
        self.settings, self.seed = settings, seed
        self.trees = [
            example.arrays | {"tokens": token_slots(example.tokens, vocabulary, len(example.arrays["links"]))}
            for _, example in found
        ]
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
        is_dom = values[0, -1]
        scale = random.normal(1, 0.1, features.FEATURES) * (random.random(features.FEATURES) > 0.05)
        values *= scale.astype(np.float32)
        values += (random.random(values.shape, np.float32) - 0.5) * (
            12**0.5 * self.settings.noise * self.spread
        )
        values[:, -1] = is_dom
        # The dense network has seen these pages, so its maps are better here than they will be on new ones.
        if random.random() < self.settings.drop_maps * (1 if is_dom else 0.4):
            values[:, features.POOLED] = 0
            if is_dom and random.random() < 0.3:
                values[:, features.PIXELS] = 0
        hidden = random.choice([0.1, 0.3, 1.0], p=[0.5, 0.4, 0.1])
        if hidden == 1:
            values[:, features.MARKUP][:, LANDMARKS] = 0
            values[:, features.CUES][:, :NAME_CUES] = 0
        if not is_dom:
            values[:, features.MARKUP] = values[:, features.CUES] = 0
        shown = (random.random(4096) > hidden)[tokens % 4096] & (random.random(tokens.shape) > 0.2)
        return tree | {"features": values, "tokens": tokens * shown}
