"""A rule at work on one page, and the cheap checks that say when not to trust it."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from selectolax.lexbor import LexborNode

from ..data.content.document import Document, count_words
from ..data.content.subtrees import UNSEEN_IN_MARKDOWN, UNSEEN_IN_TEXT, Subtrees
from ..data.files import digest
from ..data.nodes import FRAME_TAGS, TEXT, Nodes
from ..data.sources.addresses import host_of
from ..data.traits import declared_traits
from .names import BOILERPLATE_TAGS, class_names, sounds_like_boilerplate
from .rule import Rule, SiteStyles, Style, TraitName
from .styles import BITS, sheets_of, within_reach
from .teasers import is_product_page, teaser_lists

_MARKS_NEEDED = 0.75
_BOXES = frozenset({"div", "section", "article", "header", "ul", "ol", "dl", "table", "p", *BOILERPLATE_TAGS})
FRAMES = FRAME_TAGS | {"template"}  # the only templates left are shadow roots
_PART_WORDS = 3  # in an unknown box, from which it matters


def has_template(rule: Rule, document: Document) -> bool:
    return sum(map(document.has, rule.marks)) >= _MARKS_NEEDED * len(rule.marks)


def embeds_in(table: Subtrees | Nodes) -> dict[int, str]:
    """By row, what may show text that the HTML lacks: a custom element's tag, a digest of a frame's host."""
    found = {}
    for row, tag in enumerate(table.tag):
        if tag in FRAMES:
            own = table.attributes[row]
            host = host_of(re.sub("^//", "https://", own.get("data-src") or own.get("src", "")))
            found[row] = digest([host])[:8] if host and "srcdoc" not in own else tag
        elif "-" in tag:
            found[row] = tag
    return found


class Cut:
    """What `rule` takes from `document`, whose `style` elements declare `own`."""

    def __init__(self, rule: Rule, document: Document, own: Collection[Style] = ()) -> None:
        self.rule, self.document, self._own = rule, document, own

    @cached_property
    def table(self) -> Subtrees:
        """With no more rows than plain text needs."""
        return self._product_table or self._table(UNSEEN_IN_TEXT)

    def full_table(self) -> Subtrees:
        return self._product_table or self._table(UNSEEN_IN_MARKDOWN)

    def _table(self, unwrap: Collection[str]) -> Subtrees:
        return Subtrees(self._roots, self._displays, unwrap, self._traits)

    @cached_property
    def _product_table(self) -> Subtrees | None:
        """On a product's page a learned rule leaves out other products, though its samples showed none."""
        if self.rule.checks.parts is None or not self._is_product:
            return None
        table = self._table(())
        if not (lists := set(teaser_lists(table))):
            return table
        self._displays.update({key: "none" for key, row in table.rows.items() if row in lists})
        return self._table(())

    @cached_property
    def _roots(self) -> list[LexborNode]:
        return self.document.select(self.rule.keep)

    @cached_property
    def _root_ids(self) -> set[int]:
        return {root.mem_id for root in self._roots}

    @cached_property
    def _displays(self) -> dict[int, str]:
        kinds = {"block": self.rule.block, "inline": self.rule.inline, "none": self.rule.drop}
        return {node.mem_id: kind for kind in kinds for node in self.document.select(kinds[kind])}

    @cached_property
    def _traits(self) -> dict[int, int]:
        selectors: dict[TraitName, list[str]] = {name: [*some] for name, some in self.rule.traits.items()}
        for style in self._styles[0]:
            selectors.setdefault(style.trait, []).append(style.selector)
        traits = defaultdict[int, int](int)
        for name, some in selectors.items():
            for node in self.document.select(some):
                traits[node.mem_id] |= BITS[name]
        return traits

    @cached_property
    def _styles(self) -> tuple[list[Style], list[Style]]:
        """The page's styles that may bear on the content: the proven, and the untested."""
        if not self.rule.styles and self.rule.checks.parts is None:
            return [], []
        known = self.rule.styles or SiteStyles()
        styles = {*known.linked, *set(self._own).difference(known.inert)}
        near = set(within_reach(styles, self._roots)) if styles else set()
        return sorted(near.intersection(known.proven)), sorted(near.difference(known.proven))

    def matches(self, selector: str) -> int:
        return len(self.document.select([selector]))

    @cached_property
    def words(self) -> int:
        return count_words(" ".join(self.table.pieces[0])) + self.link_words

    @cached_property
    def link_words(self) -> int:
        return count_words(" ".join(self.table.pieces[1]))

    @property
    def link_density(self) -> float:
        return self.link_words / max(self.words, 1)

    @property
    def outside_words(self) -> int:
        return self.document.prose - (self.words - self.link_words)

    @cached_property
    def holes(self) -> int:
        """How many named boxes hold nothing at all."""
        table = self.table
        named = (row for row in self._boxes if table.tag[row] not in ("p", "table") and table.attributes[row])
        return sum(
            all(
                table.tag[inner] == TEXT and table.text[inner].isspace()
                for inner in range(row + 1, table.ends[row])
            )
            for row in named
        )

    @cached_property
    def parts(self) -> dict[int, tuple[str, ...]]:
        """The names of each box that has any, by its row."""
        table, parts = self.table, {}
        for row in self._boxes:
            tag, attributes = table.tag[row], table.attributes[row]
            names = class_names(attributes.get("class", ""))
            if tag in BOILERPLATE_TAGS:
                names = (*names, tag)
            # Sections are named after their headings, so only a short id says what a box is.
            if (
                tag != "section"
                and "-" not in (own := attributes.get("id", "-"))
                and sounds_like_boilerplate(own)
            ):
                names = (*names, f"#{own}")
            if names and table.parent[row]:
                parts[row] = names
        return parts

    @cached_property
    def _boxes(self) -> list[int]:
        """But for those in a product's form, which differ with its options."""
        table, rows, until = self.table, [], 0
        for row, tag in enumerate(table.tag):
            if row >= until and (tag in _BOXES or "-" in tag):
                rows.append(row)
                if tag == "form" and self._is_product and "h1" not in table.tag[row : table.ends[row]]:
                    until = table.ends[row]
        return rows

    @cached_property
    def _is_product(self) -> bool:
        return is_product_page(self.document)

    def failed_check(self) -> str:
        """Why the result should not be trusted; "" if it can be."""
        checks = self.rule.checks
        for selector, (least, most) in checks.matches.items():
            count = self.matches(selector)
            if count < least or (most is not None and count > most):
                return f"{selector} matches {count} elements"
        if not self.table.roots:
            return f"nothing matches {', '.join(self.rule.keep)}"
        if self.words < checks.min_words:
            return f"only {self.words} words"
        if self.link_density > checks.max_link_density:
            return f"{self.link_density:.0%} of the words are links"
        if checks.max_outside_words is not None and self.outside_words > checks.max_outside_words:
            return f"{self.outside_words} words lie outside the content"
        if checks.max_holes is not None and self.holes > checks.max_holes:
            return "an empty box may be filled by a script"
        scripted = checks.max_scripts is not None and self.document.scripts > checks.max_scripts
        # A shop adds scripts to a product that has options.
        if scripted and not (self._is_product and self.document.has("form select")):
            return "it has more scripts than the template"
        if part := self._unknown_part():
            return f"the content holds an unknown part, {part}"
        return "" if checks.parts is None else self._needs_browser()

    def _needs_browser(self) -> str:
        """What only a browser can tell of this page. A rule written from scratch is taken at its word."""
        table, silent = self.table, self.rule.checks.embeds or ()
        for row, name in embeds_in(table).items():
            if table.tag[row] in FRAMES and name not in silent:
                return "the content holds a frame or a shadow root"
            if table.ends[row] == row + 1 and name not in silent:
                return f"a script may fill <{name}>"
        if known := self.rule.styles:
            for name, query in sheets_of(self.document).items():
                if known.sheets.get(name, "") not in (None, query):
                    return "it links an unknown style sheet"
        untested = self._styles[1]
        for trait, selector in untested if self.document.select(one.selector for one in untested) else ():
            if any(self._shows(node, BITS[trait]) for node in self.document.select([selector])):
                return f"a style may change the content: {selector}"
        return ""

    def _shows(self, element: LexborNode, trait: int) -> bool:
        """Whether an element has words in the content, which are not known to have `trait`."""
        inside = False
        node: LexborNode | None = element
        while node and node.is_element_node:
            traits = self._traits.get(node.mem_id, 0) | declared_traits(node.attrs.sget("style"))
            if self._displays.get(node.mem_id) == "none" or traits & (trait | BITS["hidden"]):
                return False
            inside |= node.mem_id in self._root_ids
            node = node.parent
        return bool(element.text(strip=True)) and (inside or any(map(element.css_first, self.rule.keep)))

    def _unknown_part(self) -> str:
        checks = self.rule.checks
        if checks.parts is None:
            return ""
        known = set(checks.parts)
        for row, names in self.parts.items():
            new = [name for name in names if name not in known]
            if not checks.closed or len(new) < len(names):
                new = [name for name in new if name in checks.unwanted or sounds_like_boilerplate(name)]
            if new and self.table.words_under(row) >= _PART_WORDS:
                return new[0]
        return ""
