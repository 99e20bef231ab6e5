"""Families of words that hint at what a part of a page is for.

A few hundred labelled pages show each word too seldom for the head to learn it alone. They do show how far a
family can be trusted.
"""

import numpy as np

from ...data.tree import Tree
from ..columns import Named
from .markup import Markup, characters_of, token

# For each family: words of class names and ids (without a plural s), and words that open a text.
_FAMILIES = {
    "related": (
        "related recommended recommendation rec similar popular trending recent latest more also next prev "
        "previous suggested suggestion upsell crosssell recirc recirculation outbrain taboola yarpp viewed",
        "related recommended recommendations similar popular trending recent recently latest more also might "
        "like other next previous suggested picks miss most further together viewed ähnliche weitere "
        "auch mehr aussi similaires relacionados relacionadas también também correlati anche",
    ),
    "comments": (
        "comment reply replie respond disqus discussion review testimonial",
        "comment comments reply replies responses thoughts reviews says discussion testimonials kommentare "
        "commentaires comentarios comentários commenti",
    ),
    "sharing": (
        "share sharing sharedaddy social follow facebook twitter linkedin instagram addthi print",
        "share follow tweet facebook twitter linkedin instagram pinterest youtube print teilen partager "
        "compartir",
    ),
    "joining": (
        "newsletter subscribe subscription signup signin login register cta mailchimp account cart",
        "newsletter newsletters subscribe sign log login register join inbox account cart donate",
    ),
    "advert": (
        "ad adv advert advertisement advertising sponsor sponsored promo promotion dfp gpt adsbygoogle",
        "ad advertisement advertising sponsored sponsor promoted anzeige publicité publicidad",
    ),
    "legal": (
        "cookie consent gdpr onetrust privacy legal copyright disclaimer disclosure modal popup dialog chat",
        "© copyright cookie cookies privacy terms rights disclaimer disclosure impressum datenschutz",
    ),
    "menu": (
        "nav navigation navbar menu breadcrumb crumb pagination pager toc tab skip",
        "home menu skip contents categories archives tags › »",
    ),
    "frame": ("footer contentinfo colophon sidebar aside widget rail complementary secondary", ""),
    "author": ("author byline bio meta date published tag", "author by posted published updated written"),
    "content": ("article entry post story prose markdown rich wysiwyg description detail result", ""),
}
_NAMED, _SAID = (
    [[token(f"{kind}:{word}") for word in lists[side].split()] for lists in _FAMILIES.values()]
    for side, kind in enumerate(("name", "word"))
)
_LABEL = 60  # characters; a longer text is a sentence, whose words say little about its block


def cue_features(tree: Tree, markup: Markup) -> Named:
    """Each has a column for each family."""
    rows, leaf, first = np.arange(len(tree)), tree.is_leaf, tree.first_leaf
    characters, tokens = characters_of(markup.features), markup.tokens
    named, said = np.zeros((2, len(tree), len(_FAMILIES)), bool)
    for found, families in ((named, _NAMED), (said, _SAID)):
        for column, hashes in enumerate(families):
            found[tokens[np.isin(tokens[:, 1], hashes), 0], column] = True
    said &= (characters <= _LABEL)[:, None]
    # The names on a wrapper of the whole page, such as `has-sidebar`, are not about what it holds.
    named &= (characters < 0.8 * characters[0])[:, None]
    mass = np.sqrt(characters + 10)[:, None] * leaf[:, None]
    heading = np.maximum.accumulate(np.where(leaf & (markup.features["in_headings"] > 0.5), rows, 0))[first]
    under = tree.spread(named, np.logical_or)
    return {
        "name_above": under,
        "name_share": tree.total(mass * under) / tree.total(mass),
        "word_share": tree.total(mass * said) / tree.total(mass),
        "word_first": said[first],
        "word_in_heading": said[heading],
    }
