"""The review page in a browser: the work that is done in it, and the file that it saves."""

import re
from pathlib import Path

import polars as pl
import pytest

import tls_assets
from tls_assets.report import review
from tls_assets.report.formats import formatted

pytestmark = pytest.mark.ui

MARKUP = "</script><img src=x onerror=alert(1)>"
ARTICLES = [
    (
        "2021-05-05",
        "Dam bursts",
        "The Varn dam burst on Wednesday, killing at least 31 people. It opened in July 1992.",
    ),
    (
        "2021-05-05",
        "Flood at Orlea",
        "At least 31 people were killed when the Varn dam burst above Orlea on Wednesday.",
    ),
    ("2021-05-08", "Engineer held", f"Police arrested the dam's engineer on Saturday. Her blog says {MARKUP} only."),
    ("2021-05-17", "Governor resigns", "Governor Ilya Petrak resigned on Monday over the dam disaster."),
    (
        "2021-05-25",
        "Farmers march",
        "Farmers began a march for a new dam on Tuesday. Their leader met a judge yesterday.",
    ),
]
COVERED = "document.activeElement.getBoundingClientRect().top < document.querySelector('header').offsetHeight"


@pytest.fixture
def articles(tls):
    pl.DataFrame(ARTICLES, schema=["date", "title", "text"], orient="row").write_csv("dam.csv")
    return "dam.csv"


@pytest.fixture
def opened(browser):
    """Opens a page, and fails the test if any page raises an error or asks for anything but itself."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(20_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def open_page(path, width=1200):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 640})
        page.goto(Path(path).absolute().as_uri())
        page.wait_for_selector(".entry", state="attached")
        return page

    yield open_page
    assert not faults


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def saved(page):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as("saved.json")
    return "saved.json"


def test_a_chronology_is_finished_in_the_page(tls, articles, opened):
    assert tls("summarize", articles, "--dates", 2, "-o", "dam.review.html").code == 0
    page = opened("dam.review.html")
    for words in ("killing|killed", "arrested", "resigned", "began a march"):
        if not page.locator(".entry", has_text=re.compile(words)).count():
            press(page.locator("#finds li", has_text=re.compile(words)), "Add")
    burst, arrest, resigned, march = (
        page.locator(".entry", has_text=f"{day} May 2021").first for day in (5, 8, 17, 25)
    )

    press(burst, "Edit")
    assert "says “Wednesday”" in burst.inner_text()
    press(burst, "Use this sentence")
    burst.get_by_label("Note").fill("Toll from the coroner.")
    burst.get_by_label("A source of your own").fill("Inquest www.coroner.example/7")
    page.keyboard.press("Enter")
    press(arrest, "Edit")
    page.keyboard.insert_text("She confessed. ")
    assert "no source" in arrest.inner_text()
    press(resigned, "Drop")
    press(march, "Drop")
    press(page, "Undo")
    press(march, "Edit")
    march.get_by_label("Date", exact=True).fill("May 2021")
    page.keyboard.press("Enter")
    for query, button in (("judge 24 May", "Add on 24 May 2021"), ("opened", "Add in July 1992")):
        page.get_by_label("Search").fill(query)
        press(page, button)
    page.get_by_label("Search").fill("blog")
    press(page.locator("#finds"), "Engineer held")
    assert MARKUP in page.locator("#reader").inner_text()
    page.close()

    page = opened("dam.review.html")
    page.pdf()
    assert "Inquest. www.coroner.example/7" in page.locator("#paper").text_content()
    opening, month, burst, arrest, meeting = tls_assets.summarize(articles, edits=saved(page)).entries
    assert (str(opening.period), opening.sources[0].sentences) == ("July 1992", ("It opened in July 1992.",))
    assert (str(month.period), month.sources[0].title) == ("May 2021", "Farmers march")
    assert (burst.note, burst.sources[-1].url) == ("Toll from the coroner.", "www.coroner.example/7")
    assert ("She confessed." in arrest.text, arrest.marks) == (True, ["edited by a person", "no source"])
    assert (meeting.text, meeting.sources[0].title) == ("Their leader met a judge.", "Farmers march")

    # The next page holds that work, and suggests nothing that has been decided.
    tls("summarize", articles, "--edits", "saved.json", "-o", "next.review.html")
    page = opened("next.review.html")
    assert page.locator(".entry").count() == 5
    assert not re.search("arrested|resigned|began a march|judge", page.inner_text("#finds"))


def test_a_cascades_page_works_by_keyboard_on_a_phone(tls, articles, server, opened):
    model = ("--model", "scripted", "--base-url", server.url)
    assert tls("summarize", articles, *model, "--dates", 3, "-o", "dam.review.html").code == 0
    page = opened("dam.review.html", width=360)
    assert not {*page.locator("#finds .text").all_text_contents()} & {*page.locator(".entry .text").all_text_contents()}
    assert page.locator("#finds li").count() > 0
    press(page, "Entries 3")
    page.locator(".entry .head").first.focus()
    for key in ("k", "d", "Enter", "ArrowUp", "Enter"):
        page.keyboard.press(key)
        assert page.evaluate(COVERED) is False
    assert "Why this date: an article of" in page.locator(".entry.open").inner_text()
    assert page.locator("#tally").inner_text() == "2 entries · 1 checked · not saved"
    page.keyboard.press("Control+z")
    assert page.locator(".entry").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_changed_source_is_marked_until_a_person_vouches_for_it(tls, articles, opened):
    tls.add(articles)
    tls.compute("editorial")
    tls("export", "e", "-o", "first.review.html")
    tls("import", "--name", "d", "--edits", saved(opened("first.review.html")))
    Path(articles).write_text(Path(articles).read_text().replace("dam disaster.", "dam disaster. He said so himself."))
    tls.compute("editorial")
    tls("export", "e", "-o", "second.review.html")
    page = opened("second.review.html")
    press(page.locator(".entry", has_text="source changed"), "Edit")
    press(page, "It still supports this")
    tls("import", "--name", "d", "--edits", saved(page))
    (entry,) = [each for each in tls("export", "e", "--format", "json").json if each["date"] == "2021-05-17"]
    assert (entry["marks"], [each["sentences"] for each in entry["sources"]]) == ([], [[ARTICLES[3][2]]])


def test_a_page_says_what_it_leaves_out(articles, opened, monkeypatch):
    monkeypatch.setattr(review, "_MOST_BYTES", 150 * len(ARTICLES) + 350)
    Path("cut.html").write_bytes(formatted([tls_assets.summarize(articles)], "review"))
    page = opened("cut.html")
    assert "holds only the start of 2 of the 5 articles" in page.locator("main").inner_text()
    page.get_by_label("Search").fill("Police")
    press(page.locator("#finds"), "Engineer held")
    assert "The rest of this article is left out" in page.locator("#reader").inner_text()
