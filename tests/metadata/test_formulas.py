from pathlib import Path

import formulaic
import numpy as np
import pandas as pd
import pytest

from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.formulas.coefficients import coefficients_of
from topiccli.metadata.formulas.design import frame_of

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "party": RANDOM.choice(["Green", "Labour", "Tory"], 60),
        "sex": RANDOM.choice(["f", "m"], 60),
        "year": RANDOM.integers(1900, 2000, 60),
        "net pay": RANDOM.lognormal(size=60).round(3),
        "home": RANDOM.choice(["city", "farm"], 60),
    }
)


def matrix(formula, frame=FRAME):
    def column_of(name):
        cells, codes = np.unique(frame[name].astype(str), return_inverse=True)
        return MetadataColumn(name, cells.tolist(), codes)

    found = frame_of(formula, column_of, np.ones(len(frame), bool))
    patterns, places = found.design.patterns(found.columns)
    rows = patterns[places[found.used]][:, ~found.design.is_aliased()]
    return pd.DataFrame(rows, columns=[each.name for each in coefficients_of(found.design)])


@pytest.mark.parametrize(
    "formula",
    [
        "party + bs(year, df=5)",
        "party * sex + party:year",
        "0 + party + sex",
        "(party + sex):year",
        "sex / year + scale(year):party - sex:year",
        "bs(year, df=3, degree=1) * sex + log(`net pay`) + center(`net pay`)",
    ],
)
def test_designs_are_those_of_the_library(formula):
    ours, theirs = matrix(formula), formulaic.model_matrix(formula, FRAME)
    assert list(ours) == list(theirs)
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(float))


def test_of_cells_that_add_up_to_the_intercept_the_last_is_dropped_as_in_r():
    cells = [f"party[{party}]:sex[{sex}]" for party in ("Green", "Labour", "Tory") for sex in "fm"]
    assert list(matrix("party:sex")) == ["Intercept", *cells[:-1]]
    assert list(matrix("0 + party:sex")) == cells


@pytest.mark.parametrize(
    "formula",
    [
        "party:sex",
        "party:sex:home",
        "party + party:sex:home",
        "party:sex + party:home + sex:home",
        "(party + sex):home",
        "year + party:sex:year",
        "party:year + party:sex",
        "0 + party:sex + home",
    ],
)
def test_interactions_have_full_rank_and_lose_nothing(formula):
    frame = pd.concat([FRAME, FRAME.assign(home=FRAME.home.to_numpy()[::-1])])
    ours = matrix(formula, frame).to_numpy()
    every_cell = formulaic.model_matrix(formula, frame, ensure_full_rank=False).to_numpy(float)
    assert np.linalg.matrix_rank(ours) == ours.shape[1] == np.linalg.matrix_rank(every_cell)


def test_the_region_na_is_a_level_but_not_the_reference():
    found = matrix("region", pd.DataFrame({"region": ["NA", "SA", "ZA", "za", "NULL"]}))
    assert list(found) == ["Intercept", "region[T.NA]", "region[T.ZA]"] and len(found) == 4


@pytest.mark.parametrize("level", ["ref='Tory'", "tory", "Treatment('Tory')"])
def test_a_reference_level(level):
    assert list(matrix(f"C(party, {level})")) == ["Intercept", "party[T.Green]", "party[T.Labour]"]


@pytest.mark.parametrize("name", ["class", "`class`"])
def test_a_column_named_like_a_word_of_python(name):
    found = matrix(f"scale({name})", FRAME.rename(columns={"year": "class"}))
    assert list(found["scale(class)"]) == list(matrix("scale(year)")["scale(year)"])


@pytest.mark.parametrize("style", ["${},000", "{}%", "{},5", "1.{} €"])
def test_formatted_numbers_are_not_taken_for_categories(style):
    frame = pd.DataFrame({"pay": [style.format(n) for n in range(100, 111)]})
    with pytest.raises(InputError, match="numbers with signs or commas"):
        matrix("pay", frame)
    assert matrix("C(pay)", frame).shape == (11, 11) and matrix("pay", frame[:4]).shape == (4, 4)


@pytest.mark.parametrize(
    "days",
    [
        ["2023-01-01", "2023-03-15", "2024-01-01"],
        ["01/01/2023", "15/03/2023", "01/01/2024"],
        ["Jan 1, 2023", "March 15, 2023", "1 January 2024"],
        ["20230101", "20230315", "20240101"],
        ["1672531200", "1678838400", "1704067200"],
    ],
)
def test_dates_are_years(days):
    found = matrix("date", pd.DataFrame({"date": [*days, "", "NA"]}))
    assert list(found.date) == pytest.approx([2023, 2023.2, 2024], abs=1e-9)


@pytest.mark.parametrize(
    "call",
    ["open('ran', 'w')", "{open('ran', 'w')}", "log(open('ran', 'w'))", "C(sex, open('ran', 'w'))"],
)
def test_a_formula_runs_no_code(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="not run as code"):
        matrix(f"party + {call}")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("party +", "cannot be read"),
        ("as.factor(year)", r"it takes C\(x"),
        ("share ~ party", "nothing left of ~"),
        ("C(party, ref='Whig')", "no level 'Whig'. It has 'Green', 'Labour', 'Tory'"),
        ("bs(party)", "no numbers or dates: 'Green'"),
        ("bs(year, df=2)", "df must be a whole number, 3 to 50"),
        ("*".join("abcdefghij"), "too large"),
        ("C(year) * C(`net pay`)", "at most 500"),
    ],
)
def test_refusals(formula, message):
    with pytest.raises(InputError, match=message):
        matrix(formula)
