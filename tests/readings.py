"""Many small cases on one page, read from the rendered DOM and from the raw HTML."""

import tempfile
from pathlib import Path

from pagecut.data.capture.options import CaptureOptions
from pagecut.data.content.document import Document
from pagecut.data.content.lines import write_text
from pagecut.data.content.reader import read
from pagecut.data.content.subtrees import UNSEEN_IN_MARKDOWN, UNSEEN_IN_TEXT, Subtrees
from pagecut.export.markdown import write_markdown

SITE = "https://site.example/"


class Readings:
    """`cases` maps a name to a tuple that starts with its HTML."""

    def __init__(self, loader, cases, css=""):
        sections = "".join(f'<section id="{name}">{case[0]}</section>' for name, case in cases.items())
        html = f'<!doctype html><meta charset=utf-8><base href="{SITE}"><style>{css}</style>{sections}'
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "page.html").write_text(html, "utf-8")
            self.page = loader.load(path, CaptureOptions(offline=True))
        self.document = Document(html)

    def row(self, name):
        return [own.get("id") for own in self.page.nodes.attributes].index(name)

    def rendered(self, name):
        """Markdown and plain text."""
        parts = read(self.page.nodes, [self.row(name)])
        return write_markdown(parts).rstrip("\n"), write_text(parts).rstrip("\n")

    def raw(self, name):
        found = []
        for unwrap, write in ((UNSEEN_IN_MARKDOWN, write_markdown), (UNSEEN_IN_TEXT, write_text)):
            subtrees = Subtrees(self.document.select([f"#{name}"]), unwrap=unwrap)
            found.append(write(read(subtrees.nodes(SITE), subtrees.roots)).rstrip("\n"))
        return tuple(found)
