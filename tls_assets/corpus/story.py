"""Selects one story out of a user's articles, by its keywords and its query."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import mode

import polars as pl

from tls_assets.corpus.dataset import WHOLE_TEXT, Topic
from tls_assets.corpus.oddities import warn_of_oddities
from tls_assets.corpus.query import Search, parse_query, wanted_words
from tls_assets.text.keywords import keyword_pattern
from tls_assets.text.languages import ENGLISH

log = logging.getLogger(__name__)


def story(
    name: str,
    corpus: pl.DataFrame,
    keywords: Sequence[str],
    query: str | None,
    notes: Counter[str],
    cited: Collection[str] = (),
) -> Topic:
    """Selects the articles that hold a keyword as a whole word and match the query, or have a `cited` address."""
    guides, is_cited = list(keywords), pl.col("url").is_in(list(cited)).fill_null(False)
    if keywords:
        kept = corpus.filter(WHOLE_TEXT.str.contains(keyword_pattern(keywords)) | is_cited)
        corpus = _counted(kept, corpus, "articles without a keyword left out", notes)
    if query:
        parsed, language = parse_query(query), mode([code or ENGLISH for code in corpus["language"]] or [ENGLISH])
        guides += wanted_words(parsed, language)
        if not corpus.is_empty():
            search = Search(parsed, corpus.select(WHOLE_TEXT).to_series(), language)
            note = "articles that don't match the query left out"
            if not search.found.any():
                note = f"articles left out, since {search.failure()}"
            for remark in search.remarks() if search.found.any() else ():
                log.warning(remark)
            corpus = _counted(corpus.filter(is_cited | search.found), corpus, note, notes)
    warn_of_oddities(corpus)
    return Topic(name, list(dict.fromkeys(guides)), corpus, [], notes)


def _counted(kept: pl.DataFrame, corpus: pl.DataFrame, note: str, notes: Counter[str]) -> pl.DataFrame:
    if len(kept) < len(corpus):
        notes[note] += len(corpus) - len(kept)
    return kept
