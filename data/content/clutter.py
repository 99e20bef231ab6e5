"""Words that belong to a page's workings, and not to what it says."""

import re

import numpy as np

from ..nodes import HEADING_TAGS
from .folds import MORE, is_expander
from .survey import Survey

PERMALINK_NAMES = re.compile(
    r"headerlink|permalink|editsection|edit-?link|(head(er|ing)|hash)[-_]*(anchor|link)"
)
_SIGN = re.compile(r"[¶#§🔗⚓↩↑^∞\ufe0e\ufe0f ]+")
_EDIT = re.compile(r"\W*(edit( source)?|permalink|link|anchor|bearbeiten|modifier|editar|编辑|編集)\W*", re.I)
SHARING = re.compile(
    r"facebook\.com/(sharer?\b|dialog/)|(twitter|x)\.com/(intent/(tweet|post)|share|home\?)|linkedin\.com/shar"
    r"|pinterest\.com/pin/create|reddit\.com/submit|(wa\.me/|whatsapp\.com/send/?|whatsapp://send)\?text"
    r"|t\.me/share|weibo\.com/share|addtoany\.com/|ycombinator\.com/submitlink|[?&]share=[a-z]|^mailto:\?"
)
_SHARE_THIS = re.compile(r"share( this)?( \w+)?( on)?\W*|分享到?\W*|(teilen|partager|compartir)\W*", re.I)


def permalinks(survey: Survey, found: np.ndarray) -> list[int]:
    """The signs and edit links of headings and footnotes, but no link that has a heading's own words."""
    nodes = survey.nodes
    heading = survey.nearest(nodes.is_tag(HEADING_TAGS))
    rows = []
    controls = nodes.is_tag({"a", "button"}) & (survey.mass > 0) & survey.holding(found)
    for row in np.flatnonzero(
        controls & ((survey.mass < 4) | survey.within(nodes.is_tag(HEADING_TAGS)))
    ).tolist():
        words, title = survey.words(row), heading[row]
        if title >= 0 and survey.mass[row] == survey.mass[title]:
            continue
        local = "#" in survey.get(row, "href") or title >= 0
        if local and _SIGN.fullmatch(words) and survey.tag[survey.parent[row]] not in ("nav", "code"):
            rows.append(_with_brackets(survey, row))
        elif title >= 0 and (_EDIT.fullmatch(words) or PERMALINK_NAMES.search(survey.names(row))):
            own_words = not _EDIT.fullmatch(words) and 2 * survey.mass[row] > survey.mass[title]
            rows += [] if own_words else [_with_brackets(survey, row)]
    for row in survey.rows(HEADING_TAGS):
        near = [*range(row + 1, min(survey.end[row], row + 30)), survey.after(row)]
        for one in (one for one in near if one >= 0 and survey.tag[one] == "span"):
            named = PERMALINK_NAMES.search(survey.names(one))
            if named and (_SIGN.fullmatch(survey.words(one)) or "edit" in named[0]):
                rows.append(one)
    return rows


def _with_brackets(survey: Survey, row: int) -> int:
    parent = survey.parent[row]
    bracketed = survey.mass[parent] <= survey.mass[row] + 2 and survey.words(parent).startswith(("[", "("))
    return parent if bracketed else row


def is_own_link(survey: Survey, link: int, heading: int) -> bool:
    """Whether a link in a heading, or around it, leads to that heading."""
    fragment = survey.get(link, "href").partition("#")[2]
    near = (*survey.ancestors(heading, 1), *range(heading, min(survey.end[heading], heading + 8)))
    return bool(fragment) and any(
        fragment in (survey.get(one, "id"), survey.get(one, "name")) for one in near
    )


def expanders(survey: Survey, found: np.ndarray) -> list[int]:
    """The controls that show the rest of a text, which is read anyway."""
    texts = np.flatnonzero(found & (survey.length > 1) & (survey.length < 24)).tolist()
    return [row for row in texts if MORE.fullmatch(survey.nodes.text[row]) and is_expander(survey, row)]


def share_bars(survey: Survey) -> list[int]:
    """The links that pass a page on to a network, unless a sentence holds them, and their caption."""
    found = []
    for link in survey.rows({"a"}):
        if not SHARING.search(survey.get(link, "href")):
            continue
        beside = (survey.before(link), survey.after(link))
        if any(one >= 0 and survey.is_text[one] and survey.mass[one] > 20 for one in beside):
            continue
        found.append(link)
        for caption in map(survey.before, (link, *survey.ancestors(link, 3))):
            if caption >= 0 and survey.mass[caption] < 30 and _SHARE_THIS.fullmatch(survey.words(caption)):
                found.append(caption)
    return found
