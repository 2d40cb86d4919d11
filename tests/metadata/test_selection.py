"""Which rows a condition keeps."""

import pytest

from topiccli.config.conditions import one_after_another, read_conditions
from topiccli.errors import InputError
from topiccli.metadata.selection import kept_rows


def kept(cells, *where, column="x"):
    rows = [(f"r{number}", {column: cell}) for number, cell in enumerate(cells)]
    is_kept = kept_rows(read_conditions(list(where)), rows)
    return [cell for cell, keeps in zip(cells, is_kept, strict=True) if keeps]


DAYS = ["2019", "2024-02-29", "March 1, 2024", "2024-03-31 23:10", "2024-04-01", "2024", "NA"]


@pytest.mark.parametrize(
    ("cells", "where", "expected"),
    [
        (["North", " NORTH", "south", ""], ["X = north"], ["North", " NORTH"]),
        (["North", "south", ""], ["x!='north'"], ["south", ""]),
        (["a", "b", "c"], ["x=a", "x==c"], ["a", "c"]),
        (["a", "b", "c"], ["x!=a", "x!=c"], ["b"]),
        (["a", "NA", "", "null"], ["x="], ["NA", "", "null"]),
        (["a", "NA", ""], ["x!=NA"], ["a"]),
        (["EU", "NA", ""], ["x=NA"], ["NA"]),
        (["<18", "18-30"], ["x=<18"], ["<18"]),
        (["北京", "上海"], ["x＝北京"], ["北京"]),
        (["e\u0301", "e"], ["x=é"], ["e\u0301"]),
        (["__import__('os')", "b"], ["x=__import__('os')"], ["__import__('os')"]),
        (["9", "10", "-", "100", "NA"], ["x>=10"], ["10", "100"]),
        (["9", "10", "-", "100"], ["x>9", "x<1e2"], ["10"]),
        (["3.0", "3", "30", ""], ["x=3"], ["3.0", "3"]),
        (["4.50", "4"], ["x=4.5"], ["4.50"]),
        (["1234567890123456789", "1234567890123456788"], ["x>1234567890123456788"], None),
        (["1999", "2020", "2021"], ["x>=2020"], ["2020", "2021"]),
        (["1999", "1989", "2000"], ["x=1990s"], ["1999"]),
        (DAYS, ["x<2024-03"], DAYS[:2]),
        (DAYS, ["x<=2024-03"], DAYS[:4]),
        (DAYS, ["x=2024-03"], DAYS[2:4]),
        (DAYS, ["x>2024-Q1"], ["2024-04-01"]),
        (DAYS, ["x>=2024"], DAYS[1:6]),
        (["31/01/2024", "01/02/2024"], ["x>=2024-02"], ["01/02/2024"]),
        (["01/31/2024", "01/02/2024", "02/01/2024"], ["x>=02/01/2024"], ["02/01/2024"]),
        (["01/02/2023", "03/04/2024"], ["x>=2024"], ["03/04/2024"]),
        (["20231231", "20240101"], ["x<2024"], ["20231231"]),
        (["1700000000", "1710000000"], ["x>=2024-01"], ["1710000000"]),
        (["2024年3月5日", "2024年11月2日"], ["x<2024年10月"], ["2024年3月5日"]),
        (["a", "b"], ["ID=r1"], ["b"]),
    ],
)
def test_the_rows_that_are_kept(cells, where, expected):
    assert kept(cells, *where) == (expected or cells[:1])


def test_unix_times_are_dates_where_the_name_says_so():
    times = ["1700000000", "1710000000"]
    assert kept(times, "created<2024", column="created") == times[:1]
    assert kept(times, "created>1705000000", column="created") == times[1:]


@pytest.mark.parametrize(
    ("cells", "where", "cause"),
    [
        (["a"], ["y=a"], "the column 'y', which the documents lack. They have 'id', 'x'"),
        (["a", "b", "b"], ["x=c"], "none of 3 documents. None meets “x=c”: 'x' has 'b', 'a'"),
        (["9", "10"], ["x>10"], "runs from 9 to 10"),
        (["1", "3"], ["x>1", "x<3"], "none meets them all"),
        (["a"], ["x=a and y=b"], "its own where"),
        (["a"], ["x>a"], "only numbers and dates have an order"),
        (["1"], ["x>many"], "is no number"),
        (DAYS, ["x>spring"], "is no date"),
        (DAYS, ["x>2024-03-01 10:30"], "by the hour"),
        (["01/02/2024", "03/04/2024"], ["x>=2024-02"], "day or the month"),
        (["2024-03-20", "2024-05-01"], ["x>=03/04/2024"], "day or the month"),
    ],
)
def test_a_refusal_names_the_cause(cells, where, cause):
    with pytest.raises(InputError) as refusal:
        kept(cells, *where)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("text", ["year", "=3", "!=3", "a" * 3000 + "=1"])
def test_what_is_no_condition(text):
    with pytest.raises(ValueError, match="year>=2020"):
        read_conditions(text)


def test_a_slip_that_still_keeps_rows_is_told(caplog):
    kept(["a", "b"], "x!=c")
    kept(["1", "5 stars"], "x<3")
    assert "No document has “c”" in caplog.text
    assert "1 document whose value cannot be compared, such as “5 stars”" in caplog.text


def test_choices_among_choices_are_not_added_up():
    assert one_after_another(["x=a", "x=b", "y>1"], ["X=a"]) == ("y>1", "X=a")
