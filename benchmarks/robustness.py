"""The network's scores on labelled pages that are rendered or changed in other ways than they were labelled.

    python benchmarks/robustness.py modern/dev --captures CACHE

Labels name nodes, so they hold in every variant. CACHE keeps the renders for the next run.
"""

import argparse
import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich.progress import track

from pagecut import Page, Scorer
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.data.inputs import Loader
from pagecut.data.page import CAPTURE_FILE
from pagecut.inference.predictor import Predictor

_DARKEN = """
const opposite = colour => `oklch(from ${colour} calc(1.15 - l) c h / alpha)`;
const names = ['color', 'background-color', 'border-top-color', 'border-right-color', 'border-bottom-color',
    'border-left-color'];
const elements = [...document.querySelectorAll('*')];
const colours = elements.map(element => names.map(name => getComputedStyle(element).getPropertyValue(name)));
elements.forEach((element, i) => {
    element.style.setProperty('transition', 'none', 'important');
    names.forEach((name, j) => element.style.setProperty(name, opposite(colours[i][j]), 'important'));
});
document.documentElement.style.setProperty('background-color', '#111', 'important');
"""
_SEMANTIC = {"header", "nav", "main", "aside", "footer", "article", "section"}
_RENDERS = {
    "as labelled": CaptureOptions(offline=True),
    **{f"{width} px wide": CaptureOptions(width, offline=True) for width in (390, 768, 1920)},
    "dark colours": CaptureOptions(offline=True, script=_DARKEN),
}


def mirrored(page: Page) -> Page:
    nodes = page.require_nodes("mirroring")
    box = nodes.box[:, [2, 1, 0, 3]] * np.float32([-1, 1, -1, 1]) + np.float32([page.width, 0] * 2)
    nodes = replace(nodes, box=box, border=nodes.border[:, [2, 1, 0, 3]], rtl=~nodes.rtl)
    return replace(page, screenshot=page.screenshot[:, ::-1].copy(), nodes=nodes)


def scrambled(page: Page) -> Page:
    """As a build tool leaves a page: hashed class names and ids, no ARIA, and a div for every landmark."""
    nodes = page.require_nodes("scrambling")

    def hashed(names: str) -> str:
        return " ".join("_" + hashlib.sha256(name.encode()).hexdigest()[:6] for name in names.split())

    attributes = [
        {
            k: hashed(v) if k in ("class", "id") else v
            for k, v in given.items()
            if k not in ("role", "aria-label")
        }
        for given in nodes.attributes
    ]
    tags = ["div" if tag in _SEMANTIC else tag for tag in nodes.tag]
    return replace(page, nodes=replace(nodes, tag=tags, attributes=attributes))


def variants(folder: Path, cache: Path, loader: Loader) -> dict[str, Page]:
    pages = {}
    for name, options in _RENDERS.items():
        stored = cache / name / folder.name
        if not (stored / CAPTURE_FILE).exists():
            loader.load(folder, options).save(stored)
        pages[name] = Page.load(stored)
    plain = pages["as labelled"]
    return pages | {"mirrored right-to-left": mirrored(plain), "names and tags scrambled": scrambled(plain)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--captures", type=Path, required=True)
    parser.add_argument("--weights", type=Path)
    arguments = parser.parse_args()
    predictor, scores = Predictor(arguments.weights), {}
    with Loader() as loader:
        for folder in track(labelled_folders(arguments.pages)):
            for name, page in variants(folder, arguments.captures, loader).items():
                scorer = Scorer(page, Labels.load(folder).on(page))
                found = [
                    scorer.score(predictor.segment(given)) for given in (page, replace(page, nodes=None))
                ]
                scores.setdefault(name, []).append([[one["bcubed"], one["block_f1"]] for one in found])
    print("| page | with the DOM: BCubed, block F1 | screenshot alone |\n|---|---|---|")
    for name, rows in scores.items():
        print(f"| {name} |", *(f"{bcubed:.3f}, {f1:.3f} |" for bcubed, f1 in np.mean(rows, 0)))


if __name__ == "__main__":
    main()
