from typing import get_type_hints

import pytest

from pagecut.data.capture.options import CaptureKeywords, CaptureOptions
from pagecut.data.errors import PagecutError


def test_the_keywords_are_the_options():
    assert get_type_hints(CaptureKeywords) == get_type_hints(CaptureOptions)
    assert not CaptureKeywords.__required_keys__


@pytest.mark.parametrize("option", [{"width": 0}, {"scale": 0}, {"timeout": -1}, {"headers": ["no colon"]}])
def test_bad_options(option):
    with pytest.raises(PagecutError, match="must be"):
        CaptureOptions(**option)
