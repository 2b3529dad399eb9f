"""The failures that a user can act on. The command prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class TlsError(Exception):
    """Something outside the program failed: a server, a download, the disk."""

    exit_code = 1


class InputError(TlsError, ValueError):
    """A file, setting or argument is wrong. The message names the place and the cause."""

    exit_code = 2


class ModelError(TlsError):
    """A model could not be reached or loaded. Nothing computed during the failure is stored."""


class AwaitingAnswers(TlsError):
    """Requests have been written to a batch folder, and the work goes on once their answers are there."""

    exit_code = 3


def closest(wrong: str, names: Iterable[str]) -> str:
    """Writes the advice that follows "no such name": the nearest name, or else those to choose from."""
    known = sorted(names)
    if near := get_close_matches(wrong.lower(), known, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(known[:30])}" if known else "There is none yet."
