"""Finding a page's controls in its table of nodes."""

from collections.abc import Iterator

import numpy as np

from ..blocks import text_of, whole_pixels
from ..boxes import sizes
from ..capture.options import WINDOW_HEIGHT
from ..content.media import live_address
from ..content.reader import meaning_of
from ..content.survey import Survey
from ..locators import locate
from ..nodes import Nodes
from ..segmentation import Control
from ..traits import Trait
from .names import AccessibleNames, caption
from .roles import FIELD_ROLES, FORM_TAGS, role_of, state_of

_REDRAWN = ("checkbox", "radio", "file")  # the inputs that pages hide, to draw their own
_TALLEST = 80  # pixels of a box that counts as a control by a listener, or by the unseen field in it
_WORDIEST = 80  # characters of the former


def page_controls(nodes: Nodes) -> Iterator[tuple[int, Control]]:
    """The controls that show or can be scrolled to, in document order, each with the row that shows it."""
    reach = meaning_of(nodes).reach
    survey, names = reach.survey, AccessibleNames(reach)
    present = nodes.shown | survey.holding(nodes.has(Trait.SCROLLED))
    roles = {
        row: role
        for row in np.flatnonzero(~survey.is_text).tolist()
        if (role := role_of(survey.tag[row], survey.attributes[row]))
    }
    faces = {row: face for row in roles if (face := _face(survey, names, present, row)) >= 0}
    for row in _scripted(survey, present, faces):
        roles[row], faces[row] = "generic", row
    barred, around = _barred(survey), nodes.tree.nearest(nodes.shown)
    # A capture by version 0.1.0 knows nothing of the screen, and was taken from the top.
    is_old = not nodes.traits[0] & Trait.COMPUTED
    off_screen = nodes.faces[:, 1] >= WINDOW_HEIGHT if is_old else nodes.has(Trait.OFF_SCREEN)
    off_screen, covered = (off_screen | ~nodes.shown).tolist(), nodes.has(Trait.COVERED).tolist()
    for row, face in sorted(faces.items()):
        role, own, tag = roles[row], survey.attributes[row], survey.tag[row]
        silent = role in FIELD_ROLES or tag == "input"
        yield (
            face,
            Control(
                box=whole_pixels(nodes.faces[around[face]]),
                nodes=[locate(nodes, one) for one in dict.fromkeys((row, face))],
                text=caption(tag, own) if silent else text_of(nodes, [row]),
                role=role,
                name=names.of(row, role),
                url=live_address(own.get("href", "")),
                state=state_of(survey, row, role, barred.item(row)),
                off_screen=off_screen[face],
                covered=covered[face],
            ),
        )


def _face(survey: Survey, names: AccessibleNames, present: np.ndarray, row: int) -> int:
    """The row that shows a control: its own, or the label or the box that is drawn in its place. Else -1."""
    if present[row]:
        return row
    redrawn = survey.tag[row] == "input" and survey.get(row, "type").lower() in _REDRAWN
    for label in names.labels.get(row, ()) if redrawn else ():
        if present[label]:
            return label
    if not (redrawn or survey.tag[row] == "select") or survey.get(row, "aria-hidden") == "true":
        return -1
    nodes, parent = survey.nodes, survey.parent[row]
    transparent = nodes.traits[row] & int(Trait.HIDDEN | Trait.INVISIBLE) == Trait.HIDDEN
    drawn = nodes.visible[parent] and sizes(nodes.box[parent])[1] <= _TALLEST
    return parent if transparent and drawn and not survey.undisplayed[row] else -1


def _scripted(survey: Survey, present: np.ndarray, faces: dict[int, int]) -> list[int]:
    """The elements without a role that a script makes into buttons. A large one only listens for others."""
    nodes = survey.nodes
    listens = np.array(["clickable" in own for own in survey.attributes])
    small = (sizes(nodes.faces)[:, 1] <= _TALLEST) & (survey.mass <= _WORDIEST)
    known = survey.mask([*faces, *faces.values()]) | nodes.is_tag({"label"})
    found = present & (nodes.has(Trait.POINTER) | (listens & small))
    found &= ~(survey.within(known) | survey.holding(known) | nodes.is_tag({"html", "body"}))
    found &= ~nodes.is_tag({"::before", "::after"})
    return np.flatnonzero(found & ~survey.within(found)[nodes.parent]).tolist()


def _barred(survey: Survey) -> np.ndarray:
    """[N] the nodes that are inert, or that a `fieldset` or an ancestor's `aria-disabled` switches off."""
    nodes = survey.nodes
    off = survey.mask([row for row in survey.rows({"fieldset"}) if "disabled" in survey.attributes[row]])
    fields = survey.within(off[nodes.parent] & ~nodes.is_tag({"legend"})) & nodes.is_tag(FORM_TAGS)
    inert = np.array(["inert" in own or own.get("aria-disabled") == "true" for own in survey.attributes])
    return fields | survey.within(inert)
