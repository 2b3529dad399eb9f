"""Finds what articles have in common: near copies of one report, and a site's furniture.

Both functions take a frame with a row for each headline and sentence, in order, and the columns `article_id`,
`published`, `text` and `sentence`, which is null for a headline. Their time is linear in the number of rows.
"""

import numpy as np
import polars as pl

from tls_assets.text.dates.anchors import COUNT

_OPENING, _SHORTEST, _DAYS_APART = 8, 30, 7
_FEWEST_SHARERS, _SITE_WIDE = 3, 0.3
_TEXT, _IN_BODY = pl.col("text"), pl.col("sentence").is_not_null()
# A sentence is known by its last letters, since a dateline or a list's number may stand before it.
_KEY = _TEXT.str.tail(64).str.to_lowercase().str.replace_all(r"[\W_]+", "").str.tail(40).hash()
_HAS_FULL_STOP = _TEXT.str.tail(6).str.contains(r"""[.!?。！？][\s"'”’»)]*$""")
_NUMBER = rf"\d+|\b(?:{COUNT.removesuffix('|a')})\b"
_LIST_ITEM = r"^(?:[•·▪■●◦►▶*]|\d\d?[.)] )"
_LINK_LABEL = (
    r"(?i)^\W*(?:most (?:read|popular|viewed)|related(?: \w+)?|read (?:more|also|next)|also read|see also|trending"
    r"|recommended|top stories) ?:"
)


def copy_groups(sentences: pl.DataFrame) -> pl.DataFrame:
    """Gives each `article_id` its `original`: the first of its near copies, or itself.

    Two articles are copies if they appear within a week, have nearly the same first sentence, and share half of the
    shorter one's opening. Headlines, datelines and endings may differ, but the numbers in that first sentence may not.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    articles = sentences.select("article_id").unique(maintain_order=True).with_row_index("article")
    openings = (
        sentences.filter(pl.col("sentence").fill_null(0) < _OPENING, _TEXT.str.len_bytes() >= _SHORTEST)
        .filter(_IN_BODY | ~_IN_BODY.any().over("article_id"))
        .join(articles, on="article_id", maintain_order="left")
        .select("article", "published", "text", key=_KEY)
    )
    # Comparing each article only with the first that has one of its sentences keeps the time linear.
    pairs = openings.select("article", other=pl.col("article").first().over("key")).unique()
    facts = openings.group_by("article").agg(pl.col("published", "text").first(), pl.col("key").unique())
    plain_words = [pl.col(name).str.extract_all(r"\b\p{Ll}{4,}\b").list.unique() for name in ("text", "text_other")]
    has_same_words = _overlap(*plain_words).fill_nan(1) == 1
    links = (
        pairs.filter(pl.col("article") != pl.col("other"))
        .join(facts, on="article")
        .join(facts, left_on="other", right_on="article", suffix="_other")
        .filter((pl.col("published") - pl.col("published_other")).dt.total_days().abs() <= _DAYS_APART)
        .filter(_overlap(pl.col("key"), pl.col("key_other")) >= 0.5)
        .filter(_overlap(_words("text", r"\w+"), _words("text_other", r"\w+")) >= 0.85)
        .filter(_overlap(_words("text", _NUMBER), _words("text_other", _NUMBER)).fill_nan(1) == 1)
        # Briefs from one template differ in a single word, so only a longer shared text excuses that.
        .filter((pl.col("key").list.set_intersection("key_other").list.len() > 1) | has_same_words)
    )
    graph = coo_array((np.ones(len(links)), (links["article"], links["other"])), shape=(len(articles),) * 2)
    groups = pl.Series(connected_components(graph, directed=False)[1])
    return articles.with_columns(group=groups).select("article_id", original=pl.col("article_id").first().over("group"))


def is_furniture(sentences: pl.DataFrame, copies: pl.DataFrame) -> pl.Series:
    """Tells for each row whether it belongs to the site and not to the story, as a "Most read" list does.

    `copies` comes from `copy_groups`. Text is furniture if three articles that are no copies share it, and it is no
    prose or stands under a shared heading, or if it is all over the site and has nothing to do with its articles.
    A sentence of background that a newsroom reuses is therefore kept.
    """
    rows = sentences.select(
        "text", "sentence", "article_id", key=pl.when(_IN_BODY).then(_KEY), is_prose=_HAS_FULL_STOP
    ).join(copies, on="article_id", maintain_order="left")
    sharers = pl.when(_IN_BODY).then(pl.col("original").hash().n_unique().over("key")).otherwise(0)
    rows = rows.with_columns(sharers=sharers).with_columns(is_shared=pl.col("sharers") >= _FEWEST_SHARERS)
    starts_list = pl.col("is_shared") & (~pl.col("is_prose") | _TEXT.str.contains(_LIST_ITEM))
    is_lead = pl.col("is_prose") & ((_IN_BODY & pl.col("is_prose")).cum_sum().over("article_id") == 1)
    ends_list = ~pl.col("is_shared") | is_lead
    in_list = pl.when(starts_list).then(True).when(ends_list).then(False).forward_fill()
    is_foreign = pl.col("key").is_in(_foreign_keys(rows, copies["original"].n_unique()).implode())
    return rows.select((_IN_BODY & (in_list | is_foreign | _TEXT.str.contains(_LINK_LABEL))).fill_null(False))[:, 0]


def _foreign_keys(rows: pl.DataFrame, originals: int) -> pl.Series:
    """Finds the site-wide sentences that mostly share no long word with the rest of their article's opening."""
    site_wide = rows.filter("is_shared", pl.col("sharers") >= _SITE_WIDE * originals)
    openings = (
        rows.filter(~pl.col("is_shared"), pl.col("sentence").fill_null(0) < _OPENING)
        .join(site_wide, on="article_id", how="semi")
        .group_by("article_id")
        .agg(opening=_TEXT.str.join(" "))
    )
    is_related = _overlap(_words("text", r"\w{5,}"), _words("opening", r"\w{5,}")).fill_nan(0) > 0
    related = site_wide.join(openings, on="article_id").group_by("key").agg(share=is_related.mean())
    return related.filter(pl.col("share") < 0.5)["key"]


def _words(column: str, pattern: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.extract_all(pattern).list.unique()


def _overlap(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """Gives the share of the smaller set that is also in the other."""
    return first.list.set_intersection(second).list.len() / pl.min_horizontal(first.list.len(), second.list.len())
