import random
import unicodedata
from datetime import date

import openpyxl
import pytest
from ferry import each, saved
from messages import warns

from tls_assets import InputError, read_timeline

RULE = "-" * 32
EXPECTED = {date(2020, 3, 1): ["Café opens.", "It rains, hard."], date(2020, 3, 25): ["It ends."]}
CLEAN = f"2020-03-01\nCafé opens.\nIt rains, hard.\n{RULE}\n2020-03-25\nIt ends.\n{RULE}\n"
PAIRS = '[["2020-03-01T00:00:00", ["Café opens.", "It rains, hard."]], ["2020-03-25 00:00:00", ["It ends."]]]'


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", CLEAN.encode()),
        ("a.txt", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.txt", CLEAN.encode("utf-16")),
        ("a.txt", CLEAN.encode("cp1252")),
        ("a.txt", "2020-3-25\nIt ends.\n---\n---\n\n[2020-03-01]\nCafé opens.\n\nIt rains, hard.".encode()),
        ("a.txt", CLEAN.replace("2020-03-01", "1 March 2020").replace("2020-03-25", "Mar 25, 2020").encode()),
        ("a.jsonl", PAIRS.encode()),
        ("a.json", f'{{"average": [], "results": [[{{}}, {{}}, {PAIRS}]]}}'.encode()),
        ("a.csv", 'date,text\n2020-03-01,Café opens.\n2020-03-01,"It rains, hard."\n2020-03-25,It ends.'.encode()),
        (
            "a.CSV",
            "My timeline\n\nSummary;DATE\nCafé opens.;01/03/2020\n;\n"
            "It rains, hard.;01/03/2020\nIt ends.;25/03/2020".encode(),
        ),
    ],
)
def test_every_form_reads_alike(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read_timeline(tmp_path / name) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "2020-02-30\nx", "line 1: '2020-02-30' is not a full, valid date"),
        ("a.txt", f"2020-03-01\nx\n{RULE}\n2020-04-31\ny", "line 4: '2020-04-31'"),
        ("a.txt", f"2020-03-01\nx\n{RULE}\nstray", "line 4: expected a date"),
        ("a.txt", "no dates here", "no line holds a date"),
        ("a.csv", "date,text\n03/04/2020,x", "line 2: '03/04/2020' could be day/month"),
        ("a.csv", "date,text\n2020-03-04,one, two", "line 2: more cells"),
        ("a.csv", "x,y\n1,2", "no header"),
        ("a.jsonl", '[]\n[["2020-03-01", [1]]]', "line 2: the entry for 2020-03-01"),
        ("a.jsonl", "[]\n[[", "line 2: not valid JSON"),
    ],
)
def test_bad_files_name_the_place(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_timeline(tmp_path / name)


def test_a_repeated_date_is_counted(tmp_path):
    (tmp_path / "a.txt").write_text(f"2020-03-01\nfirst\n{RULE}\n2020-03-01\nsecond\n{RULE}\n")
    with warns("1 repeated dates"):
        assert read_timeline(tmp_path / "a.txt") == {date(2020, 3, 1): ["second"]}


@pytest.mark.filterwarnings("ignore")
def test_damaged_files_are_read_or_refused(tmp_path):
    chance, refused = random.Random(0), 0
    for _ in range(600):
        name, text = chance.choice([("a.txt", CLEAN), ("a.jsonl", PAIRS), ("a.csv", 'date,text\n2020-03-01,"a b"\n')])
        data = bytearray(text.encode())
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.choice(b'\0\n\r",[]{}-/9 T\xff')
        (tmp_path / name).write_bytes(data)
        try:
            assert all(isinstance(day, date) for day in read_timeline(tmp_path / name))
        except InputError:
            refused += 1
    assert 0 < refused < 600


ROWS = [(day, sentence) for day, sentences in EXPECTED.items() for sentence in sentences]


def rows(template, between="\n"):
    return between.join(template.format(day=day, text=text) for day, text in ROWS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Year,Month,Day,Headline,Text\n" + rows('{day:%Y},{day.month},{day.day},News,"{text}"')),
        ("a.csv", "```csv\ndate,text\n" + rows('{day},"{text}"') + "\n```\n"),
        ("a.txt", f"Here it is:\n\n```json\n{PAIRS}\n```\nAnything else?"),
        ("a.md", "# Ferry\n\n| Date | Event |\n|---|:---|\n" + rows("| {day} | {text} |")),
        ("a.txt", "Timeline:\n" + rows("{day}: {text}")),
        ("a.txt", rows("1. {day:%B %d, %Y} - {text}")),
        ("a.md", rows("- **{day}** {text} (doubtful)\n  - Source: [News (2020-03-26)](https://a.example)")),
        (
            "a.jsonl",
            '{"id": 1, "timeline": [' + rows('{{"time": "{day}T00:00:00+00:00", "summary": "{text}"}}', ",") + "]}",
        ),
        (
            "a.json",
            '{"title": {}, "events": ['
            + rows(
                '{{"start_date": {{"year": "{day:%Y}", "month": {day.month}, "day": {day.day}}}, '
                '"text": {{"headline": "News", "text": "<p>{text}</p>"}}}}',
                ",",
            )
            + "]}",
        ),
        ("a.txt", rows("{day} {text}")),
        ("a.txt", rows("{day}:\xa0{text}", "\n ")),
        ("a.csv", "date,text\n" + rows('{day},"{text}"').replace(" ", "\xa0")),
        ("a.txt", "2020\n" + rows("{day:%B} {day.day}: {text}")),
        ("a.md", "## 1 March 2020\n- Café opens.\n- It rains, hard.\n\n## 25 March 2020\n* It ends."),
        ("a.csv", "Datum;Ereignis\n" + rows("{day:%d.%m.%Y};{text}")),
        ("a.csv", rows('{day},"{text}"')),
        ("a.csv", "date,text,action\n2020-03-02,Gone.,drop\n" + rows('{day},"{text}",')),
        ("a.csv", "Year,Month,Day,Headline,Text,Type\n,,,Café,,title\n" + rows('{day:%Y,%m,%d},News,"<p>{text}</p>",')),
        ("a.html", "<table>" + rows("<tr><td>{day:%d %b %Y}<td>{text}")),
        ("a.json", '{"topic": "x", "answer": [' + rows('{{"start": "{day}", "events": ["{text}"]}}', ",") + "]}"),
        ("a.txt", unicodedata.normalize("NFD", CLEAN)),
    ],
)
def test_the_timelines_that_people_and_models_write(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_timeline(tmp_path / name) == EXPECTED


def test_a_listed_line_without_a_single_date_is_counted(tmp_path):
    (tmp_path / "a.txt").write_text(rows("{day}: {text}") + "\nMarch 26-28, 2020: It drags on.")
    with warns("1 lines that open with no single date skipped"):
        assert read_timeline(tmp_path / "a.txt") == EXPECTED


@pytest.mark.usefixtures("no_stray_warnings")
def test_every_format_that_we_export_is_read_back(tls, tmp_path):
    saved(tmp_path, "news.csv", "date,title,text\n" + each('{day},{title},"{lead} {rest}"\n'))
    names = {"tilse": "a.txt", "text": "b.txt", "markdown": "a.md", "timelinejs": "b.json", "review": "a.review.html"}
    names |= {style: f"a.{style}" for style in ("json", "jsonl", "csv", "html", "docx", "xlsx")}
    for style, name in names.items():
        assert tls("summarize", "news.csv", "--format", style, "-o", name).code == 0
        assert read_timeline(tmp_path / name) == read_timeline(tmp_path / "a.txt"), style
    assert len(read_timeline(tmp_path / "a.txt")) == 3


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["The café"], ["Date", "Event"], *ROWS):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_timeline(tmp_path / "a.xlsx") == EXPECTED


@pytest.mark.parametrize("written", ["July 1992", "1992-07", "07/1992", "Juli 1992"])
@pytest.mark.parametrize(
    ("name", "shape"), [("a.csv", "\ufeffdate,text\n{},x\n1993,y"), ("a.txt", "{}\nx\n---\n1993\ny")]
)
def test_a_month_or_a_year_stands_on_its_first_day(tmp_path, written, name, shape):
    (tmp_path / name).write_text(shape.format(written))
    with warns("1 month-only dates read as the first day"):
        assert read_timeline(tmp_path / name) == {date(1992, 7, 1): ["x"], date(1993, 1, 1): ["y"]}
