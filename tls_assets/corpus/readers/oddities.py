"""Warnings about a story's articles that were read without fault, and still look wrong."""

import logging
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta

import polars as pl

from tls_assets.corpus.dataset import WHOLE_TEXT
from tls_assets.corpus.days import far_off
from tls_assets.text.languages import not_english

log = logging.getLogger(__name__)

_NAMED = 3


def warn_of_oddities(corpus: pl.DataFrame) -> None:
    if not corpus.is_empty():
        for message in (*_stray_dates(corpus), *_one_text(corpus), *_other_languages(corpus)):
            log.warning(message)


def _stray_dates(corpus: pl.DataFrame) -> Iterator[str]:
    # It is tomorrow already in some places.
    future = pl.col("published") > date.today() + timedelta(1)
    far = pl.col("published").is_in(far_off(corpus["published"].unique().to_list())) & ~future
    for which, where in ((future, "in the future"), (far, "far from the rest")):
        if len(stray := corpus.filter(which)):
            rows = stray.select("published", pl.coalesce("title", "text").str.head(40)).head(_NAMED).iter_rows()
            listed = ", ".join(f"{day} ({opening!r})" for day, opening in rows)
            yield f"{len(stray)} of {len(corpus)} articles are dated {where}: {listed}. If that is wrong, mend the file"


def _one_text(corpus: pl.DataFrame) -> Iterator[str]:
    """Pages that were saved behind a cookie notice or a paywall give the notice as their text."""
    for text, count in Counter(corpus["text"].filter(corpus["text"] != "")).most_common(1):
        if count > 1 and 2 * count > len(corpus):
            yield f"{count} of {len(corpus)} articles have the same text, which may be a site's notice: {text[:80]!r}"


def _other_languages(corpus: pl.DataFrame) -> Iterator[str]:
    texts = corpus.filter(pl.col("language").is_null()).select(WHOLE_TEXT).to_series()
    if found := not_english(texts):
        ((commonest, _),) = Counter(found).most_common(1)
        yield (
            f"{len(found)} of {len(corpus)} articles seem not to be in English, and are split and dated by its rules. "
            f"For a story in another language, pass its code: --language {commonest}"
        )
