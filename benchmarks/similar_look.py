"""How often `similar --by look` puts the original of a disguised first screen first, and its false matches.

    python benchmarks/similar_look.py DATA --cache CACHE [--split train] [--baselines]

DATA holds {modern,varied,kreuzer}/{train,dev}. The originals are the first screens of 200 sites. A copy has
another width and every word replaced; every second one has other colours and pictures too.
"""

import argparse
import json
import random
from pathlib import Path

import cv2
import numpy as np

from pagecut.compare.look import Look
from pagecut.compare.search import Lookalikes, similar
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.datasets.labels import labelled_folders
from pagecut.data.files import write_atomic
from pagecut.data.inputs import Loader
from pagecut.export.pictures import png

_ORIGINALS, _TRAIN_COPIES = 200, 140
_WIDTHS = (1024, 1152, 1280, 1440, 1536, 1680, 1920)
_DISGUISE = (Path(__file__).parent / "disguise.js").read_text()


def chosen(data: Path, split: str) -> list[Path]:
    """One page a site. The dev pages come first, and are filled up with pages that `train` does not use."""
    sites: dict[str, Path] = {}
    for folder in (
        labelled_folders(data / "modern")
        + labelled_folders(data / "varied")
        + labelled_folders(data / "kreuzer")
    ):
        sites.setdefault(json.loads((folder / "labels.json").read_bytes()).get("site") or folder.name, folder)
    folders = random.Random(0).sample(list(sites.values()), len(sites))
    train, dev = ([folder for folder in folders if folder.parent.name == name] for name in ("train", "dev"))
    return (train if split == "train" else dev + train[_ORIGINALS:])[:_ORIGINALS]


def name_of(folder: Path) -> str:
    return f"{folder.parents[1].name}-{folder.name}"


def render(folder: Path, into: Path, loader: Loader, width: int = 1366, script: str = "") -> Path:
    if not (path := into / f"{name_of(folder)}.png").exists():
        page = loader.load(folder, CaptureOptions(width, offline=True, script=script, max_height=768))
        write_atomic(path, png(page.screenshot[:, :width]))
    return path


def render_copy(folder: Path, number: int, into: Path, loader: Loader) -> Path:
    script = f"({_DISGUISE})({number * 7919 + 12345}, {number % 2})"
    return render(folder, into, loader, _WIDTHS[number % len(_WIDTHS)], script)


def baselines(path: Path) -> dict[str, np.ndarray]:
    """Vectors whose products say how alike two screens are."""
    screen = cv2.imread(str(path))
    grey = cv2.resize(cv2.cvtColor(screen, cv2.COLOR_BGR2GRAY), (64, 64), interpolation=cv2.INTER_AREA)
    waves = cv2.dct(grey.astype(np.float32))[:16, :16].ravel()
    colours = np.bincount(((screen[::4, ::4] >> 5) @ [64, 8, 1]).ravel(), minlength=512)
    return {
        "perceptual hash": np.sign(waves - np.median(waves)),
        "colour histogram": np.sqrt(colours / colours.sum()),
    }


def report(results: list[Lookalikes], threshold: float) -> np.ndarray:
    """The original of a query is the page with the same file name, and every other page is a stranger.

    Gives whether each original came first.
    """
    own, strangers = np.zeros(len(results)), []
    for i, found in enumerate(results):
        scores = {Path(match.source).name: match.score for match in found.matches}
        own[i] = scores.pop(Path(found.source).name, 0)
        strangers.append(np.array([0, *scores.values()]))
    first = own > [scores.max() for scores in strangers]
    print(f"{len(results)} copies, {sum(not found.matches for found in results)} with too little to tell")
    print(f"original first: {first.mean():.1%}; best score of a stranger: {max(map(max, strangers)):.2f}")
    print("| threshold | originals alike | false pairs | queries with a false match |\n|---|---|---|---|")
    for level in threshold + np.array([-0.2, -0.1, 0, 0.1, 0.2]):
        false = np.array([(scores >= level).sum() for scores in strangers])
        print(f"| {level:.2f} | {(own >= level).mean():.1%} | {false.sum()} | {(false > 0).mean():.1%} |")
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    parser.add_argument("--baselines", action="store_true")
    arguments = parser.parse_args()
    folders, cache = chosen(arguments.data, arguments.split), arguments.cache / arguments.split
    copied = [folder for folder in folders if folder.parent.name == arguments.split][:_TRAIN_COPIES]
    with Loader() as loader:
        originals = [render(folder, cache / "originals", loader) for folder in folders]
        copies = [
            render_copy(folder, number, cache / "copies", loader) for number, folder in enumerate(copied)
        ]
    print(f"{len(originals)} originals")
    first = report(similar(copies, cache / "originals", top=20), Look.threshold)
    print(
        f"with the same colours and pictures: {first[::2].mean():.1%}, with others: {first[1::2].mean():.1%}"
    )
    if arguments.baselines:
        ours, theirs = ([baselines(path) for path in paths] for paths in (copies, originals))
        for name in ours[0]:
            products = np.array([one[name] for one in ours]) @ np.array([one[name] for one in theirs]).T
            print(f"{name}: original first for {(products.argmax(1) == np.arange(len(ours))).mean():.1%}")


if __name__ == "__main__":
    main()
