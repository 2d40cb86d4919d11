import numpy as np
import pytest

from topiccli.metadata.column import ColumnType, MetadataColumn
from topiccli.metadata.groups import crossed


def column(*cells):
    """With a last document that has no tokens."""
    distinct, codes = np.unique(cells, return_inverse=True)
    return MetadataColumn("c", distinct.tolist(), np.append(codes, -1))


def groups_of(grouping):
    return [grouping.values[code] for code in grouping.codes[:-1]]


def test_numbers_go_by_size_and_text_by_its_numbers():
    ordered = ["-10", "-2", "0.25", "0.5", "3", "1e3", "ch2", "Ch10", ""]
    found = column(*sorted(ordered)).groups
    assert found.values == ordered
    assert groups_of(found) == sorted(ordered)
    assert found.codes[-1] == -1


def test_a_column_knows_its_type():
    amounts = column("2.5", "", "-1", "NA", "?")
    assert amounts.type is ColumnType.NUMBERS
    np.testing.assert_equal(amounts.numbers, [-1, 2.5, np.nan, np.nan])
    assert column("2.5", "many").type is ColumnType.CATEGORIES
    dates = column("2021-05-01", "3 May 2020", "2021-07-09", "n/a", "NA", "-")
    assert dates.type is ColumnType.DATES
    assert groups_of(dates.by_period("year", None)) == ["2021", "2020", "2021", "", "", ""]


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["EU", "NA", "Asia", "N/A"], ["EU", "NA", "Asia", ""]),
        (["Whig", "NA", "None", "Nan", "NaN"], ["Whig", "", "None", "Nan", ""]),
        (["TRUE", "FALSE", "NA"], ["TRUE", "FALSE", ""]),
        (["1", "1.0", "1", "NA", "007", "7"], ["1", "1", "1", "", "007", "7"]),
        (["North", "NORTH", "North", "south"], ["North", "North", "North", "south"]),
    ],
)
def test_spellings_join_and_marks_are_missing_unless_they_are_codes(cells, groups):
    assert groups_of(column(*cells).groups) == groups


def test_ranges_and_combinations():
    ages = column(*map(str, range(6)), "?").groups
    assert groups_of(ages.in_ranges(2)) == ["0 to 2"] * 3 + ["3 to 5"] * 3 + [""]
    assert column("1000001", "1000002").groups.in_ranges().values == ["1000001", "1000002"]
    keys, codes = crossed([column(*"aba").groups, column(*"yxx").groups])
    assert (keys, codes.tolist()) == ([("a", "x"), ("a", "y"), ("b", "x")], [1, 2, 0, -1])
