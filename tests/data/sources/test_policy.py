"""Which addresses may be reached, and which get the user's credentials."""

import asyncio
import socket

from pagecut.data.sources.addresses import same_origin
from pagecut.data.sources.connections import connect
from pagecut.data.sources.policy import AddressPolicy, is_public


def test_which_addresses_are_public():
    private = ["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"]
    private += [
        "224.0.0.1",
        "::1",
        "::",
        "fe80::1",
        "fc00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ]
    assert not any(map(is_public, private))
    assert all(map(is_public, ["93.184.215.14", "2600::1", "::ffff:93.184.215.14"]))


def test_which_addresses_get_the_users_headers():
    assert same_origin("http://a.test/x", "http://a.test:80/y") and same_origin(
        "http://a.test", "https://a.test"
    )
    assert not any(
        same_origin("https://a.test", to) for to in ("http://a.test", "https://b.a.test", "https://a.test:8")
    )


def test_a_connection_goes_to_the_address_that_was_checked(serve, monkeypatch):
    port, asked, look_up = int(serve({}).rpartition(":")[2]), [], socket.getaddrinfo

    def changing(host, *rest, **more):
        asked.append(host)
        return look_up("127.0.0.1" if len(asked) == 1 else "127.0.0.2", *rest, **more)

    async def peer():
        line = await connect(AddressPolicy(["a.test"]), "http", "a.test", port)
        line.writer.close()
        return line.writer.get_extra_info("peername")

    monkeypatch.setattr(socket, "getaddrinfo", changing)
    assert (asyncio.run(peer()), asked) == (("127.0.0.1", port), ["a.test"])
