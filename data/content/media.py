"""Things that are not text and yet say something: pictures, icons, embedded players and checkboxes."""

import re
from collections.abc import Iterator
from urllib.parse import quote

import numpy as np

from ..nodes import FRAME_TAGS
from ..traits import Trait, number
from .parts import Span
from .reach import Reach
from .survey import CELL_TAGS, Survey, tidy

ICON_NAMES = re.compile(r"icon|symbol|\bfa[-srb]?\b|\bbi-|glyph|tick|check|cross")
_LIVE_ADDRESS = re.compile(
    r"(https?|ftp)://|mailto:|tel:|file:///(?![/\\])|(?![/\\\s]{2})[^:/?#]*([/?#]|$)", re.I
)
_PLAIN_ADDRESS = re.compile(r"https?://[\w%/:?#@!$&'*+,;=.~-]*", re.ASCII)
PLACEHOLDER = re.compile(r"(blank|spacer|placeholder|lazy|loading|pixel|transparent|1x1)[\w-]*\.\w+$", re.I)
_PLAYER = re.compile(r"embed|player|video|youtu|vimeo", re.IGNORECASE)
_ADVERT = re.compile(
    r"(\b|_)(ads?|advert\w*|adserver|banner|like|captcha)(\b|_)|doubleclick|syndication|recaptcha|tagmanager",
    re.I,
)
_TICK = re.compile(r"\b(check(mark)?|tick|yes)(-circle|-square|-lg)?(?![\w-])")
_CROSS = re.compile(r"\b(times|xmark|cross|close|x|no)(-circle|-square|-lg)?(?![\w-])")
_ICON = 40  # pixels; the height of the largest icon


def live_address(address: str) -> str:
    """`address` with awkward characters percent-encoded; "" if following it could run code."""
    if _PLAIN_ADDRESS.fullmatch(address):
        return address
    if not _LIVE_ADDRESS.match(address):
        return ""
    return quote(address, safe="%/:?#@!$&'*+,;=[]", errors="ignore")


def picture_address(survey: Survey, row: int) -> str:
    """Where an `img` is, or will be once it is loaded."""
    own = survey.attributes[row]
    choices = [own.get("data-src"), "" if PLACEHOLDER.search(own.get("src", "")) else own.get("src")]
    if not any(choices):
        sources = survey.children(survey.parent[row]) if survey.tag[survey.parent[row]] == "picture" else ()
        choices += [*(survey.get(one, "srcset") for one in (row, *sources)), own.get("src")]
    return live_address(next(filter(None, choices), ""))


def picture(survey: Survey, row: int) -> Span:
    label = _label(survey, row)
    if 0 < len(label) <= 8 and not any(letter.isascii() or letter.isalnum() for letter in label):
        return Span(label, row)  # an emoji
    return Span("", row, picture=(picture_address(survey, row) if survey.tag[row] == "img" else "", label))


def ornaments(survey: Survey) -> np.ndarray:
    """[N] the spacers, rules and bullets that are drawn with a picture and have no description."""
    found = []
    for row in survey.rows({"img"}):
        if not _label(survey, row):
            short, long = sorted(_size(survey, row, axis) for axis in (0, 1))
            in_cell = survey.tag[survey.parent[row]] in CELL_TAGS  # where it may be a tick
            found += [row] if 0 <= short <= 3 or (0 <= short <= long <= 16 and not in_cell) else []
    return survey.mask(found)


def _label(survey: Survey, row: int) -> str:
    own = survey.attributes[row]
    return tidy(own.get("alt") or own.get("aria-label") or own.get("title", ""))


def embeds(survey: Survey, found: np.ndarray) -> Iterator[Span]:
    """A link for each player, and for each frame of which nothing can be read."""
    nodes = survey.nodes
    for row in survey.rows({*FRAME_TAGS, "video", "audio", "embed", "object"}):
        inner = slice(row, survey.end[row])
        tag, own = survey.tag[row], survey.attributes[row]
        sources = (row, *(child for child in survey.children(row) if survey.tag[child] == "source"))
        addresses = (survey.get(one, name) for one in sources for name in ("data-src", "src"))
        address = next(filter(None, map(live_address, addresses)), "")
        if (
            not found[row]
            or not address
            or _ADVERT.search(f"{survey.names(row)} {address.partition('?')[0]}")
        ):
            continue
        width, height = (_size(survey, row, axis) for axis in (0, 1))
        if 0 <= width < 200 or 0 <= height < (30 if tag == "audio" else 60):
            continue
        said = survey.length[inner][found[inner]].sum()
        plays = tag in ("video", "audio") or "video" in nodes.tag[inner] or _PLAYER.search(address)
        if not said or (plays and said < 400):
            usual = "Audio" if tag == "audio" else "Video" if plays else "Embedded page"
            yield Span(tidy(own.get("title") or own.get("aria-label", "")) or usual, row, address)


