"""Folds: the hidden parts of a page that a reader can open, as opposed to its menus and dialogs."""

import re
from functools import cached_property

import numpy as np

from ..attributes import SCRIPTED, scripted_targets
from ..traits import Trait
from .survey import Survey

# The label of a control that shows the rest of a text.
MORE = re.compile(
    r"\W*(((read|show|see|view) )?(more|less)|(read|show) (all|the rest|(the )?full \w+)|continue reading"
    r"|expand|collapse|mehr( anzeigen| lesen)?|weiterlesen|(lire|voir) (la suite|plus)|(leer|ver) más"
    r"|(阅读|查看|显示|展开)(全文|全部|更多)|展开|收起|続きを読む|もっと見る)\W*",
    re.IGNORECASE,
)
_FOLD = re.compile(
    r"accordion|collaps|spoiler|answer|faq|expand(?!ed)|toggle|full.?(text|desc)|truncat|(\b|_|read|show)more"
)
_PANEL = re.compile(r"tabs?[-_]*(pane|content)")
MAY_FOLD = re.compile(f"{_FOLD.pattern}|{_PANEL.pattern}")
_POPUP = re.compile(
    r"dialog|modal|menu|\bnav|drop-?down|pop-?(up|over)|tooltip|listbox|lightbox|drawer|off-?canvas|flyout"
    r"|log-?in|sign-?(in|up)|search|cookie|consent|\bshar(e|ing)|\balert"
)
_TARGETS = ("aria-controls", "data-target", "data-bs-target")
_SENTENCE = 30  # characters
_TAB_GAP = 100  # characters; with more between them, tabs and panels are not of one set
_MENU_LABEL = 25  # characters; links that are shorter than this, and stand alone, make a menu


def targets_of(attributes: dict[str, str]) -> list[str]:
    """The ids of the elements that a control opens or leads to."""
    named = [name.removeprefix("#") for key in _TARGETS for name in attributes.get(key, "").split()]
    named += scripted_targets(attributes)
    fragment = attributes.get("href", "").partition("#")[2]
    return [*named, fragment] if fragment else named


