import numpy as np

from topiccli.metadata.column import MetadataColumn


def column(*values):
    return MetadataColumn("c", list(values), np.array([*range(len(values)), -1])).regrouped(str)


def test_numbers_go_by_size_and_text_by_its_numbers():
    ordered = ["-10", "-2", "0.25", "0.5", "3", "1e3", "ch2", "Ch10", ""]
    found = column(*sorted(ordered))
    assert found.values == ordered
    assert [found.values[code] for code in found.codes[:-1]] == sorted(ordered)
    assert found.codes[-1] == -1


def test_a_column_knows_its_type():
    np.testing.assert_equal(column("2.5", "", "-1").numbers(), [-1, 2.5, np.nan])
    assert column("2.5", "many").numbers() is None
    assert column("north", "south").by_period(None, None) is None
    years = column("2021-05-01", "3 May 2020", "2021-07-09").by_period("year", None)
    assert (years.values, years.codes.tolist()) == (["2020", "2021"], [1, 0, 1, -1])
