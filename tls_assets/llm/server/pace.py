"""Decides how many requests a server gets at once, when to try again, and when to give up."""

import logging
import math
import time
from collections import deque

from tls_assets.errors import ModelError
from tls_assets.llm.server.connection import ServerError
from tls_assets.llm.settings import ModelSettings

log = logging.getLogger(__name__)

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_LONGEST_ASKED_PAUSE = 600
_RATE_WINDOW = 60
"""How many seconds a 429 without Retry-After is waited out, since rate limits are by the minute."""
_REPLIES_WEIGHED = 6
_REGAINED = 0.1
"""How much of a request in flight each answer wins back after an overload."""


class Pace:
    """Learns from each reply and failure how many requests a server bears at once, and when to pause."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        # The first request goes alone: it shows how fast the server is, and what it rejects.
        self._in_time: deque[int] = deque(maxlen=_REPLIES_WEIGHED)
        self._tolerated = float(settings.concurrency)
        self._failures = 0
        self._paused_for = 0.0
        self._paused_until = 0.0
        self._told = False

    @property
    def limit(self) -> int:
        """The most requests to have in flight now."""
        return min(min(self._in_time, default=1), int(self._tolerated))

    def admits(self, in_flight: int) -> bool:
        """Says whether one more request may set off."""
        return in_flight < self.limit and time.monotonic() >= self._paused_until

    def answered(self, in_flight: int, seconds: float) -> None:
        """Records a reply's time, and limits concurrency so that queued requests end within half of the time-out."""
        # A server with one slot queues requests, and waiting counts against the time-out.
        self._in_time.append(math.ceil(in_flight * self._settings.timeout / 2 / max(seconds, 1e-6)))
        self._tolerated = min(self._tolerated + _REGAINED, self._settings.concurrency)
        self._failures, self._paused_for = 0, 0.0

    def failed(self, in_flight: int, error: ServerError) -> None:
        """Notes a failure: halves the requests in flight, and pauses or gives up. Only a lone request uses up a try."""
        self._tolerated = min(self._tolerated, max(1, in_flight // 2))
        self._failures += in_flight == 1
        retries = self._settings.retries
        patient = error.status == 429 and error.wait is None and retries
        if self._failures > retries and not (patient and self._paused_for < min(_RATE_WINDOW, self._settings.timeout)):
            raise ModelError(f"{error} (tried {self._failures} times at a `concurrency` of 1)")
        doubled = min(_FIRST_PAUSE * 2 ** max(0, self._failures - 1), _LONGEST_PAUSE)
        pause = doubled if error.wait is None else error.wait
        if pause > _LONGEST_ASKED_PAUSE:
            raise ModelError(f"{error}. It asks for a wait of {pause / 60:.0f} minutes")
        self._paused_for += pause * (in_flight == 1)
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
        if not self._told and (in_flight > 1 or pause >= 2):
            self._told = True
            log.info(f"Slowing down, with less `concurrency` and pauses as needed: {error}")
