"""Events that an article recalls by their month or year, from the model's choices to the timeline."""

import re
from collections import Counter
from datetime import date

import numpy as np
import polars as pl
import pytest
from scripted import completion, kind, write_topic

from tls_assets.methods.common.passages import Passage
from tls_assets.methods.common.selection import Chosen
from tls_assets.methods.fs_llm_tls.event_clustering import Hdbscan
from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import MILESTONES, snippets_table, table
from tls_assets.period import Period

ARTICLES = [
    ("1996-11-06", "Ruiz wins a second term as mayor."),
    ("1999-06-16", "Ruiz was elected to the harbour council in July 1992."),
    ("1999-06-17", "Ruiz won a second term as mayor in 1996."),
    ("1999-06-18", "Ruiz founded a shipping firm in 1988."),
]
REFERENCE = [[day, ["Something happens."]] for day in ("1985-01-01", "1992-07-09", "1999-12-31")]


def when(iso):
    period = Period.parse(iso)
    return {"date": period.first, "precision": period.precision}


def clustered(points, window=(date.min, date.max)):
    """Clusters snippets that are each a date and an angle on the circle."""
    snippets = snippets_table(when(iso) | {"text": str(angle)} for iso, angle in points)
    angles = np.radians([angle for _, angle in points])
    embeddings = pl.DataFrame({"vector": np.column_stack([np.cos(angles), np.sin(angles)]).tolist()})
    given = Given({"snippets": snippets, "embeddings": embeddings, "window": window, "keywords": ()}, Counter())
    rows = Hdbscan().run(given).select("date", "precision", "snippet_ids").rows()
    return sorted((str(Period(day, precision)), ids) for day, precision, ids in rows), given.counts


def test_the_model_may_choose_a_past_month_or_year_but_not_the_present_or_future():
    text = "She joined in July 1992 and led from 1996. She ran on Monday. This year is hard, and in 2004 she retires."
    article = {"article_id": "a", "published": date(1999, 6, 16), "title": None, "language": None}
    passage = Passage.of(article | {"text": text, "sentences": None}, 100)
    assert list(passage.days) == ["1999-06-16", "1999-06-14"]
    assert list(passage.dates) == [*passage.days, "1992-07", "1996"]


@pytest.mark.parametrize("clusters", ["hdbscan", "pair-checks"])
def test_a_recalled_event_takes_the_day_of_its_cluster_or_keeps_its_month(tls, server, tmp_path, clusters):
    def answer(body):
        prompt = body["messages"][-1]["content"]
        if kind(body) == "verdict":
            return completion(0.99 if prompt.count("second term") == 2 else 0.01)
        if kind(body) == "events":
            latest = re.search(r"Days: (?:.*; )?([\d-]+)", prompt)[1]
            told = re.sub(r" in [\w ]*\d{4}", "", prompt.partition("Article: ")[2])
            return completion({"events": [{"who": "Ruiz", "what": "", "when": latest, "snippet": told}]})
        return None

    server.script = answer
    write_topic(tmp_path / "d" / "t", ARTICLES, [REFERENCE], ["ruiz"])
    tls.add("d")
    tls.compute(server.experiment(tmp_path / "e.toml"), f"clusters.strategy={clusters}", "judge.enabled=false")
    assert tls.sql("SELECT date::VARCHAR, precision FROM timelines ORDER BY date") == [
        ("1988-01-01", "year"),
        ("1992-07-01", "month"),
        ("1996-11-06", "day"),
    ]
    assert tls.sql("SELECT size FROM clusters WHERE precision = 'day'") == [(2,)]


def test_a_month_or_year_joins_only_the_nearest_cluster_within_it():
    days = [("1992-07-09", 0), ("1992-07-30", 20), ("1993-02-01", 90)]
    recalled = [("1992-07", 18), ("1992", 1), ("1992", 90), ("1992", 92), ("1992-03", 180), ("1992", 181)]
    assert clustered(days + recalled)[0] == [
        ("1992", [5, 6]),
        ("1992-07-09", [0, 4]),
        ("1992-07-30", [1, 3]),
        ("1993-02-01", [2]),
        ("March 1992", [7, 8]),
    ]


def test_a_year_that_begins_before_the_window_joins_a_day_in_it_but_is_no_entry():
    clusters, counts = clustered([("1992-07-09", 0), ("1992", 1), ("1992", 90)], (date(1992, 7, 9), date.max))
    assert clusters == [("1992-07-09", [0, 1])]
    assert counts["snippets_outside_window"] == 1


def test_a_month_and_its_first_day_never_share_a_date_of_the_timeline():
    dates = ["1992-07", "1992-07-01", "1992-07"]
    rows = [when(iso) | {"cluster_id": n, "sentences": [str(n)]} for n, iso in enumerate(dates)]
    chosen = Chosen(one_per_date=False)
    chosen.take(table(rows, MILESTONES).to_dicts(), 3, "rank")
    assert chosen.timeline().select("precision", "text").rows() == [("month", "0"), ("month", "2")]
