"""The day that a file gives an article or an entry."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest
from ferry import FILLER, PAGE, read
from messages import warns

from tls_assets import InputError, read_timeline
from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.days import far_off
from tls_assets.corpus.readers.records import Reading

pytestmark = pytest.mark.usefixtures("no_stray_warnings")


def days(*written, notes=None, **reading):
    records = [{"date": value, "text": f"Report {n}."} for n, value in enumerate(written)]
    return [str(day) for day, _, _ in read(records, notes, **reading)]


@pytest.mark.parametrize(
    ("written", "zone", "day"),
    [
        ("2021-05-04T02:10:00+02:00", None, "2021-05-04"),
        ("2021-05-04T02:10:00Z", "UTC-5", "2021-05-03"),
        ("2021-05-04T02:10:00Z", "-05:00", "2021-05-03"),
        ("2021-05-04T04:30:00Z", "america/new york", "2021-05-04"),
        ("2021-01-04T04:30:00Z", "America/New_York", "2021-01-03"),
        ("2021-05-03 19:00:00+00:00", "GMT+5:30", "2021-05-04"),
        ("Mon, 03 May 2021 22:00:00 EDT", "UTC", "2021-05-04"),
        ("Mon May 03 2021 22:00:00 GMT-0500", "UTC", "2021-05-04"),
        ("05/14/2021, 02:00 AM, +0000 UTC", "UTC-5", "2021-05-13"),
        ("20210504T021000Z", "PDT", "2021-05-03"),
        (1620094200, "UTC-5", "2021-05-03"),
        (datetime(2021, 5, 4, 2, tzinfo=UTC), "UTC-5", "2021-05-03"),
    ],
)
def test_a_time_is_moved_to_the_zone(written, zone, day):
    assert days(written, timezone=zone) == [day]


@pytest.mark.parametrize("written", ["2021-05-04", "2021-05-04 02:10", "2021-05-04T00:00:00Z"])
def test_a_date_with_no_time_or_no_zone_stays_and_is_counted(written):
    assert days(written, notes=(notes := Counter()), timezone="UTC-5") == ["2021-05-04"]
    assert notes == {"dates lack a time or a zone, and are not moved by --timezone": 1}


def test_a_saved_page_is_moved_too(tmp_path):
    (tmp_path / "a.html").write_text((PAGE % f"<p>{FILLER}</p>").format(title="A", day="2021-05-04"))
    assert read(tmp_path, timezone="UTC-5")[0][0] == date(2021, 5, 3)


def test_an_unknown_zone():
    with pytest.raises(InputError, match="--timezone: 'Mars' is no time zone"):
        days("2021-05-04", timezone="Mars")


@pytest.mark.parametrize(
    "written", ["14 juillet 2021", "Mittwoch, 14. Juli 2021", "14 de julio de 2021", "2021年7月14日"]
)
def test_a_month_in_another_language(written):
    assert days(written) == ["2021-07-14"]


def test_two_digit_years_are_not_in_the_future():
    assert days("20-Jul-69", "7/24/69") == ["1969-07-20", "1969-07-24"]


def test_two_digit_years_come_first_where_the_other_order_would_scatter_the_dates():
    with warns("21-05-03 was read with the year first"):
        assert days("21-05-03 06:00", "21-05-14", "21-06-22") == ["2021-05-03", "2021-05-14", "2021-06-22"]
    assert days("21-05-03", "21-05-14", day_first=True) == ["2003-05-21", "2014-05-21"]
    assert days("28-12-20", "03-01-21", "14-01-21") == ["2020-12-28", "2021-01-03", "2021-01-14"]


def test_dots_alone_are_taken_for_day_first_with_a_warning():
    with warns(r"03\.05\.2021 was read with the day first"):
        assert days("03.05.2021") == ["2021-05-03"]
    assert days("03.05.2021", "14.05.2021")[0] == "2021-05-03"
    assert days("03.05.2021", day_first=False) == ["2021-03-05"]


@pytest.mark.parametrize(
    ("offsets", "far"),
    [
        ((0, 3, 8, 16, 28, 3300), [3300]),
        ((-360, 0, 3, 8, 16, 28), [-360]),
        ((-9000, 0, 3, 8, 16, 9000), [-9000, 9000]),
        ((0, 3, 8, 16, 28, 100), []),
        ((0, 400, 900, 1500, 3000), []),
        ((0, 3, 400), []),
        ((-90_000, 0), [-90_000]),
        ((0,), []),
    ],
)
def test_days_far_from_the_rest(offsets, far):
    start = date(2001, 1, 1)
    assert [(day - start).days for day in far_off([start + timedelta(n) for n in offsets])] == far


def test_a_timeline_takes_serial_dates_and_warns_of_a_mistyped_year(tmp_path):
    (path := tmp_path / "a.csv").write_text("date,text\n44319,It sinks.\n0221-05-14,It is raised.\n")
    with warns("check .*0221-05-14"):
        assert list(read_timeline(path)) == [date(221, 5, 14), date(2021, 5, 3)]


@pytest.mark.parametrize(
    "written",
    [
        "14. 7. 2021",
        "2021. 7. 14.",
        "20210714013000",
        "202107140130",
        "2021071401",
        "mer, 14 lug 2021 01:22:40 +0200",
        "mer., 14 juil. 2021 01:22:40 +0200",
        "Mi., 14 Juli 2021 01:22:40 +0200",
        "14 июля 2021 г., 10:15",
        "Updated 5:32 PM EST, Wed July 14, 2021",
        "Published: Jul 14, 2021 10:15 AM IST | Updated: Jul 16, 2021",
        "Wed Jul 14 01:00:00 CET 2021",
        "Updated: July 16, 2021 | Published: July 14, 2021",
        "\u200e14\u200e/\u200e7\u200e/\u200e2021",
        "2021–07–14",
        "44391,5",
        1626255000,
    ],
)
def test_a_date_as_sites_and_programs_write_it(written):
    assert days(written) == ["2021-07-14"]


@pytest.mark.parametrize("zero", ["1970-01-01 00:00:00", "1899-12-30", "1900-01-01"])
def test_a_programs_zero_is_no_date(zero):
    assert days(zero, "2021-07-14") == ["2021-07-14"]


def test_spaces_in_a_date_change_nothing():
    assert days("1. 3. 2021", "4. 3. 2021", "13. 3. 2021") == ["2021-03-01", "2021-03-04", "2021-03-13"]
    assert days("4 / 3 / 2021", day_first=True) == ["2021-03-04"]


def test_a_weekday_that_is_spelled_like_a_month():
    assert days("mar, 02 feb 2021 09:00:00 +0100") == ["2021-02-02"]


def doubts(records, **reading):
    corpus = read_articles(records, Reading(**reading), Counter())
    return [(str(day), bool(doubt)) for day, doubt in corpus.select("published", "doubtful_day").rows()]


def stamped(time, *texts):
    """Articles of Tuesday 4 May 2021 and the days after."""
    return [{"date": f"2021-05-{4 + n:02}T{time}Z", "text": text} for n, text in enumerate(texts)]


def test_weekdays_in_the_texts_show_the_zone():
    evenings = stamped("01:30", "It sank on Monday.", "Tugs came Tuesday night.", "It was raised today.")
    with warns("show the time zone UTC-05:00"):
        assert doubts(evenings) == [("2021-05-03", False), ("2021-05-04", False), ("2021-05-05", False)]
    mornings = stamped("22:30", "It sank on Wednesday.", "Tugs came on Thursday.", "It was raised today.")
    with warns(r"show the time zone UTC\+"):
        assert [day for day, _ in doubts(mornings)] == ["2021-05-05", "2021-05-06", "2021-05-07"]


def test_weekdays_can_show_that_utc_is_right():
    nights = stamped("01:30", "It sank on Tuesday.", "Tugs came on Wednesday.", "It was raised today.")
    assert doubts(nights) == [("2021-05-04", False), ("2021-05-05", False), ("2021-05-06", False)]
    assert (
        doubts(stamped("12:00", "Tugs will come on Wednesday.", "They will leave on Thursday."))[0][0] == "2021-05-04"
    )


def test_times_that_all_lie_within_minutes_are_doubtful():
    with warns("like times of scraping"):
        found = doubts([{"date": f"2021-07-02 09:3{n}", "text": f"Report {n}."} for n in range(5)])
    assert found == [("2021-07-02", True)] * 5


def test_early_hours_in_an_unknown_zone_are_doubtful():
    evenings = stamped("01:30", "It sank today.", "Tugs came tonight.")
    with warns("2 of 2 articles have a doubtful day: .*UTC.*--timezone"):
        assert doubts(evenings) == [("2021-05-04", True), ("2021-05-05", True)]
    assert doubts(evenings, timezone="UTC-5") == [("2021-05-03", False), ("2021-05-04", False)]


@pytest.mark.parametrize(
    ("column", "spelling", "cause"),
    [
        ("date", "2021-0{}-01", "most dates are the first of a month"),
        ("date", "2021-0{}", "only the month"),
        ("scraped_at", "2021-0{}-01", "the column 'scraped_at'|first of a month"),
        ("date_modified", "2021-0{}-09", "the column 'date_modified'"),
        ("date", "01.0{}.2021", "first of a month|is a guess"),
    ],
)
def test_a_day_that_the_file_leaves_open_is_doubtful(column, spelling, cause):
    with warns(f"3 of 3 articles have a doubtful day: .*({cause})"):
        found = doubts([{column: spelling.format(month), "text": f"Report {month}."} for month in (3, 4, 5)])
    assert [(day[:7], doubtful) for day, doubtful in found] == [("2021-03", True), ("2021-04", True), ("2021-05", True)]
