"""TeX as MathML that fits a phone. Browsers break no line in a formula, so a long one is cut into pieces."""

import re
from collections.abc import Iterator
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_TAGS = frozenset(
    """menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup mtable
    mtd mtext mtr munder munderover""".split()  # noqa: SIM905
)
# TeX can also set links, styles and sizes, which a page is not trusted with.
_ATTRIBUTES = frozenset({"accent", "fence", "form", "linethickness", "mathvariant", "stretchy"})
_DEFINITION = re.compile(r"\\(def|(re)?new(command|environment))")  # a short text can expand without bound
_ALIGNED = re.compile(r"(?<=\{)(aligned|gathered|gather|eqnarray)\*?(?=\})")  # the converter knows only align
_OPERATORS = frozenset("=+−-<>≤≥≠≈≡∼→⇒⇔×·⋅±∈,;")
_LINE = 15  # ems that fit the narrowest screen


def typeset(tex: str, apart: bool) -> str:
    """Markup for a formula; its TeX, if that cannot be read."""
    try:
        if not _DEFINITION.search(tex):
            math = convert_to_element(_ALIGNED.sub("align*", tex))
            pieces = [_math(piece, apart) for piece in _pieces(math)]
            return f'<span class="formula{" apart" * apart}">{"<wbr>".join(pieces)}</span>'
    except Exception:  # the converter has no one error for bad TeX
        pass
    return f"<code>{escape(tex)}</code>"


def _pieces(math: Element) -> Iterator[list[Element]]:
    """The formula whole if it fits a line, and else cut after operators."""
    while len(math) == 1 and math[0].tag in ("mrow", "mstyle"):
        math = math[0]
    terms: list[list[Element]] = [[]]
    for element in math:
        terms[-1].append(element)
        if _text(element) in _OPERATORS:
            terms.append([])
    piece: list[Element] = []
    for term in terms:
        if piece and sum(map(_width, piece + term)) > _LINE:
            yield piece
            piece = []
        piece += term
    yield piece


def _math(elements: list[Element], apart: bool) -> str:
    width = sum(map(_width, elements))
    shrunk = f' class="wide" style="--ems:{width:.0f}"' if width > _LINE else ""
    return f"<math{' displaystyle=true' * apart}{shrunk}>{''.join(map(_markup, elements))}</math>"


def _markup(element: Element) -> str:
    tag = element.tag if element.tag in _TAGS else "mrow"
    kept = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES)
    gap = ' width=".3em"' if tag == "mspace" else ""
    return f"<{tag}{kept}{gap}>{escape(_text(element))}{''.join(map(_markup, element))}</{tag}>"


def _text(element: Element) -> str:
    return unescape(element.text or "")  # the converter leaves character references in its text


def _width(element: Element) -> float:
    """In ems, and on the generous side."""
    inner = [_width(child) for child in element]
    match element.tag:
        case "mtable":
            rows = [[_width(cell) + 0.8 for cell in row] for row in element]
            columns = range(max(map(len, rows), default=0))
            return sum(max(row[at] for row in rows if at < len(row)) for at in columns)
        case "mfrac" | "mover" | "munder" | "munderover":
            return max(inner, default=0) + 0.4
        case "msub" | "msup" | "msubsup":
            return sum(inner[:1]) + 0.75 * max(inner[1:], default=0)
    letters = sum(0.6 if letter.isascii() and not letter.isupper() else 1 for letter in _text(element))
    spacing = {"msqrt": 1, "mroot": 1, "mspace": 0.3}.get(element.tag, 0.7 * (_text(element) in _OPERATORS))
    return sum(inner) + letters + spacing
