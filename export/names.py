"""The export formats, by name. Nothing heavy is imported here, so `--help` can list them."""

from typing import NamedTuple


class Format(NamedTuple):
    """A format is written by the module of its name, whose functions take a `Selection`.

    `render` gives the page's one file, and `files` any others. `finish` gives a batch's shared files.
    `earlier` finds a former run's files that the new ones replace under other names.
    """

    suffix: str | None  # of the file that `render` fills; None where the format is several files
    needs_nodes: bool = False
    importance: int | None = None  # the least that it holds unless other blocks are chosen


FORMATS = {
    "json": Format(".json"),
    "overlay": Format(".overlay.png"),
    "html": Format(".viewer.html"),
    "text": Format(".txt", needs_nodes=True, importance=3),
    "markdown": Format(".md", needs_nodes=True, importance=3),
    "outline": Format(".outline.json", needs_nodes=True),
    "chunks": Format(".chunks.jsonl", needs_nodes=True),
    "crops": Format(None),
    "coco": Format(None),
    "webis": Format(".webis.json"),
    "label-studio": Format(None),
    "annotated-html": Format(".annotated.html", needs_nodes=True),
}
FORMAT_NAMES = tuple(FORMATS)