class Folds:
    """`seen` [N] is what shows or can be scrolled to, and `hidden` [N] what hides itself and all in it."""

    def __init__(self, survey: Survey, seen: np.ndarray, hidden: np.ndarray) -> None:
        self.survey = survey
        self.roots: list[int] = []
        self.opened: list[int] = []  # the hidden nodes that unfolding shows
        self.panels: dict[int, int] = {}  # for each panel of a set of tabs, its tab or -1
        self.teasers: list[int] = []  # the shown beginnings of texts that a fold has in full
        self._seen, self._hidden = survey.holding(seen), hidden
        mass, parent = survey.mass, survey.nodes.parent
        speaks = survey.holding(seen & (mass > 0) & survey.tree.is_leaf)
        unseen = (mass > 0) & ~speaks & (mass != mass[parent])
        shut_until = open_until = 0
        for row in np.flatnonzero(unseen & (speaks[parent] | survey.holding(hidden))).tolist():
            if row < shut_until:
                continue
            chain = survey.wrapped(row)
            if self._open(row, chain):
                open_until = max(open_until, survey.end[row])
                self._seen[row : survey.end[row]] = True
            elif row >= open_until or hidden[chain].any():
                shut_until = survey.end[row]
        self._name_panels()

    def _open(self, row: int, chain: list[int]) -> bool:
        """Open the unseen subtree at `row` if it is a fold. `chain` are its wrappers."""
        survey, parent = self.survey, self.survey.parent[row]
        in_details = survey.tag[parent] == "details" and "open" not in survey.attributes[parent]
        if not in_details and not self._hidden[chain].any():
            return False
        names = " ".join(map(survey.names, chain))
        ids = (survey.get(inner, "id") for inner in chain)
        control = next(
            (one for name in ids if name for one in self._controls.get(name, ()) if self._seen[one]), -1
        )
        is_panel = bool(_PANEL.search(names)) or (control >= 0 and self._is_tab(control))
        opened = chain
        if in_details:
            # Where it is one of several parts, it is hidden for a reason of its own.
            alone = survey.after(row) < 0 and survey.tag[survey.before(row)] == "summary"
            opened = [inner for inner in chain if alone and "hidden" not in survey.attributes[inner]]
            if not opened and self._hidden[chain].any():
                return False
        elif control < 0:
            found = any(survey.get(inner, "hidden") == "until-found" for inner in chain)
            if not (is_panel or found or self._seems_folded(row, chain, names)):
                return False
        if self._is_popup(row, chain, names, control, is_panel):
            return False
        self.roots.append(row)
        self.opened += opened
        if is_panel:
            self.panels[row] = control
        elif (before := survey.before(row)) >= 0 and 30 < survey.mass[before] <= survey.mass[row]:
            start = survey.words(before)
            if survey.words(row).startswith(start[: max(len(start) - 20, 30)]):
                self.teasers.append(before)
        return True

    def _seems_folded(self, row: int, chain: list[int], names: str) -> bool:
        """By its name or its neighbours. A lone picture or control is only another state of a control."""
        survey = self.survey
        if survey.mass[row] < 2 or any(survey.tag[inner] in ("a", "button", "label") for inner in chain):
            return False
        if survey.mass[row] < _SENTENCE and re.search("button|btn|trigger|toggle|count", names):
            return False
        named = survey.mass[row] >= _SENTENCE and _FOLD.search(names)
        return not MORE.fullmatch(survey.words(row)[:40]) and bool(named or self._has_opener(row))

    def _has_opener(self, row: int) -> bool:
        """Whether a control that names no target stands next to `row`."""
        survey = self.survey
        before, parent = survey.before(row), survey.parent[row]
        if before >= 0 and self._seen[before] and survey.mass[before] < 300:
            for inner in range(before, min(survey.end[before], before + 8)):
                own = survey.attributes[inner]
                if own.get("aria-expanded") == "false" and not any(name in own for name in _TARGETS):
                    return "aria-haspopup" not in own
            named = _FOLD.search(survey.names(before)) or survey.tag[before] + survey.tag[row] == "dtdd"
            if named or (
                survey.tag[before] == "label" and survey.tag[self._toggle_before(before)] == "input"
            ):
                return True
        last = survey.after(row) < 0 and survey.tag[parent] == "p"
        beside = (before, survey.after(parent if last else row))
        return any(one >= 0 and self._seen[one] and is_expander(survey, one) for one in beside)

    def _toggle_before(self, label: int) -> int:
        previous = self.survey.tree.previous
        row = int(previous[label])
        row = int(previous[row]) if row >= 0 and self.survey.is_text[row] else row
        return row if row >= 0 and self.survey.get(row, "type") in ("checkbox", "radio") else label

    def _is_popup(self, row: int, chain: list[int], names: str, control: int, is_panel: bool) -> bool:
        survey, nodes = self.survey, self.survey.nodes
        if not is_panel:
            if (nodes.traits[chain] & int(Trait.PLACED)).any():
                return True
            if control >= 0:
                if survey.get(control, "aria-haspopup") not in ("", "false"):
                    return True
                names += " " + survey.get(control, "data-toggle") + survey.get(control, "data-bs-toggle")
            # An id is often made of the question's own words.
            asker = control if control >= 0 else survey.before(row)
            answers = asker >= 0 and survey.mass[asker] < 300 and "?" in survey.words(asker)[-3:]
            for inner in chain:
                if len(own := survey.get(inner, "id").lower()) > 20 or (own and answers):
                    names = names.replace(own, "", 1)
            if _POPUP.search(names):
                return True
        links, linked, fields, in_menu = self._counts
        mass = survey.mass[row]
        is_menu = links[row] > 1 and linked[row] > 0.8 * mass and linked[row] < _MENU_LABEL * links[row]
        return bool(in_menu[row] or is_menu or 100 * fields[row] > mass)

    @cached_property
    def _counts(self) -> tuple[np.ndarray, ...]:
        """[N] each subtree's links, their length and its fields, and whether it lies in a menu."""
        survey, is_tag = self.survey, self.survey.nodes.is_tag
        links = is_tag({"a", "button"})
        fields = [
            row
            for row in survey.rows({"input", "textarea", "select"})
            if survey.get(row, "type") not in ("hidden", "checkbox")
        ]
        totals = survey.tree.total(np.stack([links, links * survey.mass, survey.mask(fields)], 1))
        return *totals.T, survey.within(is_tag({"nav", "menu"}))

    @cached_property
    def _controls(self) -> dict[str, list[int]]:
        """By the id of their target."""
        found: dict[str, list[int]] = {}
        for row, own in enumerate(self.survey.attributes):
            if own and ("#" in own.get("href", "") or not own.keys().isdisjoint(_TARGETS + SCRIPTED)):
                for name in targets_of(own):
                    found.setdefault(name, []).append(row)
        return found

    def _is_tab(self, control: int) -> bool:
        kinds = {self.survey.get(control, name) for name in ("role", "data-toggle", "data-bs-toggle")}
        around = " ".join(map(self.survey.names, (control, *self.survey.ancestors(control, 2))))
        return bool(kinds & {"tab", "pill"} or re.search(r"\btabs\b|tab-?(list|link|btn|button)", around))

    def _name_panels(self) -> None:
        """Add the panels that show, and find each panel's tab by its id, or else by its place."""
        survey = self.survey
        for parent in {survey.parent[panel] for panel in self.panels}:
            group = []
            for row in filter(survey.mass.__getitem__, survey.children(parent)):
                chain = survey.wrapped(row)
                named = (one for inner in chain for one in self._controls.get(survey.get(inner, "id"), ()))
                tab = next((one for one in named if self._seen[one] and self._is_tab(one)), -1)
                if tab >= 0 or any(_PANEL.search(survey.names(inner)) for inner in chain):
                    group.append((row, tab))
            tabs = self._tabs_near(parent) if any(tab < 0 for _, tab in group) else []
            for place, (row, tab) in enumerate(group):
                if self._seen[row]:
                    self.panels[row] = tabs[place] if tab < 0 and len(tabs) == len(group) else tab

    @cached_property
    def _ids(self) -> set[str]:
        return {own["id"] for own in self.survey.attributes if "id" in own}

    def _tabs_near(self, row: int) -> list[int]:
        survey = self.survey
        for around in (row, *survey.ancestors(row, 2)):
            inside = self._tabs[slice(*np.searchsorted(self._tabs, (around, survey.end[around])))]
            # Not those of another set, which name their own panels.
            if inside := [tab for tab in inside if self._ids.isdisjoint(targets_of(survey.attributes[tab]))]:
                between = survey.length[survey.end[inside[-1]] : row].sum()
                return inside if between < _TAB_GAP else []
        return []

    @cached_property
    def _tabs(self) -> list[int]:
        return [row for row, own in enumerate(self.survey.attributes) if own.get("role") == "tab"]


def is_expander(survey: Survey, row: int) -> bool:
    """Whether a subtree is just a "read more" that opens something here, and no link to another page."""
    if survey.mass[row] > 30 or not MORE.fullmatch(survey.words(row)):
        return False
    near = (*range(row, survey.end[row]), *survey.ancestors(row, 2))
    links = [survey.get(one, "href") for one in near if survey.tag[one] == "a"]
    if any(link and not link.endswith("#") and not link.startswith("javascript:") for link in links):
        return any("aria-expanded" in survey.attributes[one] for one in near)
    return bool(links) or any(
        survey.tag[one] in ("button", "label") or re.search("more|button|btn|toggle", survey.names(one))
        for one in near
    )
