"""Proxies, and what real servers answer, for the browser and for `extract` alike.

Every server is on loopback. A name under .test has no address here, so only the test's proxy can find it.
"""

import os
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from painted import text

from pagecut import PagecutError
from pagecut.data.capture.options import CaptureOptions
from pagecut.data.sources.listing import Input
from pagecut.data.sources.pages import Pages

WORDS = "Words of the page"
REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (
    len(WORDS),
    WORDS.encode(),
)


def fetch(url, **options):
    pages = Pages(CaptureOptions(**options))
    try:
        return pages.raw(Input(url)).html.decode()
    finally:
        pages.close()


@pytest.fixture(params=["browser", "fetch"])
def get(request, loader):
    return (
        fetch
        if request.param == "fetch"
        else lambda url, **more: text(loader.load(url, CaptureOptions(**more)))
    )


@pytest.fixture(autouse=True)
def no_outside(monkeypatch):
    look_up = socket.getaddrinfo

    def local(host, *rest, **more):
        if host == "xn--fa-hia.example":
            host = "127.0.0.1"
        if host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror
        return look_up(host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", local)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def listen():
    """`listen(talk)` gives the port of a server that calls `talk(socket)` for each connection."""
    servers = []

    def start(talk, tls=None):
        def handle(line, *_):
            with suppress(OSError), tls.wrap_socket(line, server_side=True) if tls else line as line:
                talk(line)

        servers.append(server := socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle))
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return server.server_address[1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context, whose certificate for localhost and site.test Python trusts."""
    if not shutil.which("openssl"):
        pytest.skip("needs the openssl command")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    command += " -keyout key -out cert -subj /CN=t"
    names = ["-addext", "subjectAltName=DNS:localhost,DNS:site.test"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    return context


def head_of(line):
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        if not (byte := line.recv(1)):
            raise ConnectionError
        head += byte
    return head.decode()


def answering(reply, heard=None):
    def talk(line):
        (heard if heard is not None else []).append(head_of(line))
        line.sendall(reply)

    return talk


@pytest.fixture(scope="module")
def squid():
    """Squid with the access rules that it ships with. It finds site.test on loopback."""
    if not (program := shutil.which("squid", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("needs Squid (the package squid on Debian)")
    with TemporaryDirectory() as name, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, folder = probe.getsockname()[1], Path(name)
        probe.close()
        folder.chmod(0o755)  # Squid gives up root
        (folder / "hosts").write_text("127.0.0.1 site.test\n")
        (folder / "squid.conf").write_text(f"""http_port 127.0.0.1:{port}
            acl SSL_ports port 443
            acl site dstdomain -n site.test
            http_access deny CONNECT !SSL_ports
            http_access allow site
            http_access deny all
            hosts_file {folder}/hosts
            dns_nameservers 127.0.0.1
            visible_hostname squid.test
            pid_filename none
            access_log none
            cache_log /dev/null
            netdb_filename none
            pinger_enable off
            cache deny all
            shutdown_lifetime 0 seconds\n""")
        process = subprocess.Popen(
            [program, "-N", "-n", f"pagecut{port}", "-f", folder / "squid.conf"], cwd=folder
        )
        try:
            for _ in range(600):
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert process.poll() is None, "Squid did not start"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
            process.wait()


def test_plain_http_passes_squid(get, serve, squid, monkeypatch):
    monkeypatch.setenv("all_proxy", squid)
    site = serve({"/": (302, {"Location": "/a?b=1"}, ""), "/a": WORDS})
    url = site.replace("127.0.0.1", "site.test")
    assert get(url) == WORDS
    assert all("squid" in headers["Via"] for _, headers in site.requests)
    for refused in (url.replace("http", "https"), "http://other.test/"):
        with pytest.raises(PagecutError, match=f"the proxy {squid} answered 403"):
            get(refused)


def test_a_page_posts_through_squid(loader, listen, squid, monkeypatch):
    monkeypatch.setenv("http_proxy", squid)
    script = b"""<script>x = new XMLHttpRequest; x.open('POST', '/', false); x.send('Echo');
        document.write(x.response)</script>"""

    def talk(line):
        body = line.recv(4, socket.MSG_WAITALL) if head_of(line).startswith("POST") else script
        line.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + body)

    assert text(loader.load(f"http://site.test:{listen(talk)}/")) == "Echo"


@pytest.mark.parametrize(
    ("scheme", "reply", "cause"),
    [
        ("http", b"", "hung up"),
        ("http", b"HTTP/1.1 407 Who\r\n\r\n", "answered 407"),
        ("socks5", b"", "hung up"),
        ("socks4", b"", "is not"),
        ("https", b"HTTP/1.1 200 OK\r\n\r\n", "failed: TLS"),
    ],
)
def test_a_proxy_that_fails_is_named(get, listen, monkeypatch, scheme, reply, cause):
    heard = []
    port = listen(lambda line: heard.append(line.recv(9999)) or line.sendall(reply))
    monkeypatch.setenv("all_proxy", f"{scheme}://ann:hunter2@127.0.0.1:{port}")
    for url in ("http://site.test/", "https://site.test/")[: 2 if scheme == "http" else 1]:
        with pytest.raises(PagecutError, match=f"the proxy {scheme}://127.0.0.1:{port} {cause}") as error:
            get(url)
        assert "hunter2" not in str(error.value)
    assert (b"YW5uOmh1bnRlcjI=" in b"".join(heard)) == (scheme == "http")


def test_an_https_proxy_gets_its_login_inside_tls(get, listen, tls, monkeypatch):
    heard = []
    monkeypatch.setenv("http_proxy", f"https://ann:hunter2@localhost:{listen(answering(REPLY, heard), tls)}")
    assert get("http://site.test/a") == WORDS
    assert heard[0].startswith("GET http://site.test/a HTTP/1.1\r\n")
    assert "Proxy-Authorization: Basic YW5uOmh1bnRlcjI=" in heard[0]
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(PagecutError, match=r"the proxy .* certificate is not trusted"):
        get("http://site.test/a")


def test_https_passes_an_https_proxy(listen, tls, monkeypatch):
    heard = []
    origin = listen(answering(REPLY, heard), tls)

    def tunnel(line):
        answering(b"HTTP/1.1 200 OK\r\n\r\n", heard)(line)
        with socket.create_connection(("127.0.0.1", origin)) as far:
            while data := (ready := select.select([line, far], [], [])[0][0]).recv(1 << 16):
                (far if ready is line else line).sendall(data)

    monkeypatch.setenv("https_proxy", f"https://ann:hunter2@localhost:{listen(tunnel, tls)}")
    assert fetch("https://site.test/a") == WORDS
    assert [(head.split()[:2], "Proxy-Auth" in head) for head in heard] == [
        (["CONNECT", "site.test:443"], True),
        (["GET", "/a"], False),
    ]


def test_a_socks_proxy(get, listen, monkeypatch):
    heard = []

    def talk(line):
        for reply in (b"\5\2", b"\1\0", b"\5\0\0\1" + bytes(6)):
            heard.append(line.recv(999))
            line.sendall(reply)
        answering(REPLY)(line)

    monkeypatch.setenv("all_proxy", f"socks5h://ann:p%40ss@127.0.0.1:{listen(talk)}")
    assert get("http://site.test/") == WORDS
    assert heard[:3] == [b"\5\2\0\2", b"\1\3ann\4p@ss", b"\5\1\0\3\x09site.test\0\x50"]


def test_early_hints_are_passed_over(get, listen):
    port = listen(answering(b"HTTP/1.1 103 Early Hints\r\nLink: </s.css>; rel=preload\r\n\r\n" * 2 + REPLY))
    assert get(f"http://127.0.0.1:{port}/") == WORDS


def test_an_international_name(get, serve):
    site = serve({"/caf%C3%A9": WORDS})
    assert get(site.replace("127.0.0.1", "Faß.example") + "/café", headers=["X-Key: 1"]) == WORDS
    assert site.requests[0][1]["Host"].startswith("xn--fa-hia.example:")
    assert site.requests[0][1]["X-Key"] == "1"


def test_a_busy_server_is_asked_again_when_it_says(get, serve):
    replies, times = (
        [(429, {"Retry-After": 1}, "Busy"), (503, {"Retry-After": formatdate(0)}, "Busy"), WORDS],
        [],
    )
    site = serve(
        {
            "/": lambda _: times.append(time.monotonic()) or replies.pop(0),
            "/long": (503, {"Retry-After": 3600}, "Busy"),
            "/ever": (429, {"Retry-After": 0}, ""),
        }
    )
    assert get(site) == WORDS
    assert times[1] - times[0] >= 1
    with pytest.raises(PagecutError, match="503 and asks to wait 3600 s"):
        get(f"{site}/long")
    with pytest.raises(PagecutError, match=r"429 .* 4 times"):
        get(f"{site}/ever")


def test_one_connection_serves_several_pages(listen):
    lines = []

    def talk(line):
        lines.append(line)
        for _ in range(2):
            answering(REPLY)(line)

    pages, port = Pages(CaptureOptions()), listen(talk)
    assert {pages.raw(Input(f"http://127.0.0.1:{port}/{path}")).html.decode() for path in "abcd"} == {WORDS}
    pages.close()
    assert len(lines) == 2
