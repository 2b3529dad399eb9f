import csv
import json
import tracemalloc
from datetime import date, timedelta

import pytest
from scripted import DEMO, demo_articles, write_topic

import tls_assets
from tls_assets.methods.common.collection import as_date
from tls_assets.methods.editorial.classifier import EntryClassifier
from tls_assets.methods.editorial.parsing import parse

THURSDAY = date(2022, 9, 8)
MILL = [
    (
        "2022-09-07",
        "Fire destroys Varne mill",
        "A fire destroyed the Varne paper mill on Monday, killing four workers. Crews fought the blaze.",
    ),
    (
        "2022-09-08",
        "Four dead in mill fire",
        "Four workers died when a fire destroyed the paper mill in Varne on Monday. The roof fell in at dusk.",
    ),
    (
        "2022-09-14",
        "Mill owner arrested",
        "Police arrested Ines Toft, the owner of the mill, on Tuesday on suspicion of arson. She denied it.",
    ),
    (
        "2022-09-21",
        "Why the mill matters",
        "The mill has always been the heart of this town. Perhaps we should ask what it is for.",
    ),
    (
        "2022-10-04",
        "Ruling on bail is expected",
        "A ruling on bail for the mill owner is expected on Thursday. Her lawyers are hopeful.",
    ),
    (
        "2022-10-07",
        "Court frees mill owner on bail",
        "A judge released the mill owner Ines Toft on bail on Thursday. She surrendered her passport.",
    ),
    (
        "2022-11-16",
        "Mayor quits over mill",
        "The mayor of Varne, Aldo Renn, resigned on Tuesday over missed inspections of the mill. A vote follows.",
    ),
]


def summary(rows, **options):
    records = [{"date": day, "title": title, "text": text} for day, title, text in rows]
    return tls_assets.summarize(records, "mill", method="editorial", **options)


@pytest.fixture(scope="module")
def mill():
    return summary(MILL)


def test_each_event_is_told_once_on_its_own_day_and_nothing_else_is(mill):
    assert [*map(str, mill)] == ["2022-09-05", "2022-09-13", "2022-10-06", "2022-11-15"]
    assert all("day" not in text for (text,) in mill.values())


@pytest.mark.parametrize(("when", "is_doubtful"), [("two weeks ago", True), ("on 1 December", False)])
def test_a_day_that_is_counted_in_whole_weeks_is_doubtful(when, is_doubtful):
    told = f"The government closed the Varne paper mill {when}, dismissing its 300 workers. Talks failed."
    timeline = summary([*MILL, ("2022-12-15", "Mill stands empty", told)])
    assert timeline.assessments[date(2022, 12, 1)].doubtful is is_doubtful


def test_a_lead_that_says_who_and_why_wins_over_a_short_headline(mill):
    assert mill[date(2022, 9, 13)] == ["Police arrested Ines Toft, the owner of the mill, on suspicion of arson."]


def test_an_entry_cites_every_article_that_reports_it(mill):
    assert {source.title for source in mill.sources[date(2022, 9, 5)]} == {MILL[0][1], MILL[1][1]}
    assert [source.title for source in mill.sources[date(2022, 9, 13)]] == [MILL[2][1]]


def test_an_editor_sees_where_to_look(tls, tmp_path):
    rows = [*MILL, ("2022-12-01", None, "He rejected the offer for the mill. It was too low. Talks go on.")]
    path = tmp_path / "mill.json"
    path.write_text(json.dumps([{"date": day, "title": title, "text": text} for day, title, text in rows]))
    fire, *_, offer = tls("summarize", path, "--format", "json").json
    assert fire["confidence"] > 0.8 > offer["confidence"]
    assert (fire["doubtful"], offer["doubtful"], len(fire["alternatives"])) == (False, True, 2)
    first, *_, last = csv.DictReader(tls("summarize", path, "--format", "csv").out.splitlines(keepends=True))
    assert (first["alternatives"].split("\n"), last["doubtful"]) == (fire["alternatives"], "true")


def test_news_that_names_no_day_joins_the_event_of_the_day_before():
    again = ("2022-09-14", None, "Ines Toft, who owns the mill, has been arrested by police on suspicion of arson.")
    timeline = summary([("2022-09-13", *MILL[2][1:]), again, MILL[6]])
    assert [*map(str, timeline)] == ["2022-09-13", "2022-11-15"]
    assert len(timeline.sources[date(2022, 9, 13)]) == 2


def test_a_like_event_months_later_is_a_new_one():
    lost = "The mill owner Ines Toft lost her appeal against extradition at the {} court on Tuesday."
    rows = [("2023-01-11", None, lost.format("high")), ("2023-06-14", None, lost.format("supreme"))]
    assert [*map(str, summary([*MILL[:3], *rows]))][-2:] == ["2023-01-10", "2023-06-13"]


