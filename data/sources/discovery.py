"""From a sitemap or a feed to inputs. Its entries are a stranger's, so they get none of the user's trust."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

from protego import Protego

from ..capture.options import CaptureOptions
from ..errors import PagecutError
from .addresses import endpoint, host_of, request_url, same_origin
from .compression import unpacked
from .feeds import FeedLink, read_feed
from .fetch import Fetcher, Response
from .items import Input
from .kinds import kind_of, name_of

MAX_ENTRIES = 50_000  # of one named sitemap or feed, with all that it leads to
MAX_SITEMAPS = 500
_ROBOTS_BYTES = 512_000  # as much as RFC 9309 asks a crawler to read
_ROBOTS_AT_A_TIME = 8


def entries_of_file(content: bytes, name: str, options: CaptureOptions) -> list[Input]:
    with closing(Fetcher(options)) as fetcher:
        return _Discovery(fetcher, options, "").inputs(name, read_feed(content))


def entries_at(url: str, options: CaptureOptions) -> list[Input] | None:
    """None if what is at `url` turns out to be no sitemap or feed."""
    with closing(Fetcher(options)) as fetcher:
        links = _links(fetcher.get(url))
        return None if links is None else _Discovery(fetcher, options, url).inputs(name_of(url), links)


def _links(response: Response) -> Iterator[FeedLink] | None:
    content = unpacked(response.body)
    if (kind := kind_of(content)) == "feed":
        return read_feed(content, response.url, response.headers.get("content-type", ""))
    lines = [] if kind else content.decode("utf-8-sig", "replace").split()  # a sitemap may be plain text
    return (FeedLink(line, False) for line in lines) if lines and host_of(lines[0]) else None


class _Discovery:
    def __init__(self, fetcher: Fetcher, options: CaptureOptions, named: str) -> None:
        self._fetcher, self._options, self._named = fetcher, options, named

    def inputs(self, name: str, links: Iterator[FeedLink]) -> list[Input]:
        found: dict[str, Input] = {}
        waiting, seen = deque([(name, links)]), {self._named}
        while waiting and len(found) <= MAX_ENTRIES:
            label, links = waiting.popleft()
            try:
                for number, (url, is_sitemap) in enumerate(links, 1):
                    if not host_of(url):
                        found[url] = Input(f"{label}, entry {number}", error="not an http or https address")
                    elif not is_sitemap:
                        found[url] = Input(self._with_login(url), named_by=self._named)
                    elif url not in seen:
                        if len(seen) > MAX_SITEMAPS:
                            raise PagecutError(
                                f"lists over {MAX_SITEMAPS} sitemaps; name the others yourself"
                            )
                        seen.add(url)
                        waiting.append((name_of(url), self._sitemap(url)))
                    if len(found) > MAX_ENTRIES:
                        break
            except PagecutError as error:
                found[f" {label}"] = Input(label, error=str(error))
        items = list(found.values()) or [Input(name, error="lists no page")]
        if len(items) > MAX_ENTRIES:
            cause = (
                f"lists over {MAX_ENTRIES:,} pages, and the others are left out; name its sitemaps one by one"
            )
            items[MAX_ENTRIES:] = [Input(name, error=cause)]
        return items if self._options.ignore_robots or self._options.offline else self._obeying_robots(items)

    def _sitemap(self, url: str) -> Iterator[FeedLink]:
        response = self._fetcher.get(self._with_login(url), named_by=self._named)
        if (links := _links(response)) is None:
            raise PagecutError(response.problem or "is not a sitemap")
        yield from links

    def _with_login(self, url: str) -> str:
        login = urlsplit(self._named).netloc.rpartition("@")[0]
        if not login or not same_origin(self._named, url):
            return url
        parts = urlsplit(request_url(url))
        return parts._replace(netloc=f"{login}@{parts.netloc}").geturl()

    def _obeying_robots(self, items: list[Input]) -> list[Input]:
        sites = {endpoint(str(item.source)): str(item.source) for item in items if not item.error}
        pool = ThreadPoolExecutor(_ROBOTS_AT_A_TIME, "pagecut robots")
        try:
            rules = dict(zip(sites, pool.map(self._robots, sites.values()), strict=True))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

        def objection(url: str) -> str:
            if isinstance(rule := rules[endpoint(url)], str):
                return rule
            allowed = rule.can_fetch(request_url(url), "pagecut")
            return "" if allowed else "robots.txt disallows it; --ignore-robots takes it anyway"

        return [replace(item, error=item.error or objection(str(item.source))) for item in items]

    def _robots(self, url: str) -> Protego | str:
        """A site's rules, or why none of its pages may be taken. RFC 9309 allows all only after a 4xx."""
        address = urlsplit(url)._replace(path="/robots.txt", query="", fragment="").geturl()
        try:
            response = self._fetcher.get(address, named_by=self._named)
        except PagecutError as error:
            return f"its robots.txt: {error}"
        if response.status >= 500 or response.status == 429:
            return f"its robots.txt: {response.problem}; --ignore-robots does without it"
        return Protego.parse(response.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
