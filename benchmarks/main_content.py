"""Four-word shingle F1 of the `text` format on captured pages, with trafilatura beside it.

    python benchmarks/main_content.py captures/modern/dev network labels trafilatura --saved modern/dev
    python benchmarks/main_content.py unstyled/articles network trafilatura --roles text
    python benchmarks/main_content.py unstyled/threads network trafilatura

A page's true text is its `main.txt` or `posts.txt` (see `unstyled_pages.py`), or else its blocks of
importance 3. `kept` is the share of its paragraphs of ten words or more of which nine tenths are found.
`labels` exports those blocks themselves, which shows what the format alone loses.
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
from pagecut.evaluation.shingles import shingle_score, shingles
from pagecut.inference.methods import METHODS, load_method

_TEXTS = ("main.txt", "posts.txt")


def labelled(folder: Path) -> Segmentation:
    return Labels.load(folder).on(Page.load(folder))


def true_text(folder: Path) -> str:
    for name in _TEXTS:
        if (folder / name).exists():
            return (folder / name).read_text("utf-8")
    return "\n".join(block.text for block in labelled(folder).blocks if block.importance == 3)


def kept(text: str, truth: str) -> float:
    found = shingles(text, 2)
    paragraphs = [pairs for line in truth.splitlines() if (pairs := shingles(line, 2)).total() >= 9]
    return statistics.fmean([(pairs & found).total() >= 0.9 * pairs.total() for pairs in paragraphs] or [1])


def saved_html(folder: Path) -> object:
    if (folder / "page.html").exists():
        return (folder / "page.html").read_bytes()
    archive = email.message_from_bytes((folder / "page.mhtml").read_bytes(), policy=email.policy.default)
    html = next(part for part in archive.walk() if part.get_content_type() == "text/html")
    return html.get_payload(decode=True)


def extractor(name: str, saved: Path, weights: Path | None, roles: str | None) -> Callable[[Path], str]:
    """From a capture folder to the main text that the method `name` finds."""
    if name == "trafilatura":
        extract = import_module(name).extract
        return lambda folder: (
            extract(saved_html(saved / folder.name), include_comments=(folder / _TEXTS[1]).exists()) or ""
        )
    if name == "labels":
        return lambda folder: str(render(labelled(folder), "text"))
    method = load_method(name, weights)
    return lambda folder: str(render(method(Page.load(folder), 0.5), "text", roles=roles, min_importance=3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("methods", nargs="+", choices=(*METHODS, "labels", "trafilatura"))
    parser.add_argument("--saved", type=Path, help="where the saved pages are, if not with the captures")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--roles")
    parser.add_argument("--pages", action="store_true", help="print each page's scores")
    options = parser.parse_args()
    saved = options.saved or options.captures
    extractors = {name: extractor(name, saved, options.weights, options.roles) for name in options.methods}
    truths = (path for name in (*_TEXTS, LABELS_FILE) for path in options.captures.glob(f"*/{name}"))
    if not (folders := sorted({path.parent for path in truths})):
        parser.error(f"no folder in {options.captures} holds a true text or {LABELS_FILE}")

    scores: dict[str, list[tuple[float, ...]]] = {name: [] for name in extractors}
    for folder in track(folders, "Extracting", transient=True):
        truth = true_text(folder)
        for name, extract in extractors.items():
            try:
                text = extract(folder)
            except PagecutError as error:
                print(f"{name} scores 0: {error}")
                text = ""
            scores[name].append((*shingle_score(text, truth), kept(text, truth)))
        if options.pages:
            print(f"{folder.name:40}", *(f"{value:.3f}" for rows in scores.values() for value in rows[-1]))
    print(f"Means over {len(folders)} pages\n{'':12} precision recall     F1   kept")
    for name, rows in scores.items():
        print(
            "{:12} {:9.3f} {:6.3f} {:6.3f} {:6.3f}".format(
                name, *map(statistics.fmean, zip(*rows, strict=True))
            )
        )


if __name__ == "__main__":
    main()
