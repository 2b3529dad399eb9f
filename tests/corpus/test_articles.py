"""The same three articles, in every form that people save them."""

import csv
import gzip
import io
import json
import random
import warnings
from collections import Counter
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest
import xlwt
from damage import damaged
from ferry import as_pdf, typeset, zipped

from tls_assets import InputError, date_mentions, limits, read_timeline
from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.benchmarks.timeline_page import read_page
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.story import story
from tls_assets.experiment.loading import specs

ARTICLES = [
    (date(2020, 3, 4), "Café shuts", 'The café shut on Wednesday, and its owner said "never again"; he left.'),
    (date(2020, 3, 13), "Council meets", "The council met for hours – and agreed on a grant of £500."),
    (date(2020, 4, 2), "Doors reopen", "The doors opened again, to a long queue of the town's residents."),
]
HEADER = ("date", "title", "text")
RECORDS = [dict(zip(HEADER, (str(day), *rest), strict=True)) for day, *rest in ARTICLES]


def read(source, notes=None, **reading):
    corpus = read_articles(source, Reading(**reading), Counter() if notes is None else notes)
    return corpus.select("published", "title", "text").rows()


def table(separator=",", header=HEADER, spelling=str, above=()):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([*above, header, *((spelling(d), *r) for d, *r in ARTICLES)])
    return text.getvalue()


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Saved from the archive", date(2020, 5, 1)])
    sheet = book.create_sheet("News")
    for row in (["Press review"], [], ["Published", "Headline", "Body"], ARTICLES[0], [], *ARTICLES[1:]):
        sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def old_workbook(*rows):
    book, saved = xlwt.Workbook(), io.BytesIO()
    book.dates_1904, sheet = True, book.add_sheet("News")
    for n, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(n, column, value, xlwt.easyxf(num_format_str="D-MMM-YY" if isinstance(value, date) else "@"))
    book.save(saved)
    return saved.getvalue()


def parquet():
    pl.DataFrame(ARTICLES, HEADER, orient="row").write_parquet(saved := io.BytesIO())
    return saved.getvalue()


FILES = {
    "plain.csv": table().encode(),
    "semicolons.CSV": table(";").encode("cp1252"),
    "bom.csv": table().encode("utf-8-sig"),
    "excel.txt": table("\t").encode("utf-16"),
    "tabs.tsv.gz": gzip.compress(table("\t").encode()),
    "titled.csv": table(above=[["Press review, spring", "", ""], []]).replace("\r\n", "\r\n,,\r\n").encode(),
    "names.csv": table(header=("Publish_Date", "HEADLINE", "Full Text")).encode(),
    "day-first.csv": table(spelling=lambda day: f"{day:%d/%m/%Y}").encode(),
    "month-first.csv": table(spelling=lambda day: f"{day.month}/{day.day}/{day:%y} 11:30 PM").encode(),
    "spelled.csv": table(spelling=lambda day: f"{day:%a, %d %b %Y} 23:30:00 -0800").encode(),
    "zoned.csv": table(spelling=lambda day: f"{day}T00:30:00+09:00").encode(),
    "serial.csv": table(spelling=lambda day: (day - date(1899, 12, 30)).days).encode(),
    "unix.csv": table(spelling=lambda day: (day - date(1970, 1, 1)).days * 86_400_000).encode(),
    "book.xlsx": workbook(),
    "book.xls": old_workbook(["Press review"], HEADER, *ARTICLES),
    "text.xls": table("\t").encode(),
    "page.xls": (
        "<table><tr><td>" + "<tr><td>".join("<td>".join(map(str, row)) for row in (HEADER, *ARTICLES))
    ).encode(),
    "outside.zip": zipped({"../a.csv": table()}),
    "columns.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}).encode(),
    "packed.zip": zipped({"__MACOSX/._a.csv": "x", "news/a.csv": table()}),
    "list.json": json.dumps(RECORDS[::-1], indent=1).encode(),
    "api.json": json.dumps({"status": "ok", "articles": RECORDS}).encode(),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "frame.parquet": parquet(),
}
DOCUMENTS = {
    "{date} story.txt": "{title}\n\n{text}\n",
    "{n}/story.txt": "Title: {title}\nDate: {date}\n\n{text}",
    "{n}.md": "---\ndate: {date}\n---\n# {title}\n\n{text}\n\n![A picture](a.png)",
    "{n}.html": '<html><head><title>{title}</title><meta property="article:published_time" content="{date}T10:00:00Z">'
    "</head><body><nav>Home | Sport</nav><article><h1>{title}</h1><p>{text}</p></article></body></html>",
}


def write_documents(folder, name):
    for n, record in enumerate(RECORDS):
        path = folder / name.format(n=n, **record)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(DOCUMENTS[name].format(**record))
    return folder