def _size(survey: Survey, row: int, axis: int) -> float:
    """The width or height in pixels, as shown or else as the markup has it; -1 if it is not known."""
    box, given = survey.nodes.box[row], survey.get(row, ("width", "height")[axis])
    return float(box[axis + 2] - box[axis]) or (number(given, -1) if given.isdigit() else -1)


def checkboxes(survey: Survey, reach: Reach) -> Iterator[Span]:
    if not survey.nodes.traits[0] & Trait.COMPUTED:
        return  # a capture of version 0.1.0 does not say which are ticked
    for row in survey.rows({"input", "span", "div", "button"}):
        own = survey.attributes[row]
        if own.get("type") != "checkbox" and (own.get("role") != "checkbox" or survey.mass[row]):
            continue
        # A list of tasks may hide the real box and draw its own.
        redrawn = (
            "li" in (survey.tag[one] for one in survey.ancestors(row, 2)) and not survey.undisplayed[row]
        )
        if reach.found[row] or ((redrawn or "disabled" in own) and reach.found[survey.parent[row]]):
            ticked = "checked" in own or own.get("aria-checked") == "true"
            yield Span("[x]" if ticked else "[ ]", row, literal=True)


def icons(survey: Survey, found: np.ndarray) -> Iterator[Span]:
    """Icons with a label. It is text where it adds to a text, and a picture's description elsewhere."""
    nodes = survey.nodes
    is_tag = nodes.is_tag
    lettered = survey.inherits(Trait.ICON_FONT)
    in_control = survey.within(is_tag({"a", "button", "summary"}))
    for row in np.flatnonzero(is_tag({"svg", "i", "span", "div", "mat-icon"}) & found).tolist():
        own = survey.attributes[row]
        if not own:
            continue
        if survey.mass[row]:
            drawn = "material-" in own.get("class", "") or (
                lettered[row] and ICON_NAMES.search(survey.names(row))
            )
            if drawn and survey.mass[row] < 30 and re.fullmatch(r"[a-z0-9_]+", name := survey.words(row)):
                yield Span("", row, picture=("", _label(survey, row) or name))
        elif ("aria-label" in own or "title" in own) and _size(survey, row, 1) <= _ICON:
            in_item = "li" in (survey.tag[one] for one in survey.ancestors(row, 2))
            speaks = own.get("role") == "img" or (
                in_item and (survey.tag[row] == "svg" or "aria-label" in own)
            )
            if speaks and not in_control[row] and own.get("aria-hidden") != "true":
                yield Span(_label(survey, row), row)
    cells = is_tag(CELL_TAGS) & found & ~survey.tree.is_leaf & ~survey.holding(found & (survey.length > 0))
    ids: dict[str, int] = {}
    for cell in np.flatnonzero(cells & (survey.tree.end - np.arange(len(found)) < 12)).tolist():
        inner = [row for row in range(cell + 1, survey.end[cell]) if not survey.is_text[row]]
        shown = [row for row in inner if found[row] or not survey.mass[row]]
        if not shown or "img" in (survey.tag[row] for row in inner):
            continue
        names = " ".join(survey.get(row, "class") for row in (cell, *inner)).lower()
        labels = [_label(survey, row) for row in (*inner, cell)]
        if named := {survey.get(row, "aria-labelledby") for row in inner} - {""}:
            ids = ids or {own["id"]: row for row, own in enumerate(survey.attributes) if "id" in own}
            labels += [survey.words(ids[name]) for name in sorted(named) if name in ids]
        labels += [survey.words(cell) if survey.mass[cell] < 40 else ""]  # meant for screen readers
        labels += ["✓" if _TICK.search(names) else "✗" if _CROSS.search(names) else ""]
        if label := next(filter(None, labels), ""):
            yield Span("", shown[0], picture=("", label))
