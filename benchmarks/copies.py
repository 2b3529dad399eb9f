"""Times the search for near copies and furniture in 1,000 to 100,000 invented articles, a fifth of them copies."""

import time
from datetime import date

import numpy as np
import polars as pl

from tls_assets.text.copies import copy_groups, is_furniture

SENTENCES, WORDS = 20, 12


def articles(count: int) -> pl.DataFrame:
    """Makes articles of random words. Every fifth repeats the one before under a dateline, and all end alike."""
    chance = np.random.default_rng(0)
    article, sentence = np.divmod(np.arange(count * SENTENCES), SENTENCES)
    words = pl.DataFrame(chance.integers(50_000, size=(len(article), WORDS)))
    texts = words.select(pl.concat_str(pl.all(), separator="a ") + ".").to_series()
    is_copy = article % 5 == 4
    rows = pl.DataFrame({"article": article, "sentence": sentence, "is_copy": is_copy})
    copied = pl.lit(texts.gather(np.arange(len(article)) - SENTENCES * is_copy))
    return rows.select(
        "sentence",
        article_id=pl.col("article").cast(pl.String),
        published=pl.lit(date(2021, 3, 1)),
        text=pl.when(pl.col("sentence") == SENTENCES - 1)
        .then(pl.lit("1. Storm hits Keld"))
        .when("is_copy", pl.col("sentence") == 0)
        .then("KELD: " + copied)
        .otherwise(copied),
    )


if __name__ == "__main__":
    copy_groups(articles(10))  # Loads SciPy.
    for count in (1_000, 10_000, 100_000):
        rows = articles(count)
        started = time.process_time()
        copies = copy_groups(rows)
        furniture = is_furniture(rows, copies).sum()
        seconds = time.process_time() - started
        found = f"{copies['original'].n_unique():,} originals and {furniture:,} lines of furniture"
        print(f"{count:,} articles: {found}, {1000 * seconds / count:.3f} ms an article")
