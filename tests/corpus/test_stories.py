"""Following a story: its query, its language, and what is warned of."""

import json
from collections import Counter

import pytest
from ferry import RIGHT
from messages import warns

import tls_assets
from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.story import story

FERRY = [{"date": str(day), "title": title, "text": text} for day, title, text in RIGHT]
STORMS = [
    ("2019-09-01", "Hurricane Dorian struck the islands with winds that tore the roofs from most of the houses."),
    ("2019-09-17", "Two hurricanes formed over the ocean, and the governor closed the ports of the state."),
    ("2019-09-25", "The council approved a new library for the town after a long debate."),
]
LATER = [
    ("2019-10-02", "Hurricanes flooded the islands, and the army brought food to the people there."),
    ("2019-10-03", "The cost of Hurricane Dorian rose to three billion dollars, the insurers said."),
    ("2019-10-04", "The library opened."),
]
GERMAN = [
    ("2021-07-15", "Die Flut hat am 14. Juli 2021 im Ahrtal viele Häuser zerstört und mehrere Brücken weggerissen."),
    ("2021-08-10", "Die Regierung hat einen Fonds für jedes Haus beschlossen, der am 15. September 2021 starten soll."),
    ("2021-08-20", "Der Verein hat das Spiel gegen den Meister nach einer starken zweiten Halbzeit gewonnen."),
]
CHINESE = [
    ("2021-05-03", "渡轮周一在海湾搁浅，船上有九十名乘客。"),
    ("2021-05-14", "两艘拖船把渡轮拖回了港口。修理需要一个月。"),
]


def records(rows):
    return [{"date": day, "text": text} for day, text in rows]


def write(path, rows):
    path.write_text(json.dumps(records(rows)))
    return path


def selected(articles, keywords=(), query=None, **reading):
    return story("a", read_articles(articles, Reading(**reading), Counter()), keywords, query, Counter())


def test_a_query_selects_and_guides(tls, tmp_path):
    outcome = tls(
        "summarize", write(tmp_path / "a.json", STORMS), "--query", "hurricane NOT Dorian", "--format", "json"
    )
    assert [entry["date"] for entry in outcome.json] == ["2019-09-17"]
    assert "2 articles that don't match the query left out" in outcome.err


@pytest.mark.parametrize("command", [("summarize",), ("import", "--name", "d")])
def test_a_query_that_finds_nothing_says_why(tls, tmp_path, command):
    outcome = tls(*command, write(tmp_path / "a.json", STORMS), "--query", "hurricane AND Dorain")
    assert outcome.code == 2
    assert "No article holds 'Dorain'. Did you mean 'dorian'?" in outcome.err


def test_a_dataset_keeps_its_query_for_refreshed_and_added_articles(tls, tmp_path):
    def days():
        return [str(day) for (day,) in tls.sql("SELECT published FROM corpus ORDER BY 1")]

    tls_assets.import_dataset(write(tmp_path / "a.json", STORMS[:2]), "d", query="hurricane NOT Dorian")
    write(tmp_path / "a.json", [*STORMS, ("2019-09-28", "A hurricane turned north.")])
    tls.compute("datewise")
    assert days() == ["2019-09-17", "2019-09-28"]
    assert tls("import", write(tmp_path / "b.json", LATER), "--name", "d", "--add").code == 0
    none = tls("import", write(tmp_path / "c.json", LATER[2:]), "--name", "d", "--add")
    assert (none.code, days()) == (0, ["2019-09-17", "2019-09-28", "2019-10-02"])
    assert "No article holds 'hurricane'" in none.out
    assert tls.one("SELECT keywords FROM tasks") == ["hurricane"]


def test_a_query_given_as_a_keyword_is_pointed_out(tls, tmp_path):
    outcome = tls("summarize", write(tmp_path / "a.json", STORMS), "--keywords", "hurricane NOT Dorian")
    assert outcome.code == 2
    assert "Did you mean --query?" in outcome.err


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("library OR hurricane NOT Dorian", r"read as: library OR \(hurricane AND NOT Dorian\)"),
        ("hurricane NOT Dorain", "No article holds 'Dorain'"),
    ],
)
def test_a_query_that_may_be_a_slip_is_warned_of(query, said):
    with warns(said):
        selected(records(STORMS), query=query)


@pytest.mark.parametrize("language", [None, "de-DE"])
def test_german_is_split_and_searched_by_its_own_rules(language):
    corpus = selected(records(GERMAN), query="Haus", language=language).corpus
    assert corpus.select("language", "sentences").rows() == [("de", [text]) for _, text in GERMAN[:2]]


def test_each_article_has_its_own_language():
    more = [GERMAN[0], ("2021-07-16", "渡轮沉没"), ("2021-07-17", "De veerboot is gezonken en de eigenaar is weg.")]
    assert selected([*FERRY, *records(more)]).corpus["language"].to_list() == [None, None, None, "de", "zh", "nl"]


def test_a_chinese_keyword_is_found_inside_a_sentence():
    timeline = tls_assets.summarize(records(CHINESE), "渡轮", language="zh")
    assert list(timeline.values()) == [[CHINESE[0][1]], ["两艘拖船把渡轮拖回了港口。"]]


def test_added_articles_are_read_in_the_dataset_s_language(tls, tmp_path):
    tls("import", write(tmp_path / "a.json", GERMAN[:1]), "--name", "d", "--language", "de")
    tls("import", write(tmp_path / "b.json", GERMAN[1:]), "--name", "d", "--add")
    assert tls.sql("SELECT language, len(sentences) FROM corpus") == [("de", 1)] * 3


@pytest.mark.parametrize("method", [{}, {"method": "datewise"}], ids=["default", "datewise"])
def test_headlines_alone_make_a_timeline(method):
    timeline = tls_assets.summarize([{"date": day, "title": title} for day, title, _ in RIGHT], **method)
    assert [(day, text.rstrip(".")) for day, (text,) in timeline.items()] == [(day, title) for day, title, _ in RIGHT]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ([("2121-05-03", "The crew spoke.")], r"in the future: 2121-05-03 \('The crew spoke.'\)"),
        ([("2012-05-03", "The crew spoke.")], "far from the rest: 2012-05-03"),
        ([(f"2021-05-0{n}", "Our site has changed.") for n in range(1, 5)], "4 of 7 articles have the same text"),
    ],
)
def test_what_looks_wrong_is_warned_of(more, said):
    with warns(said):
        selected([*FERRY, *records(more)])


def test_english_headlines_are_not_taken_for_another_language():
    titles = ["Sultan Qaboos of Oman dies", "Guitarist Eddie Van Halen dies, aged 65", "Bridge 0", "Matovič resigns"]
    assert selected([{"date": "2020-01-10", "title": title} for title in titles]).corpus["language"].null_count() == 4


@pytest.mark.parametrize("titled", [True, False])
def test_a_corrected_article_with_no_address_replaces_its_old_version(tls, tmp_path, titled):
    first = [each if titled else each | {"title": None} for each in FERRY]
    later = [
        first[0] | {"text": first[0]["text"].replace("ninety", "eighty")},
        first[1] | {"text": "The yard is full."},
    ]
    for name, rows, flags in (("a.json", first, ()), ("b.json", later, ("--add",))):
        (tmp_path / name).write_text(json.dumps(rows))
        outcome = tls("import", name, "--name", "d", *flags)
    assert "1 articles replaced by a newer version: '" in outcome.out
    assert sorted(text for (text,) in tls.sql("SELECT text FROM corpus")) == sorted(
        each["text"] for each in (*first[1:], *later)
    )
