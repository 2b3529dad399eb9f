"""Files as news databases, feeds, APIs and sites give them."""

import io
import random
import zipfile
import zlib
from collections import Counter
from datetime import date

import openpyxl
import pytest
from damage import damaged
from ferry import EXPORTS, FACTIVA, FILLER, NEWS_API, PAGE, RIGHT, as_docx, as_pdf, each, read, saved, zipped
from messages import logged_warnings, warns

from tls_assets import InputError, limits

pytestmark = pytest.mark.usefixtures("no_stray_warnings")


def documents(folder, suffix, template):
    for n, text in enumerate(each(template, "\0").split("\0")):
        saved(folder, f"{n}{suffix}", as_docx(text) if suffix == ".docx" else text)
    return folder


@pytest.mark.parametrize("name", EXPORTS)
def test_each_article_has_its_own_date_title_and_text(tmp_path, name):
    notes = Counter()
    assert read(saved(tmp_path, name, EXPORTS[name]), notes) == RIGHT
    assert not notes


@pytest.mark.parametrize(
    ("name", "count", "first", "last"),
    [
        ("nexis.TXT", 10, "2010-01-08", "2010-01-11"),
        ("nexis-uni.DOCX", 10, "2019-07-01", "2019-07-04"),
        ("factiva.html", 2, "2011-12-29", "2011-12-29"),
    ],
)
def test_real_layouts(shared, name, count, first, last):
    days, titles, texts = zip(*read(shared / "exports" / name, timezone="UTC"), strict=True)
    assert (len(days), str(days[0]), str(days[-1])) == (count, first, last)
    assert all(titles) and all(texts)
    for field in ("BYLINE", "Length:", "LOAD-DATE", "Load-Date", "Rights Reserved", "Star Edition", "Document TEST"):
        assert field not in " ".join(titles + texts)


@pytest.mark.parametrize(
    "name",
    [
        *("cut-off-content.json", "placeholder-articles.json", "html-in-body.json", "news-please.json"),
        *("many-articles-one-file.txt", "date-then-weekday", "article-inside-aside", "lead-in-teaser", "related-links"),
    ],
)
def test_awkward_files_read_like_the_clean_one(shared, name):
    clean, found = (read(shared / "awkward" / each) for each in ("control.csv", name))
    assert [(day, text[:60]) for day, _, text in found] == [(day, text[:60]) for day, _, text in clean]


def test_a_download_that_broke_off_keeps_its_last_article(tmp_path):
    assert read(saved(tmp_path, "a.txt", FACTIVA[: FACTIVA.rindex("Document")])) == RIGHT


@pytest.mark.parametrize("suffix", [".txt", ".docx"])
@pytest.mark.parametrize("line", ["{us}", "{us} 9:20 AM GMT", "{us}, Late Edition - Final", "{day:%a}, {uk}", "{de}"])
def test_a_date_line_below_the_outlet(tmp_path, suffix, line):
    assert read(documents(tmp_path, suffix, "{title}\n\nThe Sound Post\n" + line + "\n\n{lead}\n\n{rest}")) == RIGHT


@pytest.mark.parametrize(
    "layout",
    [
        "<aside><article><h1>{title}</h1><p>{lead}</p><p>{rest}</p>%s</article></aside><p>We use cookies.</p>",
        '<article><h1>{title}</h1><div class="teaser"><p>{lead}</p></div><div><p>{rest}</p>%s</div></article>',
        "<article><h1>{title}</h1><p>{lead}</p><p>{rest}</p>%s<h3>Aus der Region</h3>"
        '<div><p><a href="/x">Glassworks fire</a> A fire destroyed the glassworks on May 7.</p></div></article>',
        '<article><h1>{title}</h1><p>{lead}</p><h4>Related</h4><ul><li><a href="/x">Glassworks fire</a></li></ul>'
        "<p>{rest}</p>%s<aside><h1>Town</h1><p>A fire destroyed the glassworks on May 7.</p></aside></article>",
    ],
    ids=["in an aside", "lead in a teaser", "teasers below", "teasers within"],
)
def test_a_page_gives_its_article_whole_and_nothing_else(tmp_path, layout):
    folder = documents(tmp_path, ".html", PAGE % (layout % f"<p>{FILLER}</p>"))
    assert read(folder) == [(day, title, f"{text} {FILLER.strip()}") for day, title, text in RIGHT]


