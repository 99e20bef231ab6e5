"""The `block-fusion` method (Kohlschütter and Nejdl 2008): join neighbouring text of like density.

This is the paper's rule-based variant, which also smooths over a dip between two equal densities.
"""

import re
from dataclasses import dataclass

import numpy as np

from ...data.blocks import block_from_nodes
from ...data.nodes import HEADING_TAGS, TEXT, Nodes
from ...data.page import Page
from ...data.segmentation import Segmentation
from .classic import assemble, subtrees_of

_LINE = 80  # characters
_ALWAYS_GAP = HEADING_TAGS | {"ul", "dl", "ol", "hr", "table", "address", "img"}
_NEVER_GAP = {TEXT, "a", "b", "br", "em", "font", "i", "s", "span", "strong", "sub", "sup", "u", "tt"}
# Chinese, Japanese and Thai put no spaces between words, so a few characters stand for one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(f"[{_UNSPACED}]{{1,4}}|[^\\s{_UNSPACED}]+")


@dataclass
class _Text:
    rows: list[int]  # text nodes
    lines: list[int]  # the number of words in each wrapped line
    after_gap: bool  # whether a tag forbids joining it to the text before

    @property
    def density(self) -> float:
        """Words a line. The last of several lines is left out, as it is seldom full."""
        return (self.words - self.lines[-1]) / (len(self.lines) - 1) if len(self.lines) > 1 else self.words

    def __post_init__(self) -> None:
        self.words = sum(self.lines)

    def absorb(self, other: "_Text") -> None:
        self.rows += other.rows
        self.lines += other.lines
        self.words += other.words


def wrap(text: str) -> list[int]:
    """The number of words in each line, when `text` is wrapped at 80 characters."""
    lines: list[int] = []
    room = 0
    for word in _TOKEN.findall(text):
        if len(word) > room:
            lines.append(0)
            room = _LINE
        lines[-1] += 1
        room -= len(word) + 1
    return lines


def segment(page: Page, granularity: float) -> Segmentation:
    """Neighbours join if their densities differ by at most a share: 1 at granularity 0, and 0.2 at 1."""
    nodes = page.require_nodes("the block-fusion method")
    texts = _atomic_texts(nodes)
    while len(fused := _fuse(texts, 1 - 0.8 * granularity)) < len(texts):
        texts = fused
    return assemble(
        page, [[block_from_nodes(nodes, rows) for rows in subtrees_of(nodes, [text.rows for text in texts])]]
    )


def _atomic_texts(nodes: Nodes) -> list[_Text]:
    """The runs of visible text that only tags of inline formatting interrupt."""
    rows = np.flatnonzero(nodes.characters)

    def tags_before(marked: np.ndarray) -> np.ndarray:
        """For each text node, whether a marked element opens or closes since the text node before."""
        marked = np.flatnonzero(marked & nodes.shown)
        places = np.sort(np.concatenate([marked, nodes.tree.end[marked]]))
        return np.diff(np.searchsorted(places, rows, "right"), prepend=-1) > 0

    starts, forced = (
        np.flatnonzero(tags_before(~nodes.is_tag(_NEVER_GAP))),
        tags_before(nodes.is_tag(_ALWAYS_GAP)),
    )
    runs = [run.tolist() for run in np.split(rows, starts)[1:]]
    return [
        _Text(run, wrap(" ".join(nodes.text[row] for row in run)), bool(forced[start]))
        for run, start in zip(runs, starts, strict=True)
    ]


def _fuse(texts: list[_Text], threshold: float) -> list[_Text]:
    """One pass over the texts."""
    fused, index = texts[:1], 1
    while index < len(texts):
        last, this, beyond = fused[-1], texts[index], texts[index + 1 : index + 2]
        index += 1
        if this.after_gap:
            fused.append(this)
        elif beyond and not beyond[0].after_gap and last.density == beyond[0].density > this.density:
            last.absorb(this)
            last.absorb(beyond[0])
            index += 1
        elif abs(last.density - this.density) <= threshold * max(last.density, this.density):
            last.absorb(this)
        else:
            fused.append(this)
    return fused
