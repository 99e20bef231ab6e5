"""The browser's only way out: a SOCKS5 proxy on loopback that makes each connection with `connect`.

So redirects, workers, web sockets and names that change their address are all held to the one policy.
"""

import asyncio
from contextlib import closing, suppress
from typing import Self

from .connections import Connection, connect
from .policy import AddressPolicy
from .proxies import HEAD_LIMIT, cause_of

_TLS_HANDSHAKE = b"\x16"
# How Chromium reports a connection that was closed on it.
_CLOSED = ("ERR_EMPTY_RESPONSE", "ERR_CONNECTION_CLOSED", "ERR_CONNECTION_RESET", "ERR_SOCKET_NOT_CONNECTED")


class BrowserProxy:
    """Serves one capture."""

    def __init__(self, policy: AddressPolicy) -> None:
        self.policy = policy
        self._tunnels: set[asyncio.Task[None]] = set()
        self._failure = ""

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=HEAD_LIMIT)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()
        await asyncio.gather(*self._tunnels, return_exceptions=True)

    def explain(self, message: str) -> str:
        """The cause behind an error message of Chromium's, if this proxy knows it. SOCKS cannot say it."""
        return self._failure if any(code in message for code in _CLOSED) else ""

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tunnel = asyncio.create_task(self._serve(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, UnicodeError, asyncio.LimitOverrunError), closing(writer):
            await reader.readexactly((await reader.readexactly(2))[1])
            writer.write(b"\5\0")
            request = await reader.readexactly(5)  # Chromium always sends the host as a name
            host = (await reader.readexactly(request[4])).decode()
            port = int.from_bytes(await reader.readexactly(2))
            # The way out depends on the scheme, which only the browser's first byte tells.
            writer.write(b"\5\0\0\1" + bytes(6))
            start = await reader.readexactly(1)
            scheme = "https"
            if start != _TLS_HANDSHAKE:
                start += await reader.readuntil(b"\r\n\r\n")
                scheme = "ws" if b"\nupgrade: websocket" in start.lower() else "http"
            try:
                far = await connect(self.policy, scheme, host, port)
            except OSError as error:
                self._failure = cause_of(error)
                return
            with closing(far.writer):
                far.send_head(start)
                await asyncio.gather(_copy(reader, far.writer), self._answer(far, writer))

    async def _answer(self, far: Connection, writer: asyncio.StreamWriter) -> None:
        try:
            writer.write(await far.first_bytes())
        except OSError as error:
            self._failure = cause_of(error)
            writer.close()
        else:
            await _copy(far.reader, writer)


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError), closing(writer):
        while chunk := await reader.read(1 << 16):
            writer.write(chunk)
            await writer.drain()
