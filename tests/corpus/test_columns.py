"""Which of a table's columns are read, how its fields are cleaned, and what is said when it looks misread."""

import json
from collections import Counter
from datetime import date

import pytest
from ferry import NEWS_API, RIGHT, each, read, saved
from messages import logged_warnings, warns

from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.readers.records import Reading

pytestmark = pytest.mark.usefixtures("no_stray_warnings")

DAY, TITLE, TEXT = RIGHT[0]


def first(column, **record):
    return read_articles([{"date": DAY, "title": TITLE} | record], Reading(), Counter())[column][0]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Year,Month,Day", "{day:%Y},{day.month},{day.day}"),
        ("day,month,year", "{day.day},{day:%B},{day:%Y}"),
        ("year,month,date,day", "{day:%Y,%m,%d,%A}"),
        ("year,month,day,date", "2020,1,1,{day}"),
        ("pub_year,pub_month,pub_day", "{day:%Y,%m,%d}"),
        ("Tag,Monat,Jahr", "{day:%d,%m,%Y}"),
        ("Y,M,D", "{day:%Y,%m,%d}"),
        ("year,date", "{day:%Y,%B} {day.day}"),
        ("time,day", "09:30,{day}"),
        ("date,published_at", "2021-07-02,{day}"),
        ("date_added,link", "2021-07-02,https://a.example/{day:%Y}/{day.month}/{day.day}/ferry"),
        ("date_scraped,published", "2021-07-02,{day}"),
        ("Last.seen.date,href", "2021-07-02,/{day:%Y/%m/%d}/ferry/index.html"),
        ("link", "https://a.example/world/{day:%Y/%b/%d}/ferry"),
    ],
)
def test_the_day_is_found_in_its_columns(tmp_path, header, cells):
    rows = each(cells + ',{title},"{lead} {rest}"\n').replace("/May/", "/may/").replace("/Jun/", "/jun/")
    assert read(saved(tmp_path, "a.csv", f"{header},Headline,Text\n{rows}")) == RIGHT


def test_a_column_of_dates_is_known_by_what_it_holds(tmp_path):
    with warns("took the dates from 'Erschienen'"):
        assert (
            read(saved(tmp_path, "a.csv", "Erschienen,Titel,Text\n" + each('{de},{title},"{lead} {rest}"\n'))) == RIGHT
        )


@pytest.mark.parametrize("header", ["Tarih;Başlık;İçerik\n", ""])
def test_a_table_with_unknown_names_or_none_is_read_by_what_it_holds(tmp_path, header):
    path = saved(tmp_path, "a.csv", header + each("{day};{title};{lead} {rest}\n"))
    with logged_warnings() as said:
        assert read(path) == RIGHT
    assert [line.rpartition(" ")[2] for line in said] == ["--date-column", "--title-column", "--text-column"]


@pytest.mark.parametrize(
    "cells",
    [
        {"top_image": "https://a.example/1.jpg", "article_link": "https://a.example/1"},
        {"source_url": "https://a.example", "page": "https://a.example/1"},
        {"link": "Read", "where": "https://a.example/1"},
        {"link": '=HYPERLINK("https://a.example/1","Read")'},
        {"link": "https://mail.example/safe?url=https%3A%2F%2Fa.example%2F1&id=2"},
    ],
)
def test_the_articles_own_address_is_found(cells):
    assert first("url", **cells) == "https://a.example/1"


def test_a_librarys_proxy_stays_in_an_address():
    assert first("url", url=(url := "https://library.example/login?url=https://a.example/1")) == url


def test_a_name_that_closes_many_headlines_is_the_sites():
    assert read([{"date": day, "title": f"{title} - Sound Post", "text": text} for day, title, text in RIGHT]) == RIGHT


@pytest.mark.parametrize(
    "cell",
    [r"Zoë’s boat sank.\nShe swam.", r"Zo\u00eb\u2019s boat sank.\r\nShe swam.", "Zoë’s boat sank._x000D_\nShe swam."],
)
def test_escapes_that_a_scraper_left_are_undone(cell):
    assert first("text", text=cell) == first("text", text=repr(cell.encode())) == "Zoë’s boat sank.\nShe swam."


def test_a_relative_date_counts_from_the_day_of_scraping():
    with warns("doubtful day: counted back from the column 'scraped_at'"):
        assert first("published", date="2 days ago", scraped_at="2021-05-05 12:00") == DAY


