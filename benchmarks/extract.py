"""How well and how fast rules stand in for the network on real sites, with trafilatura beside them.

    python benchmarks/extract.py SITES --cache /tmp/extract

SITES is a folder that holds the documentation of eight Debian 12 packages, two blogs and the shops:

    apt-get download python3.11-doc postgresql-doc-15 apache2-doc sqlite3-doc git-doc python-django-doc \\
        debian-handbook libeigen3-doc libjs-jquery libjs-underscore libjs-sphinxdoc
    for package in *.deb; do dpkg-deb -x "$package" SITES; done
    git clone https://github.com/jakevdp/jakevdp.github.io SITES/jakevdp.github.io
    git clone https://github.com/lilianweng/lilianweng.github.io SITES/lilianweng.github.io
    git clone https://github.com/OWNER/NAME SITES/NAME    # for each of SHOPS

Each site starts without rules, and its pages come in the order of their names' hashes. Pages are rendered
offline, once, and segmented once for each set of weights. Needs `pip install trafilatura`.
"""

import argparse
import glob
import hashlib
import json
import mimetypes
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import trafilatura

from pagecut import Page, PagecutError, Segmentation, Segmenter
from pagecut.data.content.document import Document
from pagecut.data.files import write_atomic
from pagecut.data.page import CAPTURE_FILE
from pagecut.data.sources.pages import Arrival
from pagecut.data.sources.raw import RawPage
from pagecut.evaluation.shingles import shingle_score
from pagecut.extraction.content import MainContent
from pagecut.extraction.extractor import Extractor
from pagecut.extraction.teasers import is_product_page
from pagecut.model.runtime import weights_folder

BYTES = range(3_000, 200_000)  # leaves out redirects, and pages that take many seconds to render
# Static exports of WooCommerce and Shopify shops.
SHOPS = {
    "development-shops": {
        "storefront": "YusufVinfo/commerce",
        "tyche": "kwamboka1/beula-general-supplies",
        "astra": "sahedalomsumit/ecommersha3wp",
        "spices": "TharinduGimhana/cookingcaves",
    },
    "unseen-shops": {
        "oceanwp": "Yoavvv/test-shop",
        "inspiro": "PhamNguyenDucThanh/Myshop",
        "rodela": "Rastercell/Rodela-Shop-Ecommerce",
        "garden": "apexwebstore/Jardiniear",
    },
}
PRODUCT = re.compile(r"products?/[^/]+(/index)?\.html")
RELATED = ".related, .upsells, .up-sells, .related-products"  # where WooCommerce puts other products
# The folder that is served, and the pages in it.
SITES = {
    "development": {
        "python": ("usr/share/doc/python3.11/html", "**/*.html"),
        "postgresql": ("usr/share/doc/postgresql-doc-15/html", "*.html"),
        "apache": ("usr/share/doc/apache2-doc/manual", "en/**/*.html"),
        "sqlite": ("usr/share/doc/sqlite3", "**/*.html"),
        "jakevdp": ("jakevdp.github.io", "blog/**/*.html"),
    },
    "unseen": {
        "git": ("usr/share/doc/git-doc", "*.html"),
        "django": ("usr/share/doc/python-django-doc/html", "**/*.html"),
        "handbook": ("usr/share/doc/debian-handbook/html/en-US", "*.html"),
        "eigen": ("usr/share/doc/libeigen3-dev/html", "*.html"),
        "lilianweng": ("lilianweng.github.io", "posts/*/index.html"),
    },
} | {
    group: {name: (repository.partition("/")[2], "product*/**/*.html") for name, repository in shops.items()}
    for group, shops in SHOPS.items()
}


class Measure(NamedTuple):
    pages: int
    scores: list[tuple[float, float]]  # of each page on the rule path: against that path, and bare `segment`
    related: tuple[int, int]  # pages that hold other products: from `extract`, and from `segment`
    seconds: dict[str, float]  # of CPU, for the `timed` pages
    timed: int


