"""Keeping what a user has typed into their own page out of the picture and the nodes."""

import re
from collections.abc import Sequence

from .injected import InjectedScript, attempt
from .recording import Dump

_SHORTEST = 3  # characters; less matches text that has nothing to do with it
_LABELS = ("aria-label", "title", "alt")


async def mask_typing(scripts: Sequence[InjectedScript]) -> str:
    """Blank the fields of every frame, the main one first, and the text that mirrors them.

    Gives a pattern for that text, which is empty if nothing was typed.
    """
    typed = await scripts[0].call("maskFields")
    for script in scripts[1:]:
        typed += await attempt(script.call, "maskFields") or []
    typed.sort(key=lambda pair: -len(pair[0]))
    pattern = "|".join(_mirror(text, password) for text, password in typed if len(text) >= _SHORTEST)
    if pattern:
        await scripts[0].call("maskText", pattern)
        for script in scripts[1:]:
            await attempt(script.call, "maskText", pattern)
    return pattern


def _mirror(text: str, password: bool) -> str:
    """A pattern for Python and JavaScript alike. A word or a small number in a sentence is the page's."""
    pattern = r"\s+".join(map(re.escape, text.split()))
    common = text.isalpha() or (text.isdigit() and len(text) <= 4)
    return rf"^\s*{pattern}\s*$" if common and not password else pattern


def redact(dump: Dump, pattern: str) -> None:
    """Put dots for what `pattern` finds in the texts and labels of the nodes."""
    strings, mirror = dump.snapshot["strings"], re.compile(pattern)

    def cleaned(index: int) -> int:
        if index < 0 or not mirror.search(strings[index]):
            return index
        strings.append(mirror.sub("•••", strings[index]))  # a new one, as a style may share the old
        return len(strings) - 1

    for document in dump.snapshot["documents"]:
        nodes = document["nodes"]
        nodes["nodeValue"] = [cleaned(index) for index in nodes["nodeValue"]]
        for pairs in nodes["attributes"]:
            for at in range(0, len(pairs), 2):
                if strings[pairs[at]] in _LABELS:
                    pairs[at + 1] = cleaned(pairs[at + 1])
