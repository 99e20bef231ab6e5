"""The export formats, by name. Nothing heavy is imported here, so `--help` can list them."""

from typing import NamedTuple


class Format(NamedTuple):
    """A format is written by the module of its name, whose functions take a `Selection`.

    `render` gives the page's one file, and `files` any others. `finish` gives a folder's shared files.
    """

    suffix: str | None  # of the file that `render` fills; None where the format is several files
    needs_nodes: bool = False
    needs_text: bool = False  # which a bare screenshot gets by OCR
    importance: int | None = None  # the least that it holds unless other blocks are chosen
    others: tuple[str, ...] = ()  # the patterns of what `files` gives: see `files_like`
    needs_page: bool = True  # False if a stored result is enough
    lists_failures: bool = False  # whether `finish` also takes the name, source and reason of failed pages

    @property
    def patterns(self) -> tuple[str, ...]:
        return ("{}" + self.suffix, *self.others) if self.suffix else self.others


MANIFEST_FILE, EXTRACTED_FILE = "manifest.jsonl", "extracted.jsonl"
SCREENSHOT = "images/{}.screenshot.png"
FORMATS = {
    "json": Format(".json", needs_page=False),
    "overlay": Format(".overlay.png"),
    "html": Format(".viewer.html", others=("images/{}.thumbnail.jpg",), lists_failures=True),
    "text": Format(".txt", needs_text=True, importance=3),
    "markdown": Format(".md", needs_text=True, importance=3),
    "reader": Format(".reader.html", needs_text=True, importance=2),
    "outline": Format(".outline.json", needs_text=True),
    "summary": Format(".summary.txt", needs_text=True),
    "chunks": Format(".chunks.jsonl", needs_text=True),
    "records": Format(".records.jsonl", needs_text=True, importance=3),
    "records-csv": Format(".records.csv", needs_text=True, importance=3),
    "crops": Format(None, others=("{}.crops/[0-9][0-9][0-9]*-*.png",)),
    "coco": Format(None, others=(SCREENSHOT,)),
    "webis": Format(".webis.json", needs_page=False),
    "label-studio": Format(None, others=(SCREENSHOT,)),
    "annotated-html": Format(".annotated.html", needs_nodes=True),
    "capture": Format(None, others=("{}.capture/*",)),
}
FORMAT_NAMES = tuple(FORMATS)
