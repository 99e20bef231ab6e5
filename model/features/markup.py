"""What the DOM says of each node of a skeleton: counts, fonts, styles and words."""

import re
import zlib
from functools import lru_cache

import numpy as np

from ...data.boxes import areas
from ...data.nodes import CONTROL_TAGS, HEADING_TAGS, Nodes
from ..trees.skeleton import DomSkeleton

MARKUP_FEATURES = 59
# Columns that are read elsewhere.
CHARACTERS, H1, IN_HEADING, PROSE, LARGEST_FONT = 0, 6, 11, 14, 22
LANDMARKS = slice(38, 44)  # whether a node is inside a header, nav, main and so on

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_TEXT_WORD = re.compile(r"[^\W\d_]{2,}|\d+|[©$€£@%|>»›/?:]")
_DIGIT = re.compile(r"\d")
_NAMING = ("class", "id", "role", "aria-label", "type", "name", "itemprop", "rel", "placeholder")
_WORDS_READ = 6  # of a leaf's text


def markup_features(nodes: Nodes, skeleton: DomSkeleton, scale: float) -> np.ndarray:
    """[N, MARKUP_FEATURES] float32."""
    dom, tree, outer, inner = nodes.tree, skeleton.tree, skeleton.outer, skeleton.inner
    characters = nodes.characters.astype(np.float64)
    font = np.log(np.maximum(nodes.font_size / scale, 1) / 16)
    font -= (font * characters).sum() / max(characters.sum(), 1)
    in_heading = nodes.inside(HEADING_TAGS)
    kinds = [
        {"a"},
        {"input", "textarea", "select"},
        CONTROL_TAGS,
        HEADING_TAGS,
        {"h1"},
        {"p"},
        {"li"},
        {"td"},
    ]
    counted = [characters, nodes.is_image, *(nodes.is_tag(tags) & nodes.shown for tags in kinds)]
    counts = dom.total(np.stack(counted, 1))[outer]
    of_text = [nodes.inside({"a"}), in_heading, nodes.inside({"p"}), nodes.inside({"li"}), characters > 80]
    of_text += [font, nodes.font_weight >= 600, nodes.color[:, :3].mean(1) / 255]
    text = dom.total(np.stack(of_text, 1) * characters[:, None])[outer] / np.maximum(counts[:, :1], 1)
    pictured = dom.total(areas(nodes.box) * nodes.is_image)[outer] / np.maximum(areas(nodes.extent[outer]), 1)
    largest_font = dom.gather(np.where(characters > 0, font, -1), np.maximum)[outer]
    before = np.cumsum(characters)[outer] - characters[outer]

    # Styles may sit on any of the wrappers in a node's chain.
    position = np.array(nodes.position)
    painted = nodes.background[:, 3] > 16
    behind = np.vstack([nodes.background[:, :3], [255] * 3])[dom.nearest(painted)] / 255
    tinted = np.abs(behind - behind[nodes.parent]).sum(1) > 0.01
    flags = [tinted, nodes.background_image, nodes.floating, *(nodes.border > 0).T]
    flags += [position == kind for kind in ("fixed", "absolute", "sticky")]
    along = dom.spread(np.stack(flags, 1).astype(np.int32), np.add)
    chain = along[inner] - np.vstack([along, along[0] * 0])[nodes.parent[outer]] > 0
    inline = np.array([nodes.display[row].startswith("inline") for row in outer.tolist()])
    within = [along[inner, -3] > 0, in_heading[inner], nodes.rtl[inner], inline]
    within += [
        nodes.inside(tags)[inner]
        for tags in ({"header"}, {"nav"}, {"main"}, {"article"}, {"aside"}, {"footer"})
    ]

    # Repetition: how much a node is like the sibling before it, and its children like one another.
    previous, follows = tree.previous, (tree.previous >= 0)[:, None]
    tags = np.array([token(nodes.tag[row]) for row in outer.tolist()])
    classes = np.array([token(nodes.attributes[row].get("class", "")) for row in outer.tolist()])
    shape = np.log1p(counts)
    alike = follows * np.column_stack(
        [
            tags == tags[previous],
            (classes == classes[previous]) & (classes != token("")),
            np.exp(-np.abs(shape - shape[previous])[:, 1:].sum(1)),
            np.exp(-np.abs(shape - shape[previous])[:, 0]),
        ]
    )
    of_children = np.zeros((len(tree), 5))
    np.add.at(of_children, tree.parent[1:], np.hstack([alike, follows])[1:])
    rules = np.cumsum(nodes.is_tag({"hr"}) & nodes.shown), np.cumsum(nodes.is_tag({"br"}))
    between = [
        follows[:, 0] * np.minimum(seen[outer] - seen[dom.end[outer[previous]] - 1], 2) for seen in rules
    ]
    step = np.abs(text - text[previous]) * follows
    columns = [
        shape / 2,
        text,
        np.sqrt(counts[:, 0] / max(characters.sum(), 1)),
        counts[:, 0] / np.maximum(counts[np.maximum(tree.parent, 0), 0], 1),
        before / max(characters.sum(), 1),
        np.minimum(pictured, 1),
        largest_font,
        np.log1p(dom.depth[inner] - dom.depth[outer]),
        chain,
        *within,
        behind[inner].mean(1),
        np.minimum(4 * np.abs(behind[inner] - behind[inner[previous]]).sum(1), 1) * follows[:, 0],
        alike,
        of_children[:, :4] / np.maximum(of_children[:, 4:], 1),
        *between,
        step[:, [0, 5, 7]],
    ]
    return np.column_stack(columns).astype(np.float32)


def markup_tokens(nodes: Nodes, skeleton: DomSkeleton) -> np.ndarray:
    """[T, 2] uint32 pairs of a skeleton node and the hash of a tag, class-name word or text word in it."""
    texts = np.flatnonzero(nodes.characters)
    first_text = np.searchsorted(texts, skeleton.outer)
    last_text = np.searchsorted(texts, nodes.tree.end[skeleton.outer])
    owners: list[int] = []
    hashes: list[int] = []
    for node, (outer, inner) in enumerate(zip(skeleton.outer.tolist(), skeleton.inner.tolist(), strict=True)):
        found = {token(f"outer:{nodes.tag[outer]}"), token(f"display:{nodes.display[inner]}")}
        row = inner
        while row >= outer:
            attributes = nodes.attributes[row]
            found.add(token(f"tag:{nodes.tag[row]}"))
            for name in _NAMING:
                if name in attributes:
                    found.update(_name_words(attributes[name]))
            row = nodes.parent[row]
        if skeleton.is_leaf[node]:
            text = " ".join(nodes.text[row][:200] for row in texts[first_text[node] : last_text[node]][:4])
            words = _TEXT_WORD.findall(_DIGIT.sub("0", text.strip()[:80].lower()))[:_WORDS_READ]
            found.update(token(f"word:{word}") for word in words)
        owners += [node] * len(found)
        hashes += sorted(found)
    return np.array([owners, hashes], np.uint32).T


@lru_cache(maxsize=8192)
def token(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


@lru_cache(maxsize=4096)
def _name_words(names: str) -> tuple[int, ...]:
    return tuple(token(f"name:{word.lower().removesuffix('s')}") for word in _NAME_WORD.findall(names[:200]))