def test_a_section_that_opens_with_a_linked_name_is_kept(tmp_path):
    body = (
        f'<article><h1>{{title}}</h1><p>{FILLER}</p><h2>Blame</h2><p><a href="/x">Ann Lee</a> was fined.</p></article>'
    )
    assert "Ann Lee was fined." in read(documents(tmp_path, ".html", PAGE % body))[0][2]


def test_a_body_that_opens_with_a_linked_byline_is_kept(tmp_path):
    body = f'<h2>{{title}}</h2><div><p><a href="/x">Ann Lee</a> Reporter</p><p>{FILLER}</p><p>{{lead}}</p></div>'
    assert "Halcyon ran aground" in read(documents(tmp_path, ".html", PAGE % body))[0][2]


@pytest.mark.parametrize("saved_as", ["iso-8859-2", "utf-8"])
def test_a_page_that_declares_its_encoding(tmp_path, saved_as):
    page = (PAGE % f"<p>Łucja Żak spoke. {FILLER}</p>").format(title="A", day="2021-05-03")
    path = saved(tmp_path, "a.html", page.replace("<head>", '<head><meta charset="iso-8859-2">').encode(saved_as))
    assert read(path)[0][2].startswith("Łucja Żak")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("It sank. Nobody was hu… [+1742 chars]", "It sank."),
        ("It sank. Nobody was hu... [1742 chars]", "It sank."),
        ("It sank. Nobody was hurt. [&#8230;]", "It sank. Nobody was hurt."),
        ("<p>It sank.</p><p>Nobody was … <a href='/'>Continue reading →</a></p>", "It sank."),
        ("It sank. Nobody was...", "It sank."),
        ("It sank. Then\r\nthe… [+9 chars]", "It sank."),
        ("It sank with all… [+9 chars]", ""),
        ("&lt;p&gt;It sank &amp;amp; burned.&lt;/p&gt;", "It sank & burned."),
        ("It [sank](https://a.example) **fast**.", "It sank fast."),
        ("Please enable JavaScript to view this page.", ""),
        ("Subscribe now to continue reading.", ""),
        ("[Removed]", ""),
        ("... said the judge. It sank. Nobody ...", "It sank."),
        ("Ferry news  Sound Post", ""),
        ("Ferry news comes from afar", "Ferry news comes from afar"),
        ("<a href='/'>Ferry news</a>&nbsp;&nbsp;<font>Sound Post</font>", ""),
        (
            "If a <b and c> d, see AT&T or x.example/?a=1&copy=2.",
            "If a <b and c> d, see AT&T or x.example/?a=1&copy=2.",
        ),
        ("Children should read more", "Children should read more"),
    ],
)
def test_markup_cut_off_markers_and_placeholders_are_no_text(text, kept):
    assert read([{"date": "2021-05-03", "title": "Ferry news", "text": text}])[0][2] == kept


def test_placeholders_cuts_and_bare_headlines_are_counted():
    notes, removed = (
        Counter(),
        dict.fromkeys(("title", "content"), "[Removed]") | {"publishedAt": "1970-01-01T00:00:00Z"},
    )
    cut = NEWS_API[0] | {"description": None}
    read(
        [removed, cut, {"publishedAt": "2021-05-04", "title": "Ferry still aground"}, removed | {"title": "Old"}], notes
    )
    assert notes == {
        "placeholder articles dropped": 1,
        "articles are cut off, and only their whole sentences are kept": 1,
        "articles have a headline and no body": 1,
        "undated articles dropped (the first: article 4, '1970-01-01T00:00:00Z')": 1,
    }


def test_a_text_under_an_unknown_name_is_found_by_its_sentences(tmp_path):
    rows = each('{day},{title},The ferry and its crew were...,All rights are reserved by the Post.,"{lead} {rest}"\n')
    with warns("took the text from 'Inhalt'"):
        assert read(saved(tmp_path, "a.csv", "date,title,text,rights,Inhalt\n" + rows)) == RIGHT


def test_a_table_with_no_text_and_no_title_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"column named 'text'.*Found: date, count"):
        read(saved(tmp_path, "a.csv", "date,count\n2021-05-03,4\n"))


