"""The chart of a timeline, at any span and with any part missing."""

from datetime import date, timedelta

import pytest
from lxml import etree

from tls_assets.report.charts import coverage

LAST = date(2020, 3, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("days", [0, 1, 9, 45, 59, 200, 700, 1500, 12_000, 300_000])
def test_each_entry_is_a_link_at_any_span(days):
    first = LAST - timedelta(days)
    chart = coverage("$x$ <b>", {LAST: 3}, [(LAST, "#b"), (first, "#a")], {first: LAST, LAST - timedelta(1): None})
    for svg in (chart.svg, chart.wide_svg):
        root = etree.fromstring(svg)
        assert root.xpath("//*[local-name() = 'a']/@*[local-name() = 'href']") == ["#a", "#b"]
        assert "3" in root.itertext()


@pytest.mark.parametrize(("articles", "entries"), [({LAST: 1}, []), ({}, [(LAST, "#a")])])
def test_a_chart_is_the_same_whatever_was_drawn_before(articles, entries):
    before = coverage("t", articles, entries).files
    assert coverage("other", {date(1999, 1, 1): 50}, [(LAST, "#z")], {LAST: LAST}).files != before
    assert coverage("t", articles, entries).files == before
