"""Measures a model's speed, shows it on a progress bar, and remembers it on this machine for plans."""

import logging
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from tls_assets.files import digest, user_cache, write_json
from tls_assets.llm.cache import remembered
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Identity, Request, estimated_tokens
from tls_assets.progress import bar

log = logging.getLogger(__name__)

_REMEMBERED = 0.7
"""The weight that earlier timings keep at each new one, so that a changed server or machine soon shows."""
_GUESSES = {"batch": 0.0, "server": 0.0003, "matcher": 0.0006}
_EMBEDDED_GUESS = 0.018
"""The speed to assume before this machine has been measured: that of a 2B model on two slow cores."""

VERDICT_EFFORT = 200
"""The effort of any verdict. Its prompt is mostly instructions, which an engine reads once for all."""


def effort(request: Request) -> int:
    """Estimates the work of a request, in prompt tokens."""
    # Replies use about a third of their limit, and a token takes about thrice as long to write as to read.
    return estimated_tokens(request.messages, bytes_each=4) + request.max_tokens if request.schema else VERDICT_EFFORT


def seconds_an_effort(settings: ModelSettings, identity: Identity) -> tuple[float, bool]:
    """Returns the seconds that a model takes for a unit of effort, and whether that was measured or is a guess."""
    seconds, done = _timed(_path(settings, identity))
    return (seconds / done, True) if done else (_GUESSES.get(identity.engine, _EMBEDDED_GUESS), False)


def _path(settings: ModelSettings, identity: Identity) -> Path:
    return user_cache() / "speeds" / f"{digest([asdict(identity), settings.base_url])}.json"


def _timed(path: Path) -> tuple[float, float]:
    """Returns the seconds and the effort of a model's earlier calls."""
    return remembered(path, tuple[float, float]) or (0.0, 0.0)


class Meter:
    """Shows a stage's calls and tokens on a progress bar, and stores the model's speed when they end."""

    def __init__(self, label: str, total: int, settings: ModelSettings, identity: Identity) -> None:
        self._bar = bar(label, total, "call")
        self._total = total
        self._path = _path(settings, identity)
        self._read = self._written = 0.0
        self._effort, self._seconds = 0, 0.0
        self._since: float | None = None
        self._waited = False

    def close(self) -> None:
        """Ends the bar, and stores the speed."""
        self._bar.close()
        if self._effort:
            seconds, done = _timed(self._path)
            with suppress(OSError):  # A cache that can't be written to costs only a better estimate.
                write_json(self._path, [_REMEMBERED * seconds + self._seconds, _REMEMBERED * done + self._effort])

    def working(self, read: float, written: float) -> None:
        """Adds tokens that the engine has read and written. A batch's replies may be minutes away."""
        # The clock starts here, and so after the model has loaded.
        self._since = self._since or time.monotonic()
        self._read += read
        self._written += written
        self._show(f"{self._read:,.0f} tokens read, {self._written:,.0f} written")

    def replied(self, request: Request, *, settled: bool) -> None:
        """Times a reply, and counts its question if that is now settled."""
        now = time.monotonic()
        self._seconds += now - (self._since or now)
        self._effort += effort(request)
        self._since = now
        self._bar.update(settled)

    def waiting(self) -> None:
        """Shows that another run is asking the remaining questions."""
        if not self._waited:
            log.info("Another run is asking the same questions. Waiting for its answers.")
        self._waited, self._since = True, None
        self._show("waiting for another run")

    def left(self, questions: int) -> None:
        """Sets how many questions remain."""
        self._bar.update(self._total - questions - self._bar.n)

    def _show(self, note: str) -> None:
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(0)
