import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from pathlib import Path

import pytest

from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.capture.chromium import find_browsers
from pagecut.data.inputs import Loader

pytest.register_assert_rewrite("painted")
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def loader():
    """One warm browser for the whole run."""
    with Loader(CaptureOptions()) as warm:
        yield warm


@pytest.fixture(scope="session", params=["headless shell", "full Chromium"])
def browser_path(request):
    """Each kind of browser that is installed."""
    wants_shell = request.param == "headless shell"
    for path in find_browsers():
        if ("headless" in Path(path).name) == wants_shell:
            return path
    pytest.skip(f"needs the {request.param}")


@pytest.fixture(scope="session")
def each_loader(browser_path):
    """A warm browser of each kind."""
    with Loader() as other:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PAGECUT_BROWSER", browser_path)
            other.load(b"<p>This starts it")
        yield other


@pytest.fixture
def capture(loader, serve):
    """`capture(html, width=390)` serves a page, or several by their paths, and gives the Page of `/`."""

    def run(pages, **options):
        site = serve(pages if isinstance(pages, dict) else {"/": pages})
        return loader.load(site, CaptureOptions(**options))

    return run


@pytest.fixture(scope="session")
def shared_data():
    """The folder of labelled pages, which is kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the labelled pages in ../shared/data")
    return folder


class Site(str):
    """A server's address without the last slash. `requests` holds the (path, headers) that it was sent."""

    requests: list


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.site.requests.append((self.path, self.headers))
        path = self.path.partition("?")[0]
        reply = self.server.pages.get(path, (404, {}, "Not found"))
        reply = reply(self) if callable(reply) else reply
        status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
        body = body.encode() if isinstance(body, str) else body
        usual = {
            "Content-Type": guess_type(path)[0] or "text/html; charset=utf-8",
            "Content-Length": len(body),
        }
        self.send_response(status)
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """`serve({"/": "<p>Hi"})` starts a server on loopback and gives its `Site`.

    A page is text, bytes, a tuple (status, headers, body), or a function from the request to one of these.
    """
    servers = []

    def start(pages):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.pages = pages
        server.handle_error = lambda *_: None  # browsers hang up without a word
        server.site = Site(f"http://127.0.0.1:{server.server_port}")
        server.site.requests = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server.site

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
