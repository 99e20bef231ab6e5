"""The proxy that the environment names: HTTP, HTTP over TLS, or SOCKS5."""

import asyncio
import ipaddress
import os
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

from ..errors import first_problem
from .addresses import authority, basic_login

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
HEAD_LIMIT = 1 << 18  # bytes of a request's or a response's headers, as in Chromium
_PORTS = {"http": 80, "https": 443, "socks": 1080, "socks5": 1080, "socks5h": 1080}
_STATUS = re.compile(rb"HTTP/\S+ +((\d{3})[ -~]{0,60})")
_OWN_ERROR = re.compile(rb"\n(?:x-squid-error: *|proxy-status:.*error=)(\w+)", re.IGNORECASE)
_SOCKS_REFUSALS = {2: "not allowed", 3: "network unreachable", 4: "host unreachable", 5: "connection refused"}


class Proxy:
    """Each failure is an OSError that names the proxy, without its login."""

    def __init__(self, url: str) -> None:
        try:
            self._parts = parts = urlsplit(url if "://" in url else f"http://{url}")
            self._host, self._port = parts.hostname or "", parts.port or _PORTS.get(parts.scheme, 0)
        except ValueError:
            raise OSError("the proxy's address in the environment is not valid") from None
        self._name = f"the proxy {parts.scheme}://{authority(self._host, self._port)}"
        if parts.scheme not in _PORTS or not self._host:
            raise OSError(f"{self._name} is not an http://, https:// or socks5:// address")
        self.speaks_http = parts.scheme.startswith("http")
        login = basic_login(parts.geturl())
        self._login = f"Proxy-Authorization: {login}\r\n" if login else ""

    async def open(self) -> Streams:
        tls = tls_context() if self._parts.scheme == "https" else None
        with self._failing():
            return await asyncio.open_connection(self._host, self._port, ssl=tls, limit=HEAD_LIMIT)

    async def tunnel(self, host: str, port: int, checked: list[str]) -> Streams:
        """A connection to a server. `checked` are the addresses that we found for it."""
        reader, writer = await self.open()
        try:
            if self.speaks_http:
                target = authority(host, port)
                writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{self._login}\r\n".encode())
                await self.response_head(reader, tunnel=True)
            else:
                by_name = self._parts.scheme == "socks5h" or not checked
                with self._failing():
                    await self._socks(reader, writer, host if by_name else checked[0], port)
        except BaseException:
            writer.transport.abort()
            raise
        return reader, writer

    def request_head(self, head: bytes, host: str, port: int) -> bytes:
        """A plain HTTP request's head as a proxy takes it: with the whole address, and one a connection."""
        first, *fields = head.removesuffix(b"\r\n\r\n").split(b"\r\n")
        origin = f" http://{authority(host, port).removesuffix(':80')}".encode()
        kept = [field for field in fields if not field.lower().startswith(b"connection:")]
        last = f"{self._login}Connection: close\r\n\r\n".encode()
        return b"\r\n".join([first.replace(b" ", origin, 1), *kept, last])

    async def response_head(self, reader: asyncio.StreamReader, tunnel: bool = False) -> bytes:
        """The head of its next response, unless that is the proxy's own error and not the server's answer."""
        with self._failing():
            head = await reader.readuntil(b"\r\n\r\n")
            if not (status := _STATUS.match(head)):
                raise _Refusal("does not answer in HTTP")
            code, own = int(status[2]), _OWN_ERROR.search(head)
            if code == 407 or (code >= 300 and (tunnel or own)):
                raise _Refusal(f"answered {status[1].decode()}" + (f": {own[1].decode()}" if own else ""))
        return head

    async def _socks(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int
    ) -> None:
        """The handshake of RFC 1928, with the login of RFC 1929."""
        login = [unquote_to_bytes(part or "") for part in (self._parts.username, self._parts.password)]
        writer.write(b"\5\2\0\2" if login[0] else b"\5\1\0")
        choice = await reader.readexactly(2)
        if choice == b"\5\2" and login[0]:
            writer.write(b"\1" + b"".join(bytes([len(part)]) + part for part in login))
            if (await reader.readexactly(2))[1]:
                raise _Refusal("refused the login")
        elif choice != b"\5\0":
            raise _Refusal("wants a login" if choice[0] == 5 else "does not answer in SOCKS5")
        try:
            ip = ipaddress.ip_address(host)
            target = (b"\1" if ip.version == 4 else b"\4") + ip.packed
        except ValueError:
            target = bytes([3, len(host)]) + host.encode()
        writer.write(b"\5\1\0" + target + port.to_bytes(2))
        if code := (await reader.readexactly(2))[1]:
            raise _Refusal(f"answered: {_SOCKS_REFUSALS.get(code, 'general failure')}")
        _, kind, first = await reader.readexactly(3)
        await reader.readexactly({1: 3, 4: 15}.get(kind, first) + 2)  # the rest of its own address

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except _Refusal as error:
            raise OSError(f"{self._name} {error}") from None
        except (EOFError, ConnectionResetError, BrokenPipeError) as error:
            raise OSError(f"{self._name} hung up") from error
        except (OSError, ValueError, asyncio.LimitOverrunError) as error:
            raise OSError(f"{self._name} failed: {cause_of(error)}") from error


class _Refusal(Exception):
    """What a proxy said in place of a connection."""


def proxy_for(scheme: str, host: str, port: int) -> str | None:
    named = getproxies()
    url = named.get(scheme) or named.get("all")
    return None if not url or proxy_bypass(authority(host, port)) else url


def tls_context() -> ssl.SSLContext:
    return _context_for(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _context_for(*settings: str | None) -> ssl.SSLContext:
    return ssl.create_default_context()


def cause_of(error: Exception) -> str:
    """Why a connection failed, in a few words."""
    if isinstance(error, socket.gaierror):
        return "no such host"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted: {error.verify_message}"
    if isinstance(error, ssl.SSLError):
        return f"TLS error: {(error.reason or 'unknown').replace('_', ' ').lower()}"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return first_problem(error)
