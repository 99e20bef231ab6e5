"""Code, whether a `pre` or CSS keeps its lines, and the furniture around it."""

import re
from itertools import pairwise

import numpy as np

from ..nodes import HEADING_TAGS
from ..traits import Trait
from .survey import CELL_TAGS, Survey, printable

CODE_TAGS = ("code", "kbd", "samp", "tt")
GUTTER_NAMES = re.compile(r"line-?(no|num)|gutter|\blnt?\b|-ln-n|blob-num|\bln-?num|row-?num")
_LANGUAGE = re.compile(r"(?:\blang(?:uage)?-|highlight-(?:source-)?|brush: ?|sourceCode )([\w+#-]+)")
_LANGUAGES = re.compile(
    r"(ba|z)?sh|shell|console|py(thon)?|[jt]sx?|(java|type)script|java|json|ya?ml|toml|html|xml|css|sql|go|rust"
    r"|ruby|php|c|c\+\+|cpp|c#|csharp|swift|kotlin|powershell|dockerfile|(plain ?)?text|code",
    re.IGNORECASE,
)
_ACTION = re.compile(
    r"\W*(cop(y|ied)( (code|to clipboard))?|view (plain|source|raw)|print"
    r"|复制(代码)?|kopieren|copier|copiar)\W*",
    re.IGNORECASE,
)
_PROSE = HEADING_TAGS | {"p", "pre", "code", "summary", "label"}
_BAR = 60  # characters; the most that a listing's title bar says


