"""The time of each command, and of its Python call, on a small input and on one twelve times the size.

    python benchmarks/commands.py

The command's time includes its start. The call's is that of a second call, with everything imported.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pagecut
from pagecut.export.names import FORMATS

EXAMPLE = Path(__file__).parent.parent / "examples" / "article.html"
METHODS = ("network", "vips", "block-fusion", "xy-cut", "dom")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run(*arguments: str | Path) -> None:
    subprocess.run([Path(sys.executable).with_name("pagecut"), *arguments], check=True, capture_output=True)


def measure(page: Path, segmenter: pagecut.Segmenter) -> dict[str, tuple[float, float]]:
    work = page.parent
    capture, rules = work / "captures" / page.stem, work / "rules.sqlite"
    times = {}

    def both(name: str, arguments: list[str | Path], call: Callable[[], object]) -> None:
        command = seconds(lambda: run(*arguments))
        call()
        times[name] = command, seconds(call)

    both("capture", ["capture", page, "-o", capture.parent], lambda: segmenter.loader.load(page))
    both("segment, from HTML", ["segment", page], lambda: segmenter.segment(page))
    files = [work / f"{method}.json" for method in METHODS]
    for method, file in zip(METHODS, files, strict=True):
        with pagecut.Segmenter(method) as one:
            arguments = ["segment", capture, "--method", method]
            both(f"segment a capture, {method}", arguments, lambda one=one: one.segment(capture))
            file.write_text(one.segment(capture).to_json(), "utf-8")
    for name in FORMATS:
        exporter = pagecut.Exporter(work / "called", [name])
        both(
            f"segment a capture, -f {name}",
            ["segment", capture, "-f", name, "-o", work / name],
            lambda exporter=exporter: exporter.write("page", segmenter.segment(capture)),
        )
    drawn, loaded = [pagecut.Segmentation.load(file) for file in files], pagecut.Page.load(capture)
    both(
        "evaluate",
        ["evaluate", files[1], files[0], "--page", capture],
        lambda: pagecut.Scorer(loaded, drawn[0]).score(drawn[1]),
    )
    both(
        "agreement of five",
        ["agreement", *files, "--page", capture],
        lambda: pagecut.agreement(drawn, loaded),
    )
    both("fuse five", ["fuse", *files], lambda: pagecut.fuse(drawn))
    both("fit", ["fit", files[3], "--page", capture], lambda: pagecut.fit(drawn[3], loaded))
    both("flatten", ["flatten", files[1]], lambda: pagecut.flatten(drawn[1]))
    with pagecut.Extractor(rules, site="example") as extractor:
        extractor.rules.add("example", keep=["article"])
        arguments = ["extract", page, "--rules", rules, "--site", "example"]
        both("extract, by rule", arguments, lambda: extractor.extract(page).text)
    return times


def main() -> None:
    head, body = re.split(r"(?=<body)", EXAMPLE.read_text("utf-8"), maxsplit=1)
    columns = []
    with pagecut.Segmenter() as segmenter:
        for copies in (1, 12):
            with tempfile.TemporaryDirectory() as work:
                (page := Path(work, "page.html")).write_text(head + body * copies, "utf-8")
                columns.append(measure(page, segmenter))
    print("| job | small: command, call | large: command, call |\n|---|---|---|")
    for name in columns[0]:
        print(f"| {name} |", *("{:.2f}, {:.3f} |".format(*column[name]) for column in columns))


if __name__ == "__main__":
    main()