@pytest.mark.parametrize("when", ["on 28 March that year", "on a Sunday", "on Friday week"])
def test_an_event_whose_day_is_unknown_does_not_take_its_articles(when):
    assert parse(f"A fire destroyed the Varne paper mill {when}.", THURSDAY).is_vague
    assert not parse("A fire destroyed the Varne paper mill on Monday, 5 September.", THURSDAY).is_vague


def test_a_day_in_a_side_clause_does_not_date_the_main_one():
    text = "Police have arrested Ines Toft, whose paper mill burned down on Monday."
    assert list(summary([("2022-09-08", None, text)], dates=3)) == [THURSDAY]


@pytest.mark.parametrize(
    ("sentence", "days"),
    [
        ("Police arrested the owner on Wednesday after the mill burned on Monday.", [7]),
        ("After the mill burned on Monday, police arrested the owner yesterday.", [7]),
        ("The owner, who fled on Monday, was arrested on Wednesday.", [7]),
        ("The owner was arrested, police said on Wednesday.", [7]),
        ("Police said that the owner was arrested on Tuesday.", [6]),
        ("Four workers died when the mill burned on Monday.", [5]),
        ("The owner has been charged over the fire at the mill on 1 September.", []),
        ("The mill has been shut since Monday.", []),
        ("The owner agreed to return on 12 September.", []),
        ("The decision to open the mill on Monday has been called a mistake.", []),
        ("Sept 5 - The mill burns down.", [5]),
    ],
)
def test_the_day_of_a_sentences_own_event(sentence, days):
    assert [as_date(day).day for day in parse(sentence, THURSDAY).days] == days


def test_a_story_that_gave_labels_is_judged_without_them():
    fond, wary = ([[weight, 0]] * 5 for weight in (900, -200))
    members = [{"weights": wary, "left_out": "a b"}, {"weights": fond, "left_out": "c"}]
    stored = {"features": ["mark"], "members": members}
    own, other = (EntryClassifier(stored, marks).chances(["mark"])[0] for marks in (["b", "z"], ["z"]))
    assert own < 0.3 < 0.5 < other


def test_it_is_the_same_with_and_without_a_reference(tls, tmp_path):
    reference = [[str(day), ["Something."]] for day in ("2018-06-16", "2018-06-30", "2018-07-05", "2018-07-18")]
    settings = ("task.dates=6", "task.start=2018-06-16", "task.end=2018-07-18")
    for name, references in (("scored", [reference]), ("unscored", [])):
        write_topic(tmp_path / name / "t", demo_articles(), references)
        tls.add(name, name)
        tls.compute("editorial", *settings, dataset=name)
    query = "SELECT date, text, confidence, doubtful, alternatives FROM timelines WHERE dataset = '{}' ORDER BY date"
    scored, unscored = (tls.sql(query.format(name)) for name in ("scored", "unscored"))
    assert scored == unscored
    assert len(scored) == 6
    for _, text, confidence, doubtful, alternatives in scored:
        assert doubtful == (confidence < 0.8)
        assert text not in alternatives
    assert max(len(row[-1]) for row in scored) == 2


def test_it_finds_the_demos_events(tls):
    tls.add(DEMO)
    tls.compute("editorial")
    assert tls.one("SELECT date_f1 FROM leaderboard") > 0.8
    assert tls.one("SELECT method FROM main_comparison") == "editorial"


def test_a_stray_date_costs_no_memory():
    tracemalloc.start()
    timeline = summary([("1500-01-01", None, "The mill was built."), *MILL])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert date(2022, 9, 5) in timeline
    assert peak < 20e6


DEEDS = [
    ("Fire destroys Varne mill", "A fire destroyed the Varne paper mill {}, killing four workers."),
    ("Crews clear rubble", "Crews cleared the rubble of the mill from the river road {}."),
    ("Town mourns mill workers", "Hundreds of mourners attended a service for the mill workers {}."),
    ("Mill owner arrested", "Police arrested the mill owner Ines Toft {} on suspicion of arson."),
    ("Bishop visits mill", "The bishop of Varne visited the ruins of the mill {}."),
    ("Inspectors tour mill", "Safety inspectors toured the cellars of the mill {}."),
    ("Union holds rally", "The paper union held a rally outside the mill gates {}."),
    ("Mayor resigns", "The mayor of Varne, Aldo Renn, resigned {} over missed inspections of the mill."),
    ("Mill firm bankrupt", "Toft Paper, which ran the mill, filed for bankruptcy {}."),
    ("Pupils raise money", "Pupils at Varne school collected money for the mill families {}."),
    ("Insurer sends assessors", "The insurer Nordia sent three assessors to the mill {}."),
    ("Chimney pulled down", "Engineers pulled down the chimney of the mill {}."),
]
FIRST_DAY = date(2022, 9, 5)


