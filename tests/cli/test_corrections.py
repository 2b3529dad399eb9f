"""Edits that last, a steady refresh, and what changed."""

import csv
import io
from datetime import date

import openpyxl
import polars as pl
import pytest
from scripted import demo_articles, demo_reference

import tls_assets
from tls_assets.analysis.changes import _differences

ARTICLES = pl.DataFrame(demo_articles()).select("time", "title", "text")
METHOD = "cascade-extractive"
FOUND, MISSING = date(2018, 7, 2), date(2018, 6, 23)
REWORDED = "=Two divers reach the boys; all are alive."
EDITS = f"date,action,text\n2018-07-02,pin,{REWORDED}\n2018-06-23,drop,\n2018-05-01,pin,The rains begin.\n"


@pytest.fixture(autouse=True)
def files(tls, tmp_path):
    ARTICLES[:7].write_csv(tmp_path / "early.csv")
    ARTICLES[7:].write_csv(tmp_path / "late.csv")
    ARTICLES.write_csv(tmp_path / "all.csv")
    (tmp_path / "edits.csv").write_text(EDITS)


def summarized(articles="all.csv", **options):
    return tls_assets.summarize(articles, method=METHOD, **options)


def entries(tls):
    return {row["date"]: row for row in tls("export", "e", "--format", "json").json}


def test_a_pin_keeps_its_day_and_citations_and_a_drop_bars_one():
    plain, edited = summarized(dates=5), summarized(dates=5, edits="edits.csv")
    assert MISSING in plain and MISSING not in edited
    assert (len(edited), edited[FOUND], edited.sources[FOUND]) == (5, [REWORDED], plain.sources[FOUND])
    assert edited.edited == {FOUND, date(2018, 5, 1)}
    assert date(2018, 5, 1) not in edited.sources


def test_a_pin_without_text_takes_the_articles_words(tmp_path):
    days = sorted(set(summarized(dates=9)) - set(summarized(dates=1)))
    (tmp_path / "edits.csv").write_text("date,action\n" + "".join(f"{day},pin\n" for day in days))
    edited = summarized(dates=1, edits="edits.csv")
    assert list(edited) == days
    assert all(edited.sources[day] for day in days)


def test_edits_as_people_save_them(tmp_path):
    expected = summarized(edits="edits.csv")
    rows = [
        ["2 July 2018", " Pin ", REWORDED],
        ["23/06/2018", "DROP", "any"],
        [],
        ["01/05/2018", "", "The rains begin."],
    ]
    with (tmp_path / "typed.csv").open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["My corrections"], ["Date", "Action", "Text"], *rows])
    book = openpyxl.Workbook()
    for row in (
        ["Text", "date", "action"],
        [f"'{REWORDED}", FOUND, "pin"],
        [None, MISSING, "drop"],
        [rows[3][2], "2018-05-01"],
    ):
        book.active.append(row)
    book.save(tmp_path / "typed.xlsx")
    assert summarized(edits="typed.csv") == summarized(edits="typed.xlsx") == expected


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("date,action\n2018-07-02,delete", "line 2: the action should be pin or drop"),
        ("date,action\n2018-07-02,pin\n2018-07-02,drop", "line 3: 2018-07-02 is both kept and dropped"),
        ("date,action\n02/07/2018,pin", "--day-first"),
        ("date,action,text\n2018-07-02,,", "neither an action nor a text"),
        ("when,what\n2018-07-02,pin", "no header has a column named 'date'"),
    ],
)
def test_a_mistake_in_edits_is_named(tls, tmp_path, table, cause):
    (tmp_path / "edits.csv").write_text(table)
    outcome = tls("summarize", "all.csv", "--edits", "edits.csv")
    assert (outcome.code, "edits.csv" in outcome.err, cause in outcome.err) == (2, True, True), outcome.err


