import pytest

from pagecut.model.features.cues import cue_features
from pagecut.model.features.markup import Markup
from pagecut.model.trees.skeleton import dom_skeleton

STORY = "<p>" + "The tide came in, and the related boats went out. " * 4 + "</p>"


def cues_by_id(capture, html):
    nodes = capture(html).nodes
    skeleton = dom_skeleton(nodes, 1)
    cues = cue_features(skeleton.tree, Markup.of(nodes, skeleton, 1))
    return {
        nodes.attributes[row].get("id"): {
            name: found[node].sum() for name, found in cues.items() if found[node].any()
        }
        for node, row in enumerate(skeleton.outer)
    }


def test_a_name_reaches_what_it_holds_unless_that_is_the_whole_page(capture):
    box = '<div class="relatedPosts"><p id="a">Boats</p><p>Tides</p></div>'
    cues = cues_by_id(capture, f'<body class="has-sidebar"><p id="b">Boats</p>{STORY}{box}')
    assert cues["a"] == {"name_above": 2, "name_share": pytest.approx(2)}  # "related" and "post"
    assert not cues["b"]


def test_a_heading_speaks_for_what_follows_and_a_sentence_does_not(capture):
    sentence = "<p id='b'>Related boats went out on the tide, and came back with the next one at dawn.</p>"
    cues = cues_by_id(capture, f"{sentence}<h2>You may also like</h2><p id='a'>Boats</p>")
    assert cues["a"] == {"word_in_heading": 1}
    assert not cues["b"]
