"""The requests of a tab: which are under way, and which failed."""

from time import monotonic

from playwright.async_api import Page as Tab
from playwright.async_api import Request, Response

LONG = 3  # seconds, after which a request may be a stream or a long poll
CONTENT = ("script", "fetch", "xhr")  # the kinds of request that a page builds its content from
_BRIEF = 0.2  # seconds; a heartbeat takes less


class Traffic:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self.last = monotonic()  # when a request last began or ended
        self.pending: dict[Request, float] = {}  # with the time of its start
        self.navigations: list[Request] = []  # of the main frame
        self.document: Response | None = None  # the latest answer to one of those
        # These two are of the main frame's present document.
        self.responses: dict[Request, Response] = {}
        self.failed: list[Request] = []
        tab.on("request", self._on_request)
        tab.on("response", self._on_response)
        tab.on("requestfinished", self._on_end)
        tab.on("requestfailed", self._on_failure)

    def navigating(self) -> bool:
        """Whether the tab has asked for a document and has had no answer yet."""
        latest = self.navigations[-1] if self.navigations else None
        return latest in self.pending and not (self.document and self.document.request is latest)

    def busy(self) -> bool:
        return any(monotonic() - start < LONG for start in self.pending.values())

    def awaited(self) -> list[Request]:
        """The requests that may still bring content. A long answer of no stated length is a stream."""
        now, found = monotonic(), []
        for request, start in self.pending.items():
            response = self.responses.get(request)
            streams = response and "content-length" not in response.headers and now - start > LONG
            if request.resource_type in CONTENT and now - start > _BRIEF and not streams:
                found.append(request)
        return found

    def _on_request(self, request: Request) -> None:
        self.pending[request] = self.last = monotonic()
        if request.is_navigation_request() and request.frame is self._tab.main_frame:
            self.navigations.append(request)

    def _on_response(self, response: Response) -> None:
        request = response.request
        if request in self.navigations[-1:]:
            self.document, self.responses, self.failed = response, {}, []
            return
        self.responses[request] = response
        # Many servers answer any unknown address with a page.
        is_page = response.headers.get("content-type", "").startswith("text/html") and response.ok
        if response.status >= 400 or (is_page and request.resource_type in ("stylesheet", "script")):
            self._note_failure(request)

    def _on_end(self, request: Request) -> None:
        self.pending.pop(request, None)
        self.last = monotonic()

    def _on_failure(self, request: Request) -> None:
        self._on_end(request)
        self._note_failure(request)

    def _note_failure(self, request: Request) -> None:
        if request.frame is self._tab.main_frame and request not in self.failed:
            self.failed.append(request)
