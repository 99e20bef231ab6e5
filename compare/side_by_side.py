"""The side-by-side page: both screenshots with the changes outlined, in one HTML file."""

from pathlib import Path

from ..data.segmentation import Segmentation
from ..data.sources.listing import stem_of
from ..export.claims import Origin
from ..export.folder import OutputFolder
from ..export.viewer.templates import data_address, fill, script, style
from .changes import Diff
from .summary import addresses, marked, subject

_FILE = "{}.diff.html"
_STRIP = 8192  # rows in one JPEG, which cannot hold the tallest pages


def write_side_by_side(diff: Diff, output: Path) -> Path:
    """It is named after the new version, and replaces only its own forerunner."""
    assert diff.old
    page = fill(
        "diff.html.jinja",
        diff=diff,
        rows=[(change, subject(change), list(marked(change)), addresses(change)) for change in diff.changes],
        panes=[("old", diff.old, _strips(diff.old)), ("new", diff.new, _strips(diff.new))],
        style=style("base", "diff"),
        script=script("diff"),
    )
    folder, source = OutputFolder(output), diff.new.source or "page"
    slot = folder.slot(stem_of(source), Origin.of(source, output), [_FILE])
    return folder.save(slot, {_FILE.format(slot.stem): page})[0]


def _strips(result: Segmentation) -> list[tuple[int, int, str]]:
    assert result.page
    pixels = result.page.screenshot
    strips = [(top, pixels[top : top + _STRIP]) for top in range(0, len(pixels), _STRIP)]
    return [(top, len(strip), data_address(strip)) for top, strip in strips]
