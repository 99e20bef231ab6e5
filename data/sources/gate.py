"""The browser's only way out: a SOCKS5 proxy that refuses private addresses which the user did not name.

It looks each name up itself and connects to the address that it checked, so redirects, workers, web sockets
and names that change their address are all held to the one rule.
"""

import asyncio
import ipaddress
import os
import socket
from base64 import b64encode
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Self
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
_WEB_PORTS = (80, 443)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return False
        carried = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        ip = carried or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


class Gate:
    """Serves one capture. `named` holds HOST (any port) or HOST:PORT, as the user gave them."""

    def __init__(self, named: Iterable[str]) -> None:
        parts = [urlsplit(name if "//" in name else f"//{name}") for name in named]
        self._named = {((part.hostname or "").encode("idna").decode(), part.port) for part in parts}
        # A site that is named by one of the web's two ports may move to the other.
        self._named |= {(host, to) for host, port in self._named if port in _WEB_PORTS for to in _WEB_PORTS}
        self._tunnels: set[asyncio.Task[None]] = set()
        self.refused: set[str] = set()  # HOST:PORT
        self.failure = ""  # why the latest connection failed, which SOCKS cannot say

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()
        await asyncio.gather(*self._tunnels, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tunnel = asyncio.create_task(self._serve(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, UnicodeError), closing(writer):
            await reader.readexactly((await reader.readexactly(2))[1])
            writer.write(b"\5\0")
            request = await reader.readexactly(5)  # Chromium always sends the host as a name
            host = (await reader.readexactly(request[4])).decode()
            port = int.from_bytes(await reader.readexactly(2))
            try:
                far_reader, far_writer = await self.connect(host, port)
            except OSError as error:
                self.failure = _cause(error)
                writer.write(b"\5\2\0\1" + bytes(6))
                return
            with closing(far_writer):
                writer.write(b"\5\0\0\1" + bytes(6))
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))

    async def connect(self, host: str, port: int) -> Streams:
        """A connection, or an OSError that says why there may be none."""
        proxies = getproxies()
        proxy = None if proxy_bypass(host) else proxies.get("https" if port == 443 else "http")
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except socket.gaierror:
            if not proxy:  # behind a proxy, it may be the only one that can look names up
                raise
            found = []
        # IPv4 first: where IPv6 is broken, it fails slowly.
        addresses = sorted(dict.fromkeys(str(entry[4][0]) for entry in found), key=lambda text: ":" in text)
        public = all(map(is_public, addresses))
        if not public and not {(host, port), (host, None)} & self._named:
            place = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
            self.refused.add(place)
            raise OSError(f"it leads to the private address {place}, which needs --allow-host")
        if proxy and public:
            return await _through(proxy, host, port)
        for address in addresses[:-1]:
            with suppress(OSError):
                return await asyncio.wait_for(asyncio.open_connection(address, port), 5)
        return await asyncio.open_connection(addresses[-1], port)


async def _through(proxy: str, host: str, port: int) -> Streams:
    """A tunnel through the HTTP proxy that the environment names."""
    parts = urlsplit(proxy if "//" in proxy else f"//{proxy}")
    reader, writer = await asyncio.open_connection(parts.hostname, parts.port or 80)
    lines = [f"CONNECT {host}:{port} HTTP/1.1", f"Host: {host}:{port}"]
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        lines.append(f"Proxy-Authorization: Basic {b64encode(login.encode()).decode()}")
    writer.write("\r\n".join([*lines, "", ""]).encode())
    status = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").splitlines()[0].partition(" ")[2]
    if not status.startswith("2"):
        writer.close()
        raise OSError(f"the proxy answered {status}")
    return reader, writer


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError), closing(writer):
        while chunk := await reader.read(1 << 16):
            writer.write(chunk)
            await writer.drain()


def _cause(error: OSError) -> str:
    if isinstance(error, socket.gaierror):
        return "no such host"
    return os.strerror(error.errno).lower() if error.errno else str(error)
