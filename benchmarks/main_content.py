"""Four-word shingle F1 of the `text` format on captured pages, with trafilatura beside it.

    python benchmarks/main_content.py captures/modern/dev network labels trafilatura --saved modern/dev
    python benchmarks/main_content.py captures/articles network trafilatura

A page's true text is its `main.txt` (see `unstyled_articles.py`), or else the blocks of importance 3 in its
`labels.json`. `labels` exports those blocks themselves, which shows what the format alone loses.
`trafilatura` needs `pip install trafilatura`, and reads each page's `page.html` or `page.mhtml`.
"""

import argparse
import email
import email.policy
import statistics
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from rich.progress import track

from pagecut import Page, PagecutError, Segmentation, render
from pagecut.data.datasets.labels import LABELS_FILE, Labels
from pagecut.evaluation.shingles import ShingleScore, shingle_score
from pagecut.inference.methods import METHODS, load_method


def labelled(folder: Path) -> Segmentation:
    return Labels.load(folder).on(Page.load(folder))


def true_text(folder: Path) -> str:
    if (folder / "main.txt").exists():
        return (folder / "main.txt").read_text("utf-8")
    return "\n".join(block.text for block in labelled(folder).blocks if block.importance == 3)


def saved_html(folder: Path) -> object:
    if (folder / "page.html").exists():
        return (folder / "page.html").read_bytes()
    archive = email.message_from_bytes((folder / "page.mhtml").read_bytes(), policy=email.policy.default)
    html = next(part for part in archive.walk() if part.get_content_type() == "text/html")
    return html.get_payload(decode=True)


def extractor(name: str, saved: Path, weights: Path | None) -> Callable[[Path], str]:
    """From a capture folder to the main text that the method `name` finds."""
    if name == "trafilatura":
        extract = import_module(name).extract
        return lambda folder: extract(saved_html(saved / folder.name), include_comments=False) or ""
    if name == "labels":
        return lambda folder: str(render(labelled(folder), "text"))
    method = load_method(name, weights)
    return lambda folder: str(render(method(Page.load(folder), 0.5), "text"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("methods", nargs="+", choices=(*METHODS, "labels", "trafilatura"))
    parser.add_argument("--saved", type=Path, help="where the saved pages are, if not with the captures")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--pages", action="store_true", help="print each page's scores")
    options = parser.parse_args()
    saved = options.saved or options.captures
    extractors = {name: extractor(name, saved, options.weights) for name in options.methods}
    truths = (path for name in ("main.txt", LABELS_FILE) for path in options.captures.glob(f"*/{name}"))
    if not (folders := sorted({path.parent for path in truths})):
        parser.error(f"no folder in {options.captures} holds main.txt or {LABELS_FILE}")

    scores: dict[str, list[ShingleScore]] = {name: [] for name in extractors}
    for folder in track(folders, "Extracting", transient=True):
        truth = true_text(folder)
        for name, extract in extractors.items():
            try:
                text = extract(folder)
            except PagecutError as error:
                print(f"{name} scores 0: {error}")
                text = ""
            scores[name].append(shingle_score(text, truth))
        if options.pages:
            print(f"{folder.name:40}", *(f"{value:.3f}" for rows in scores.values() for value in rows[-1]))
    print(f"Means over {len(folders)} pages\n{'':12} precision recall     F1")
    for name, rows in scores.items():
        print("{:12} {:9.3f} {:6.3f} {:6.3f}".format(name, *map(statistics.fmean, zip(*rows, strict=True))))


if __name__ == "__main__":
    main()
