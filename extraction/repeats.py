"""Text that the network takes for content, but that page after page repeats."""

from collections import Counter
from collections.abc import Collection

from ..data.content.document import count_words
from ..data.content.parts import Paragraph, Part
from .sample import SiteSample, digest, text_of

_PAGES, _SHARE = 3, 0.8  # that must have it
_SENTENCE = 5  # words; a shorter text, such as "Parameters", is a label that gives the content its meaning
_MOST = 2 / 3  # of a page's words; pages that share more are versions of one text


def find_repeats(items: list[Part], samples: list[SiteSample]) -> list[str]:
    """The paragraphs among `items` that nearly all the pages have. The page of `items` is the last one."""
    counts = Counter(key for sample in samples for key in sample.paragraphs)
    common = {key for key, count in counts.items() if count >= max(_PAGES, _SHARE * len(samples))}
    shares = [
        sum(words for key, words in sample.paragraphs.items() if key in common)
        / max(sum(sample.paragraphs.values()), 1)
        for sample in samples
    ]
    if min(shares) > _MOST:
        return []
    sections: list[list[Part]] = [[]]
    for item in filter(text_of, items):
        if isinstance(item, Paragraph) and item.level:
            sections.append([])
        sections[-1].append(item)
    found = []
    for section in sections:
        repeated = [
            item for item in section if isinstance(item, Paragraph) and digest(text_of(item)) in common
        ]
        telling = [item for item in repeated if not item.level and _is_telling(item)]
        # A heading goes only with all that stands under it.
        found += repeated if telling and len(repeated) == len(section) else telling
    return list(dict.fromkeys(map(text_of, found)))


def without(items: list[Part], omit: Collection[str]) -> list[Part]:
    if not omit:
        return items
    return [item for item in items if not (isinstance(item, Paragraph) and text_of(item) in omit)]


def _is_telling(paragraph: Paragraph) -> bool:
    linked = all(span.href for span in paragraph.spans if any(map(str.isalnum, span.text)))
    return linked or count_words(paragraph.text) >= _SENTENCE
