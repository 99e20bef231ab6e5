"""What each part of the network adds, how granularity moves, and how well the scores are calibrated.

    python benchmarks/ablations.py captures/modern/dev

Parts are switched off in the trained weights, not trained away. Training hides the same inputs at random.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from pagecut import Page, Scorer, Segmentation
from pagecut.data.blocks import block_from_box, region_of
from pagecut.data.channels import DOM_CHANNELS, View
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.evaluation.matching import match, trimmed_boxes
from pagecut.inference.predictor import Predictor
from pagecut.model.columns import Columns
from pagecut.model.networks import Networks
from pagecut.model.runtime import load_networks

Method = Callable[[Page], Segmentation]
_GRANULARITIES = (0, 0.25, 0.5, 0.75, 1)


def blind(network: Callable[..., np.ndarray], columns: slice | np.ndarray) -> Callable[..., np.ndarray]:
    """`network`, with `columns` of its first input set to zero."""

    def run(first: np.ndarray, *rest: np.ndarray) -> np.ndarray:
        first = first.copy()
        first[..., columns] = 0
        return network(first, *rest)

    return run


def from_maps(networks: Networks, page: Page) -> Segmentation:
    """No node head: each connected patch of cells that the dense network calls joined is a block."""
    joined = networks.maps(View.of(page)).named["joined"].min(2) > 0.5
    patches = cv2.connectedComponentsWithStats(joined.view(np.uint8), connectivity=4)[2][1:]
    boxes = [
        np.array([x - 1, y - 1, x + w + 1, y + h + 1]) * networks.declaration.cell
        for x, y, w, h, n in patches
        if n > 1
    ]
    blocks = [block_from_box(box.clip(0, [page.width, page.height] * 2)) for box in boxes]
    return Segmentation.of(page, [region_of(blocks)] if blocks else [])


def methods(networks: Networks) -> dict[str, Method]:
    def changed(**parts: Callable[..., np.ndarray]) -> Method:
        return Predictor(replace(networks, **parts)).segment

    no_pixels = Columns(networks.declaration.features).under("pixels.", "maps.")
    return {
        "everything": changed(),
        "no DOM channels": changed(dense=blind(networks.dense, slice(-len(DOM_CHANNELS), None))),
        "no pixels or DOM channels: the head reads the DOM alone": changed(
            head=blind(networks.head, no_pixels)
        ),
        "no node head": lambda page: from_maps(networks, page),
        "screenshot alone": lambda page: changed()(replace(page, nodes=None)),
        "screenshot alone, no node head": lambda page: from_maps(networks, replace(page, nodes=None)),
    }


def outcomes(result: Segmentation, scorer: Scorer) -> list[tuple[float, bool]]:
    """Each block's score, and whether it matches a true block."""
    pairs = dict(match(*(trimmed_boxes(one, scorer.page.content) for one in (result, scorer.truth))))
    return [(block.score, index in pairs) for index, block in enumerate(result.blocks)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--weights", type=Path)
    arguments = parser.parse_args()
    networks = load_networks(arguments.weights)
    scores, counts, scored = {}, [], {"everything": [], "screenshot alone": []}
    for folder in track(labelled_folders(arguments.captures)):
        page = Page.load(folder)
        scorer = Scorer(page, Labels.load(folder).on(page))
        for name, method in methods(networks).items():
            result = method(page)
            found = scorer.score(result)
            scores.setdefault(name, []).append([found["bcubed"], found["block_f1"]])
            scored.get(name, []).extend(outcomes(result, scorer))
        counts.append([len(Predictor(networks).segment(page, level).blocks) for level in _GRANULARITIES])
    for name, rows in scores.items():
        print("| {} | {:.3f} | {:.3f} |".format(name, *np.mean(rows, 0)))
    print(
        "Median blocks by granularity:", dict(zip(_GRANULARITIES, np.median(counts, 0).tolist(), strict=True))
    )
    for name, pairs in scored.items():
        score, right = np.array(pairs).T
        bins = np.minimum(score * 10, 9).astype(int)
        error = np.abs(np.bincount(bins, score - right)).sum() / len(score)
        print(
            f"{name}: mean score {score.mean():.3f}, matched {right.mean():.3f}, calibration gap {error:.3f}"
        )


if __name__ == "__main__":
    main()
