"""What the DOM says of each node of a skeleton: counts, fonts, styles and words."""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...data.boxes import areas
from ...data.nodes import CONTROL_TAGS, HEADING_TAGS, Nodes
from ..columns import Named
from ..trees.skeleton import DomSkeleton

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_TEXT_WORD = re.compile(r"[^\W\d_]{2,}|\d+|[©$€£@%|>»›/?:]")
_DIGIT = re.compile(r"\d")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{2,}")  # Chinese and Japanese
_WORDING = {
    "dates": re.compile(r"\d(?::\d\d|[-/.年]\d\d?[-/.月]\d|, (?:19|20)\d\d| \w+ (?:ago|(?:19|20)\d\d))"),
    "prices": re.compile(r"[$€£¥￥₹] ?\d|\d ?[€元]"),
    "sentences": re.compile(r"\w[.,!?] \w|[，。]"),
}
_NAMING = ("class", "id", "role", "aria-label", "type", "name", "itemprop", "rel", "placeholder")
_WORDS_READ = 6  # of a leaf's text
_LANDMARKS = ("header", "nav", "main", "article", "aside", "footer")
_COUNTED = {
    "links": {"a"},
    "fields": {"input", "textarea", "select"},
    "controls": CONTROL_TAGS,
    "headings": HEADING_TAGS,
    "h1": {"h1"},
    "paragraphs": {"p"},
    "entries": {"li"},
    "cells": {"td"},
}


class Markup(NamedTuple):
    features: Named
    tokens: np.ndarray  # [T, 2] uint32 pairs of a node and the hash of a tag, class-name word or text word

    @classmethod
    def of(cls, nodes: Nodes, skeleton: DomSkeleton, scale: float) -> "Markup":
        named = _contents(nodes, skeleton, scale) | _styles(nodes, skeleton)
        named |= _likeness(nodes, skeleton, named) | _twins(nodes, skeleton) | _wording(nodes, skeleton)
        return cls(
            {name: values.astype(np.float32) for name, values in named.items()}, _tokens(nodes, skeleton)
        )


def characters_of(features: Named) -> np.ndarray:
    return np.expm1(2 * features["characters"].astype(np.float64))


def _contents(nodes: Nodes, skeleton: DomSkeleton, scale: float) -> Named:
    """How much of each kind of thing a node holds, and the means of its characters' traits."""
    dom, outer, characters = nodes.tree, skeleton.outer, nodes.characters.astype(np.float64)
    everything, own = max(characters.sum(), 1), dom.total(characters)[outer]
    font = np.log(np.maximum(nodes.font_size / scale, 1) / 16)
    font -= (font * characters).sum() / everything
    counted = {"characters": characters, "images": nodes.is_image}
    counted |= {name: nodes.is_tag(tags) & nodes.shown for name, tags in _COUNTED.items()}
    traits = {
        f"in_{name}": nodes.inside(_COUNTED[name]) for name in ("links", "headings", "paragraphs", "entries")
    }
    traits |= {"prose": characters > 80, "font": font, "bold": nodes.font_weight >= 600}
    traits["lightness"] = nodes.color[:, :3].mean(1) / 255
    pictured = dom.total(areas(nodes.box) * nodes.is_image)[outer] / np.maximum(areas(nodes.extent[outer]), 1)
    return {
        **{name: np.log1p(dom.total(values)[outer]) / 2 for name, values in counted.items()},
        **{
            name: dom.total(values * characters)[outer] / np.maximum(own, 1)
            for name, values in traits.items()
        },
        "share_of_page": np.sqrt(own / everything),
        "share_of_parent": own / np.maximum(own[np.maximum(skeleton.tree.parent, 0)], 1),
        "text_before": (np.cumsum(characters) - characters)[outer] / everything,
        "pictured": np.minimum(pictured, 1),
        "largest_font": dom.gather(np.where(characters > 0, font, -1), np.maximum)[outer],
    }


