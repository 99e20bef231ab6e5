"""The `annotated-html` format, after Cosulschi: the visible DOM with its boxes, and blocks marked in RDFa."""

import re
from html import escape

import numpy as np

from ..data.content.media import live_address, picture_address
from ..data.content.reader import meaning_of, readable
from ..data.content.survey import printable
from ..data.nodes import TEXT, Nodes
from ..data.traits import Trait
from .selection import Entry, Selection

# Types from schema.org, by the role of a block or of its region.
_TYPES = {
    "header": "WPHeader",
    "sidebar": "WPSideBar",
    "footer": "WPFooter",
    "navigation": "SiteNavigationElement",
    "advertisement": "WPAdBlock",
    "table": "Table",
}
_VOID = frozenset({"br", "hr", "img", "input", "wbr", "col"})
# Tags that neither run, load nor swallow anything. Any other becomes a div or a span.
_INERT = _VOID | frozenset(
    """a abbr address article aside b bdi bdo blockquote button caption center cite code colgroup dd del
    dfn div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 header hgroup i ins kbd
    label legend li main mark menu nav ol p picture pre q rp rt ruby s samp search section small span strong
    sub summary sup table tbody td tfoot th thead time tr tt u ul var""".split()  # noqa: SIM905
)
_CUSTOM = re.compile(r"[a-z][a-z0-9]*-[a-z0-9-]*")
_ATTRIBUTES = frozenset(
    {"id", "class", "role", "aria-label", "alt", "title", "type", "placeholder", "lang", "dir"}
    | {"colspan", "rowspan", "start", "reversed", "checked", "disabled", "datetime"}
)
_STYLES = {
    Trait.STRUCK: "text-decoration:line-through",
    Trait.RAISED: "vertical-align:super",
    Trait.LOWERED: "vertical-align:sub",
    Trait.VERBATIM: "white-space:pre-wrap",
}
_STYLED = int(sum(_STYLES))
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'"
_STYLE = "[data-block]{outline:1px solid #2563eb;outline-offset:-1px}"


def render(selection: Selection) -> str:
    nodes = selection.nodes
    owners = {row: entry for entry in selection.entries for row in selection.rows(entry)}
    keep = readable(nodes) & ~_left_out(selection)
    html = _attributes(nodes, 0, owners.get(0)) | {"vocab": "https://schema.org/"}
    body = _body(nodes, keep.tolist(), owners)
    return f"<!doctype html>\n{_tag('html', html)}\n{_head(selection)}{body}</html>\n"


def _left_out(selection: Selection) -> np.ndarray:
    """[N] the nodes of blocks that were not chosen, unless they lead to a block that was."""
    tree = selection.nodes.tree
    verdict = np.zeros(len(tree), np.int8)  # at a block's nodes: 1 if chosen, -1 if not
    for entry in selection.every_entry:
        verdict[selection.rows(entry)] = 1 if selection.filter.keeps(entry.region, entry.block) else -1
    owner = tree.nearest(verdict != 0)
    return (owner >= 0) & (verdict[owner] < 0) & (tree.total(verdict > 0) == 0)


def _head(selection: Selection) -> str:
    """The statements that tie blocks to the page. Here no link around a block can change their subject."""
    whole = selection.whole
    lines = [
        '<meta charset="utf-8">',
        _tag("meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        '<meta name="generator" content="pagecut annotated-html 1">',
        f"<title>{escape(printable(whole.title))}</title>",
        f"<style>{_STYLE}</style>",
        _tag(
            "meta", {"about": "", "typeof": "WebPage", "property": "name", "content": whole.title, "lang": ""}
        ),
    ]
    if url := live_address(whole.url):
        lines.append(_tag("link", {"about": "", "property": "url", "href": url}))
    for number, _, block in selection.entries:
        relation = "hasPart mainContentOfPage" if block.importance == 3 else "hasPart"
        lines.append(_tag("link", {"about": "", "property": relation, "href": f"#block-{number}"}))
        statement = {"about": f"#block-{number}", "property": "xpath", "lang": ""}
        lines += [
            _tag("meta", statement | {"content": node.xpath}) for node in block.nodes if not node.within
        ]
    return "\n".join(("<head>", *lines, "</head>"))


def _body(nodes: Nodes, keep: list[bool], owners: dict[int, Entry]) -> str:
    parts: list[str] = []
    closing: list[tuple[int, str]] = []  # where each open element ends, and its end tag
    meaning, end = meaning_of(nodes), nodes.tree.end.tolist()
    row = 1
    while row < len(nodes):
        tag = nodes.tag[row]
        if not keep[row] or tag.startswith("::"):
            row = end[row]
            continue
        while closing and closing[-1][0] <= row:
            parts.append(closing.pop()[1])
        whole = meaning.wholes.get(row)
        formula = whole.text if whole and whole.text.startswith("$") and whole.literal else ""
        if tag != TEXT or row in owners:
            attributes = _attributes(nodes, row, owners.get(row))
            if tag not in _INERT and not _CUSTOM.fullmatch(tag) and (tag != "body" or nodes.parent[row] != 0):
                attributes["data-tag"] = tag
                tag = "span" if nodes.display[row].startswith("inline") else "div"
            parts.append(_tag(tag, attributes))
            closing.append((end[row], "" if tag in _VOID else f"</{tag}>"))
        parts.append(escape(printable(formula or nodes.text[row] * (not meaning.taken[row])), quote=False))
        row += 1
    return "".join(parts + [tag for _, tag in reversed(closing)])


def _attributes(nodes: Nodes, row: int, entry: Entry | None) -> dict[str, str]:
    own = nodes.attributes[row]
    attributes = {name: value for name, value in own.items() if name in _ATTRIBUTES}
    meaning, tag = meaning_of(nodes), nodes.tag[row]
    if tag == "a" and (address := live_address(own.get("href", ""))):
        attributes["href"] = address
    elif tag == "img" and (address := picture_address(meaning.survey, row)):
        attributes["src"] = address
    elif tag == "li" and "value" in own:
        attributes["value"] = own["value"]
    if (whole := meaning.wholes.get(row)) and whole.href:
        attributes["data-src"] = whole.href
    if traits := int(meaning.styled[row]) & _STYLED:
        attributes["style"] = ";".join(style for trait, style in _STYLES.items() if traits & trait)
    if nodes.shown[row]:
        attributes["data-box"] = "{:.0f} {:.0f} {:.0f} {:.0f}".format(*nodes.extent[row].tolist())
    if entry:
        number, region, block = entry
        facts = {"block": number, "role": block.role, "importance": block.importance, "region": region.role}
        attributes |= {f"data-{name}": str(value) for name, value in facts.items() if value}
        types = [_TYPES[role] for role in (block.role, region.role) if role in _TYPES]
        attributes |= {"about": f"#block-{number}", "typeof": " ".join(types) or "WebPageElement"}
    return attributes


def _tag(name: str, attributes: dict[str, str]) -> str:
    pairs = "".join(f' {key}="{escape(printable(value))}"' for key, value in attributes.items())
    return f"<{name}{pairs}>"