def test_an_exported_timeline_is_edited_and_handed_back(tls, tmp_path):
    exported = tls("summarize", "early.csv", "--method", METHOD, "--format", "csv").out
    first, second, *rest, last = rows = list(csv.DictReader(io.StringIO(exported)))
    first["text"], second["action"] = "A football team goes missing.", "drop"
    pl.DataFrame(rows[:-1]).write_csv(tmp_path / "edits.csv")
    expected = {date.fromisoformat(row["date"]): [row["text"]] for row in (first, *rest)}
    again = summarized("early.csv", edits="edits.csv")
    assert (again, again.edited) == (expected, {min(expected)})
    later = summarized(edits="edits.csv")
    assert {day: text for day, text in later.items() if str(day) <= last["date"]} == expected
    assert date(2018, 7, 10) in later


def test_edits_are_an_input_that_lasts(tls, tmp_path):
    pl.DataFrame(demo_reference(), schema=["date", "text"], orient="row").explode("text").write_csv(tmp_path / "r.csv")
    tls_assets.import_dataset("early.csv", "d", reference="r.csv")
    tls.compute(METHOD)
    assert tls("import", "--name", "d", "--edits", "edits.csv").code == 0
    assert "out of date" in tls.one("SELECT flags FROM leaderboard")
    assert [asset for asset, tally in tls.compute(METHOD).items() if tally["computed"]] == ["timelines", "metrics"]
    assert "edited by a person" in tls.one("SELECT flags FROM leaderboard")

    (tmp_path / "more.csv").write_text("date,action\n2018-05-01,drop")
    (tmp_path / "edits.csv").unlink()
    tls_assets.import_dataset("all.csv", "d", reference="r.csv", edits="more.csv")
    tls.compute(METHOD)
    found = entries(tls)
    assert [day for day, entry in found.items() if entry["edited"]] == [str(FOUND)]
    assert (found[str(FOUND)]["text"], str(MISSING) in found) == (REWORDED, False)
    cited = tls.sql(f"SELECT DISTINCT article_id FROM timeline_sources WHERE date = '{FOUND}'")
    assert {name for (name,) in cited} == {source["article_id"] for source in found[str(FOUND)]["sources"]} != set()
    assert tls.sql("SELECT action FROM edits ORDER BY date") == [("drop",), ("drop",), ("pin",)]


def test_a_steady_refresh_adds_only_what_is_new(tls):
    tls_assets.import_dataset("early.csv", "d", edits="edits.csv")
    tls.compute(METHOD, "task.dates=4")
    before = entries(tls)
    tls_assets.import_dataset("late.csv", "d", add=True)
    assert tls("run", METHOD, "--set", "task.dates=4", "--name", "e", "--steady").code == 0
    after = entries(tls)
    assert {day: after[day] for day in before} == before
    changes = tls("changes", "e", "--format=json").json
    assert (
        [(row["change"], row["date"]) for row in changes]
        == [("added", day) for day in after if day not in before]
        != []
    )
    assert f"added     {changes[0]['date']}" in tls("changes", "e").out

    # Its inputs are recorded, so the timeline comes out the same when it has to be computed again.
    assert tls("gc", "--delete", "--superseded").code == 0
    for path in tls.root.glob("results/timelines/??*.parquet"):
        path.unlink()
    assert (tls.compute(METHOD, "task.dates=4")["timelines"]["computed"], entries(tls)) == (1, after)
    assert tls("run", METHOD, "--set", "task.dates=4", "--name", "e", "--afresh").code == 0
    assert len(entries(tls)) == 4 < len(after)


def test_each_kind_of_change():
    days = [date(2020, 1, n) for n in range(1, 7)]
    before = dict(
        zip(days[:4], ["The dam held.", "The mayor resigned.", "Rain fell.", "A vote was lost."], strict=True)
    )
    after = {days[0]: "The dam held.", days[2]: "It poured.", days[4]: "The mayor has resigned.", days[5]: "Pumps ran."}
    assert set(_differences(before, after)) == {
        ("moved", days[4], days[1]),
        ("reworded", days[2], days[2]),
        ("added", days[5], None),
        ("dropped", None, days[3]),
    }
