"""Finding formulas, however they are drawn: MathML, KaTeX, MathJax, or a picture of TeX."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .mathml import tex_of
from .survey import Survey, tidy

FORMULA_NAMES = re.compile(r"katex|mathjax|mjx|mwe-math")
_TEX_PICTURE = re.compile(r"\b(la)?tex\b|\bmath\b|equation|formula|mwe-math")
_APART = re.compile(r"katex-display|mathjax\w*[-_]display|mjxc-display|(fallback-image|mathml)-display")
_DELIMITED = re.compile(r"\{\\(?:display|text)style (.*)\}|\\[(\[](.*)\\[)\]]|\$+(.*?)\$+", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)%.*")
# TeX ignores these spaces, and with them no Markdown parser can find a tag or a link in a formula.
_MARKUP = re.compile(r"<(?=\S)|\](?=[(:])")


class Formula(NamedTuple):
    rows: list[int]  # the subtrees that draw it or hold its source
    text: str  # TeX between dollar signs, two of them if it stands on a line of its own


def formulas(survey: Survey) -> Iterator[Formula]:
    """In document order, with the scripts of MathJax 2 first, as they have the author's own TeX."""
    for row in survey.rows({"script"}):
        if (kind := survey.get(row, "type")).startswith("math/tex"):
            drawn, before = [], row
            while (before := int(survey.tree.previous[before])) >= 0 and "mathjax" in survey.names(before):
                drawn.insert(0, before)
            yield from _formula([*drawn, row], survey.get(row, "content"), "display" in kind)
    for row in survey.rows({"math", "img", "mjx-math"}):
        if survey.tag[row] == "math":
            tex = tex_of(survey, row)
        elif survey.tag[row] == "mjx-math":
            tex = survey.get(row, "data-latex")
        else:
            tex = survey.get(row, "alt")
            if " " in tex and not re.search(r"[\\^_={]", tex):
                continue
            own = f"{survey.get(row, 'class')} {survey.get(survey.parent[row], 'class')}"
            if not tex or not _TEX_PICTURE.search(own):
                continue
        holder = _holder(survey, row)
        around = [row, *(one for one in survey.ancestors(row, 5) if one >= holder)]
        apart = any(
            survey.get(one, "display") in ("block", "true") or _APART.search(survey.names(one))
            for one in around
        )
        yield from _formula([holder], tex, apart)


def _holder(survey: Survey, source: int) -> int:
    """The element with both a formula's source and its drawing, which is hidden from screen readers."""
    holder = inner = source
    for row in survey.ancestors(source, 5):
        if FORMULA_NAMES.search(survey.names(row)) and survey.tag[row] not in (
            "p",
            "body",
            "article",
            "main",
        ):
            # Some pages give such a class to all the text in which formulas are to be typeset.
            others = (child for child in survey.children(row) if child != inner and survey.mass[child])
            if any(survey.is_text[child] or survey.tag[child] == "p" for child in others):
                break
            holder = row
        else:
            others = [child for child in survey.children(row) if child != inner and survey.mass[child]]
            if survey.tag[row] != "span" or any(survey.get(one, "aria-hidden") != "true" for one in others):
                break
            holder = row if others else holder
        inner = row
    return holder


def _formula(rows: list[int], source: str, apart: bool) -> Iterator[Formula]:
    source = source.strip()
    if match := _DELIMITED.fullmatch(source):
        source = match[match.lastindex or 0]
    tex = tidy(_COMMENT.sub("", source) if "\n" in source else source).replace("`", "'").rstrip("\\ ")
    if tex := _MARKUP.sub(r"\g<0> ", tex + "$")[:-1]:
        fence = "$" * (1 + apart)
        yield Formula(rows, fence + tex + fence)