def test_xml_that_is_no_feed_is_skipped_in_a_folder_and_refused_alone(tmp_path):
    saved(tmp_path, "a.rss", EXPORTS["feed.rss"])
    other, notes = saved(tmp_path, "map.xml", "<urlset/>"), Counter()
    with warns(r"Skipped .*map\.xml"):
        assert (read(tmp_path, notes), notes) == (RIGHT, {"files skipped": 1})
    with pytest.raises(InputError, match=r"map\.xml: neither RSS nor Atom"):
        read(other)


def test_an_encoding_is_found_unless_it_is_named(tmp_path):
    path = saved(tmp_path, "a.csv", "date,text\n2021-05-03,Паром сел на мель.".encode("cp1251"))
    assert read(path)[0][2] == "Паром сел на мель."
    assert read(path, encoding="koi8-r")[0][2].startswith("оЮПНЛ")
    with pytest.raises(InputError, match=r"a\.csv, line 2: not utf-8 text"):
        read(path, encoding="utf-8")
    with pytest.raises(InputError, match="--encoding: 'rot13' is no encoding"):
        read(path, encoding="rot13")


def test_a_stray_byte_leaves_the_rest_of_a_file_alone(tmp_path):
    text = f"{FILLER}Zoë said that the crew’s café had paid"
    path = saved(tmp_path, "a.csv", f'date,text\n2021-05-03,"{text} '.encode() + b'\xa35."')
    assert read(path)[0][2] == f"{text} £5."


def far_cell():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["date", "text"])
    book.active["XFD1048576"] = "x"
    book.save(data)
    return data.getvalue()


SHARED_TEXT = {
    "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 10_000}</t></si></sst>",
    "xl/worksheets/sheet1.xml": "<sheetData>" + '<row><c t="s"><v>0</v></c></row>' * 200 + "</sheetData>",
}
REPEATED = '<table><table-row number-rows-repeated="999999"><table-cell><p>x</p></table-cell></table-row></table>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("far.xlsx", far_cell(), "row 1,048,576 and column 16,384"),
        ("shared.xlsx", zipped(SHARED_TEXT), "unpacks to more than"),
        ("repeated.ods", zipped({"content.xml": REPEATED}), "unpacks to more than"),
        ("large.docx", zipped({"word/document.xml": "x" * 100_001}), "unpacks to more than"),
        ("tags.docx", zipped({"word/document.xml": "<p/>" * 1001}), "limit of 1,000 tags"),
        ("large.rtf", b"x" * 100_001, "is larger than"),
        ("large.rss", b"x" * 100_001, "is larger than"),
        ("entities.rss", b'<!DOCTYPE a [<!ENTITY b "c">]><rss/>', "defines XML entities"),
        ("bomb.zip", zipped({"a.csv": "x" * 600_000, "b.csv": "x" * 600_000}), "unpacks to more than"),
        ("nested.zip", zipped({"a.zip": zipped({"a.csv": ""})}), "a.zip, and nested archives are not read"),
        ("packed.pdf", b"1 0 obj<<>>stream\n" + zlib.compress(bytes(10_000_001)), "unpacks to more than"),
        ("long.pdf", as_pdf([], [], []), "limit of 2 pages"),
        ("other.zip", b"text", "not a zip file"),
        ("other.xls", b"\xd0\xcf\x11\xe0text", "not a workbook"),
        ("other.docx", zipped({"a.txt": ""}), "not a Word file"),
        ("other.rtf", b"text", "not RTF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_outgrow_memory_is_refused_unread(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000_000)
    monkeypatch.setattr(limits, "MARKUP_BYTES", 100_000)
    monkeypatch.setattr(limits, "TAGS", 1000)
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(saved(tmp_path, name, content))


@pytest.mark.parametrize("name", EXPORTS)
def test_a_damaged_export_is_read_or_refused_by_name(tmp_path, fuzz_rounds, name):
    chance, content = random.Random(name), EXPORTS[name]
    parts = {}
    if name.endswith(".docx"):
        # Damage to the archive itself would only ever fail its checksum.
        archive = zipfile.ZipFile(io.BytesIO(content))
        parts = {part: archive.read(part) for part in archive.namelist()}
        content = parts["word/document.xml"]
    for _ in range(fuzz_rounds // 3):
        data = damaged(content, chance)
        path = saved(tmp_path, name, zipped(parts | {"word/document.xml": data}) if parts else data)
        try:
            with logged_warnings():
                assert all(isinstance(day, date) for day, _, _ in read(path))
        except InputError as error:
            assert name in str(error), data
