"""Fit the weights that choose a block's items, and write them into the package.

    python benchmarks/fit_items.py captures/varied/train

The labels only count a block's items. So a division is right if it has that many, and leaves out little more
than the fullest one that has. One small network scores each division, under a softmax over those of a block.
Another tells lists from articles, banners and forms, by the best division of each.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from items import counted_blocks
from rich.progress import track
from scipy.optimize import minimize

from pagecut import Page
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.data.locators import resolve
from pagecut.inference.items.finder import glance_at, ink_of
from pagecut.inference.items.look import divide_picture, may_hold_cards
from pagecut.inference.items.ranking import WEIGHTS_FILE, Measures, list_or_not, score
from pagecut.inference.items.structure import Repeats

HIDDEN, DECAY, STEPS = 6, 3.0, 150  # chosen by cross-validation on the varied train pages
Example = tuple[Measures, int]  # a block's divisions and its true count, 0 if it is no list
Choice = tuple[Measures, np.ndarray]  # things to choose from, and which of them are right
NO_LISTS = ("text", "hero", "form", "notice", "title")


def examples_of(folder: Path, with_others: bool) -> Iterator[tuple[str, Example]]:
    page = Page.load(folder)
    repeats = Repeats(page.require_nodes("fitting"), page.scale)
    others = [(block, 0) for block in Labels.load(folder).on(page).blocks if block.role in NO_LISTS]
    for block, count in counted_blocks(folder, page) + others * with_others:
        if measures := repeats.divide(resolve(repeats.nodes, block.nodes))[1]:
            yield "structure", (measures, count)
        box = block.box if count else glance_at(page, block.box)
        if box and (ink := ink_of(page, box)) and (count or may_hold_cards(ink)):
            yield "look", (divide_picture(ink)[1], count)


def right_divisions(measures: Measures, count: int) -> np.ndarray:
    fits = np.exp(measures["units"]).round() == count
    lost = measures["left out"] - measures["left above"]  # a heading is rightly left out
    above = measures["left above"]
    lost = lost + above * (above > 0.25)
    return fits & (lost <= min(lost[fits].min(initial=1) + 0.03, 0.5))


def fit(choices: list[Choice], hidden: int = HIDDEN, decay: float = DECAY) -> dict[str, object]:
    solvable = [(measures, right) for measures, right in choices if right.any()]
    names = list(solvable[0][0])
    x = np.concatenate([np.stack([own[name] for name in names], 1) for own, _ in solvable]).astype(np.float32)
    right = np.concatenate([right for _, right in solvable])
    lengths = np.array([len(right) for _, right in solvable])
    starts, centre, spread = lengths.cumsum() - lengths, x.mean(0), x.std(0) + 0.05
    x = (x - centre) / spread

    def unpack(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        table, bias, out = np.split(flat.astype(np.float32), [len(flat) - 2 * hidden, len(flat) - hidden])
        return table.reshape(len(names), 1 + hidden), bias, out

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table, bias, out = unpack(flat)
        sums = x @ table
        inner = np.tanh(sums[:, 1:] + bias)
        scores = (sums[:, 0] + inner @ out).astype(np.float64)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(lengths)) + 1e-30
        every, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slope = (odds / every.repeat(lengths) - odds * right / good.repeat(lengths)).astype(np.float32)
        back = slope[:, None] * out * (1 - inner**2)
        gradient = [(x.T @ np.column_stack([slope, back])).ravel(), back.sum(0), slope @ inner]
        return np.log(every / good).sum() + decay * flat @ flat, np.concatenate(gradient) + 2 * decay * flat

    start = np.random.default_rng(0).normal(0, 0.1, len(names) * (1 + hidden) + 2 * hidden)
    table, bias, out = unpack(
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    )
    table = table / spread[:, None]  # for measures as they come
    bias = bias - centre @ table[:, 1:]
    table, bias, out = (one.astype(float).round(3).tolist() for one in (table, bias, out))
    return {"measures": dict(zip(names, table, strict=True)), "bias": bias, "out": out}


def write(weights: dict[str, dict[str, object]]) -> None:
    WEIGHTS_FILE.write_text(json.dumps(weights).replace("], ", "],\n  ").replace("}, ", "},\n ") + "\n")


def list_choices(examples: list[Example], source: str) -> list[Choice]:
    return [
        (list_or_not(measures, score(measures, source)), np.array([count > 0, count == 0]))
        for measures, count in examples
        if count != 1 and len(measures["units"]) > 1
    ]


def fit_all(examples: dict[str, list[Example]]) -> None:
    weights = {
        source: fit([(one[0], right_divisions(*one)) for one in own if one[1]])
        for source, own in examples.items()
    }
    write(weights)  # `score` reads these
    write(weights | {f"list by {source}": fit(list_choices(own, source)) for source, own in examples.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path)
    examples: dict[str, list[Example]] = {"structure": [], "look": []}
    folders = labelled_folders(parser.parse_args().captures)
    for index, folder in enumerate(track(folders, "Dividing", transient=True)):
        for source, example in examples_of(folder, with_others=index % 3 == 0):  # about as many as lists
            examples[source].append(example)
    fit_all(examples)


if __name__ == "__main__":
    main()
