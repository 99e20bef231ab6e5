"""How often `similar --by content` finds a page's main content in another frame, and its false matches.

    python benchmarks/similar_content.py DATA --cache CACHE [--split train] [--pages 50]

The originals are modern pages. A copy is the next page with its labelled main content taken out, and the
original's text put in; every second copy has lost a tenth of the paragraphs, and one word in fifty. So the
strangers of a copy include the page whose frame it has.
"""

import argparse
import json
import random
from pathlib import Path

from similar_look import report

from pagecut import Page, similar
from pagecut.compare.wording import Wording
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.data.inputs import Loader

_FEWEST_WORDS = 50
_TRANSPLANT = """(paths, paragraphs) => {
    const found = paths.flatMap(path => document.evaluate(path, document, null, 9).singleNodeValue ?? []);
    const area = node => (node.offsetWidth ?? 0) * (node.offsetHeight ?? 0);
    const article = document.createElement('div');
    paragraphs.forEach((text, i) => article.appendChild(document.createElement(i ? 'p' : 'h1')).append(text));
    (found.sort((a, b) => area(b) - area(a))[0] ?? document.body.firstChild).before(article);
    found.forEach(node => node.remove());
}"""


def paragraphs_of(folder: Path, page: Page, worn: bool) -> list[str]:
    blocks = [block for block in Labels.load(folder).on(page).blocks if block.importance == 3]
    lines, draw = (
        [line for block in blocks for line in block.text.splitlines() if line.strip()],
        random.Random(0),
    )
    if worn:
        kept = [line.split() for line in lines if draw.random() > 0.1]
        lines = [" ".join(word if draw.random() > 0.02 else "harbour" for word in line) for line in kept]
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    parser.add_argument("--pages", type=int, default=50)
    arguments = parser.parse_args()
    folders = labelled_folders(arguments.data / "modern" / arguments.split)[: arguments.pages]
    originals, copies = (arguments.cache / arguments.split / name for name in ("originals", "copies"))
    with Loader(CaptureOptions(offline=True)) as loader:
        for number, (folder, frame) in enumerate(zip(folders, folders[1:] + folders[:1], strict=True)):
            if not (originals / folder.name).exists():
                loader.load(folder).save(originals / folder.name)
            if (copies / folder.name).exists():
                continue
            paragraphs = paragraphs_of(folder, Page.load(originals / folder.name), number % 2 == 1)
            if len(" ".join(paragraphs).split()) >= _FEWEST_WORDS:
                blocks = [block for region in Labels.load(frame).regions for block in region.blocks]
                paths = [path for block in blocks if block.importance == 3 for path in block.nodes]
                script = f"({_TRANSPLANT})(...{json.dumps([paths, paragraphs])})"
                page = loader.load(frame, CaptureOptions(offline=True, script=script, picture=False))
                page.save(copies / folder.name)
    print(f"{len(folders)} originals")
    report(similar([copies], originals, by="content", top=len(folders)), Wording.threshold)


if __name__ == "__main__":
    main()
