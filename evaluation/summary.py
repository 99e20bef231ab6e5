"""The figures of an evaluation: means over pages with their intervals, and tables of them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .bcubed import f1
from .dataset import PageScores
from .elements import KINDS

Summary = dict[str, Any]
Table = list[list[str]]  # the header first

_RESAMPLES = 2000


def interval(values: Sequence[float]) -> list[float]:
    """The 95% percentile bootstrap interval of the mean. It is seeded, so a rerun gives the same."""
    sample, random = np.asarray(values), np.random.default_rng(0)
    means = [sample[random.integers(len(sample), size=len(sample))].mean() for _ in range(_RESAMPLES)]
    return np.percentile(means, [2.5, 97.5]).tolist()


def summarize(outcomes: Sequence[PageScores], pages: bool = False) -> Summary:
    """One contender's figures, as `evaluate --json` prints them; with `pages`, also those of each page.

    `f1` is the mean of the pages' F1, and `f_star` the harmonic mean of the mean precision and recall.
    """

    def values(key: str) -> list[float]:
        return [outcome.scores[key] for outcome in outcomes if key in outcome.scores]

    summary: Summary = {}
    # Each figure's key in the summary, its F1's key in the scores, and the stem of its precision and recall.
    figures = [
        *((kind, kind, kind) for kind in KINDS),
        ("bcubed", "bcubed", ""),
        ("blocks", "block_f1", "block"),
    ]
    for name, key, stem in figures:
        if found := values(key):
            parts = ("precision", "recall") if stem else ()
            sides = {part: float(np.mean(values(f"{stem}_{part}"))) for part in parts}
            summary[name] = sides | {"f1": float(np.mean(found))}
            if len(outcomes) > 1:
                summary[name] |= ({"f_star": f1(**sides)} if sides else {}) | {"interval": interval(found)}
    for name in ("roles", "importance"):
        if compared := sum(values(f"{name}_compared")):
            summary[name] = {"accuracy": sum(values(f"{name}_right")) / compared, "blocks": compared}
    if times := [outcome.seconds for outcome in outcomes if outcome.seconds is not None]:
        summary["seconds"] = {"median": float(np.median(times))}
    if pages:
        summary["failed"] = {outcome.page.name: outcome.error for outcome in outcomes if outcome.error}
        summary["pages"] = {outcome.page.name: summarize([outcome]) for outcome in outcomes}
    return summary


# A column's heading, and where its figure is in a summary.
_COLUMNS = [
    ("BCubed", "bcubed", "f1"),
    ("block F1", "blocks", "f1"),
    *((kind, kind, "f1") for kind in KINDS),
    ("roles", "roles", "accuracy"),
    ("importance", "importance", "accuracy"),
    ("AP", "coco", "ap"),
    ("AP50", "coco", "ap50"),
    ("AP by role", "coco", "ap_by_role"),
    ("s a page", "seconds", "median"),
]


def comparison(summaries: Mapping[str, Summary], heading: str = "method") -> Table:
    """A row for each summary, with the columns that any of them has."""
    columns = [
        (title, name, part)
        for title, name, part in _COLUMNS
        if any(part in summary.get(name, {}) for summary in summaries.values())
    ]
    table = [[heading, *(title for title, _, _ in columns)]]
    for label, summary in summaries.items():
        cells = (
            _cell(summary.get(name, {}), part, name in ("bcubed", "blocks")) for _, name, part in columns
        )
        table.append([label, *cells])
    if any(summary.get("failed") for summary in summaries.values()):
        failures = ["failed", *(str(len(summary["failed"])) for summary in summaries.values())]
        table = [[*row, count] for row, count in zip(table, failures, strict=True)]
    return table


def details(summary: Summary) -> Table:
    """A row for each kind of element, and one for blocks."""
    parts = {"precision": "precision", "recall": "recall", "f1": "F1", "f_star": "F*"}
    parts = {part: title for part, title in parts.items() if part in summary["blocks"]}
    rows = [name for name in (*KINDS, "blocks") if name in summary]
    return [
        ["elements", *parts.values()],
        *([name, *(_cell(summary[name], part, part == "f1") for part in parts)] for name in rows),
    ]


def tables(summaries: Mapping[str, Summary], pages: bool = False) -> list[Table]:
    """The comparison, the details of a lone contender and, with `pages`, a table of pages for each."""
    found = [comparison(summaries)]
    for label, summary in summaries.items():
        found += [details(summary)] if len(summaries) == 1 else []
        found += [comparison(summary["pages"], label)] if pages and "pages" in summary else []
    return found


def markdown(table: Table) -> str:
    """`table` in aligned columns, which read well in a terminal too."""
    rows = [[cell.replace("|", "\\|") for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)


def _cell(figures: Mapping[str, Any], part: str, with_interval: bool) -> str:
    if part not in figures:
        return ""
    if with_interval and "interval" in figures:
        return "{:.3f} ({:.2f}-{:.2f})".format(figures[part], *figures["interval"])
    return f"{figures[part]:.3f}"
