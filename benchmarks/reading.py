"""CPU time to read, add to and summarize 1,000 and 10,000 articles, half of them near copies. It should grow tenfold.

python benchmarks/reading.py
"""

import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from zipfile import ZipFile

import polars as pl
from shared import best_of, data

import tls_assets
from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.sources import merged
from tls_assets.output import table_text

SIZES = (1_000, 10_000)


def articles(count: int) -> list[dict[str, str]]:
    """Ten a day, made of Wikinews's sentences. Every second one repeats the one before it, with a line added."""
    sentences = pl.read_csv(data("wikinews/wikinews_2020.csv"))["text"].str.extract_all(r"[A-Z][^.\n]{40,200}\.")
    chance, pool, rows = random.Random(0), sentences.explode().drop_nulls().to_list(), []
    for n in range(count):
        text = f"{rows[-1]['text']} {chance.choice(pool)}" if n % 2 else " ".join(chance.sample(pool, 10))
        rows.append({"date": f"{date(2010, 1, 1) + timedelta(n // 10)}T12:00:00Z", "title": text[:39], "text": text})
    return rows


def jobs(count: int, folder: Path) -> dict[str, Callable[[], object]]:
    rows = articles(count)
    pl.DataFrame(rows).write_csv(folder / "a.csv")
    (folder / "a.txt").write_text(
        "".join("{title}\nPost\n{date}\nBody\n{text}\nEnd of Document\n".format(**row) for row in rows)
    )
    with ZipFile(folder / "a.zip", "w") as archive:
        for n, row in enumerate(rows):
            archive.writestr(f"{n}.txt", "Title: {title}\nDate: {date}\n\n{text}".format(**row))

    def reading(name: str) -> Callable[[], pl.DataFrame]:
        return lambda: read_articles(folder / name, Reading(), Counter())

    corpus = reading("a.csv")()
    return {
        "read a CSV file": reading("a.csv"),
        "read a Nexis export": reading("a.txt"),
        "read a zip of text files": reading("a.zip"),
        "add one half to the other": lambda: merged([corpus[::2], corpus[1::2]], Counter(), own=True),
        "summarize": lambda: tls_assets.summarize(folder / "a.csv"),
    }


def main() -> None:
    seconds = []
    # The first round loads the libraries, and is not shown.
    for count in (100, *SIZES):
        with tempfile.TemporaryDirectory() as folder:
            seconds.append(
                {name: best_of(1, job, time.process_time) for name, job in jobs(count, Path(folder)).items()}
            )
    _, small, large = seconds
    rows = [(name, f"{small[name]:.2f}", f"{large[name]:.2f}", f"{large[name] / small[name]:.1f}") for name in small]
    print(table_text(["job", *(f"CPU s for {count:,}" for count in SIZES), "ratio"], rows))


if __name__ == "__main__":
    main()
