"""Finding each passage's counterpart in the other version: by content first, and by position last."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate

from .passages import CELL_BORDER, PagePassage
from .pieces import Nesting, PagePiece
from .sequences import common_runs

ALONE, REGROUPED = -1, -2  # no counterpart; the same words, in paragraphs that are cut otherwise
_SHORT = 30  # characters of a label, such as "In stock", which says nothing of whose it is
_FEW_FIELDS = 60  # characters of a piece that is a part of an item, and no item itself
_ALIKE_IN_PLACE, _ALIKE_ANYWHERE, _RELATED = 0.35, 0.6, 0.1
_RARE = 12  # pieces that a word may be in, and still suggest a pair

Pairs = Iterable[tuple[PagePiece, PagePiece]]
Rule = Callable[[list[PagePiece], list[PagePiece]], Pairs]


class Pairing:
    """`forward[i]` is the new passage of old passage `i`, or a negative mark; `backward` is the reverse."""

    def __init__(self, old: Nesting, new: Nesting) -> None:
        self.old, self.new = old, new
        self.forward, self.backward = [ALONE] * len(old), [ALONE] * len(new)
        self._counts: Counter[str] = Counter()
        self._anchor(lambda passage: (passage.key, passage.path))
        self._anchor(lambda passage: passage.key)
        self._drop_strays()
        self._in_gaps(self._equal, self._alike, self._same_field)
        self._align(*self._left(), [self._equal_anywhere, self._alike_anywhere])
        self._in_gaps(self._equal, self._alike, self._same_place)

    def _link(self, i: int, j: int) -> None:
        self.forward[i], self.backward[j] = j, i

    def _anchor(self, key: Callable[[PagePassage], Hashable]) -> None:
        """Pair the passages that occur once in each version. A bare figure may be anyone's."""
        places: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, nesting in enumerate((self.old, self.new)):
            for i, passage in enumerate(nesting.passages):
                places[key(passage)][side].append(i)
        for olds, news in places.values():
            if len(olds) == len(news) == 1 and any(map(str.isalpha, self.old.passages[olds[0]].text)):
                self._link(olds[0], news[0])

    def _drop_strays(self) -> None:
        """A label that has left its item for another is no evidence: the two items have changed."""
        paired, strays = [i for i, j in enumerate(self.forward) if j >= 0], []
        for place, i in enumerate(paired):
            passage, j = self.old.passages[i], self.forward[i]
            if (
                len(passage.text) > _SHORT
                or passage.heading
                or any(w.href or w.picture for w in passage.words)
            ):
                continue
            ours, theirs = _around(self.old.leaves[i]), _around(self.new.leaves[j])
            beside = paired[max(place - 1, 0) : place] + paired[place + 1 : place + 2]
            if not any(other in ours and self.forward[other] in theirs for other in beside):
                strays.append(i)
        for i in strays:
            self.backward[self.forward[i]] = self.forward[i] = ALONE

    def _left(self) -> tuple[list[PagePiece], list[PagePiece]]:
        olds = self.old.largest(lambda i: self.forward[i] == ALONE)
        return list(olds), list(self.new.largest(lambda j: self.backward[j] == ALONE))

    def _in_gaps(self, *rules: Rule) -> None:
        """Pair what follows the same passage in both versions, and then what comes before the same one."""
        for step in (1, -1):
            gaps: defaultdict[int, tuple[list[PagePiece], list[PagePiece]]] = defaultdict(lambda: ([], []))
            for side, (pieces, partners) in enumerate(
                zip(self._left(), (self.forward, self.backward), strict=True)
            ):
                marks = [i if partner >= 0 else -1 for i, partner in enumerate(partners)]
                nearest = list(accumulate(marks[::step], lambda last, mark: last if mark < 0 else mark))[
                    ::step
                ]
                for piece in pieces:
                    mark = nearest[piece.span.start]
                    if mark < 0 or mark in _around(piece):  # else it goes with the passage on its other side
                        gaps[partners[mark] if side and mark >= 0 else mark][side].append(piece)
            for olds, news in gaps.values():
                self._align(olds, news, rules)

    def _align(self, olds: list[PagePiece], news: list[PagePiece], rules: Sequence[Rule]) -> None:
        """Apply each rule to what the earlier ones leave, and go on inside the pieces that it pairs."""
        inner = [self._equal, self._equal_anywhere, self._alike, self._same_place]
        waiting = [(olds, news, rules)]
        while waiting:
            olds, news, rules = waiting.pop()
            for rule in rules:
                if not (olds and news) or self._regrouped(olds, news):
                    break
                taken = set()
                for a, b in rule(olds, news):
                    taken |= {a, b}
                    if a.passage and b.passage:
                        self._link(a.span.start, b.span.start)
                    else:
                        waiting.append((a.children or [a], b.children or [b], inner))
                olds, news = ([piece for piece in side if piece not in taken] for side in (olds, news))

    def _regrouped(self, olds: list[PagePiece], news: list[PagePiece]) -> bool:
        """Settle pieces that hold the same words in the same order."""
        ours, theirs = ([i for piece in side for i in piece.span] for side in (olds, news))
        a, b = [self.old.passages[i].key for i in ours], [self.new.passages[j].key for j in theirs]
        if [word for key in a for word in key] != [word for key in b for word in key]:
            return False
        if a == b:
            for i, j in zip(ours, theirs, strict=True):
                self._link(i, j)
        else:
            for partners, indices in ((self.forward, ours), (self.backward, theirs)):
                for i in indices:
                    partners[i] = REGROUPED
        return True

    def _equal(self, olds: list[PagePiece], news: list[PagePiece]) -> Pairs:
        runs = common_runs([_key(self.old, a) for a in olds], [_key(self.new, b) for b in news])
        return [(olds[i + k], news[j + k]) for i, j, length in runs for k in range(length)]

    def _equal_anywhere(self, olds: list[PagePiece], news: list[PagePiece]) -> Pairs:
        return _in_turn(olds, news, lambda a: _key(self.old, a), lambda b: _key(self.new, b))

    def _alike(self, olds: list[PagePiece], news: list[PagePiece], least: float = _ALIKE_IN_PLACE) -> Pairs:
        ours, theirs = [_terms(self.old, a) for a in olds], [_terms(self.new, b) for b in news]
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for j, terms in enumerate(theirs):
            for term in terms:
                holders[term].append(j)
        scored = []
        for i, terms in enumerate(ours):
            votes = Counter(j for term in sorted(terms) if len(holders[term]) <= _RARE for j in holders[term])
            scored += [(-self._share(terms, theirs[j]), abs(i - j), i, j) for j, _ in votes.most_common(4)]
        taken: set[PagePiece] = set()
        for score, _, i, j in sorted(scored):
            if -score >= least and taken.isdisjoint(pair := (olds[i], news[j])):
                taken.update(pair)
                yield pair

    def _alike_anywhere(self, olds: list[PagePiece], news: list[PagePiece]) -> Pairs:
        """Two items with the same price and labels are still two, unless their names are related."""
        pairs = self._alike(olds, news, _ALIKE_ANYWHERE)
        return [(a, b) for a, b in pairs if _name(self.old, a) & _name(self.new, b)]

    def _same_field(self, olds: list[PagePiece], news: list[PagePiece]) -> Pairs:
        """Short texts in one place, such as a price, before another item's price can be taken for theirs."""
        olds = [a for a in olds if _length(self.old, a) <= _FEW_FIELDS]
        return self._same_shape(olds, [b for b in news if _length(self.new, b) <= _FEW_FIELDS])

    def _same_place(self, olds: list[PagePiece], news: list[PagePiece]) -> Pairs:
        if len(olds) == len(news) == 1 and olds[0].passage and news[0].passage:
            return [(olds[0], news[0])]
        return self._same_shape(olds, news)

    def _same_shape(self, olds: list[PagePiece], news: list[PagePiece]) -> Pairs:
        """A whole item that takes the place of another, and shares nothing with it, is a new one."""
        return [
            (a, b)
            for a, b in _in_turn(olds, news, lambda a: _shape(self.old, a), lambda b: _shape(self.new, b))
            if a.passage
            or (_length(self.old, a) <= _FEW_FIELDS and not any(one.heading for one in self.old.within(a)))
            or self._share(_terms(self.old, a), _terms(self.new, b)) >= _RELATED
        ]

    def _share(self, ours: set[str], theirs: set[str]) -> float:
        """Dice's coefficient, in which a word counts the less the more passages have it."""
        if not self._counts:
            for side in (self.old, self.new):
                self._counts |= Counter(term for leaf in side.leaves for term in _terms(side, leaf))
        both, a, b = (
            sum(1 / self._counts[term] for term in terms) for terms in (ours & theirs, ours, theirs)
        )
        return round(2 * both / (a + b), 9)  # so that the order of a set decides no tie


