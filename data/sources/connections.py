"""The one way to a server: directly, or through the proxy that the environment names."""

import asyncio
import os
import socket
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from ..errors import first_problem
from .addresses import authority, basic_login
from .policy import AddressPolicy, is_public


class Connection(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


async def connect(policy: AddressPolicy, scheme: str, host: str, port: int) -> Connection:
    """A connection before any TLS with the server, or an OSError that says why there may be none."""
    proxy = None if proxy_bypass(authority(host, port)) else getproxies().get(scheme)
    try:
        addresses = await policy.resolve(host, port)
    except socket.gaierror:
        if not proxy:  # behind a proxy, it may be the only one that can look names up
            raise
        addresses = []
    if proxy and all(map(is_public, addresses)):
        return await _tunnel(proxy if "//" in proxy else f"//{proxy}", authority(host, port))
    for address in addresses[:-1]:
        with suppress(OSError):
            return Connection(*await asyncio.wait_for(asyncio.open_connection(address, port), 5))
    return Connection(*await asyncio.open_connection(addresses[-1], port))


async def _tunnel(proxy: str, target: str) -> Connection:
    reader, writer = await asyncio.open_connection(urlsplit(proxy).hostname, urlsplit(proxy).port or 80)
    login = f"Proxy-Authorization: {login}\r\n" if (login := basic_login(proxy)) else ""
    writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{login}\r\n".encode())
    status = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").splitlines()[0].partition(" ")[2]
    if not status.startswith("2"):
        writer.close()
        raise OSError(f"the proxy answered {status}")
    return Connection(reader, writer)


def cause_of(error: Exception) -> str:
    """Why a connection failed, in a few words."""
    if isinstance(error, socket.gaierror):
        return "no such host"
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno).lower()
    return first_problem(error)
