"""Makes snippets without a model: every sentence of every article, with the dates that it mentions."""

from bisect import bisect_right
from itertools import accumulate
from typing import Literal

import polars as pl

from tls_assets.errors import InputError
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import SNIPPETS
from tls_assets.text.calendar import WEEKDAY, ZONE
from tls_assets.text.dates import ANCHOR_HINT, date_mentions
from tls_assets.text.sentences import split_sentences

# Scraped pages glue a headline, a byline and the first sentence into one long line with no full stop. A summarizer
# loves such lines, so they are parted at the seams that show.
_RUN_ON = 200
_SEAMS = (
    rf"(\d\d[.:]\d\d (?:{ZONE})) ([A-Z`])",
    r"((?:\(|-LRB- )[A-Z][A-Za-z]+(?:\)| -RRB-) (?:--?|[–—])) ([A-Z`])",
    r"( [.?!](?: '')?) ([A-Z`])",
    r"(.{30} [;:]) (.{30})",
    r"([a-z0-9]) ((?:The|An?|It|He|She|They|We|This|There|But|In|As|When|After) [a-z])",
    rf"([a-z]) ((?:{WEEKDAY}) \d\d? [A-Z][a-z]+ \d{{4}} \d\d[.:]\d\d)",
)
_IN_ENGLISH = pl.col("language").is_null()


class Sentences(Strategy):
    """Makes a snippet of each headline and sentence, dated by the first day it mentions, or else by publication."""

    strategy: Literal["sentences"] = "sentences"
    tagger: Literal["own", "dataset", "either"] = "own"
    """Whose date tags are used: ours, a preprocessed dataset's from HeidelTime, or the dataset's where it has them."""

    version = 3
    needs = needs("corpus")

    def run(self, given: Given) -> pl.DataFrame:
        corpus = given["corpus"].with_row_index("article")
        if corpus["sentences"].has_nulls():
            split = [lines or split_sentences(text) for text, lines in corpus.select("text", "sentences").iter_rows()]
            corpus = corpus.with_columns(sentences=pl.Series(split, dtype=pl.List(pl.String)))
        worded = corpus.filter(pl.col("sentences").list.len() > 0)
        own = self.tagger == "own" or worded["tags"].has_nulls()
        if self.tagger == "dataset" and own:
            raise InputError(
                'snippets.tagger = "dataset" needs preprocessed articles with date tags, and some have none'
            )
        shared = ["article", "article_id", "published", "language"]
        body = worded.select(*shared, text="sentences").explode("text")
        if own:
            body = body.with_columns(_run_ons_parted(pl.col("text"))).explode("text")
        body = body.with_columns(
            origin=pl.lit("sentence"),
            sentence=pl.int_range(pl.len(), dtype=pl.Int32).over("article"),
            mentions=_own_tags(body) if own else worded["tags"].explode(),
        )
        titles = corpus.drop_nulls("title").select(
            *shared,
            text="title",
            origin=pl.lit("title"),
            sentence=pl.lit(None, pl.Int32),
            mentions=pl.lit([], pl.List(pl.String)),
        )
        mentioned = pl.col("mentions").list.filter(pl.element().str.len_bytes() == 10).list.first()
        return (
            pl.concat([titles, body])
            .sort("article", maintain_order=True)
            .with_columns(
                snippet_id=pl.int_range(pl.len()),
                date=mentioned.str.to_date("%Y-%m-%d", strict=False).fill_null(pl.col("published")),
                date_source=pl.when(mentioned.is_null()).then(pl.lit("published")).otherwise(pl.lit("mention")),
                **dict.fromkeys(("precision", "source", "grounding", "who", "what")),
            )
            .select(SNIPPETS.names())
            .cast(SNIPPETS)
        )


def _run_ons_parted(text: pl.Expr) -> pl.Expr:
    """Splits each long English line at the seams that show in it, and gives a list of its parts."""
    parted: pl.Expr = pl.when(_IN_ENGLISH, text.str.len_bytes() > _RUN_ON).then(text)
    for pattern in _SEAMS:
        parted = parted.str.replace_all(pattern, "${1}\n${2}")
    return parted.str.split("\n").fill_null(pl.concat_list(text))


def _own_tags(body: pl.DataFrame) -> pl.Series:
    """Gives the dates that each sentence mentions. Polars first skips the many sentences that can hold none."""
    rows: list[int] = []
    values: list[str] = []
    likely = body.with_row_index("row").filter(~_IN_ENGLISH | pl.col("text").str.contains(ANCHOR_HINT))
    articles = likely.group_by("article", maintain_order=True).agg(
        pl.col("published", "language").first(), "row", "text"
    )
    for _, published, language, numbers, sentences in articles.iter_rows():
        ends = list(accumulate(len(sentence) + 2 for sentence in sentences))
        # No date reaches across a blank line, so the ends of two sentences are never read as one.
        for mention in date_mentions("\n\n".join(sentences), published, language or "en"):
            rows.append(numbers[bisect_right(ends, mention.start)])
            values.append(mention.value)
    found = pl.DataFrame({"row": rows, "value": values}, schema={"row": pl.Int64, "value": pl.String})
    by_row = found.group_by("row").agg(pl.col("value").unique(maintain_order=True))
    every = pl.DataFrame({"row": pl.int_range(len(body), eager=True)}).join(
        by_row, on="row", how="left", maintain_order="left"
    )
    return every["value"].fill_null([])
