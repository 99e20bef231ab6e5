"""Fixtures for using the HTML files that pagecut writes, in a real browser."""

import pytest
from playwright.sync_api import sync_playwright

from pagecut.data.capture.chromium import find_browser
from pagecut.export.formats import render


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=find_browser(), args=[loopback_only, "--disable-gpu"]
        )


@pytest.fixture(scope="module")
def context(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(permissions=permissions, has_touch=True, reduced_motion="reduce") as context:
        yield context


@pytest.fixture
def tab(context):
    """A tab in which any error, or any breach of the file's own security policy, fails the test."""
    with context.new_page() as tab:
        errors = []
        tab.set_viewport_size({"width": 1400, "height": 800})
        tab.on("pageerror", errors.append)
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield tab
    assert not errors


@pytest.fixture
def view(tab, serve):
    """`view(result)` shows its viewer, or another format, which may ask for nothing more."""

    def show(result, format="html", **options):
        server = serve(
            {"/": render(result, format, **options), "/elsewhere": '<link rel=icon href="data:,">'}
        )
        tab.goto(server)
        assert [path for path, _ in server.requests] == ["/"]
        return tab

    return show
