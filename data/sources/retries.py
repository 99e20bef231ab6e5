"""Waiting for a server that says it is busy."""

import threading
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar

from ..errors import PagecutError
from .addresses import host_of

T = TypeVar("T")
_TRIES = 4


class ServerBusy(PagecutError):
    def __init__(self, status: int, delay: float) -> None:
        super().__init__(f"the server answered {status} and asks to wait {delay:.0f} s")
        self.delay = delay


def check_busy(status: int, retry_after: str | None) -> None:
    """Raise for a 429 or 503 whose Retry-After header says when to come back, in seconds or as a date."""
    if status not in (429, 503) or not retry_after:
        return
    try:
        date = parsedate_tz(retry_after)
        delay = mktime_tz(date) - time.time() if date else float(int(retry_after))
    except (ValueError, OverflowError):
        return
    raise ServerBusy(status, max(delay, 0))


class Retries:
    """While one page waits for its host, the others of that host wait with it."""

    def __init__(self) -> None:
        self._not_before: dict[str, float] = {}
        self._cancelled = threading.Event()

    def run(self, request: Callable[[], T], url: str, patience: float) -> T:
        """`request()`, again after each wait that is asked for, while these add up to `patience` seconds."""
        host, tries = host_of(url), 0
        while not self._cancelled.wait(self._not_before.get(host, 0) - time.monotonic()):
            try:
                return request()
            except ServerBusy as busy:
                tries, patience = tries + 1, patience - busy.delay
                if patience < 0:
                    raise PagecutError(f"{busy}; --timeout allows more") from None
                if tries == _TRIES:
                    raise PagecutError(f"{busy}, {_TRIES} times over") from None
                self._not_before[host] = max(self._not_before.get(host, 0), time.monotonic() + busy.delay)
        raise PagecutError("the run has ended")

    def cancel(self) -> None:
        self._cancelled.set()
