"""Reading one unit of a list, with nothing of its neighbours or of the list around it."""

from dataclasses import replace

from ..nodes import Nodes
from .parts import Part
from .reader import meaning_of, read


def siblings_between(nodes: Nodes, first: int, last: int) -> list[int]:
    """The siblings from `first` to `last` that show or say something, and a folded one after them."""
    meaning = meaning_of(nodes)
    survey, mass = meaning.survey, meaning.survey.mass
    # One folded sibling is the answer to a question. Several are further units.
    if (fold := survey.after(last)) >= 0 and meaning.reach.unfolded[fold] and not nodes.shown[fold]:
        beyond = survey.after(fold)
        last = fold if beyond < 0 or nodes.shown[beyond] else last
    return [row for row in _run(nodes, first, last) if row in (first, last) or mass[row] or nodes.shown[row]]


def read_unit(nodes: Nodes, rows: list[int]) -> list[Part]:
    """What the subtrees at `rows` say, with the spaces and line breaks between them."""
    survey = meaning_of(nodes).survey
    if len(rows) > 1 and survey.parent[rows[0]] == survey.parent[rows[-1]]:
        own = set(rows)
        rows = [row for row in _run(nodes, rows[0], rows[-1]) if row in own or not survey.mass[row]]
    parts = read(nodes, rows, guests=False)
    around = set.intersection(*(set(part.containers) for part in parts)) if parts else set()
    return [
        replace(
            part, containers=tuple(one for one in part.containers if one.row > rows[0] and one not in around)
        )
        for part in parts
    ]


def _run(nodes: Nodes, first: int, last: int) -> list[int]:
    rows, end = [first], nodes.tree.end
    while end[rows[-1]] <= last:
        rows.append(int(end[rows[-1]]))
    return rows
