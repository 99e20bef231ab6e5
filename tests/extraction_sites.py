"""Made-up sites whose main content is known, and teachers that stand in for the network.

Main content carries `lang="x-main"`, and what is to be left out of it `lang="x-not"`.
Rules cannot use `lang`.
"""

import random
from io import BytesIO

import numpy as np
from warcio import StatusAndHeaders, WARCWriter

from pagecut import Page, Segmentation
from pagecut.data.blocks import block_from_nodes, region_of
from pagecut.data.content.document import Document
from pagecut.data.content.subtrees import Subtrees
from pagecut.data.nodes import TEXT
from pagecut.extraction.extractor import Extractor

MAIN, NOT = 'lang="x-main"', 'lang="x-not"'
MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("home", "archive", "about"))


def prose(seed, words=60):
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices("abcdefghiklmnoprstu", k=6)) for _ in range(words))


def body(number):
    return "".join(f"<p>{prose((number, part))}</p>" for part in range(2 + number % 3))


def words_of(number):
    """The main content of page `number`, in any design."""
    return ["Post", str(number), *body(number).replace("<p>", " ").replace("</p>", " ").split()]


def page(number, inner, head=""):
    return f"<!doctype html><meta charset=utf-8><title>Post {number}</title>{head}<body>{inner}"


def classic(number, content=None, extra="", before=""):
    return page(
        number,
        f"""{before}<div id="top"><ul class="menu">{MENU}</ul></div>
        <div id="content"><div class="post" {MAIN}><h1>Post {number}</h1>{content or body(number)}
        <div class="tools" {NOT}>Liked by {prose(("likes", number), 6)}</div>{extra}</div></div>
        <div id="side">{prose(("side", number), 20)}</div><div id="bottom">All rights reserved</div>""",
    )


def modern(number):
    """A redesign in which the old container is still there, and holds something else."""
    return page(
        number,
        f"""<header><nav><ul>{MENU}</ul></nav></header>
        <main><article {MAIN}><h1>Post {number}</h1>{body(number)}</article></main>
        <aside id="content"><div class="post"><h1>Next</h1>{prose(("next", number), 90)}
        <div class="tools">Like</div></div></aside><footer>All rights reserved</footer>""",
    )


def marked(rendered, granularity=0.5):
    """A segmentation method that reads the marks, with a block for each paragraph-sized part."""
    nodes = rendered.nodes
    main, left_out = (
        np.array([one.get("lang") == mark for one in nodes.attributes]) for mark in ("x-main", "x-not")
    )
    kept = nodes.tree.spread(main, np.logical_or) & ~nodes.tree.spread(left_out, np.logical_or)
    whole = kept & (nodes.tree.total(left_out) == 0)
    rows = np.flatnonzero(whole & ~whole[nodes.parent] & nodes.shown).tolist()
    blocks = [block_from_nodes(nodes, [row], importance=3) for row in rows]
    return Segmentation.of(rendered, [region_of(blocks)] if blocks else [])


class Unrendered(Extractor):
    """Taught by the marks, without a browser."""

    def segment(self, raw):
        document = Document(raw.html.decode(errors="replace"), raw.base)
        nodes = Subtrees(document.select(["body"])).nodes(document.base)
        nodes.xpath[:] = [
            f"/{'text()' if tag == TEXT else 'div'}[{row}]" for row, tag in enumerate(nodes.tag)
        ]
        return marked(Page(np.zeros((1, 1, 3), np.uint8), nodes, raw.source, raw.url, document.title))


class Rendered(Extractor):
    """Taught by the marks, in a real browser."""

    def __init__(self, rules, loader, **options):
        super().__init__(rules, **options)
        self.loader = loader

    def _warm(self):
        return type("Teacher", (), {"loader": self.loader, "segment": staticmethod(marked)})


def run(extractor, pages):
    return list(extractor.extract_all([html.encode() for html in pages]))


def paths(results):
    """One letter a page: r for a rule, n for the network, x for a failure."""
    return "".join((result.path or "x")[0] for result in results)


def write_warc(path, replies):
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz")
        for url, (kind, content) in replies.items():
            headers = StatusAndHeaders("200 OK", [("Content-Type", kind)], protocol="HTTP/1.1")
            payload = BytesIO(content.encode())
            writer.write_record(
                writer.create_warc_record(url, "response", payload=payload, http_headers=headers)
            )
    return path
