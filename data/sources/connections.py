"""The one way to a server: directly, or through the proxy that the environment names."""

import asyncio
import socket
from contextlib import suppress
from dataclasses import dataclass

from .policy import AddressPolicy, is_public
from .proxies import Proxy, proxy_for


@dataclass(frozen=True)
class Connection:
    host: str
    port: int
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    forwarder: Proxy | None = None  # that takes the request itself, where it has made no tunnel

    def send_head(self, head: bytes) -> None:
        self.writer.write(self.forwarder.request_head(head, self.host, self.port) if self.forwarder else head)

    async def first_bytes(self) -> bytes:
        """The start of the response; none if the server has hung up."""
        return await (
            self.forwarder.response_head(self.reader) if self.forwarder else self.reader.read(1 << 16)
        )


async def connect(policy: AddressPolicy, scheme: str, host: str, port: int) -> Connection:
    """A connection for http, https or ws, before any TLS with the server. A failure is an OSError."""
    named = proxy_for("https" if scheme == "https" else "http", host, port)
    try:
        addresses = await policy.resolve(host, port)
    except socket.gaierror:
        if not named:  # behind a proxy, it may be the only one that can look names up
            raise
        addresses = []
    if named and all(map(is_public, addresses)):
        proxy = Proxy(named)
        if scheme == "http" and proxy.speaks_http:  # most refuse a tunnel to any port but 443
            return Connection(host, port, *await proxy.open(), proxy)
        return Connection(host, port, *await proxy.tunnel(host, port, addresses))
    for address in addresses[:-1]:
        with suppress(OSError):
            return Connection(host, port, *await asyncio.wait_for(asyncio.open_connection(address, port), 5))
    return Connection(host, port, *await asyncio.open_connection(addresses[-1], port))
