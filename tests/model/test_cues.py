import numpy as np

from pagecut.model.features.cues import NAME_CUES, cue_features
from pagecut.model.features.markup import markup_features, markup_tokens
from pagecut.model.trees.skeleton import dom_skeleton

STORY = "<p>" + "The tide came in, and the related boats went out. " * 4 + "</p>"


def cues_by_id(capture, html):
    nodes = capture(html).nodes
    skeleton = dom_skeleton(nodes, 1)
    cues = cue_features(skeleton.tree, markup_features(nodes, skeleton, 1), markup_tokens(nodes, skeleton))
    return {nodes.attributes[row].get("id"): found for row, found in zip(skeleton.outer, cues, strict=True)}


def test_a_name_reaches_what_it_holds_unless_that_is_the_whole_page(capture):
    box = '<div class="relatedPosts"><p id="a">Boats</p><p>Tides</p></div>'
    cues = cues_by_id(capture, f'<body class="has-sidebar"><p id="b">Boats</p>{STORY}{box}')
    assert cues["a"][:NAME_CUES].any()
    assert not cues["b"].any()


def test_a_heading_speaks_for_what_follows_and_a_sentence_does_not(capture):
    sentence = "<p id='b'>Related boats went out on the tide, and came back with the next one at dawn.</p>"
    cues = cues_by_id(capture, f"{sentence}<h2>You may also like</h2><p id='a'>Boats</p>")
    assert np.count_nonzero(cues["a"]) == 1
    assert not cues["b"].any()
