"""summarize, import and export, on a user's own files."""

import csv
import io
import json
from datetime import date

import polars as pl
import pytest
from scripted import demo_articles, demo_reference

import tls_assets

RECORDS = [
    {"date": each["time"], "title": each["title"], "text": each["text"], "url": f"https://example.org/{each['id']}"}
    for each in demo_articles()
]


def write(path, records=RECORDS):
    pl.DataFrame(records).write_csv(path)
    return path


@pytest.fixture
def articles(tmp_path):
    return write(tmp_path / "news.csv")


def test_a_timeline_needs_no_workspace_and_cites_its_articles(tls, articles):
    entries = tls("summarize", articles, "--keywords", "CAVE", "--dates", 5, "--format", "json").json
    assert len(entries) == 5
    assert {"2018-06-23", "2018-07-02", "2018-07-10"} <= {entry["date"] for entry in entries}
    by_url = {each["url"]: f"{each['title']} {each['text']}" for each in RECORDS}
    for entry in entries:
        assert entry["sources"]
        assert all(text in by_url[source["url"]] for source in entry["sources"] for text in source["sentences"])
    assert not tls.root.exists()


def test_the_function_takes_a_path_records_or_a_frame(articles):
    found = [tls_assets.summarize(source, ["cave"]) for source in (articles, RECORDS[::-1], pl.DataFrame(RECORDS))]
    assert found[0] == found[1] == found[2]
    assert 5 <= len(found[0]) <= 8
    assert found[0].sources.keys() == found[0].keys()


def test_a_cutoff_is_as_if_later_articles_were_not_there():
    early = [each for each in RECORDS if each["date"][:10] <= "2018-07-06"]
    assert tls_assets.summarize(RECORDS, "cave", to="6 July 2018") == tls_assets.summarize(early, "cave")


@pytest.mark.parametrize("method", ["datewise", "clust", "martschat", "chieu", "tran", "pubcount"])
def test_any_method_without_a_reference(method):
    assert len(tls_assets.summarize(RECORDS, "cave", method=method, dates=2)) in (1, 2)


def test_one_article():
    timeline = tls_assets.summarize([{"date": "2020-03-04", "text": "The old bridge over the river was closed."}])
    assert timeline == {date(2020, 3, 4): ["The old bridge over the river was closed."]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--keywords", "cav"], "no article holds 'cav' as a whole word"),
        (["--to", "2001-01-01"], "they span 2018-06-24"),
        (["--method", "oracle-date"], "needs a reference"),
        (["--set", "snippets.taggr=own"], "tagger"),
    ],
)
def test_mistakes_are_named(tls, articles, arguments, cause):
    outcome = tls("summarize", articles, *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_formats_hold_the_same_timeline(tls, articles, tmp_path):
    def written(style):
        return tls("summarize", articles, "--keywords", "cave", "--format", style).out

    expected = tls_assets.summarize(articles, "cave")
    for style, name in (("tilse", "a.txt"), ("jsonl", "a.jsonl"), ("csv", "a.csv"), ("json", "a.json")):
        (tmp_path / name).write_text(written(style))
        assert tls_assets.read_timeline(tmp_path / name) == expected
    assert [date(**event["start_date"]) for event in json.loads(written("timelinejs"))["events"]] == list(expected)
    for style in ("text", "markdown", "html", "timelinejs", "csv"):
        text = written(style)
        assert all(sources[0].url in text for sources in expected.sources.values())


def test_imported_articles_grow_and_only_the_new_ones_are_read(tls, server, tmp_path):
    (tmp_path / "reference.jsonl").write_text(json.dumps(demo_reference()))
    first, later = write(tmp_path / "first.csv", RECORDS[:9]), write(tmp_path / "later.csv", RECORDS[8:])
    assert tls("import", first, "--name", "d", "--keyword", "cave", "--reference", "reference.jsonl").code == 0
    experiment = server.experiment(tmp_path / "e.toml")
    assert tls.compute(experiment, "judge.enabled=false")["snippets"]["model_calls"] == 8

    first.unlink()
    assert tls("import", later, "--name", "d", "--add").code == 0
    assert tls.compute(experiment, "judge.enabled=false")["snippets"]["model_calls"] == 2
    assert tls.sql("SELECT count(*), count(DISTINCT topic) FROM corpus") == [(10, 1)]
    assert tls.one("SELECT ar1 FROM leaderboard") > 0

    rows = list(csv.DictReader(io.StringIO(tls("export", "e", "--format", "csv").out.removeprefix("\ufeff"))))
    assert [(row["date"], row["text"]) for row in rows] == tls.sql(
        "SELECT date::VARCHAR, text FROM timelines ORDER BY 1"
    )
    assert all(row["urls"].startswith("https://example.org/") for row in rows)


def test_tokenised_text_is_shown_as_prose(tls):
    text = "The firm -LRB- BP -RRB- did n't pay $ 20 billion , `` and it 's late . ''"
    records = [{"date": "2010-06-01", "text": text}]
    shown = tls("summarize", write(tls.root.parent / "a.csv", records), "--method", "pubcount", "--format", "json")
    assert shown.json[0]["text"] == "The firm (BP) didn't pay $20 billion, \"and it's late.\""
