"""Shows the package's log messages and progress bars on stderr, so that stdout holds results alone."""

import logging
import sys
from functools import cache
from time import monotonic
from typing import Any
from weakref import WeakSet

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 15
_BARS: WeakSet[Any] = WeakSet()


class StderrHandler(logging.Handler):
    """Prints each message above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        # tqdm's own `write` would also draw the bars that have not appeared yet.
        shown = [each for each in list(_BARS) if each.last_print_t >= each.start_t + each.delay]
        for each in shown:
            each.clear()
        sys.stderr.write(f"{'Warning: ' if record.levelno == logging.WARNING else ''}{record.getMessage()}\n")
        for each in shown:
            each.refresh()


def log_to_stderr() -> None:
    """Sets up the logger `tls_assets`. A program that wants the messages elsewhere replaces its handlers."""
    logger = logging.getLogger("tls_assets")
    logger.addHandler(StderrHandler(logging.INFO))
    # The bars' own lines are logged at DEBUG, for a run's log in the UI.
    logger.setLevel(logging.DEBUG)
    logger.propagate = False


@cache
def _bar_class() -> Any:
    """Returns a kind of tqdm bar that also logs a line now and then. tqdm is imported only when it is needed."""
    from tqdm import tqdm

    class Bar(tqdm):
        next_line = 0.0

        def display(self, *arguments: Any, **options: Any) -> Any:
            if monotonic() >= self.next_line:
                self.next_line = monotonic() + _SECONDS_BETWEEN_LINES
                words = "{desc}: {n} of {total} {unit}s after {elapsed}{postfix}"
                words += ", about {remaining} to go{postfix}" if self.n else ""
                log.debug(self.format_meter(**self.format_dict | {"bar_format": words, "ncols": None}))
            return super().display(*arguments, **options)

    return Bar


def bar(label: str, total: int, unit: str, *, hidden: bool = False) -> Any:
    """Makes a progress bar with the time remaining. It appears only for slow work, and redraws rarely into a log."""
    # smoothing=0 estimates from the mean rate: batched replies arrive in bursts.
    interval = 0.5 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES
    timing = {"delay": 2, "smoothing": 0, "mininterval": interval, "miniters": 0}
    made = _bar_class()(desc=label, total=total, unit=unit, disable=hidden, **timing)
    if not made.disable:
        _BARS.add(made)
    return made