@pytest.mark.parametrize("name", FILES)
def test_a_file_in_any_form(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert read(tmp_path / name) == ARTICLES


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_folder_of_documents(tmp_path, name):
    assert read(write_documents(tmp_path, name)) == ARTICLES


def test_utf_8_in_another_script_is_not_taken_for_windows_text(tmp_path):
    (tmp_path / "a.csv").write_text(table().replace("Council meets", "碑良版浩" * 5))
    assert read(tmp_path / "a.csv")[1][1] == "碑良版浩" * 5


def test_records_and_frames():
    stamped = [each | {"date": datetime.fromisoformat(each["date"])} for each in RECORDS]
    assert read(iter(RECORDS)) == read(pl.DataFrame(stamped)) == ARTICLES


def test_an_ambiguous_date_names_its_place_and_the_flag(tmp_path):
    (path := tmp_path / "a.csv").write_text("when,said\n03/04/2020,It rained.\n")
    with pytest.raises(InputError, match=r"Found: when, said.*--date-column"):
        read(path)
    columns = {"date_column": "When", "text_column": "said"}
    with pytest.raises(InputError, match=r"a\.csv, line 2: '03/04/2020' could be .*--day-first"):
        read(path, **columns)
    assert read(path, day_first=True, **columns)[0][0] == date(2020, 4, 3)
    assert read(path, day_first=False, **columns)[0][0] == date(2020, 3, 4)


def test_what_is_dropped_is_counted():
    notes, odd = Counter(), [{"date": "soon", "text": "a"}, {"text": "b"}, {"date": "2020-01-01", "text": " "}]
    assert read([*RECORDS, RECORDS[0], *odd], notes) == ARTICLES
    assert notes == {
        "repeated articles dropped": 1,
        "empty articles dropped": 1,
        "undated articles dropped (the first: article 5, 'soon')": 2,
    }


def test_keywords_are_whole_words_in_any_case():
    texts = ["COVID-19 spreads.", "The (covid-19) test.", "covid-190", "Anticovid-19", "C++ is out.", "Cxx is out."]
    corpus = read_articles([{"date": "2020-01-01", "text": text} for text in texts], Reading(), Counter())
    assert set(story("a", corpus, ["Covid-19", "c++"], None, Counter()).corpus["text"]) == {*texts[:2], texts[4]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("big.csv", b"x" * 50_001, "is larger than the limit"),
        ("bomb.csv.gz", gzip.compress(b"x" * 50_001), "unpacks to more than"),
        ("long.csv", b"date,text\n2020-01-01," + b"x" * 20_001, "line 2: the article has 20,001 characters"),
        ("deep.json", b"[" * 40 + b"]" * 40, "nested over 32 deep"),
        ("deeper.json", b"[" * 20_000, "nested over 32 deep"),
        (
            "open.csv",
            b'date,text\n2020-01-01,"It rained\n2020-01-02,It stopped\n',
            "line 2: a quotation mark opens a cell",
        ),
        ("shared.xls", old_workbook(HEADER, *[["x" * 10_000]] * 6), "unpacks to more than"),
        ("fake.xlsx", b"PK\3\4date,text", "not a workbook"),
        ("scan.pdf", b"%PDF", "not a PDF"),
        ("old.doc", b"text", "CSV, TSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(limits, "FILE_BYTES", 50_000)
    monkeypatch.setattr(limits, "ARTICLE_CHARACTERS", 20_000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(tmp_path / name)


def test_a_very_long_cell(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n2020-01-01," + "word " * 200_000)
    assert len(read(tmp_path / "a.csv")[0][2]) == 999_999


TIMELINE = [[str(day), [text]] for day, _, text in ARTICLES]
SAMPLES = [
    *((name, content, read) for name, content in FILES.items()),
    *((f"2020-01-01{name[-4:]}", text.format(**RECORDS[0]).encode(), read) for name, text in DOCUMENTS.items()),
    ("timeline.txt", "".join(f"{day}\n{text}\n{'-' * 32}\n" for day, (text,) in TIMELINE).encode(), read_timeline),
    ("timeline.jsonl", json.dumps(TIMELINE).encode(), read_timeline),
    ("timeline.json", json.dumps(dict(TIMELINE)).encode(), read_timeline),
    ("entries.json", json.dumps(RECORDS).encode(), read_timeline),
    ("listed.md", ("# 2020\n" + "".join(f"- **{day}** {text}\n" for day, (text,) in TIMELINE)).encode(), read_timeline),
    ("timeline.html", FILES["page.xls"], read_timeline),
    (
        "slides.json",
        b'{"events": [{"start_date": {"year": 2020, "month": 3}, "text": {"text": "<p>A."}}]}',
        read_timeline,
    ),
    ("2020-01-01.pdf", as_pdf([("Shut", 24, 70, 90), *typeset(ARTICLES[0][2], top=130, width=30)]), read),
    ("timeline.csv", table().encode(), read_timeline),
    (
        "page.txt",
        b"Ann Lee Fast Facts\nJune 3, 2009 - Is sworn in.\nMay 1-4, 2010 - Travels.\n",
        lambda path: read_page(path, Counter()),
    ),
    (
        "experiment.toml",
        b'extends = "datewise"\n[task]\ndates = 5\nend = 2020-01-01\n[sweep]\ntask.sentences = [1, 2]\n'
        b'[variants]\na = { clusters.ranker = "pubcount" }\n[prompts]\njudge = "j.txt"\n',
        lambda path: specs(str(path)),
    ),
    (
        "mentions.txt",
        b"On Monday, 3-5 May 2010, 2010-04-20, three days ago, Feb. 29, last night and 12/31/99.",
        lambda path: date_mentions(path.read_text(errors="replace"), date(2010, 5, 6)),
    ),
]


@pytest.mark.parametrize(("name", "content", "reader"), SAMPLES, ids=[name for name, _, _ in SAMPLES])
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, fuzz_rounds, name, content, reader):
    chance, path = random.Random(name), tmp_path / name
    for _ in range(fuzz_rounds):
        path.write_bytes(data := damaged(content, chance))
        try:
            with warnings.catch_warnings(action="ignore"):
                reader(path)
        except InputError as error:
            assert name in str(error), data
