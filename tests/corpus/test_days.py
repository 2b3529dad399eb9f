"""The day that a file gives an article or an entry."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest
from ferry import FILLER, PAGE, read
from messages import warns

from tls_assets import InputError, read_timeline
from tls_assets.corpus.days import far_off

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