def one_a_day(apart=3):
    days = [FIRST_DAY + timedelta(apart * n) for n in range(len(DEEDS))]
    return [(str(day), title, text.format(f"on {day:%A}")) for day, (title, text) in zip(days, DEEDS, strict=True)]


def test_turning_points_outrank_routine_news_that_is_covered_as_much():
    told = " ".join(text for (text,) in summary(one_a_day(), dates=5).values())
    assert all(word in told for word in ("destroyed", "arrested", "resigned", "bankrupt"))


def test_near_copies_count_once_and_are_all_cited():
    text = "A baker adopted the cat of the mill on Sunday. It had lived in the boiler room for nine years."
    copies = [("2022-09-18", f"Mill cat finds home ({n})", f"{text} Reporting for paper {n}.") for n in range(20)]
    assert summary(one_a_day() + copies, dates=5) == summary(one_a_day() + copies[:1], dates=5)
    assert len(summary(one_a_day() + copies, dates=13).sources[date(2022, 9, 18)]) == 20


def test_articles_of_one_day_give_several_of_its_events():
    (entry,) = summary(one_a_day(apart=0)).values()
    assert len(entry) >= 5
    assert sum("arrested" in text for text in entry) == 1


def test_a_list_that_many_articles_share_is_never_an_entry():
    most_read = "\n\nMost read\n\n1. A storm killed three people at the Keld mill on September 1"
    assert [*summary([(day, title, text + most_read) for day, title, text in one_a_day()[:3]])] == [
        FIRST_DAY + timedelta(n) for n in (0, 3, 6)
    ]


def test_a_live_blog_is_told_by_its_event():
    posts = ["That is all from us.", "Firefighters called off the search of the mill on Tuesday.", "Good morning."]
    blog = "\n".join(f"{20 - n}.10 GMT\n{post}\nUpdated at {20 - n}.40 GMT" for n, post in enumerate(posts))
    timeline = summary([*one_a_day(), ("2022-09-06", "Varne mill fire – as it happened", blog)], dates=13)
    assert timeline[date(2022, 9, 6)] == ["Firefighters called off the search of the mill."]


def test_headlines_that_are_sentences_are_dated_like_any_other():
    rows = [(day, text, None) for day, _, text in one_a_day()[:4]]
    assert [*summary(rows)] == [FIRST_DAY + timedelta(n) for n in (0, 3, 6, 9)]


def test_headlines_of_one_day_are_parted_by_full_stops():
    (entry,) = summary([(day, title, None) for day, title, _ in one_a_day(apart=0)]).values()
    assert len(entry) > 1
    assert all(text.endswith(".") for text in entry)


def test_a_description_that_is_cut_off_yields_to_its_headline():
    timeline = summary(
        [("2022-09-05", "Fire destroys Varne mill", "A fire destroyed the mill on Monday, the fire bri")]
    )
    assert timeline == {FIRST_DAY: ["Fire destroys Varne mill"]}


def test_articles_that_tell_no_event_still_give_a_doubtful_entry():
    timeline = tls_assets.summarize([{"date": "2022-09-05", "text": "A one."}])
    assert timeline.assessments[FIRST_DAY].doubtful


@pytest.mark.parametrize(
    "caption",
    [
        "In this aerial photo taken on Tuesday, fire destroys the Varne mill.",
        "The burnt roof of the mill is seen in Varne on Tuesday.",
        "Photo: Mayor Aldo Renn laid a wreath at the mill on Tuesday.",
        "Mayor Aldo Renn, left, laid a wreath at the mill on Tuesday.",
        "Mayor Aldo Renn laid a wreath at the mill on Tuesday and",
    ],
)
def test_a_caption_or_a_fragment_is_never_an_entry(caption):
    timeline = summary([("2022-09-06", None, f"The mill has always mattered to Varne.\n\n{caption}"), *MILL])
    assert date(2022, 9, 6) not in timeline


def test_in_another_language_a_credit_or_a_note_is_no_entry():
    text = "{}\n\nDie Feuerwehr hat den Brand in der alten Mühle nach zwei Tagen gelöscht."
    for first_line in ("Foto: Ines Toft", "(neu: Reaktion des Bürgermeisters)"):
        timeline = tls_assets.summarize([{"date": "2022-09-05", "text": text.format(first_line)}], language="de")
        assert timeline == {FIRST_DAY: [text.split("\n")[-1]]}


