"""News timeline summarization and its evaluation. The public names are those in `__all__`."""

from typing import Any

from tls_assets.api import (
    check_model,
    compare,
    date_mentions,
    import_dataset,
    plan,
    read_timeline,
    run,
    score,
    sql,
    summarize,
)
from tls_assets.errors import InputError
from tls_assets.progress import log_to_stderr
from tls_assets.version import __version__ as __version__

__all__ = [
    "InputError",
    "Strategy",
    "check_model",
    "compare",
    "date_mentions",
    "import_dataset",
    "plan",
    "read_timeline",
    "run",
    "score",
    "sql",
    "summarize",
]

log_to_stderr()


def __getattr__(name: str) -> Any:
    """Imports `Strategy` on first use, since it loads NumPy and Polars, which `tls --help` should not wait for."""
    if name != "Strategy":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tls_assets.methods.strategy import Strategy

    return Strategy
