"""Warns of articles that were read without an error, and still look wrong."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

from tls_assets.corpus.dataset import Article
from tls_assets.corpus.days import far_off
from tls_assets.corpus.readers.layout import is_credit_line

log = logging.getLogger(__name__)

_FIELD_NAME = re.compile(
    r"^(?:(?:Load-Date|Byline|Publication(?:-Type| date| info| title)|Full text|Document URL|ProQuest document ID"
    r"|Headline|Word count|Accession number):|Length: ?[\d,]+ words|End of Document$|Document (?=\w*\d)\w{20,}$)",
    re.I | re.M,
)
_START_OF_ARTICLE = re.compile(r"^(?:(?:Date|Published|Publication date|Title):|\d+ of \d+ documents?$)", re.I | re.M)
_BELOW_A_HEADLINE = re.compile(r"[.”\"]\n+\w.{5,150}\w\n\n?(.{0,30}\d{4}.{0,40})$", re.M)
_NAMED = 3


def warn_of_misreading(source: str, articles: Sequence[Article]) -> None:
    """Warns where a file's layout seems misread: one headline on most articles, or field names inside their texts."""
    advice = "so the layout was probably misread. Check the entries, or export the articles in another format"
    distinct = {(article.title, article.text) for article in articles}
    for title, count in Counter(title for title, _ in distinct if title).most_common(1):
        if count > 2 and 2 * count > len(articles):
            log.warning(f"{source}: {count} of {len(articles)} articles have the headline {title[:80]!r}, {advice}")
    # Such lines stand by themselves, so texts of a single line are spared the search.
    texts = [article.text for article in articles if "\n" in article.text]
    fields = [[found[0] for found in _FIELD_NAME.finditer(text)] for text in texts]
    starts = (Counter(found + _START_OF_ARTICLE.findall(text)) for text, found in zip(texts, fields, strict=True))
    repeated = [name for each in starts for name, count in each.items() if count > 1]
    repeated += [line for text in texts for line in _BELOW_A_HEADLINE.findall(text) if is_credit_line(line)]
    if repeated:
        log.warning(f"{source}: one text holds {repeated[0]!r} as a head would, like several articles, {advice}")
    elif named := [found[0] for found in fields if found]:
        log.warning(f"{source}: {len(named)} of {len(articles)} texts hold a field such as {named[0]!r}, {advice}")


def warn_of_oddities(corpus: pl.DataFrame) -> None:
    """Warns of a story's articles that are dated in the future or far from the rest, or mostly have one text."""
    if corpus.is_empty():
        return
    # It is tomorrow already in some places.
    future = pl.col("published") > date.today() + timedelta(1)
    far = pl.col("published").is_in(far_off(corpus["published"].unique().to_list())) & ~future
    for which, where in ((future, "in the future"), (far, "far from the rest")):
        if len(stray := corpus.filter(which)):
            rows = stray.select("published", pl.coalesce("title", "text").str.head(40)).head(_NAMED).iter_rows()
            listed = ", ".join(f"{day} ({opening!r})" for day, opening in rows)
            log.warning(
                f"{len(stray)} of {len(corpus)} articles are dated {where}: {listed}. If that is wrong, mend the file"
            )
    # Pages that were saved behind a cookie notice or a paywall give the notice as their text.
    for text, count in Counter(filter(None, corpus["text"])).most_common(1):
        if count > 1 and 2 * count > len(corpus):
            log.warning(f"{count} of {len(corpus)} articles have the same text, which may be a notice: {text[:80]!r}")
