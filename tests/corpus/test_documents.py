"""Files that are one article each, alone or in a folder or a zip: Word files, saved pages and PDFs."""

import struct
import tracemalloc
from collections import Counter
from datetime import date

import pytest
from ferry import FILLER, PAGE, STORY, as_pdf, read, saved, typeset, zipped
from messages import logged_warnings, warns

from tls_assets import InputError
from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.readers.records import Reading

pytestmark = pytest.mark.usefixtures("no_stray_warnings")

DAY, TITLE, LEAD, REST = STORY[0]
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def run(text):
    return f'<r><t xml:space="preserve">{text}</t></r>'


def word_file(*paragraphs, links=""):
    body = "".join(f"<p>{each if '<' in each else run(each)}</p>" for each in paragraphs)
    document = f'<document xmlns="{WORD}"><body>{body}</body></document>'
    return zipped({"word/document.xml": document, "word/_rels/document.xml.rels": f"<all>{links}</all>"})


@pytest.mark.parametrize(
    "middle",
    [
        f"<ins>{run('not ')}</ins>",
        f"<del><r><delText>indeed </delText></r></del><moveTo>{run('not ')}</moveTo>",
        f"<moveFrom>{run('soon ')}</moveFrom><smartTag>{run('not ')}</smartTag>",
        f"<sdt><sdtContent>{run('not ')}</sdtContent></sdt>",
        f"<r><rPr><vanish/></rPr><t>surely </t></r><fldSimple>{run('not ')}</fldSimple>",
        f"<r><rPr><strike/></rPr><t>surely </t></r><pPr><rPr><del/></rPr></pPr></p><p>{run('not ')}",
        f"<sdt><sdtPr><showingPlcHdr/></sdtPr>{run('Click here')}</sdt>{run('not ')}",
    ],
)
def test_a_word_file_reads_as_if_its_changes_were_accepted(tmp_path, middle):
    content = word_file("Minister stays", "Date: 2021-05-03", run("She did ") + middle + run("resign."))
    assert read(saved(tmp_path, "a.docx", content)) == [(DAY, "Minister stays", "She did not resign.")]


@pytest.mark.parametrize("gone", [r"{\deleted\revauthdel1 indeed }", r"\deleted indeed \deleted0 ", r"{\v surely }"])
def test_deleted_text_in_rtf_is_left_out(tmp_path, gone):
    content = r"{\rtf1 Minister stays\par 3 May 2021\par She did " + gone + r"{\revised not }resign.}"
    assert read(saved(tmp_path, "a.rtf", content))[0][2] == "She did not resign."


def test_a_linked_headline_gives_the_address_however_many_sources_follow(tmp_path):
    head = [f'<hyperlink id="a">{run(TITLE)}</hyperlink>', "Blogwire", "Harbour Notes", "May 3, 2021 Monday"]
    cover = ["Job Number: 1", "Documents (1)", "Search Terms: ferry", "Narrowed by:", "News"]
    link = '<Relationship Id="a" Target="https://db.example/1"/>'
    path = saved(tmp_path, "a.docx", word_file(*cover, *head, "Body", LEAD, "End of Document", links=link))
    assert read_articles(path, Reading(), Counter()).select("title", "url").rows() == [(TITLE, "https://db.example/1")]


def page(head="", above="", byline=""):
    article = f"<article><h1>{TITLE}</h1>{byline}<p>{LEAD}</p><p>{FILLER}</p></article>"
    return f"<html><head><title>{TITLE}</title>{head}</head><body>{above}{article}</body></html>"


