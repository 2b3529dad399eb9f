"""Writes the review page: one file with a timeline, the events that it may be missing, and the articles."""

import base64
import gzip
import json
import logging
from collections import Counter
from dataclasses import asdict, replace
from datetime import date

import polars as pl

from tls_assets.chronology.citing import DOUBT, SMALL_WORDS, source_of
from tls_assets.chronology.merging import Stamp
from tls_assets.chronology.sheets import export_hash
from tls_assets.methods.common.sentences import Sentences
from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import Row
from tls_assets.pipeline.citations import Tables, events
from tls_assets.report.pages import prose, render
from tls_assets.text.trimming import trimmed
from tls_assets.timeline import CitedTimeline, Entry

log = logging.getLogger(__name__)

_MOST_EVENTS = 400
_MOST_BYTES = 15_000_000
"""The text of the articles in one page. Compressed, it stays under the 10 MB that mail servers take."""


def review_page(timeline: CitedTimeline) -> str:
    """Returns the page's HTML. What it holds of the articles is compressed, and its script unpacks that."""
    entries, pool = [*timeline.entries, *timeline.dropped], events(timeline.tables, _MOST_EVENTS)
    cited = [each.article_id for entry in (*entries, *(event[0] for event in pool)) for each in entry.sources[:1]]
    articles = _articles(timeline.tables, [name for name in cited if name]) if "snippets" in timeline.tables else []
    left_out = ""
    if cut := sum(each["is_cut"] for each in articles):
        left_out = f"To stay small, this page holds only the start of {cut:,} of the {len(articles):,} articles."
        log.warning(f"{left_out} Narrow the story with --query or task.cutoff to have them whole.")
    chronology = {
        "title": timeline.title,
        "export": export_hash(entries),
        "exported": {entry.id: Stamp.of(entry) for entry in entries},
        "covers": timeline.covers,
        "entries": [*map(_plain, entries)],
    }
    rules = {"smallWords": SMALL_WORDS, "doubt": DOUBT.pattern}
    library = {"events": [[*map(_plain, event)] for event in pool], "articles": articles, **rules}
    packed = base64.b64encode(gzip.compress(_json(library).encode(), 6, mtime=0)).decode()
    return render("review.html", chronology=json.loads(_json(chronology)), library=packed, left_out=left_out)


def _json(value: object) -> str:
    return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":"))


def _plain(entry: Entry) -> Row:
    """Returns an entry as plain data, with a benchmark's tokenised text as prose."""
    sources = tuple(replace(each, sentences=tuple(map(prose, each.sentences))) for each in entry.sources)
    return asdict(replace(entry, text="\n".join(map(prose, entry.text.splitlines())), sources=sources))


def _articles(tables: Tables, cited: list[str]) -> list[Row]:
    """Builds the page's list of articles, each with its sentences, their dates, and their text trimmed for entries."""
    sentences, articles = tables["snippets"], []
    corpus = tables["corpus"].filter(pl.col("published") <= sentences["published"].max())
    if not sentences["origin"].is_in(["sentence", "title"]).all():
        sentences = Sentences().run(Given({"corpus": corpus}, Counter()))
    body = sentences.filter(origin="sentence")
    whole = dict(body["article_id"].value_counts().rows())
    held = _fitted(body, _MOST_BYTES - 150 * len(corpus), cited).group_by("article_id").agg("text", "mentions")
    by_article = held.rows_by_key("article_id", unique=True)
    for article in corpus.iter_rows(named=True):
        texts, mentions = by_article.get(article["article_id"], ([], []))
        dated = {n: dates for n, dates in enumerate(mentions) if dates}
        articles.append(
            {key: value for key, value in asdict(source_of(article)).items() if value}
            | {"sentences": [*map(prose, texts)], "mentions": dated, "wordings": _wordings(article, texts, dated)}
            | {"is_cut": len(texts) < whole.get(article["article_id"], 0)}
        )
    return articles


def _fitted(sentences: pl.DataFrame, room: int, cited: list[str]) -> pl.DataFrame:
    """Cuts the articles to fit. The `cited` stay whole in up to half of the room, and the others share the rest."""
    size = pl.col("text").str.len_bytes()
    rank = pl.col("article_id").replace_strict({name: n for n, name in [*enumerate(cited)][::-1]}, default=None)
    ranked = sentences.with_columns(rank=rank).sort("rank", nulls_last=True, maintain_order=True).with_row_index()
    stays_whole = pl.col("rank").is_not_null() & (size.cum_sum() < room / 2)
    depth = pl.when(stays_whole).then(0).otherwise(size.cum_sum().over("article_id"))
    return ranked.sort(depth, "index").filter(size.cum_sum() < room).sort("index")


def _wordings(article: Row, texts: list[str], dated: dict[int, list[str]]) -> dict[str, str]:
    """Trims each English sentence for an entry on each day that it mentions, so that no entry says "yesterday"."""
    days = [(n, day) for n, dates in dated.items() for day in dates if len(day) == 10 and not article["language"]]
    found = ((n, day, trimmed(texts[n], date.fromisoformat(day), article["published"])) for n, day in days)
    return {f"{n} {day}": prose(text) for n, day, text in found if text != texts[n]}
