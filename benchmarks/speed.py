"""pagecut's speed against a plain screenshot loop and two other packages, in one run on a quiet machine.

    python benchmarks/speed.py pages/modern/dev [--peers PYTHON] [--pages N]

The folder holds labelled saved pages. PYTHON belongs to an environment made with
`pip install page-segmenter rapid-layout onnxruntime`. Nothing is fetched from another machine.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

import pagecut
from pagecut.data.blocks import block_from_box, region_of
from pagecut.data.capture.chromium import find_browser
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.data.parallel import cores
from pagecut.evaluation.scores import Scorer
from pagecut.evaluation.summary import markdown

HERE = Path(__file__).parent
EXAMPLE = HERE.parent / "examples" / "article.html"
WINDOW = {"width": 1366, "height": 768}
LAUNCH = {
    "executable_path": find_browser(),
    "args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
}
COLD_PAGES = 6  # that are timed with a new browser each
TALL = 20_000  # pixels
# The command, which then tells its own peak memory. `getrusage` would count this script's too.
WITH_PEAK = (
    "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()));"
    "from pagecut.cli.main import main; main()"
)


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def command(*arguments: Any) -> float:
    """The seconds that `pagecut ARGUMENTS` takes."""
    program = Path(sys.executable).with_name("pagecut")
    return timed(subprocess.run, [program, *arguments], check=True, stdout=subprocess.DEVNULL)[0]


def write_example(path: Path, copies: int) -> None:
    head, body = re.split(r"(?=<body)", EXAMPLE.read_text("utf-8"), maxsplit=1)
    path.write_text(head + body * copies, "utf-8")


@contextmanager
def plain_browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**LAUNCH)


def open_tab(browser: Browser, page: Path) -> Any:
    tab = browser.new_context(viewport=WINDOW).new_page()
    tab.goto(page.as_uri(), timeout=120_000)
    return tab


def yardstick(pages: list[Path], shots: list[Path]) -> list[float]:
    """The seconds for each page to be opened in a new context and screenshot. The launch is not counted."""

    def shoot(page: Path, shot: Path) -> None:
        tab = open_tab(browser, page)
        tab.screenshot(path=shot, full_page=True)
        tab.context.close()

    with plain_browser() as browser:
        return [timed(shoot, page, shot)[0] for page, shot in zip(pages, shots, strict=True)]


def from_loaded(pages: list[Path], found: dict[str, list[Any]]) -> tuple[list[float], dict[str, list[dict]]]:
    """The seconds from each open page to its blocks; and the scores of those, and of the boxes in `found`."""
    seconds, scores = [], defaultdict(list)
    with plain_browser() as browser, pagecut.Segmenter() as segmenter:
        for number, page in enumerate(pages):
            tab = open_tab(browser, page)
            taken, result = timed(segmenter.segment, tab)
            tab.context.close()
            seconds.append(taken)
            scorer = Scorer(result.page, Labels.load(page.parent).on(result.page))
            scores["pagecut"].append(scorer.score(result))
            for name, boxes in found.items():
                blocks = [
                    part if isinstance(part, pagecut.Block) else block_from_box(np.array(part))
                    for part in boxes[number]
                ]
                regions = [region_of(blocks)] if blocks else []
                scores[name].append(scorer.score(pagecut.Segmentation.of(result.page, regions)))
    return seconds, scores


def peer(python: str, job: str, inputs: list[Any]) -> dict[str, list[Any]]:
    with tempfile.NamedTemporaryFile() as answer:
        request = {
            "job": job,
            "inputs": [*map(str, inputs)],
            "launch": LAUNCH,
            "window": WINDOW,
            "to": answer.name,
        }
        subprocess.run([python, HERE / "speed_peers.py"], input=json.dumps(request), text=True, check=True)
        return json.load(answer)


@contextmanager
def served(page: Path) -> Iterator[str]:
    quiet = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(quiet, directory=page.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{page.name}"
        server.shutdown()


def peak_memory(work: Path) -> dict[str, float]:
    """Megabytes for the example page, repeated until it is TALL, and for the screenshot of that."""
    write_example(work / "tall.html", 16)
    picture = pagecut.segment(work / "tall.html", max_height=TALL).page.screenshot
    assert len(picture) == TALL
    Image.fromarray(picture).save(work / "tall.png", compress_level=1)
    peaks = {}
    for kind, name in (("page", "tall.html"), ("screenshot", "tall.png")):
        arguments = ["segment", work / name, "-o", work / kind, "--max-height", str(TALL)]
        status = subprocess.check_output([sys.executable, "-c", WITH_PEAK, *arguments], text=True)
        peaks[kind] = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
    return peaks


class Report:
    def __init__(self) -> None:
        self.rows = [["case", "pagecut", "against", "ratio", "target", "met"]]

    def ratio(self, case: str, ours: float, other: str, theirs: float, target: float) -> None:
        self._add(
            case,
            f"{ours:.3f} s",
            f"{other} {theirs:.3f} s",
            f"{ours / theirs:.2f}",
            f"{target}",
            ours <= target * theirs,
        )

    def figure(self, case: str, ours: float, target: float, unit: str) -> None:
        self._add(
            case, f"{ours:.{2 if unit == 's' else 0}f} {unit}", "", "", f"{target} {unit}", ours <= target
        )

    def _add(self, *cells: Any) -> None:
        self.rows.append([*cells[:-1], "yes" if cells[-1] else "no"])
        print(*filter(None, self.rows[-1]), sep="; ", file=sys.stderr)


def against_peers(python: str, pages: list[Path], shots: list[Path], report: Report) -> dict[str, list[Any]]:
    """Adds the timings to `report`, and gives each peer's boxes for each page."""
    urls = [page.as_uri() for page in pages]
    with served(EXAMPLE) as live:
        cold = {
            "Saved page's URL": urls[:: -(-len(urls) // COLD_PAGES)],
            "Example page over HTTP": [live] * 3,
        }
        for case, some in cold.items():
            ours = median(timed(pagecut.segment, url)[0] for url in some)
            theirs = median(peer(python, "find_segments", some)["seconds"])
            report.ratio(f"{case} to result, browser's start included", ours, "page-segmenter", theirs, 0.5)
    layout = peer(python, "rapid_layout", shots)
    with pagecut.Segmenter() as segmenter:
        ours = median(timed(segmenter.segment, shot)[0] for shot in shots)
    report.ratio("Screenshot to result, model warm", ours, "rapid-layout", median(layout["seconds"]), 0.5)
    return {
        "page-segmenter": peer(python, "page_segmenter", urls)["boxes"],
        "rapid-layout (screenshot)": layout["boxes"],
    }


def measure(pages: list[Path], peers: str | None, work: Path) -> None:
    report, count = Report(), len(pages)
    shots = [work / f"{page.parent.name}.png" for page in pages]
    plain = yardstick(pages, shots)
    batch = command("segment", *pages, "-o", work / "pages") / count
    report.ratio("Batch of saved pages, a page", batch, "yardstick", mean(plain), 0.8)
    pictures = command("segment", *shots, "-o", work / "shots") / count
    report.ratio("Batch of screenshots, a page", pictures, "yardstick", mean(plain), 0.2)
    results = [pagecut.Segmentation.load(work / "shots" / f"{shot.stem}.json") for shot in shots]
    found = {"pagecut (screenshot)": [result.blocks for result in results]}
    if peers:
        found |= against_peers(peers, pages, shots, report)
    loaded, scores = from_loaded(pages, found)
    report.ratio("Loaded page to blocks, median", median(loaded), "yardstick", median(plain), 0.55)

    report.figure("`pagecut --help`", median(command("--help") for _ in range(5)), 0.2, "s")
    height, shot = sorted((result.height, shot) for result, shot in zip(results, shots, strict=True))[
        count // 2
    ]
    cold = median(command("segment", shot) for _ in range(3))
    report.figure(f"One screenshot of {height:,} px from a cold start", cold, 1, "s")
    for kind, megabytes in peak_memory(work).items():
        report.figure(f"Peak memory for a {kind} of {TALL:,} px", megabytes, 600, "MB")

    accuracy = [
        [name, *(f"{mean(page[key] for page in each):.3f}" for key in ("bcubed", "block_f1"))]
        for name, each in scores.items()
    ]
    costs = [
        [kind, f"{cores() * seconds:.2f}", f"{cores() * seconds * 1e6 / 86_400:.1f}"]
        for kind, seconds in (("saved page", batch), ("screenshot", pictures))
    ]
    tables = (
        report.rows,
        [["method", "BCubed", "block F1"], *accuracy],
        [["input", "core-seconds a page", "cores for a million pages a day"], *costs],
    )
    print(f"{count} pages on {cores()} cores", *map(markdown, tables), sep="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--pages", type=int, metavar="N", help="take only the first N pages")
    arguments = parser.parse_args()
    os.environ.pop("OMP_NUM_THREADS", None)  # every contender gets the whole machine
    pages = [folder.resolve() / "page.mhtml" for folder in labelled_folders(arguments.folder)]
    with tempfile.TemporaryDirectory() as work:
        # Python keeps compiled modules, as it does for a user, and one page of each kind fills that store.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{work}/bytecode"
        command("segment", EXAMPLE, "-o", f"{work}/first", "-f", "overlay")
        command("segment", f"{work}/first/article.overlay.png")
        measure(pages[: arguments.pages], arguments.peers, Path(work))


if __name__ == "__main__":
    main()