LINKED_DATA = '<script type="application/ld+json">[%s]</script>'
MODIFIED = '<meta property="article:modified_time" content="2022-11-20T10:00:00Z">'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", page(MODIFIED, byline="<p>By Ann Lee, May 3, 2021</p>")),
        ("a.html", page(byline="<p>Updated June 9, 2021</p><p>Published 3 May 2021</p>")),
        ("a.html", page(MODIFIED, byline='<time datetime="2021-05-03T09:00:00Z">Two hours ago</time>')),
        ("a.html", page(MODIFIED + '<script type="application/ld+json">{"datePublished": "2021-05-03"}</script>')),
        ("a.html", page(MODIFIED + '<link rel="canonical" href="https://a.example/2021/05/03/ferry">')),
        (
            "a.html",
            page(MODIFIED + '<meta name="republished" content="2022-01-09"><meta name="pubdate" content="20210503">'),
        ),
        (
            "a.html",
            page(LINKED_DATA % '{"@type": "WebSite", "datePublished": "2009-01-05"}, {"datePublished": "2021-05-03"}'),
        ),
        ("a.html", "<!-- saved from url=(0034)https://a.example/2021/05/03/ferry -->" + page(MODIFIED)),
        ("2021-05-03.html", page(byline="<div class='wp-caption'><p>The ferry left port on May 5, 2019.</p></div>")),
        ("a.md", f"---\ntitle: {TITLE}\ncreated: 2022-01-09\npublished: 2021-05-03\n---\n{LEAD} {FILLER}"),
        ("a.txt", "Home\nNews\nSport\n" * 3 + f"{TITLE}\nPublished 3 May 2021\n\n{LEAD} {FILLER}"),
        ("a.txt", f"02.07.21, 09:31 {TITLE}\n{TITLE}\n3 May 2021\n\n{LEAD} {FILLER}"),
        ("2022-01-09.html", page(byline="<p>Montag, 3. Mai 2021</p>")),
        ("2021-05-03.html", page(MODIFIED)),
        ("2021-05-03.html", page('<meta itemprop="copyrightYear" content="2026">')),
        ("3 May 2021.html", page(above='<header><span class="date">Friday, July 2, 2021</span></header>')),
        ("a.html", page(byline="<p>By Ann Lee and Bo Wu, staff writers, on May 3, 2021 at 3:04 p.m.</p>")),
        ("a.html", page().replace("</article>", "<footer>Posted on May 3, 2021</footer></article>")),
        (
            "a.html",
            page(byline="<p>3 May 2021</p>") + "<article><h1><a href=b>Mill burns</a></h1>9 June 2021</article>",
        ),
        ("a.txt", f"7/2/21, 9:31 AM {TITLE}\n{TITLE}\nPublished May 3, 2021\n\n{LEAD} {FILLER}\nhttps://a.example 1/1"),
        ("a.txt", f"{TITLE}\nUpdated June 9, 2021\nBy Ann Lee | May 3, 2021\n\n{LEAD} {FILLER}"),
    ],
    ids=lambda value: value[:16],
)
def test_a_stated_day_or_the_files_name_beats_a_guess(tmp_path, name, content):
    assert read(saved(tmp_path, name, content)) == [(DAY, TITLE, f"{LEAD} {FILLER.strip()}")]


def test_a_dateline_dates_a_file_that_states_no_other_day(tmp_path):
    assert read(saved(tmp_path, "a.txt", f"{TITLE}\n\nSKERRY, May 3, 2021 (Wire) - {LEAD}"))[0][0] == DAY


def test_a_page_loses_its_deleted_and_hidden_words(tmp_path):
    content = page(
        byline="<p>She did <del>indeed</del> <ins>not</ins><b hidden> quite</b> resign from her post on the board.</p>"
    )
    assert "She did not resign" in read(saved(tmp_path, "2021-05-03.html", content))[0][2]


def test_a_page_with_only_a_modified_time_is_doubtful(tmp_path):
    with warns("1 of 1 articles have a doubtful day: dated by the last update"):
        corpus = read_articles(saved(tmp_path, "a.html", page(MODIFIED)), Reading(), Counter())
    assert (corpus["published"][0], corpus["doubtful_day"].null_count()) == (date(2022, 11, 20), 0)


def test_a_sidebar_under_a_heading_is_dropped_once(tmp_path):
    body = f"<article><h1>{{title}}</h1><p>{LEAD}</p></article><div><h2>Follow us</h2><aside></aside></div>"
    assert read(saved(tmp_path, "a.html", (PAGE % body).format(title=TITLE, day=DAY))) == [(DAY, TITLE, LEAD)]


@pytest.mark.parametrize("packed", [False, True], ids=["folder", "zip"])
def test_every_skipped_file_is_named_and_stops_nothing(tmp_path, packed):
    files = {
        "good/2021-05-03.txt": f"{TITLE}\n\n{LEAD}",
        "scan.pdf": as_pdf([]),
        "broken.docx": "no Word file",
        "photo.jpg": b"\xff\xd8",
        "counts.csv": "date,count\n2021-05-03,4\n",
        "undated.txt": f"Tugs come\n\n{REST}",
    }
    for name, content in ({"news.zip": zipped(files)} if packed else files).items():
        saved(tmp_path, name, content)
    with logged_warnings() as said:
        assert read(tmp_path, notes := Counter()) == [(DAY, TITLE, LEAD)]
    assert all(name in " ".join(said) for name in list(files)[1:])
    assert "scan.pdf: has no text" in " ".join(said)
    assert notes["files skipped"] == 4