class Listings:
    """`found` [N] is what can be read, and `is_block` [N] what starts a line."""

    def __init__(self, survey: Survey, found: np.ndarray, is_block: np.ndarray) -> None:
        self.survey, self._is_block = survey, is_block
        self.roots: list[int] = []
        self.furniture: list[int] = []  # line numbers, buttons and the names of languages
        self._languages: dict[int, str] = {}
        nodes, total = survey.nodes, survey.tree.total
        pre = nodes.is_tag({"pre"})
        self.verbatim = survey.within(pre) | survey.inherits(Trait.VERBATIM)
        coded, monospace = nodes.is_tag({"code"}), survey.inherits(Trait.MONOSPACE)
        code = self.verbatim & (survey.within(pre | coded) | monospace)
        # A box of broken lines in a typewriter's font is code, unless that is how the page is set.
        coded |= monospace & ~monospace[nodes.parent] & is_block & (2 * survey.mass < survey.mass[0])
        if coded.any():
            indented = np.array([text.startswith("\xa0\xa0") for text in nodes.text]) & monospace
            code |= survey.within(coded & survey.holding(nodes.is_tag({"br"}) | indented))
        length = survey.length * found
        if not (code & (length > 0)).any():
            return
        self.furniture = self._gutters(length, code)
        length = length * ~survey.within(survey.mask(self.furniture))
        said = total(length)
        whole = (said > 0) & (total(length * code) == said) & ~survey.is_text
        whole &= ~survey.holding(self._dividers(said, pre)) | pre
        self._said = said
        for row in np.flatnonzero(whole & ~np.append(survey.within(whole), False)[nodes.parent]).tolist():
            if (root := self._root(row)) >= 0:
                self.roots.append(root)
                self._clear_bar(root)

    def _gutters(self, length: np.ndarray, code: np.ndarray) -> list[int]:
        """The elements that hold nothing but the numbers of lines."""
        survey, nodes, total = self.survey, self.survey.nodes, self.survey.tree.total
        texts = np.flatnonzero(length)
        numeric = survey.mask(
            [row for row in texts.tolist() if nodes.text[row].strip(" \n\t\xa0.:|0123456789") == ""]
        )
        other, other_code = total(length * ~numeric), total(length * ~numeric * code)
        beside_code = (other_code > 0) & (other_code == other)
        unselectable = survey.inherits(Trait.UNSELECTABLE)
        found = []
        for row in np.flatnonzero(
            (total(numeric) > 0) & (other == 0) & ~survey.is_text & (other > 0)[nodes.parent]
        ).tolist():
            parent, after = survey.parent[row], survey.after(row)
            if not (beside_code[parent] or (after >= 0 and beside_code[after])):
                continue
            counts = re.findall(r"\d{1,9}", " ".join(nodes.text[row : survey.end[row]]))
            if not counts or any(int(b) != int(a) + 1 for a, b in pairwise(counts)):
                continue
            chain = survey.wrapped(row)
            marked = unselectable[chain].any() and not unselectable[parent]
            marked |= beside_code[parent] and survey.is_inline_box[row]
            marked |= any(GUTTER_NAMES.search(survey.names(one)) for one in chain)
            column = survey.before(row) < 0 and after >= 0 and (self._is_block[row] or len(counts) > 2)
            if marked or (column and (len(counts) > 1 or self._numbers_a_line(row, after))):
                found.append(row)
        # An empty line has its number and no code.
        tables = {survey.parent[survey.parent[row]] for row in found}
        for line in (line for table in tables if table >= 0 for line in survey.children(table)):
            if not other[line] and not code[line] and survey.mass[line] and self._is_block[line]:
                found += [one for one in survey.children(line) if survey.mass[one]][:1]
        return found

    def _numbers_a_line(self, row: int, after: int) -> bool:
        """Whether a lone number before some code is in a run of such lines, and not in a table of data."""
        survey, line = self.survey, self.survey.parent[row]
        first = next(one for one in survey.children(survey.parent[line]) if survey.mass[one])
        return (
            survey.after(after) < 0
            and survey.words(first)[:1].isdigit()
            and "thead"
            not in (
                survey.tag[one]
                for one in survey.children(survey.parent[survey.parent[line]] if line > 1 else 0)
            )
        )

    def _dividers(self, said: np.ndarray, pre: np.ndarray) -> np.ndarray:
        """[N] the nodes that no one listing holds: prose, a row of cells, or several `pre`."""
        survey, parent = self.survey, self.survey.nodes.parent
        is_tag, count = survey.nodes.is_tag, len(said)
        cells = np.bincount(parent[is_tag(CELL_TAGS) & (said > 0)], minlength=count)
        blocks = [
            row
            for row in np.flatnonzero(pre & (said > 0)).tolist()
            if "line"
            not in survey.get(row, "class").lower().replace("line-numbers", "").replace("linenums", "")
        ]
        several = survey.tree.total(survey.mask(blocks)) > 1
        return (cells > 1) | several | (is_tag({*HEADING_TAGS, "p", "li", "dd"}) & ~survey.within(pre))

    def _root(self, outer: int) -> int:
        """The innermost element with all the code of `outer`; -1 if that is only a word in a sentence."""
        survey = self.survey
        same = np.flatnonzero(self._said[outer : survey.end[outer]] == self._said[outer]) + outer
        chain = [row for row in same.tolist() if not survey.is_text[row]]
        if pres := [row for row in chain if survey.tag[row] == "pre"]:
            return pres[0]
        inner = slice(outer, survey.end[outer])
        boxes = [row for row in chain if self._is_block[row] and self.verbatim[row]]
        if (
            not self.verbatim[chain[-1]]
            and not self._is_block[chain].any()
            and survey.wrapper(outer) == outer
        ):
            return -1
        lines = self._is_block[chain[-1] + 1 : inner.stop].any() or "br" in survey.tag[inner]
        lines = lines or "\n" in "".join(survey.nodes.text[chain[-1] : survey.end[chain[-1]]]).strip()
        return boxes[-1] if boxes else chain[-1] if lines else -1

    def _clear_bar(self, root: int) -> None:
        """Find the buttons in and around a listing, and the label that names its language."""
        survey = self.survey
        box = root
        for row in survey.ancestors(root, 6):
            if self._said[row] - self._said[root] > (0 if survey.tag[row] in ("tr", "li") else _BAR):
                break
            box = row
        around = [*range(box, root), *range(survey.end[root], survey.end[box])]
        before = survey.before(box)
        tags = survey.tag[before : survey.end[before]] if before >= 0 and survey.mass[before] <= _BAR else []
        if "button" in tags and "pre" not in tags:
            around += range(before, survey.end[before])
        inside = (row for row in range(root, survey.end[root]) if survey.tag[row] in ("button", "a", "div"))
        for row in inside:
            if survey.tag[row] == "button" or ("copy" in survey.names(row) and survey.mass[row] < 20):
                self.furniture.append(row)
        for row in around:
            if survey.tag[row] == "button" and survey.get(row, "role") != "tab":
                self.furniture += [row] if not survey.mass[row] or _ACTION.search(survey.words(row)) else []
            elif survey.length[row] and self._is_label(row):
                if _LANGUAGES.fullmatch(name := survey.words(row).lower()):
                    self._languages[root] = name.replace(" ", "") if name != "code" else ""
                elif not _ACTION.fullmatch(name):
                    continue
                self.furniture.append(row)

    def _is_label(self, text: int) -> bool:
        """Whether a text stands by itself, and not in a sentence, a heading, a tab or other code."""
        survey, outer = self.survey, self.survey.wrapper(text)
        if any(one >= 0 and survey.is_text[one] for one in (survey.before(outer), survey.after(outer))):
            return False
        around = survey.ancestors(text, 3)
        return not any(survey.tag[one] in _PROSE or survey.get(one, "role") == "tab" for one in around)

    def language(self, root: int) -> str:
        survey = self.survey
        near = (*range(root, min(root + 4, survey.end[root])), *survey.ancestors(root, 3))
        for row in near:
            named = survey.get(row, "data-lang") or survey.get(row, "data-language")
            match = _LANGUAGE.search(f"lang-{named}" if named else survey.get(row, "class"))
            if match and match[1] not in ("default", "none", "plaintext", "notranslate", "nohighlight"):
                return match[1]
        return self._languages.get(root, "")

    def text(self, root: int, rows: list[int], box: list[int]) -> str:
        """The code of the `rows` that are read in a listing. `box` has the closest block around each row."""
        survey = self.survey
        pieces: list[str] = []
        fresh = True  # whether a line has just begun
        last = rows[0]
        for row in rows:
            if survey.tag[row] == "br":
                text = "\n"
            elif not survey.is_text[row]:
                empty = not self._said[row] and self._said[survey.parent[row]] and row != root
                text = "\n" * bool(empty and self._is_line(row))
            elif self.verbatim[row]:
                text = printable(survey.nodes.text[row])
            else:
                text = re.sub(r"[ \t\n]+", " ", printable(survey.nodes.text[row]))
                text = text.lstrip(" ") if fresh or box[row] != box[last] else text
            if not text:
                continue
            # Highlighters often give each line a box of its own in place of a line feed.
            if not fresh and box[row] != box[last] and (text[0] != "\n" or box[row] > root):
                pieces.append("\n")
            pieces.append(text)
            fresh, last = text.endswith("\n"), row
        return "".join(pieces).replace("\xa0", " ").replace("\u200b", "").rstrip().lstrip("\n")

    def _is_line(self, row: int) -> bool:
        """Whether an empty box stands for an empty line, and has no line feed of its own to say so."""
        survey = self.survey
        inner, previous = slice(row, survey.end[row]), survey.before(row)
        alike = previous >= 0 and survey.tag[previous] == survey.tag[row] and self._said[previous]
        spoken = "br" in survey.tag[inner] or any(
            text and self.verbatim[at] and not text.strip()
            for at, text in enumerate(survey.nodes.text[inner], row)
        )
        return bool(alike and not spoken)