def test_short_headlines_are_not_in_the_language_of_another_script():
    titles = ["Паром сел на мель у мыса", "Tugs free Halcyon"]
    corpus = read_articles([{"date": DAY, "title": title} for title in titles], Reading(), Counter())
    assert dict(corpus.select("title", "language").rows()) == {titles[0]: "ru", titles[1]: None}


def test_an_alert_gives_the_articles_own_headline_and_address(tmp_path):
    feed = (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">{TITLE} - Sound Post</title>'
        '<link href="https://www.google.com/url?rct=j&amp;url=https://a.example/1%3Fp%3D2&amp;ct=ga"/>'
        f"<published>{DAY}T12:00:00Z</published></entry></feed>"
    )
    corpus = read_articles(saved(tmp_path, "a.xml", feed), Reading(), Counter())
    assert corpus.select("title", "url").rows() == [(TITLE, "https://a.example/1?p=2")]


@pytest.mark.parametrize(
    ("ending", "kept"), [(" | The Sound Post", False), (" - in pictures", True), (" - Post", True)]
)
def test_only_the_sites_name_is_taken_off_a_headline(ending, kept):
    assert first("title", title=TITLE + ending, url="https://www.soundpost.example/1") == TITLE + ending * kept


def test_garbled_characters_are_mended_in_every_field():
    assert first("title", title="Skerry Headâ€™s ferry") == "Skerry Head’s ferry"
    assert first("text", text="ZoÃ« said so.") == "Zoë said so."


def test_a_description_that_stops_in_a_word_keeps_its_whole_sentences():
    assert first("text", description=TEXT[:60], content=f"{TEXT[:80]}… [+384 chars]") == ""
    cut = [{"date": day, "title": title, "description": text[:110]} for day, title, text in RIGHT]
    assert [text for _, _, text in read(cut)] == [text.partition(". ")[0] + "." for _, _, text in RIGHT]


def test_tab_separated_text_may_open_a_quotation_that_it_never_closes(tmp_path):
    rows = 'date\ttitle\ttext\n2021-05-03\t"We lost all\tIt sank.\n2021-05-04\t"A ""raft"""\tThey said "no"\n'
    assert [row[1:] for row in read(saved(tmp_path, "a.tsv", rows))] == [
        ('"We lost all', "It sank."),
        ('A "raft"', 'They said "no"'),
    ]


@pytest.mark.parametrize(
    "answer",
    [
        {"totalResults": 4312, "articles": NEWS_API},
        {"total_results": "4312", "data": NEWS_API},
        {"response": {"meta": {"hits": 4312}, "docs": NEWS_API}},
        {"hits": {"total": {"value": 4312}, "hits": NEWS_API}},
    ],
)
def test_the_first_page_of_an_answer_is_pointed_out(tmp_path, answer):
    with warns("holds 3 of the 4,312 results"):
        assert read(saved(tmp_path, "a.json", json.dumps(answer))) == RIGHT


@pytest.mark.parametrize(
    ("title", "below", "said"),
    [
        ("The Sound Post", "", "3 of 3 articles have the headline 'The Sound Post'"),
        (None, "\nLoad-Date: July 1, 2021", "3 of 3 texts hold a field such as 'Load-Date:'"),
        (None, "\nTugs come at last\n4 May 2021 | Sound Post\nThey came.", "like several articles"),
        (None, "\nDate: 4 May 2021\nTugs came.\nDate: 5 May 2021\nThey left.", "like several articles"),
    ],
)
def test_a_reading_that_looks_wrong_says_so(title, below, said):
    with warns(f"{said}.*probably misread"):
        read([{"date": day, "title": title or own, "text": text + below} for day, own, text in RIGHT])


def test_a_date_column_that_lags_behind_the_addresses_yields_to_them():
    records = [{"date": "2021-07-02", "text": text, "url": f"https://a.example/{day}-ferry"} for day, _, text in RIGHT]
    with warns("later than the articles' addresses show"):
        assert [day for day, _, _ in read(records)] == [day for day, _, _ in RIGHT]
    assert {day for day, _, _ in read(records, date_column="date")} == {date(2021, 7, 2)}


def test_stamps_of_one_moment_yield_to_the_addresses():
    links = [f"https://a.example/2021/05/0{day}/ferry" for day in (3, 4)]
    with warns("later than the articles' addresses show"):
        found = read([{"date": "2021-05-05 20:55:45.87", "title": link[-8:], "url": link} for link in links])
    assert [day.day for day, _, _ in found] == [3, 4]