def _styles(nodes: Nodes, skeleton: DomSkeleton) -> Named:
    """A style may sit on any of the wrappers in a node's chain."""
    dom, outer, inner, previous = nodes.tree, skeleton.outer, skeleton.inner, skeleton.tree.previous
    position = np.array(nodes.position)
    behind = np.vstack([nodes.background[:, :3], [255] * 3])[dom.nearest(nodes.background[:, 3] > 16)] / 255
    flags = {
        "tinted": np.abs(behind - behind[nodes.parent]).sum(1) > 0.01,
        "background_image": nodes.background_image,
        "floating": nodes.floating,
        "borders": nodes.border > 0,
        "positioned": position[:, None] == ["fixed", "absolute", "sticky"],
    }
    along = {name: dom.spread(values.astype(np.int32), np.add) for name, values in flags.items()}
    change = np.abs(behind[inner] - behind[inner[previous]]).sum(1)
    return {
        "wrappers": np.log1p(dom.depth[inner] - dom.depth[outer]),
        **{name: seen[inner] - seen[outer] + flags[name][outer] > 0 for name, seen in along.items()},
        "under_fixed": along["positioned"][inner, 0] > 0,
        "under_heading": nodes.inside(HEADING_TAGS)[inner],
        "rtl": nodes.rtl[inner],
        "inline": np.array([nodes.display[row].startswith("inline") for row in outer.tolist()]),
        "landmarks": np.stack([nodes.inside({tag})[inner] for tag in _LANDMARKS], 1),
        "background": behind[inner].mean(1),
        "background_change": np.minimum(4 * change, 1) * (previous >= 0),
    }


def _likeness(nodes: Nodes, skeleton: DomSkeleton, contents: Named) -> Named:
    """How much a node is like the sibling before it, and its children like one another."""
    tree, outer = skeleton.tree, skeleton.outer
    previous, follows = tree.previous, (tree.previous >= 0)[:, None]
    tags = np.array([token(nodes.tag[row]) for row in outer.tolist()])
    classes = np.array([token(nodes.attributes[row].get("class", "")) for row in outer.tolist()])

    def change(*names: str) -> np.ndarray:
        return np.stack([np.abs(contents[name] - contents[name][previous]) for name in names], 1)

    alike = follows * np.column_stack(
        [
            tags == tags[previous],
            (classes == classes[previous]) & (classes != token("")),
            np.exp(-2 * change("images", *_COUNTED).sum(1)),
            np.exp(-2 * change("characters")),
        ]
    )
    of_children = np.zeros((len(tree), 5))
    np.add.at(of_children, tree.parent[1:], np.hstack([alike, follows])[1:])
    breaks = np.stack([nodes.is_tag({"hr"}) & nodes.shown, nodes.is_tag({"br"})], 1).cumsum(0)
    return {
        "like_previous": alike,
        "children_alike": of_children[:, :4] / np.maximum(of_children[:, 4:], 1),
        "breaks_before": np.minimum(breaks[outer] - breaks[nodes.tree.end[outer[previous]] - 1], 2) * follows,
        "text_change": change("in_links", "font", "lightness") * follows,
    }


def _twins(nodes: Nodes, skeleton: DomSkeleton) -> Named:
    """The nodes anywhere on the page with the same tag path, or the same first class: posts, cards, rows."""
    paths: list[int] = []
    known: dict[tuple[int, str], int] = {}
    for parent, tag in zip(nodes.parent.tolist(), nodes.tag, strict=True):
        paths.append(known.setdefault((paths[parent] if parent >= 0 else -1, tag), len(known)))
    names = [
        _DIGIT.sub("", nodes.attributes[row].get("class", "").partition(" ")[0]) for row in skeleton.outer
    ]
    classes = [token(name) if name else -node for node, name in enumerate(names)]
    share = nodes.tree.total(nodes.characters)[skeleton.outer] / max(nodes.characters.sum(), 1)
    found = {}
    for name, keys in (("path_twins", np.array(paths)[skeleton.outer]), ("class_twins", classes)):
        _, first, kind, count = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        others = np.bincount(kind, share)[kind] - share
        found[name] = np.stack(
            [np.log(count[kind]) / 2, others.clip(0, 1) ** 0.5, first[kind] == np.arange(len(kind))], 1
        )
    return found


def _wording(nodes: Nodes, skeleton: DomSkeleton) -> Named:
    """How many of a node's texts match each of `_WORDING`."""
    rows, found = np.flatnonzero(nodes.characters), np.zeros((len(nodes), len(_WORDING)))
    texts = [nodes.text[row].strip()[:120] for row in rows.tolist()]
    for column, pattern in enumerate(_WORDING.values()):
        found[rows, column] = [bool(pattern.search(text)) for text in texts]
    return dict(zip(_WORDING, np.log1p(nodes.tree.total(found)[skeleton.outer]).T / 2, strict=True))


def _tokens(nodes: Nodes, skeleton: DomSkeleton) -> np.ndarray:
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
        if skeleton.tree.is_leaf[node]:
            text = " ".join(nodes.text[row][:200] for row in texts[first_text[node] : last_text[node]][:4])
            words = _TEXT_WORD.findall(_DIGIT.sub("0", text.strip()[:80].lower()))[:_WORDS_READ]
            for run in _UNSPACED.findall(text.strip()[:12]):  # every pair of characters stands for a word
                words += [run[i : i + 2] for i in range(len(run) - 1)]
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
