from datetime import datetime

import numpy as np
import pytest

from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn, groupings_of
from topiccli.metadata.periods import start_of

SPELLINGS = """\
2024-09-25|2024/9/25|2024.09.25|20240925|20240925T101500Z|2024-09|9/2024|2024年9月25日|2024年9月
2024-09-25T23:15:00Z|2024-09-25 10:15:00.123+08:00|2024-09-25T10:15-0500|2024-09-25 10:15:00 UTC
25/09/2024|9/25/2024|25.9.2024|25. 9. 2024|25-09-2024|9/25/24|9/25/2024 3:04 PM|25.09.24
25 September 2024|September 25, 2024|Sept. 25th, 2024|25th of September 2024|Sep 2024|25-SEP-24
25-SEP-2024 15:01:01.79|Wed, 25 Sep 2024 10:00:00 +0000 (GMT)|Wed Sep 25 20:19:24 +0000 2024
Wednesday, September 25, 2024 at 10:00 AM EST|2024 Sep 25|2024-Sep-25|25Sep2024|2024年9月25日 10:15
2024/09/25 3:04:05 PM GMT+8|2024/09/25 3:04:05 pm GMT+5:30|2024/09/25 下午3:04:05 GMT+8
25/Sep/24 3:04 PM|Wed Sep 25 2024 10:00:00 GMT+0800 (China Standard Time)
2024-09-25 10:00 UTC-03:00|45560|45560,5|２０２４－０９－２５|2024年09月25日10:15"""


def periods(*values, period=None, order=None, name="date", most_points=None):
    """The period of each value that has one."""
    column = MetadataColumn(name, list(values), np.arange(len(values)))
    (found,) = groupings_of([column], period, order, most_points)
    return [found.values[code] for code in found.codes if found.period and found.values[code]]


@pytest.mark.parametrize("value", SPELLINGS.replace("\n", "|").split("|"))
def test_usual_spellings(value):
    assert periods(value, period="month") == ["2024-09"]
    assert periods(value, period="year") == ["2024"]


def test_years_may_be_written_as_a_table_with_blanks_saves_them():
    assert periods("2000.0", "2001.0", "", name="year") == ["2000", "2001"]
    assert periods("20.0", "2001.0", name="price") == []


@pytest.mark.parametrize(
    "value",
    ["sport", "007", "3.5", "2024-13-01", "31/02/2024", "May", "Mar 24", "May 3 2024 x", "²"],
)
def test_other_text_is_no_date(value):
    with pytest.raises(InputError, match="do not give a year"):
        periods(value, period="year")


def test_one_telling_date_settles_the_order_of_the_column():
    assert periods("03/04/2024", "25/04/2024") == ["2024-04", "2024-04"]
    assert periods("03/04/2024", "04/25/2024") == ["2024-03", "2024-04"]


def test_ambiguity_is_refused_only_where_it_changes_the_answer():
    with pytest.raises(InputError, match=r"'03/04/2024'.*date_order='dmy' or date_order='mdy'"):
        periods("01/01/2024", "03/04/2024", period="month")
    assert periods("03/04/2024", period="year") == ["2024"]
    assert periods("03/04/2024", order="mdy") == ["2024-03"]
    assert periods("03.04.2024") == ["2024-04"]
    with pytest.raises(InputError, match="'dmy' or date_order='ymd'"):
        periods("24-03-15", period="year")


def test_a_column_of_both_orders_is_refused():
    with pytest.raises(InputError, match="one order"):
        periods("25/04/2024", "04/25/2024")


def test_the_period_suits_the_span():
    assert periods("2022-01-05", "2024-12-05") == ["2022-01", "2024-12"]
    assert periods("2021-01-05", "2024-12-05") == ["2021", "2024"]
    assert periods("2024", "2024-12-05") == ["2024", "2024"]
    assert periods("26-FEB-87", "1 Jan 68") == ["1987", "2068"]


@pytest.mark.parametrize(
    ("values", "most_points", "first"),
    [
        ([str(year) for year in range(1790, 2020)], 60, "1790s"),
        ([str(year) for year in range(1990, 2020)], 60, "1990"),
        ([str(year) for year in range(1990, 2020)], 10, "1990s"),
        ([f"202{year}-{month:02}" for year in range(4) for month in range(1, 13)], 60, "2020-Q1"),
        ([f"2024-03-{day:02}" for day in range(1, 21)], 60, "2024-03-01"),
        ([f"2024-03-01 {hour:02}:10" for hour in range(24)], 10, "2024-03-01 00:00"),
    ],
)
def test_the_period_of_a_chart_gives_enough_points_and_not_too_many(values, most_points, first):
    assert periods(*values, most_points=most_points)[0] == first


@pytest.mark.parametrize("zeros", ["", ".0", "000", "000000", "000000000"])
def test_unix_times_are_dates_by_request_or_by_the_name_of_the_column(zeros):
    values = [f"{seconds}{zeros}" for seconds in (1672617600, 1675296000, -86400)]
    assert periods(*values, period="month", name="x") == ["2023-01", "2023-02", "1969-12"]
    assert periods(*values, name="created_utc") == ["2023", "2023", "1969"]
    assert periods(*values, name="account") == []


def test_serial_days_are_dates_by_request_or_by_the_name_of_the_column():
    assert periods("44939", "44960.75", "2023-03-01") == ["2023-01", "2023-02", "2023-03"]
    assert periods("44939.75", period="hour", name="x") == ["2023-01-13 18:00"]
    for name in ("zip", "candidate", "response_time"):
        assert periods("44939", "44960", name=name) == []


def test_a_column_is_dates_only_if_most_values_are():
    assert periods("2024-01-05", "news", "sport") == []
    assert periods("1200", "4500", "8100") == []
    assert periods("999", "1200", "1500.5") == []
    assert periods("2024-01-05", "2024-02-05", "n/a") == ["2024-01", "2024-02"]


@pytest.mark.parametrize(
    ("period", "name", "start"),
    [
        ("hour", "2024-12-31 15:00", "2024-12-31 15:00"),
        ("day", "2024-12-31", "2024-12-31"),
        ("week", "2025-W01", "2024-12-30"),
        ("month", "2024-12", "2024-12-01"),
        ("quarter", "2024-Q4", "2024-10-01"),
        ("year", "2024", "2024-01-01"),
        ("decade", "2020s", "2020-01-01"),
    ],
)
def test_every_period(period, name, start):
    spellings = ["2024-12-31T15:04:05+08:00", "12/31/2024 3:04 PM", "20241231T150405Z"]
    spellings += ["Dec 31, 2024 at 3:04 p.m.", "2024/12/31 下午3:04"]
    assert periods(*spellings, period=period) == [name] * 5
    assert periods("1735657445", period=period) == [name]
    assert start_of(name) == datetime.fromisoformat(start)


def test_a_date_gives_no_period_that_is_finer_than_itself():
    assert periods("2024-03-05", "2024-03-05 12:30 AM", period="hour") == ["2024-03-05 00:00"]
    with pytest.raises(InputError, match="do not give a week"):
        periods("2024-03", "2024", period="week")
    assert periods("2024-03", "2024", period="quarter") == ["2024-Q1"]
    assert periods("01/02/2024", period="quarter") == ["2024-Q1"]
    with pytest.raises(InputError, match="ambiguous"):
        periods("01/02/2024", period="day")
