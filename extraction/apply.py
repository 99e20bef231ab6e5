"""A rule at work on one page, and the cheap checks that say when not to trust it."""

from functools import cached_property

from selectolax.lexbor import LexborNode

from ..data.content.document import Document, count_words
from ..data.content.subtrees import UNSEEN_IN_MARKDOWN, UNSEEN_IN_TEXT, Subtrees
from ..data.nodes import TEXT
from .names import BOILERPLATE_TAGS, class_names, sounds_like_boilerplate
from .rule import Rule

_MARKS_NEEDED = 0.75
_BOXES = frozenset({"div", "section", "article", "header", "ul", "ol", "dl", "table", "p", *BOILERPLATE_TAGS})
_PART_WORDS = 3  # in an unknown box, from which it matters


def has_template(rule: Rule, document: Document) -> bool:
    return sum(map(document.has, rule.marks)) >= _MARKS_NEEDED * len(rule.marks)


class Cut:
    """What `rule` takes from `document`."""

    def __init__(self, rule: Rule, document: Document) -> None:
        self.rule, self.document = rule, document

    @cached_property
    def table(self) -> Subtrees:
        """With no more rows than plain text needs."""
        return Subtrees(self._roots, self._displays, UNSEEN_IN_TEXT)

    def full_table(self) -> Subtrees:
        return Subtrees(self._roots, self._displays, UNSEEN_IN_MARKDOWN)

    @cached_property
    def _roots(self) -> list[LexborNode]:
        return self.document.select(self.rule.keep)

    @cached_property
    def _displays(self) -> dict[int, str]:
        kinds = {"block": self.rule.block, "inline": self.rule.inline, "none": self.rule.drop}
        return {node.mem_id: kind for kind in kinds for node in self.document.select(kinds[kind])}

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
        return [row for row, tag in enumerate(self.table.tag) if tag in _BOXES or "-" in tag]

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
        if checks.max_scripts is not None and self.document.scripts > checks.max_scripts:
            return "it has more scripts than the template"
        if part := self._unknown_part():
            return f"the content holds an unknown part, {part}"
        return ""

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
