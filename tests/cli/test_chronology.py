"""A person's chronology: handing it in, what it cites, steady refreshes, and what changed."""

import csv
import io
import re
import shutil
from datetime import date
from pathlib import Path

import docx
import lxml.html
import openpyxl
import polars as pl
import pytest
from scripted import demo_articles, demo_reference

import tls_assets
from tls_assets.chronology.citing import states
from tls_assets.report.changes import differences
from tls_assets.timeline import Entry

CAVE = pl.DataFrame(demo_articles()).select("time", "title", "text")
SANK, ARREST, RESIGNED, STRIKE = "2021-05-05", "2021-05-08", "2021-05-17", "2021-05-24"
DAM = [
    (SANK, "Dam bursts above Orlea", "The Varn dam burst above Orlea on Wednesday, killing at least 31 people."),
    (
        ARREST,
        "Police arrest dam engineer",
        "Police arrested the dam’s engineer, Zoë Brändli, on Saturday for negligence.",
    ),
    (RESIGNED, "Governor resigns over dam", "Governor Ilya Petrak resigned on Monday over the dam disaster."),
    (STRIKE, "Farmers march over dam", "Farmers began a march to the capital on Monday, demanding a new dam."),
]


def articles(path, rows, first=1):
    table = [(*row, f"https://news.example/{n}") for n, row in enumerate(rows, first)]
    pl.DataFrame(table, schema=["date", "title", "text", "url"], orient="row").write_csv(path)
    return path