def test_a_follow_up_keeps_its_own_day():
    text = (
        "Investigators are examining a mill that burned on Tuesday. The mill burned at 6:40 a.m. Tuesday, police said."
    )
    headline = "Investigators blame faulty boiler for deadly Varne mill fire"
    assert summary([("2022-09-08", headline, text)]) == {THURSDAY: [headline]}


def test_a_weekday_ahead_does_not_date_the_news():
    text = "The decision to let the mill team face Keld in the regatta on Friday has been called a grave mistake."
    assert [*summary([("2022-09-05", "Mill team cleared", text)])] == [FIRST_DAY]


def test_other_languages_are_dated_by_the_days_that_they_name():
    rows = [
        (
            "2021-07-16",
            "Flut im Tal",
            "Eine Flut hat am 14. Juli die Mühle im Tal zerstört und viele Häuser überschwemmt.",
        ),
        ("2021-08-05", "Bürgermeister geht", "Der Bürgermeister ist nach heftiger Kritik der Bürger zurückgetreten."),
    ]
    records = [{"date": day, "title": title, "text": text} for day, title, text in rows]
    assert [*map(str, tls_assets.summarize(records, language="de"))] == ["2021-07-14", "2021-08-05"]


def test_the_pool_is_a_relation_that_does_not_depend_on_l_or_k(tls):
    tls.add(DEMO)
    tls.compute("editorial", "judge.enabled=false", "task.dates=3")
    pool = tls.sql("SELECT rank, date, text FROM events ORDER BY rank")
    assert [rank for rank, *_ in pool] == [*range(1, len(pool) + 1)]
    assert len(pool) > len({day for _, day, _ in pool}) > 3
    told = "SELECT date, text FROM {} ORDER BY ALL"
    assert tls.sql(told.format("events WHERE chosen")) == tls.sql(told.format("timelines"))
    tallies = tls.compute("editorial", "judge.enabled=false", "task.dates=5", "task.sentences=2")
    assert tallies["clusters"]["computed"] == 0
    assert tls.one("SELECT count(DISTINCT date) FROM events WHERE chosen") == 5


def test_a_long_entry_is_doubtful_only_for_a_weak_sentence(tls):
    tls.add(DEMO)
    tls.compute("editorial", "judge.enabled=false", "task.sentences=3")
    assert tls.one("SELECT max(position) FROM timelines") > 0
    assert tls.one("SELECT count(DISTINCT date) FROM timelines WHERE doubtful") <= 3
    assert tls.one("SELECT count(*) FROM timelines WHERE position > 0 AND confidence < 0.8 AND NOT doubtful") > 0


def test_an_entry_on_an_ambiguous_day_is_doubtful():
    timeline = summary([(f"2022-{n:02}-01", title, text.format("at noon")) for n, (title, text) in enumerate(DEEDS, 1)])
    assert all(each.doubtful for each in timeline.assessments.values())
    assert not summary(one_a_day()).assessments[FIRST_DAY].doubtful


def test_a_cutoff_hides_later_articles_from_every_stage(tls, tmp_path):
    write_topic(tmp_path / "all" / "t", demo_articles())
    write_topic(tmp_path / "early" / "t", [each for each in demo_articles() if each["time"][:10] <= "2018-07-06"])
    for name in ("all", "early"):
        tls.add(name, name)
        tls.compute("editorial", "task.cutoff=2018-07-06", dataset=name)
    for relation in ("snippets", "timelines"):
        query = f"SELECT date, text FROM {relation} WHERE dataset = '{{}}' ORDER BY ALL"
        assert tls.sql(query.format("all")) == tls.sql(query.format("early")) != []


def test_the_preset_that_it_replaced_names_it(tls):
    tls.add(DEMO)
    outcome = tls("run", "cascade-extractive")
    assert outcome.code == 2
    assert "editorial" in outcome.err


def test_only_a_story_that_was_trained_on_is_flagged_as_tuned_on(tls, tmp_path, shared):
    for topic in ("h1n1", "mj"):
        write_topic(tmp_path / "d" / topic, [("2009-06-26", "Doctors confirmed a death on Thursday.")], [], ["death"])
        references = (shared / "t17" / topic / "timelines.jsonl").read_bytes()
        (tmp_path / "d" / topic / "timelines.jsonl").write_bytes(references)
    tls.add("d")
    for topic in ("h1n1", "mj"):
        tls.compute("editorial", name=topic, topics=[topic])
    assert tls.sql("SELECT experiment FROM leaderboard WHERE flags LIKE '%tuned on this data%'") == [("h1n1",)]
