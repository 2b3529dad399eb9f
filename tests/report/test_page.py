"""The report in a browser, at the width of a desk and of a phone."""

from datetime import date, timedelta

import pytest
from scripted import write_topic

pytestmark = pytest.mark.ui

COVERED_DOTS = """dots => dots.filter(dot => {
    const { x, y, width, height } = dot.getBoundingClientRect();
    return [0.2, 0.5, 0.8].some(at => document.elementFromPoint(x + at * width, y + height / 2) !== dot);
}).length"""
FOCUS_IS_UNDER_THE_HEADER = """document.activeElement.getBoundingClientRect().top
    < document.querySelector('.story[open] > summary').getBoundingClientRect().bottom"""
CUT_CELLS = "cells => cells.filter(cell => cell.getBoundingClientRect().right > innerWidth).length"


def test_the_report_in_a_browser(tls, server, tmp_path, browser):
    # A busy month and a late day, which crowds the month's dots together.
    days = [str(date(2018, 7, 1) + timedelta(n)) for n in (*range(30), 400)]
    events = [(day, f"Rescuers reach chamber {n} of the cave.") for n, day in enumerate(days)]
    for topic in ("first", "second"):
        write_topic(tmp_path / "d" / topic, events, [[[day, [text]] for day, text in events]])
    tls.add("d")
    tls.compute("pubcount", name="pubcount")
    for n in (0.5, 1):
        name = f"e[generator.base_url={server.url},judge.base_url={server.url},selection.n={n}]"
        tls.compute(server.experiment(tmp_path / "e.toml"), f"selection.n={n}", name=name)
    assert tls("report").code == 0
    for width in (1200, 360):
        read(browser.new_page(viewport={"width": width, "height": 800}), (tmp_path / "report.html").as_uri(), days)


def read(page, address, days):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)

    assert page.get_by_role("rowheader", name="e (n=0.5)").first.bounding_box()["y"] < 800
    assert page.locator("td").evaluate_all(CUT_CELLS) == 0
    for title in ("Leaderboard", "Scores and significance", "The n sweep", "Cost"):
        assert page.get_by_role("heading", name=title).is_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="LaTeX").first.click()
    assert download.value.suggested_filename == "d-leaderboard.tex"
    assert r"\begin{tabular}" in download.value.path().read_text()

    page.get_by_role("link", name="second").click()
    page.get_by_text("second by pubcount").filter(visible=True).first.click()
    story = page.locator(".story[open]")
    dots = story.locator("svg a > *").filter(visible=True)
    story.locator("figure").first.evaluate("figure => figure.scrollIntoView({block: 'center'})")
    assert (dots.count(), dots.evaluate_all(COVERED_DOTS)) == (len(days), 0)

    entries = story.locator(".entries details")
    sources = [entries.nth(n).locator("blockquote").first for n in (0, 1, 12)]
    assert not any(each.is_visible() for each in sources)
    entries.nth(0).locator("summary").click()
    entries.nth(1).locator("summary").focus()
    page.keyboard.press("Enter")
    dots.nth(12).click()
    for each in sources:
        each.wait_for(state="visible", timeout=5000)
    entries.last.locator("summary").focus()
    for _ in days[1:]:
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(FOCUS_IS_UNDER_THE_HEADER) is False
    story.get_by_text("Beside the reference").click()
    assert story.locator(".pair").last.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert (requests, errors) == ([address], [])
