"""News timeline summarization and its evaluation. The public names are those in `__all__`."""

from importlib import import_module
from typing import Any

from tls_assets.progress import log_to_stderr

__version__ = "0.3.0"

# Imported on first use, so that the command starts without loading what it doesn't need.
_PUBLIC = {
    "InputError": "errors",
    "Strategy": "methods.strategy",
    "compare": "api",
    "date_mentions": "text.dates",
    "import_dataset": "api",
    "read_timeline": "corpus.timeline_files",
    "run": "api",
    "score": "analysis.file_scores",
    "sql": "api",
    "summarize": "pipeline.summarizing",
}
__all__ = sorted(_PUBLIC)

log_to_stderr()


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)
