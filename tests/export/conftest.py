from browsing import browser, context, tab, view  # noqa: F401
