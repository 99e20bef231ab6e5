"""What CSS says about the meaning of a node's text, from computed styles and `style` attributes alike."""

import re
from enum import IntFlag, auto
from functools import lru_cache

_NUMBER = re.compile(r"-?\d*\.?\d+(?:e[-+]?\d+)?")
_MONOSPACE = re.compile(r"mono(?!type)|courier|consol|menlo|monaco")
_ICON_FONT = re.compile(r"[^,]*(icon|material symbols|awesome)")
_FAR = -900  # pixels; an offset that puts a box off any screen
SMALLEST_FONT = 3  # pixels


class Trait(IntFlag):
    """The bits of `Nodes.traits`. Captures store them, so add new ones at the end."""

    COMPUTED = auto()  # the other bits come from a computed style, so they hold what is inherited too
    BLOCK = auto()  # these two are for nodes that have no box, whose `display` says nothing
    INLINE = auto()
    PLACED = auto()  # out of the flow
    HIDDEN = auto()  # by its own style, whatever its ancestors do
    STRUCK = auto()
    RAISED = auto()
    LOWERED = auto()
    LINES = auto()  # line feeds are kept
    VERBATIM = auto()  # all white space is kept
    MONOSPACE = auto()
    ICON_FONT = auto()
    UNSELECTABLE = auto()
    UNNUMBERED = auto()  # a list item that shows no number, but for its `marker` attribute
    ILLEGIBLE = auto()  # its own text is too small, too faint or covered
    SCROLLED = auto()  # out of the picture, but a reader can scroll to it or expand it
    INVISIBLE = auto()  # by `visibility`, which hides it from a screen reader too
    POINTER = auto()  # the mouse turns into a hand here, and not over its parent
    OFF_SCREEN = auto()  # these two are only for elements that may be controls
    COVERED = auto()  # a click on it would reach another element


def number(value: str, default: float = 0) -> float:
    match = _NUMBER.search(value)
    return float(match[0]) if match else default


def numbers(value: str) -> list[float]:
    return [float(found) for found in _NUMBER.findall(value)]


@lru_cache(4096)
def declared_traits(style: str) -> int:
    """The traits of CSS declarations, as a `style` attribute holds them."""
    pairs = (one.partition(":") for one in style.lower().replace("!important", "").split(";"))
    values = {name.strip(): value.strip() for name, _, value in pairs}
    traits = 0
    for name, value in values.items():
        traits |= text_trait(name, value) | _box_trait(name, value)
    offset = min(number(values.get(side, "")) for side in ("left", "top"))
    if traits & Trait.PLACED and (offset < _FAR or clip_hides(values.get("clip", ""))):
        traits |= Trait.HIDDEN
    if values.get("overflow") == "hidden" and any(
        re.fullmatch(r"0[a-z]*|1px", values.get(side, "")) for side in ("width", "height", "max-height")
    ):
        traits |= Trait.HIDDEN
    return int(traits)


def text_trait(name: str, value: str) -> int:
    """What one property says about text."""
    match name:
        case "text-decoration" | "text-decoration-line" if "line-through" in value:
            return Trait.STRUCK
        case "vertical-align" if value in ("super", "sub"):
            return Trait.RAISED if value == "super" else Trait.LOWERED
        case "font-variant-position" | "font-feature-settings" if re.search(r"\bsu(per|ps|bs?)\b", value):
            return Trait.RAISED if "sup" in value else Trait.LOWERED
        case "white-space" if value.startswith(("pre", "break-spaces")):
            return Trait.LINES if value in ("pre-line", "preserve-breaks") else Trait.LINES | Trait.VERBATIM
        case "font-family" | "font" if _ICON_FONT.match(value.lower()):
            return Trait.ICON_FONT
        case "font-family" | "font" if _MONOSPACE.search(value.lower()):
            return Trait.MONOSPACE
        case "user-select" if value == "none":
            return Trait.UNSELECTABLE
    return 0


def _box_trait(name: str, value: str) -> int:
    match name:
        case "display" if value == "none":
            return Trait.HIDDEN
        case "display":
            return Trait.INLINE if value.startswith(("inline", "contents", "ruby", "math")) else Trait.BLOCK
        case "position" if value in ("absolute", "fixed"):
            return Trait.PLACED
        case "list-style" | "list-style-type" if value in ("none", "disc", "circle", "square"):
            return Trait.UNNUMBERED
        case "font-size" if number(value, 16) < (SMALLEST_FONT if value.endswith("px") else 0.1):
            return Trait.ILLEGIBLE
        case "color" if value == "transparent":
            return Trait.ILLEGIBLE
    return Trait.HIDDEN if hides(name, value) else 0


def hides(name: str, value: str) -> bool:
    """Whether one property keeps an element from being painted."""
    match name:
        case "visibility":
            return value in ("hidden", "collapse")
        case "opacity":
            return number(value, 1) < 0.02
        case "filter":
            return number(value.partition("opacity(")[2], 1) < 0.02
        case "clip-path":
            return _clip_path_hides(value)
        case "transform":
            return value == "scale(0)"
    return False


def clip_hides(value: str) -> bool:
    """Whether a `clip` leaves a pixel at most."""
    sides = numbers(value)
    return len(sides) == 4 and (sides[2] - sides[0] <= 1 or sides[1] - sides[3] <= 1)


def _clip_path_hides(value: str) -> bool:
    """Whether a `clip-path` leaves nothing, in one of the ways that pages hide things."""
    shape, _, inside = value.removesuffix(")").partition("(")
    if shape == "inset":
        shares = [number(side) if side.endswith("%") else 0 for side in inside.partition(" round")[0].split()]
        top, right, bottom, left = [*shares, shares[1]] if len(shares) == 3 else ((shares or [0]) * 4)[:4]
        return top + bottom >= 100 or left + right >= 100
    if shape == "polygon":
        points = numbers(inside)
        return len(set(points[::2])) == 1 or len(set(points[1::2])) == 1
    return shape in ("circle", "ellipse") and number(inside.partition("at")[0], 1) == 0
