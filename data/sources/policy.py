"""Which addresses a page may reach, and who gets the user's credentials. The browser and `fetch` both ask."""

import asyncio
import ipaddress
import json
import socket
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..capture.options import CaptureOptions
from ..errors import PagecutError
from .addresses import ascii_host, authority, endpoint, same_origin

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


class AddressPolicy:
    """Refuses private addresses, but for those of `allowed`: HOST (any port) or HOST:PORT."""

    def __init__(self, allowed: Iterable[str] | None) -> None:
        try:
            parts = [urlsplit(name if "//" in name else f"//{name}") for name in allowed or ()]
            hosts = {(ascii_host(part.hostname or ""), part.port) for part in parts}
        except ValueError as error:
            raise PagecutError("--allow-host takes a HOST or HOST:PORT") from error
        # A site that is named by one of the web's two ports may move to the other.
        self._allowed = hosts | {
            (host, to) for host, port in hosts if port in _WEB_PORTS for to in _WEB_PORTS
        }
        self.refused: set[str] = set()  # HOST:PORT

    async def resolve(self, host: str, port: int) -> list[str]:
        """The checked addresses of `host`. Connect to these: a second look-up may give others."""
        # Not every resolver knows these for loopback (RFC 6761), and a proxy would take them for itself.
        name = "localhost" if host.rstrip(".").endswith(".localhost") else host
        found = await asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)
        # IPv4 first: where IPv6 is broken, it fails slowly.
        addresses = sorted(dict.fromkeys(str(entry[4][0]) for entry in found), key=lambda text: ":" in text)
        if not all(map(is_public, addresses)) and not {(host, port), (host, None)} & self._allowed:
            self.refused.add(place := authority(host, port))
            raise OSError(f"it leads to the private address {place}, which needs --allow-host")
        return addresses


def options_for(url: str, options: CaptureOptions, named_by: str | None = None) -> CaptureOptions:
    """The options for one address. Only the host that the user named is allowed, and gets their headers."""
    if options.offline:
        raise PagecutError("is a URL, and --offline allows no request")
    named = url if named_by is None else named_by
    return replace(
        options,
        allow_hosts=[*([authority(*endpoint(named)[1:])] if named else []), *(options.allow_hosts or ())],
        headers=options.headers if named and same_origin(named, url) else None,
        storage_state=_storage_state(options.storage_state),
    )


def _storage_state(state: str | Path | Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    if state is None:
        return None
    try:
        stored = json.loads(Path(state).read_bytes()) if isinstance(state, str | Path) else state
        if stored and not {"cookies", "origins"} & stored.keys():
            raise ValueError
    except (OSError, ValueError, AttributeError) as error:
        raise PagecutError("the storage state is not one that Playwright wrote") from error
    return stored
