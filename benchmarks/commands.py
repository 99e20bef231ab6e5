"""The time of each command, and of its Python call, on a small input and on one twelve times the size.

    python benchmarks/commands.py

The command's time includes its start. The call's is that of a second call, with everything imported.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from speed import command, timed, write_example

import pagecut
from pagecut.export.names import FORMATS
from pagecut.inference.methods import METHODS


def measure(page: Path, segmenter: pagecut.Segmenter) -> dict[str, tuple[float, float]]:
    work = page.parent
    capture, rules = work / "captures" / page.stem, work / "rules.sqlite"
    times = {}

    def both(name: str, arguments: list[str | Path], call: Callable[[], object]) -> None:
        cold = command(*arguments)
        call()
        times[name] = cold, timed(call)[0]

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
    columns = []
    with pagecut.Segmenter() as segmenter:
        for copies in (1, 12):
            with tempfile.TemporaryDirectory() as work:
                write_example(page := Path(work, "page.html"), copies)
                columns.append(measure(page, segmenter))
    print("| job | small: command, call | large: command, call |\n|---|---|---|")
    for name in columns[0]:
        print(f"| {name} |", *("{:.2f}, {:.3f} |".format(*column[name]) for column in columns))


if __name__ == "__main__":
    main()
