"""One story out of a user's articles: those that its keywords and its query select."""

import logging
from collections import Counter
from collections.abc import Sequence

import polars as pl

from tls_assets.corpus.dataset import WHOLE_TEXT, Topic
from tls_assets.corpus.query import Search, parse_query, wanted_words
from tls_assets.corpus.readers.oddities import warn_of_oddities
from tls_assets.text.keywords import keyword_pattern
from tls_assets.text.languages import ENGLISH

log = logging.getLogger(__name__)


def story(name: str, corpus: pl.DataFrame, keywords: Sequence[str], query: str | None, notes: Counter[str]) -> Topic:
    """An article must hold one of the keywords as a whole word, and match the query."""
    guides = list(keywords)
    if keywords:
        kept = corpus.filter(WHOLE_TEXT.str.contains(keyword_pattern(keywords)))
        corpus = _counted(kept, corpus, "articles without a keyword left out", notes)
    if query:
        parsed, language = parse_query(query), next(iter(corpus["language"]), None) or ENGLISH
        guides += wanted_words(parsed, language)
        if not corpus.is_empty():
            corpus = _matching(corpus, Search(parsed, corpus.select(WHOLE_TEXT).to_series(), language), notes)
    warn_of_oddities(corpus)
    return Topic(name, list(dict.fromkeys(guides)), corpus, [], notes)


def _matching(corpus: pl.DataFrame, search: Search, notes: Counter[str]) -> pl.DataFrame:
    if not search.found.any():
        return _counted(corpus.clear(), corpus, f"articles left out, since {search.failure()}", notes)
    for remark in search.remarks():
        log.warning(remark)
    return _counted(corpus.filter(search.found), corpus, "articles that don't match the query left out", notes)


def _counted(kept: pl.DataFrame, corpus: pl.DataFrame, note: str, notes: Counter[str]) -> pl.DataFrame:
    if len(kept) < len(corpus):
        notes[note] += len(corpus) - len(kept)
    return kept
