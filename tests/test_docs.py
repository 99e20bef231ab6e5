"""The reference has every public name, and the docs' links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

import pagecut

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def inline_tokens(page):
    return [child for token in tokens(page) for child in token.children or [token]]


def anchors(page):
    """Those that GitHub gives to the headings."""
    found = tokens(page)
    headings = [found[i + 1].children for i, token in enumerate(found) if token.type == "heading_open"]
    titles = ["".join(child.content for child in children) for children in headings]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for token in inline_tokens(page):
        if token.type.startswith("html"):
            yield from re.findall(r'(?:src|href)="([^"]+)"', token.content)
        elif link := token.attrGet("href") or token.attrGet("src"):
            yield link


def resolves(link, page):
    parts = urlsplit(link)
    if parts.scheme:
        return True
    target = page.parent / (parts.path or page.name)
    return target.exists() and (not parts.fragment or parts.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


def test_the_reference_has_every_public_name():
    code = [token.content for token in inline_tokens(ROOT / "docs/api.md") if token.type == "code_inline"]
    documented = {re.sub(r"^await |^pagecut\.|\(.*", "", text) for text in code}
    assert {*dir(pagecut), *pagecut.webis.__all__, *pagecut.vips.__all__} - documented == set()


def test_every_public_name_loads_and_is_known_to_type_checkers():
    declared = re.findall(r"import (\w+) as \1$", Path(pagecut.__file__).read_text(), re.MULTILINE)
    assert sorted(declared) == dir(pagecut)
    assert all(getattr(pagecut, name) for name in declared)