class Desk:
    """A researcher's commands on one story."""

    def __init__(self, tls):
        self.tls = tls

    def do(self, *arguments):
        outcome = self.tls(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    def add(self, *rows, first=4):
        self.do("import", articles(f"more-{first}.csv", rows, first), "--name", "d", "--add")

    def run(self):
        return self.tls.compute("editorial")

    def steady(self, flag="--steady"):
        self.do("run", "editorial", "--name", "e", flag)

    def hand_in(self, path, table=None):
        if table is not None:
            Path(path).write_text(table)
        return self.do("import", "--name", "d", "--edits", path)

    def sheet(self):
        return list(csv.DictReader(io.StringIO(self.do("export", "e", "--format", "csv").out.removeprefix("\ufeff"))))

    def hand_in_sheet(self, path, rows):
        pl.DataFrame(rows).write_csv(path)
        return self.hand_in(path)

    def entries(self):
        return self.do("export", "e", "--format", "json").json

    def on(self, day):
        (entry,) = [entry for entry in self.entries() if entry["date"] == day]
        return entry

    def texts(self):
        return [(entry["date"], entry["text"]) for entry in self.entries()]

    def changes(self):
        return [(row["change"], row["date"]) for row in self.do("changes", "e", "--format", "json").json]


@pytest.fixture
def desk(tls):
    desk = Desk(tls)
    desk.do("import", articles("dam.csv", DAM[:3]), "--name", "d", "--keyword", "dam")
    desk.run()
    assert [day for day, _ in desk.texts()] == [SANK, ARREST, RESIGNED]
    return desk


def test_a_persons_text_cites_only_what_states_it(desk):
    claims = {SANK: "The Varn dam burst, killing 31 people.", ARREST: "The engineer confessed to bribery."}
    desk.hand_in("pins.csv", "date,text\n" + "".join(f'{day},"{text}"\n' for day, text in claims.items()))
    desk.run()
    assert [source["sentences"] for source in desk.on(SANK)["sources"]] == [[DAM[0][2]]]
    assert (desk.on(ARREST)["sources"], desk.on(ARREST)["marks"]) == ([], ["edited by a person", "no source"])
    assert desk.tls.sql("SELECT DISTINCT date::TEXT FROM timeline_sources ORDER BY 1") == [(SANK,), (RESIGNED,)]
    outcome = desk.do("export", "e")
    assert "bribery. (edited by a person) (no source)" in outcome.out and "“no source”: 1" in outcome.err


@pytest.mark.parametrize(
    ("text", "is_stated"),
    [
        ("Police arrest Zoë Brändli, the engineer of the dam.", True),
        ("Police released the dam’s engineer, Zoë Brändli, on Saturday.", False),
        ("Police did not arrest the engineer.", False),
        ("Police arrested 2 engineers.", False),
        ("The engineer arrested police.", False),
        ("Zoë Brändli arrested the engineer.", False),
        ("Police were arrested for negligence.", False),
        ("Zoë Brändli was arrested for negligence.", True),
        ("It is.", False),
    ],
)
def test_what_a_sentence_states(text, is_stated):
    assert states(DAM[1][2], text, DAM[1][1]) is is_stated


@pytest.mark.parametrize("doubt", ["may have", "allegedly", "has not", "denied that he"])
def test_a_doubt_is_not_cited_for_a_fact(doubt):
    assert not states(f"The governor {doubt} resigned.", "The governor resigned.")


def test_a_sheet_keeps_what_is_typed_into_it(desk):
    before, (first, second, third) = desk.on(RESIGNED), desk.sheet()
    first |= {"note": "Toll from the coroner.", "urls": f"{first['urls']}\nwww.coroner.example/report 7"}
    second |= {"text": "The engineer confessed.", "sources": f"{second['sources']}\nCourt file 21/88"}
    new = dict.fromkeys(first, "") | {"date": "July 1992", "text": "The dam opens.", "urls": "https://news.example/3"}
    same_day = third | {"text": "The deputy takes over."}
    outcome = desk.hand_in_sheet(
        "sheet.csv", [row | {"Checked by": "AB"} for row in (new, first, second, same_day, third)]
    )
    assert "'Checked by' is not read" in outcome.err
    for _ in ("before a run", "after it"):
        opened, sank, arrest, *resigned = desk.entries()
        assert (opened["date"], opened["when"], opened["sources"][0]["title"]) == ("1992-07", "July 1992", DAM[2][1])
        assert opened["sources"][0]["sentences"] == []
        assert [source["url"] for source in sank["sources"]] == [
            "https://news.example/1",
            "www.coroner.example/report 7",
        ]
        assert (sank["note"], sank["edited"]) == ("Toll from the coroner.", False)
        assert [source["name"] for source in arrest["sources"]] == ["Court file 21/88"]
        assert {each["text"]: each["sources"] for each in resigned} == {
            same_day["text"]: [],
            before["text"]: before["sources"],
        }
        desk.run()
    entries = desk.entries()
    desk.hand_in_sheet("again.csv", desk.sheet())
    assert desk.entries() == entries


def test_an_export_never_overwrites_an_edited_file(desk):
    export = ["export", "e", "--format", "csv", "--output", "out"]
    desk.do(*export)
    desk.add(DAM[3])
    desk.run()
    desk.do(*export)
    edited = (sheet := Path("out/d.csv")).read_text().replace("Governor Ilya Petrak resigned", "He quit", 1)
    desk.hand_in(sheet, edited)
    refused = desk.tls(*export)
    assert (refused.code, "--force" in refused.err, sheet.read_text()) == (2, True, edited)
    desk.do(*export, "--force")
    assert "He quit" in sheet.read_text() != edited


def test_the_outputs_suffix_chooses_the_format(desk):
    for name, start in (("a.docx", b"PK"), ("a.json", b"["), ("a.review.html", b"<!doctype"), ("a.html", b"<!doctype")):
        desk.do("export", "e", "-o", name)
        assert Path(name).read_bytes().startswith(start)
    assert ["<script" in Path(name).read_text() for name in ("a.review.html", "a.html")] == [True, False]
    assert "writes a .csv file" in desk.tls("export", "e", "--format", "csv", "-o", "b.xlsx").err


def test_a_clean_copy_has_a_title_prose_dates_and_numbered_sources(desk):
    desk.hand_in("pin.csv", "date,text,note\nJuly 1992,The dam opens.,From memory.")
    for suffix in ("docx", "xlsx", "html"):
        desk.do("export", "e", "-o", f"clean.{suffix}")
    word = [paragraph.text for paragraph in docx.Document("clean.docx").paragraphs]
    assert word[:3] == [
        "d",
        "July 1992\tThe dam opens. † (no source)\nNote: From memory.",
        f"5 May 2021\t{desk.on(SANK)['text']} [1]",
    ]
    assert f"[1]\t{DAM[0][1]}, 5 May 2021. https://news.example/1" in word
    title, header, *rows = openpyxl.load_workbook("clean.xlsx").active.values
    assert (title[0], rows[1][0], "Confidence" in header) == ("d", "5 May 2021", False)
    page = lxml.html.parse("clean.html").getroot()
    assert page.xpath("//svg") and not re.search(r"onfidence|Other sentences|2021-05", page.body.text_content())


def test_a_deleted_last_row_stays_deleted_whatever_becomes_of_the_file(desk):
    desk.hand_in_sheet("timeline.csv", desk.sheet()[:-1])
    Path("timeline.csv").write_text("")
    assert "timeline.csv" not in desk.do("export", "e").err
    assert [row["date"] for row in desk.sheet()] == [SANK, ARREST]
    desk.add(DAM[3])
    desk.run()
    assert [row["date"] for row in desk.sheet()] == [SANK, ARREST, STRIKE]


def test_a_sheet_that_excel_has_saved_has_no_edits(desk):
    desk.hand_in("month.csv", "date,text\nJuly 1992,The dam opens.")
    before, exported = desk.entries(), desk.do("export", "e", "--format", "csv").out
    assert exported.startswith("\ufeff")
    excel = {"July 1992": "Jul-92", SANK: "5/5/2021", ARREST: "5/8/2021", RESIGNED: "5/17/2021"}
    rows = [row | {"date": excel[row["date"]], "through": "5/17/2021"} for row in desk.sheet()]
    with Path("saved.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])
    desk.hand_in("saved.csv")
    keys = ("date", "text", "sources", "edited")
    assert [[each[key] for key in keys] for each in desk.entries()] == [[each[key] for key in keys] for each in before]


def test_a_sheet_that_was_opened_in_another_encoding_has_no_edits(desk):
    desk.add((STRIKE, "Dam: Zoë Brändli’s trial opens", "The trial of Zoë Brändli over the dam opened on Monday."))
    desk.run()
    before, book = desk.entries(), openpyxl.Workbook()
    for row in csv.reader(io.StringIO(desk.do("export", "e", "--format", "csv").out.encode().decode("cp1252"))):
        book.active.append(row)
    book.save("garbled.xlsx")
    desk.hand_in("garbled.xlsx")
    keys = ("date", "text", "sources", "edited")
    assert [[each[key] for key in keys] for each in desk.entries()] == [[each[key] for key in keys] for each in before]


def test_an_edit_is_taken_back_after_its_file_has_moved(desk):
    before, rows = desk.texts(), desk.sheet()
    desk.hand_in_sheet("sheet.csv", [rows[0] | {"text": "Mine."}, rows[2]])
    assert desk.texts() == [(SANK, "Mine."), before[2]]
    Path("sheet.csv").unlink()
    desk.hand_in_sheet("renamed.csv", rows)
    assert (desk.texts(), desk.on(SANK)["edited"], len(desk.on(SANK)["sources"])) == (before, False, 1)

    Path("a").mkdir()
    desk.hand_in("a/pin.csv", f"date,action,text\n{ARREST},pin,Mine.\n{SANK},drop,")
    shutil.move("a", "b")
    assert "Taken back" in desk.hand_in("b/pin.csv", f"date,action,text\n{SANK},drop,").err
    assert desk.texts() == before[1:]
    assert desk.tls.sql("SELECT DISTINCT version FROM edits_history ORDER BY 1") == [(1,), (2,), (3,), (4,)]


def test_two_peoples_copies_of_one_sheet_add_up(desk):
    first, second, third = desk.sheet()
    desk.hand_in_sheet("ann.csv", [first | {"text": "Ann's words."}, second])
    desk.hand_in_sheet("bob.csv", [first | {"note": "Bob's note."}, second | {"date": "2021-05-07"}, third])
    desk.hand_in("ann.csv")
    assert desk.texts() == [(SANK, "Ann's words."), ("2021-05-07", second["text"])]
    assert desk.on(SANK)["note"] == "Bob's note."
    assert "Ann's words." in desk.hand_in_sheet("cy.csv", [first | {"text": "Cy's words."}, second, third]).err


def test_an_import_drops_no_articles_or_edits_unasked(desk):
    desk.hand_in("pin.csv", f"date,text\n{ARREST},Mine.")
    later = articles("later.csv", DAM[3:], 4)
    for arguments, loss in (([later], "3 of the 3 articles"), (["dam.csv", "--topic", "other"], "the edits")):
        outcome = desk.tls("import", *arguments, "--name", "d")
        assert (outcome.code, loss in outcome.err) == (2, True), outcome.err
    assert desk.tls.sql("SELECT topic, articles FROM tasks") == [("d", 3)]
    desk.do("import", "dam.csv", "--name", "d")
    assert "drops 3 of the 3 articles" in desk.do("import", later, "--name", "d", "--replace").err
    desk.run()
    assert desk.on(ARREST)["text"] == "Mine."


def test_a_corrected_or_retracted_source_marks_its_entry(desk):
    desk.steady()
    before, stale = desk.texts(), desk.sheet()
    desk.add((SANK, DAM[0][1], DAM[0][2].replace("31", "13")), first=1)
    desk.add((ARREST, "Correction", "An earlier version of this article wrongly reported an arrest."), first=2)
    desk.run()
    marks = [["source changed"], ["source changed"], []]
    assert (desk.texts(), [entry["marks"] for entry in desk.entries()]) == (before, marks)
    assert desk.changes() == [("source changed", SANK), ("source changed", ARREST)]
    desk.hand_in_sheet("stale.csv", stale)
    assert [bool(entry["marks"]) for entry in desk.entries()] == [True, True, False]


@pytest.mark.parametrize("runs_with_the_pin", [False, True])
def test_taking_a_pin_back_restores_a_held_entry(desk, runs_with_the_pin):
    desk.steady()
    before = desk.texts()
    desk.hand_in("pin.csv", f"date,action,text\n{ARREST},pin,Mine.")
    if runs_with_the_pin:
        desk.run()
    desk.add(DAM[3])
    desk.run()
    assert desk.on(ARREST)["text"] == "Mine."
    desk.hand_in("pin.csv", "date,action,text\n")
    desk.run()
    assert desk.texts()[:3] == before


def test_a_steady_refresh_adds_later_events_and_suggests_earlier_ones(desk):
    desk.steady()
    before = desk.entries()
    desk.add(DAM[3], ("2021-04-12", "Cracks found in dam", "Inspectors found deep cracks in the Varn dam on Monday."))
    desk.run()
    assert desk.entries()[:3] == before
    assert desk.changes() == [("suggested", "2021-04-12"), ("added", STRIKE)]
    assert f"added     {STRIKE}" in desk.do("changes", "e").out
    desk.tls.compute("editorial", name="other")
    assert len(desk.do("export", "other", "--format", "json").json) == 5

    # Its inputs are stored, so the timeline comes out the same when it has to be computed again.
    after = desk.entries()
    desk.do("gc", "--delete", "--superseded")
    for path in desk.tls.root.glob("results/timelines/??*.parquet"):
        path.unlink()
    assert (desk.run()["timelines"]["computed"], desk.entries()) == (1, after)
    desk.steady("--afresh")
    assert len(desk.entries()) == 5


def test_a_new_event_on_a_held_day_is_suggested_and_a_new_report_of_an_entry_is_not(desk):
    desk.steady()
    desk.add(
        (
            SANK,
            "Court shuts dam firm",
            "A court froze the assets of Hydrex, the firm that built the dam, on Wednesday.",
        ),
        (RESIGNED, "Petrak quits over dam", "Governor Ilya Petrak has resigned over the dam disaster, he said today."),
    )
    desk.run()
    assert desk.changes() == [("suggested", SANK)]


@pytest.mark.parametrize("method", ["editorial", "datewise", "clust"])
def test_from_and_to_limit_the_entries_and_cutoff_hides_articles(tls, method):
    recalled = ("2021-06-20", "Dam inquiry opens", "Soldiers evacuated the town below the Varn dam on 12 May.")
    path = articles("dam.csv", [*DAM, recalled])
    timeline = tls_assets.summarize(path, method=method, dates=2, from_="2021-05-06", to="2021-05-15")
    assert [*map(str, timeline)] == [ARREST, "2021-05-12"]
    assert [*map(str, tls_assets.summarize(path, settings={"task.cutoff": "2021-05-15"}))] == [SANK, ARREST]


def test_a_sheet_of_some_days_settles_only_those(tls):
    path = articles("dam.csv", DAM)
    exported = tls("summarize", path, "--from", ARREST, "--to", RESIGNED, "--format", "csv").out
    pl.read_csv(exported.encode(), infer_schema=False)[1:].write_csv("sheet.csv")
    assert [*map(str, tls_assets.summarize(path, edits="sheet.csv"))] == [SANK, RESIGNED, STRIKE]


def test_a_sheet_without_ids_settles_its_days(tls):
    path, plain = articles("dam.csv", DAM), tls("summarize", articles("early.csv", DAM[:3]), "--format", "csv").out
    rows = pl.read_csv(plain.encode(), infer_schema=False).drop("id", "exported", "note", "marks")[:2]
    rows.with_columns(text=pl.Series([rows["text"][0], "He confessed."])).write_csv("sheet.csv")
    timeline = tls_assets.summarize(path, edits="sheet.csv")
    assert [(str(each.date), each.marks) for each in timeline.entries] == [
        (SANK, []),
        (ARREST, ["edited by a person", "no source"]),
        (STRIKE, []),
    ]


def test_pins_count_towards_the_length_and_one_without_text_takes_the_articles_words(tmp_path):
    one, nine = (tls_assets.summarize(CAVE, dates=n) for n in (1, 9))
    days = sorted(set(nine) - set(one))
    (edits := tmp_path / "edits.csv").write_text("date,action\n" + "".join(f"{day},pin\n" for day in days))
    edited = tls_assets.summarize(CAVE, dates=1, edits=edits)
    assert (list(edited), edited.edited, list(edited.sources)) == (days, set(days), days)
    edits.write_text(f"date,action\n{min(one)},drop\n{days[0]},pin")
    edited = tls_assets.summarize(CAVE, dates=3, edits=edits)
    assert (len(edited), min(one) in edited, days[0] in edited) == (3, False, True)


def test_edits_as_people_save_them(tls, tmp_path):
    path, reworded = articles("dam.csv", DAM), "=The governor quits; a deputy takes over."
    rows = [["17 May 2021", " Pin ", reworded], ["24/05/2021", "DROP", "any"], [], ["01/04/2021", "", "Rain begins."]]
    with (tmp_path / "typed.csv").open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["My corrections"], ["Date", "Action", "Text"], *rows])
    book = openpyxl.Workbook()
    book.active.append(["Text", "date", "action"])
    for row in (
        [f"'{reworded}", date(2021, 5, 17), "pin"],
        [None, date(2021, 5, 24), "drop"],
        ["Rain begins.", "2021-04-01"],
    ):
        book.active.append(row)
    book.save(tmp_path / "typed.xlsx")
    typed, from_book = (tls_assets.summarize(path, edits=f"typed.{kind}") for kind in ("csv", "xlsx"))
    assert typed == from_book
    assert ([*map(str, typed)], typed[date(2021, 5, 17)]) == (["2021-04-01", SANK, ARREST, RESIGNED], [reworded])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("edits.csv", "date,action\n2018-07-02,delete", "line 2: the action should be pin or drop"),
        ("edits.csv", "date,action\n2018-07-02,pin\n2018-07-02,drop", "line 3: 2018-07-02 is both kept and dropped"),
        ("edits.csv", "date,action\n02/07/2018,pin", "--day-first"),
        ("edits.csv", "date,action,text\n2018-07-02,,", "neither an action nor a text"),
        ("edits.csv", "when,what\n2018-07-02,pin", "no header has a column named 'date'"),
        ("edits.json", '[{"date": "2018-07-02"}]', "the file that Save writes"),
        ("review.html", "<!doctype html>", "the file that Save writes"),
    ],
)
def test_a_mistake_in_edits_is_named_and_nothing_is_imported(tls, name, content, cause):
    Path(name).write_text(content)
    outcome = tls("import", articles("dam.csv", DAM), "--name", "d", "--edits", name)
    assert (outcome.code, name in outcome.err, cause in outcome.err) == (2, True, True), outcome.err
    assert not list(tls.root.glob("datasets/*"))


