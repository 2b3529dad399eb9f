"""Checks of what the package logs."""

import logging
import re
from contextlib import contextmanager


@contextmanager
def logged_warnings():
    """Collects the warnings of a block, and hides them from any enclosing one."""
    logger, found = logging.getLogger("tls_assets"), []

    def take(record):
        if record.levelno >= logging.WARNING and not hasattr(record, "taken"):
            record.taken = True
            found.append(record.getMessage())
        return False

    handler = logging.Handler()
    handler.addFilter(take)
    logger.handlers.insert(0, handler)
    try:
        yield found
    finally:
        logger.removeHandler(handler)


@contextmanager
def warns(pattern):
    with logged_warnings() as found:
        yield
    assert any(re.search(pattern, message) for message in found), f"no warning like {pattern!r} among {found}"