class Cached(Extractor):
    def __init__(self, rules: Path, segmenter: Segmenter, cache: Path, weights: str) -> None:
        super().__init__(rules, offline=True)
        self.teacher, self.cache, self.weights = segmenter, cache, weights

    def capture(self, page: RawPage) -> Path:
        folder = self.cache / page.url.removeprefix("http://").removesuffix(".html")
        if not (folder / CAPTURE_FILE).exists():
            rendered = self.teacher.loader.load(page, self.options)
            write_atomic(folder / "sheets.json", json.dumps(rendered.sheets))
            rendered.save(folder)
        return folder

    def segment(self, page: RawPage) -> Segmentation:
        folder = self.capture(page)
        rendered, stored = Page.load(folder), folder / f"{self.weights}.json"
        rendered.sheets = json.loads((folder / "sheets.json").read_text())
        if not stored.exists():
            write_atomic(stored, self.teacher.segment(rendered).to_json())
        return Segmentation.load(stored).model_copy(update={"page": rendered})


def pages_of(name: str, folder: Path, pattern: str, count: int) -> list[RawPage]:
    def replay(url: str) -> tuple[str, bytes] | None:
        """An export may name any host and any folder above its own, and a mirror adds to a file's name."""
        steps = unquote(urlsplit(url).path).strip("/").split("/")
        for path in (folder.joinpath(*steps[start:]) for start in range(len(steps))):
            for file in (path, *sorted(path.parent.glob(f"{glob.escape(path.stem)}????{path.suffix}"))):
                if path.suffix and file.is_file():
                    return mimetypes.guess_type(file)[0] or "application/octet-stream", file.read_bytes()
        return None

    paths = [path for path in folder.glob(pattern) if not path.is_symlink() and path.stat().st_size in BYTES]
    if pattern.startswith("product"):
        paths = [path for path in paths if PRODUCT.fullmatch(path.relative_to(folder).as_posix())]
    names = sorted(
        (path.relative_to(folder).as_posix() for path in paths), key=lambda text: digest(text.encode())
    )
    if len(names) < 10:
        raise SystemExit(f"{folder}: {len(names)} pages are too few")
    urls = {f"http://{name}.test/{path}": folder / path for path in names[:count]}
    return [
        RawPage(url, url, path.read_bytes(), url=url, base=url, replay=replay) for url, path in urls.items()
    ]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def refuse(page: RawPage) -> Segmentation:
    raise PagecutError("no rule holds")


def holds_related(text: str, page: RawPage) -> bool:
    """Whether a line of `text` is a heading or link that the page has only among its other products."""
    document = Document(page.html.decode(errors="replace"))
    lists = document.select([RELATED])
    names = {" ".join(node.text().split()) for one in lists for node in one.css("a, h2, h3, h4")}
    for node in reversed(lists):
        node.decompose()
    rest = " ".join(document.select(["body"])[0].text().split())
    lines = (line.strip("- ") for line in text.splitlines())
    return any(line in names and line not in rest for line in lines)


