import pytest

from pagecut.evaluation.shingles import shingle_score


@pytest.mark.parametrize(
    ("found", "true", "score"),
    [
        ("One, two;\nTHREE four!", "one two three four", (1, 1, 1)),
        ("a b c d e f g", "a b c d e", (0.5, 1, 2 / 3)),
        ("a b c d a b c d", "a b c d", (0.2, 1, 1 / 3)),
        ("d c b a", "a b c d", (0, 0, 0)),
        ("two words", "two words", (1, 1, 1)),
        ("春眠不觉", "春眠不觉晓", (1, 0.5, 2 / 3)),
        ("", "a b c d", (0, 0, 0)),
        ("", "...", (1, 1, 1)),
    ],
)
def test_shingle_score(found, true, score):
    assert shingle_score(found, true) == pytest.approx(score)