def _in_turn(
    olds: list[PagePiece],
    news: list[PagePiece],
    ours: Callable[[PagePiece], Hashable],
    theirs: Callable[[PagePiece], Hashable],
) -> Pairs:
    """The first with the first of the same key, the second with the second, and so on."""
    queues: defaultdict[Hashable, deque[PagePiece]] = defaultdict(deque)
    for b in news:
        queues[theirs(b)].append(b)
    return [(a, queue.popleft()) for a in olds if (queue := queues[ours(a)])]


def _around(piece: PagePiece) -> range:
    return (piece.parent or piece).span


def _key(nesting: Nesting, piece: PagePiece) -> Hashable:
    return tuple(passage.key for passage in nesting.within(piece))


def _shape(nesting: Nesting, piece: PagePiece) -> Hashable:
    return tuple((one.path, all(word.picture for word in one.words)) for one in nesting.within(piece))


def _length(nesting: Nesting, piece: PagePiece) -> int:
    return sum(len(passage.text) for passage in nesting.within(piece))


def _name(nesting: Nesting, piece: PagePiece) -> set[str]:
    """The words of its first heading, or else of its first passage with a letter."""
    passages = nesting.within(piece)
    worded = (one for one in passages if any(char.isalpha() for word in one.words for char in word.key))
    first = next((one for one in passages if one.heading), None) or next(worded, passages[0])
    return {word.key for word in first.words}


def _terms(nesting: Nesting, piece: PagePiece) -> set[str]:
    """Its words and addresses. The same figure in another column of a table is another term."""
    terms = set()
    for passage in nesting.within(piece):
        column = 0
        for word, link in passage.key:
            column += word == CELL_BORDER
            terms |= {f"{column} {word}", link}
    return terms - {""}