def measure(pages: list[RawPage], extractor: Cached, options: argparse.Namespace) -> Measure:
    arrivals = [Arrival(page.source, "", page) for page in pages]
    scores, related = [], [0, 0]
    for page, result in zip(pages, extractor.extract_raw(arrivals), strict=True):
        note, document = result.error or result.reason, Document(page.html.decode(errors="replace"))
        if result.path:
            segmentation = extractor.segment(page)
            network = MainContent.chosen_in(segmentation, is_product_page(document)).text()
            bare = MainContent.chosen_in(segmentation).text()
            related = [
                count + holds_related(text, page)
                for count, text in zip(related, (result.text, bare), strict=True)
            ]
            if result.path == "rule":
                score = shingle_score(result.text, network)
                scores.append((score.f1, shingle_score(result.text, bare).f1))
                note = "precision {:.3f} recall {:.3f} F1 {:.3f}".format(*score)
        if options.pages or result.error:
            print(f"  {result.path} {result.rule or ''} {page.source}: {note}")
    if options.pages:
        for template in extractor.rules.templates():
            print(f"  {template.id}: {template.rule.model_dump_json(include={'keep', 'drop', 'traits'})}")

    # Timing must teach nothing, or the rounds would differ.
    extractor.segment = refuse
    known = [
        one for one, result in zip(arrivals, extractor.extract_raw(arrivals), strict=True) if result.path
    ]
    htmls = [one.page.html for one in known]
    work: dict[str, Callable[[], object]] = {
        "text": lambda: [result.text for result in extractor.extract_raw(known)],
        "trafilatura": lambda: [trafilatura.extract(html) for html in htmls],
    }
    if options.more:
        work["markdown"] = lambda: [result.markdown for result in extractor.extract_raw(known)]
        work["trafilatura md"] = lambda: [
            trafilatura.extract(html, output_format="markdown", include_links=True) for html in htmls
        ]
        work["trafilatura fast"] = lambda: [trafilatura.extract(html, fast=True) for html in htmls]
    seconds = dict.fromkeys(work, float("inf"))
    for _ in range(options.rounds):
        for name, run in work.items():
            start = time.process_time()
            run()
            seconds[name] = min(seconds[name], time.process_time() - start)
    return Measure(len(pages), scores, (related[0], related[1]), seconds, len(known))


def report(name: str, measures: list[Measure]) -> None:
    pages, timed = sum(one.pages for one in measures), sum(one.timed for one in measures)
    scores = [score for one in measures for score in one.scores]
    f1, bare = map(fmean, zip(*scores, strict=True)) if scores else (0, 0)
    line = f"{name:12} {pages:3} pages, {len(scores) / pages:4.0%} by rule"
    line += f", F1 {f1:.3f} ({bare:.3f} against segment)"
    line += f", {sum(score < 0.9 for score, _ in scores):2} under 0.9"
    ours, theirs = map(sum, zip(*(one.related for one in measures), strict=True))
    line += f", {ours} with other products ({theirs} by segment)"
    seconds = {key: sum(one.seconds[key] for one in measures) for key in measures[0].seconds}
    if timed and all(seconds.values()):
        line += "; pages/s: " + ", ".join(f"{key} {timed / value:.0f}" for key, value in seconds.items())
        line += f" ({seconds['trafilatura'] / seconds['text']:.1f}x)"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="SITES")
    parser.add_argument("--cache", type=Path, required=True, help="where captures and results are kept")
    parser.add_argument("--only", nargs="+", default=list(SITES), help=f"{', '.join(SITES)}, or sites")
    parser.add_argument("--count", type=int, default=17, help="pages of each site")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--rounds", type=int, default=2, help="of timing, of which the best counts")
    parser.add_argument("--more", action="store_true", help="time Markdown and trafilatura's fast mode too")
    parser.add_argument("--pages", action="store_true", help="print what became of each page, and the rules")
    parser.add_argument("--render", action="store_true", help="only fill the cache with captures")
    options = parser.parse_args()
    files = [] if options.render else sorted(weights_folder(options.weights).glob("*.onnx"))
    weights = digest(b"".join(path.read_bytes() for path in files))

    print(f"trafilatura {trafilatura.__version__}, weights {weights}")
    everything = []
    with Segmenter("dom" if options.render else "network", weights=options.weights) as segmenter:
        for group, sites in SITES.items():
            measures = []
            for name, (folder, pattern) in sites.items():
                if not {name, group} & set(options.only):
                    continue
                pages = pages_of(name, options.folder / folder, pattern, options.count)
                with (
                    tempfile.TemporaryDirectory() as scratch,
                    Cached(Path(scratch, "rules.sqlite"), segmenter, options.cache, weights) as extractor,
                ):
                    if options.render:
                        print(name, len([extractor.capture(page) for page in pages]), flush=True)
                    else:
                        measures.append(measure(pages, extractor, options))
                        report(name, measures[-1:])
            if len(measures) == len(sites):
                report(group.upper(), measures)
            everything += measures
    if len(everything) == sum(map(len, SITES.values())):
        report("ALL", everything)


if __name__ == "__main__":
    main()