def test_a_score_that_rests_on_a_chronology_is_flagged_and_follows_it(tls):
    CAVE.write_csv("all.csv")
    pl.DataFrame(demo_reference(), schema=["date", "text"], orient="row").explode("text").write_csv("r.csv")
    tls_assets.import_dataset("all.csv", "d", reference="r.csv")
    tls.compute("editorial", "judge.enabled=false")
    Desk(tls).hand_in("edits.csv", "date,action,text\n2018-05-01,pin,The rains begin.\n2018-06-23,drop,")
    assert "out of date" in tls.one("SELECT flags FROM leaderboard")
    tallies = tls.compute("editorial", "judge.enabled=false")
    assert [asset for asset, tally in tallies.items() if tally["computed"]] == ["timelines", "metrics"]
    flags = tls.one("SELECT flags FROM leaderboard")
    assert "edited by a person" in flags and "out of date" not in flags
    assert tls.sql("SELECT action FROM edits ORDER BY date") == [("pin",), ("drop",)]
    assert tls.sql("SELECT text FROM timelines WHERE selected_by = 'person'") == [("The rains begin.",)]


def test_each_kind_of_change():
    def entries(*texts):
        return [Entry(text, date(2020, 1, n), text=text) for n, text in enumerate(texts, 1) if text]

    before = entries("The dam held.", "The mayor resigned.", "Rain fell.", "A vote was lost.")
    after = entries("The dam held.", "", "It poured.", "", "The mayor has resigned.", "Pumps ran.")
    assert {(kind, now and now.date.day, was and was.date.day) for kind, now, was in differences(before, after)} == {
        ("moved", 5, 2),
        ("reworded", 3, 3),
        ("added", 6, None),
        ("dropped", None, 4),
    }