def test_a_damaged_table_of_articles_stops_its_folder(tmp_path):
    saved(tmp_path, "2021-05-03.txt", LEAD)
    saved(tmp_path, "a.csv", 'date,text\n2021-05-04,"It rained')
    with pytest.raises(InputError, match=r"a\.csv, line 2"):
        read(tmp_path)


def test_a_zip_that_understates_a_size_is_not_unpacked_past_it(tmp_path):
    content = zipped({"a.csv": b" " * 30_000_000}).replace(struct.pack("<I", 30_000_000), struct.pack("<I", 100))
    tracemalloc.start()
    with pytest.raises(InputError, match=r"a\.zip/a\.csv: not a packed file"):
        read(saved(tmp_path, "a.zip", content))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15_000_000


def printed(number, *lines):
    header = [("7/2/21, 9:31 AM", 8, 25, 22), (f"{TITLE} | Sound Post", 8, 250, 22)]
    return [*header, *lines, ("https://post.example/ferry", 8, 25, 776), (f"{number}/2", 8, 570, 776)]


def test_a_printed_page_has_its_articles_day_and_text_without_the_print_marks(tmp_path):
    lead = typeset(LEAD, top=720, width=60)
    first = printed(
        1,
        ("Sound Post", 40, 70, 90),
        ("Friday, July 2, 2021", 9, 70, 120),
        ("Published May 3, 2021", 11, 70, 200),
        ("The ferry lay on the rocks.", 8, 70, 600),
        lead[0],
        (TITLE, 24, 70, 170),
    )
    second = printed(2, *typeset(f"{lead[1][0]}\n{FILLER}", width=60), *typeset("A fire took the mill.", left=480))
    path = saved(tmp_path, "a.pdf", as_pdf(first, second))
    assert read(path) == [(DAY, TITLE, f"{LEAD} {FILLER.strip()}")]
    assert read_articles(path, Reading(), Counter())["url"][0] == "https://post.example/ferry"


def test_a_printed_page_keeps_its_text_under_a_subheading_and_loses_its_teasers(tmp_path):
    text = f"{LEAD}\nMost are safe\n{REST}\nMost read\nMill burns\nA fire took the mill."
    content = as_pdf([(TITLE, 24, 70, 100), ("3 May 2021", 11, 70, 130), *typeset(text, top=160)])
    assert read(saved(tmp_path, "a.pdf", content)) == [(DAY, TITLE, f"{LEAD} {REST}")]


def test_a_labelled_day_above_the_headline_is_stated_and_a_caption_is_no_text(tmp_path):
    body = typeset(f"The ferry lay on the rocks. Photo: Ann Lee.\n{LEAD}", top=160)
    content = as_pdf([("Published: 3 May 2021", 11, 70, 90), (TITLE, 24, 70, 130), *body])
    assert read(saved(tmp_path, "a.pdf", content)) == [(DAY, TITLE, LEAD)]


def test_the_day_of_printing_dates_nothing(tmp_path):
    path = saved(tmp_path, "a.pdf", as_pdf(printed(1, (TITLE, 24, 70, 100), *typeset(LEAD, top=140))))
    with warns(r"a\.pdf: it has no date"), pytest.raises(InputError, match="1 undated"):
        read(path)


@pytest.mark.parametrize("opening", ["The ferry", "A ferry", "After dark the ferry"])
def test_columns_are_read_in_turn_with_their_drop_capital(tmp_path, opening):
    text = f"{opening}{LEAD.removeprefix('The ferry')} {FILLER.strip()}"
    lines = typeset(text[1:].strip(), top=180, width=40)
    left = [(line, size, x + 25 * (n < 2), y) for n, (line, size, x, y) in enumerate(lines[:6])]
    right = typeset(" ".join(line for line, *_ in lines[6:]), top=180, left=330, width=40)
    content = as_pdf([(text[0], 32, 70, 194), (TITLE, 24, 70, 100), ("3 May 2021", 11, 70, 130), *right, *left])
    assert read(saved(tmp_path, "a.pdf", content)) == [(DAY, TITLE, text)]
