from datetime import date

import pytest

from tls_assets.period import Period


@pytest.mark.parametrize(
    ("iso", "first", "last", "shown"),
    [
        ("1992-07-09", date(1992, 7, 9), date(1992, 7, 9), "1992-07-09"),
        ("1992-02", date(1992, 2, 1), date(1992, 2, 29), "February 1992"),
        ("1992", date(1992, 1, 1), date(1992, 12, 31), "1992"),
    ],
)
def test_a_period_is_read_bounded_and_written(iso, first, last, shown):
    period = Period.parse(iso)
    assert (period.first, period.last, str(period), period.isoformat()) == (first, last, shown, iso)


@pytest.mark.parametrize("text", ["", "1992-13", "July", "1992-7", "1992-02-30"])
def test_other_text_is_no_period(text):
    with pytest.raises(ValueError):
        Period.parse(text)


def test_a_period_holds_those_within_it():
    periods = ["1992-07-31", "1992-07", "1992", "1992-08-01"]
    assert [Period.parse(iso) in Period.parse("1992-07") for iso in periods] == [True, True, False, False]


def test_distance_is_to_the_nearer_end():
    days = [date(1992, 6, 29), date(1992, 7, 20), date(1992, 8, 3)]
    assert [Period.parse("1992-07").days_from(day) for day in days] == [2, 0, 3]
