"""Four-word shingle F1 of the `text` format, with trafilatura beside it.

    python benchmarks/main_content.py labelled modern/dev --cache /tmp/modern-dev
    python benchmarks/main_content.py unstyled wcxb/dev --cache /tmp/wcxb --leave-out withheld-sites.txt

`labelled` scores against the blocks of importance 3 in a folder of labelled pages. `unstyled` scores against
the main text of articles in the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0), whose HTML was
saved without its style sheets. Pages are rendered offline, once: a second run reads the cache.

`--method labels` exports the labelled blocks themselves, which shows what the format alone loses. The unstyled
articles come in two samples of different sites: look into `development`, and report `figure`.
Needs `pip install trafilatura`.
"""

import argparse
import email
import email.policy
import gzip
import hashlib
import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import trafilatura
from rich.progress import track

from pagecut import Page, PagecutError
from pagecut.data.browser import CaptureOptions
from pagecut.data.files import write_atomic
from pagecut.data.inputs import Loader
from pagecut.data.labels import Labels, labelled_folders
from pagecut.data.page import CAPTURE_FILE
from pagecut.evaluation.shingles import ShingleScore, shingle_score
from pagecut.export.formats import render
from pagecut.inference.methods import METHODS, Method, load_method

SAMPLE = 60  # articles in each of the two unstyled samples
SAMPLES = ("figure", "development")


class Case(NamedTuple):
    name: str
    source: Path  # what pagecut renders
    html: bytes  # what trafilatura reads
    truth: str | Labels


def labelled(options: argparse.Namespace) -> Iterator[Case]:
    for folder in labelled_folders(options.folder):
        source = folder / "page.mhtml"
        archive = email.message_from_bytes(source.read_bytes(), policy=email.policy.default)
        html = next(part for part in archive.walk() if part.get_content_type() == "text/html")
        yield Case(folder.name, source, html.get_payload(decode=True), Labels.load(folder))


def unstyled(options: argparse.Namespace) -> Iterator[Case]:
    """A fixed sample: one article a site, with the sites in the order of their hashes."""
    left_out = (
        tuple(f".{site}" for site in options.leave_out.read_text().split()) if options.leave_out else ()
    )
    sites = {}
    for path in sorted((options.folder / "ground-truth").glob("*.json")):
        record = json.loads(path.read_bytes())
        site = (urlsplit(record.get("url") or "").hostname or "").removeprefix("www.")
        kind = record.get("_internal", {}).get("page_type", {})
        text = record["ground_truth"].get("main_content")
        is_article = (kind.get("primary") if isinstance(kind, dict) else kind) == "article"
        if is_article and site and text and not f".{site}".endswith(left_out):
            sites.setdefault(site, (path.stem, text))
    order = sorted(sites, key=lambda site: hashlib.sha256(site.encode()).digest())
    start = SAMPLES.index(options.sample) * SAMPLE
    for site in order[start : start + SAMPLE]:
        number, text = sites[site]
        html = gzip.decompress((options.folder / "html" / f"{number}.html.gz").read_bytes())
        source = options.cache / site / "page.html"
        write_atomic(source, b"\xef\xbb\xbf" + html)  # the files are UTF-8, whatever their markup declares
        write_atomic(source.with_name("main.txt"), text)  # for looking into a low score
        yield Case(site, source, html, text)


def measure(case: Case, method: Method | None, loader: Loader, cache: Path) -> dict[str, ShingleScore]:
    """Without a `method`, the labels are the segmentation."""
    folder, truth = cache / case.name, case.truth
    try:
        if not (folder / CAPTURE_FILE).exists():
            loader.load(case.source).save(folder)
        page = Page.load(folder)
        result = method(page, 0.5) if method else None
        if isinstance(truth, Labels):
            true = truth.on(page)
            result = result or true
            truth = "\n".join(block.text for block in true.blocks if block.importance == 3)
        ours = str(render(result, "text"))
    except PagecutError as error:
        if isinstance(truth, Labels):
            raise
        print(f"scored 0: {error}")
        ours = ""
    theirs = trafilatura.extract(case.html, include_comments=False) or ""
    return {"pagecut": shingle_score(ours, truth), "trafilatura": shingle_score(theirs, truth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=("labelled", "unstyled"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="where captures are kept")
    parser.add_argument("--sample", choices=SAMPLES, default=SAMPLES[0], help="which unstyled articles")
    parser.add_argument("--leave-out", type=Path, help="a file of sites that no sample may hold")
    parser.add_argument("--method", choices=(*METHODS, "labels"), default="network")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--limit", type=int, help="stop after this many pages")
    parser.add_argument("--pages", action="store_true", help="print each page's scores")
    options = parser.parse_args()
    if (options.mode, options.method) == ("unstyled", "labels"):
        parser.error("the unstyled articles have no labelled blocks")
    method = None if options.method == "labels" else load_method(options.method, options.weights)

    cases = list({"labelled": labelled, "unstyled": unstyled}[options.mode](options))[: options.limit]
    scores = []
    with Loader(CaptureOptions(offline=True)) as loader:
        for case in track(cases, "Extracting", transient=True):
            scores.append(measure(case, method, loader, options.cache))
            if options.pages:
                print(
                    f"{case.name:40}", *(f"{value:.3f}" for score in scores[-1].values() for value in score)
                )
    print(f"{len(scores)} pages, trafilatura {trafilatura.__version__}\n{'':12} precision recall     F1")
    for name in scores[0]:
        means = map(statistics.fmean, zip(*(page[name] for page in scores), strict=True))
        print("{:12} {:9.3f} {:6.3f} {:6.3f}".format(name, *means))


if __name__ == "__main__":
    main()
