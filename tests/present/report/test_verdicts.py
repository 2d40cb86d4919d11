"""The page's verdicts against those of `effects`, and its thin and missing periods."""

import sys
from itertools import combinations

import numpy as np
import pytest

from benchmarks.verdicts import SHAPES, with_columns
from tests.handmade import topics_of, write_model
from topiccli.analysis.effects.courses import Shape
from topiccli.analysis.effects.estimates import effects
from topiccli.analysis.effects.verdicts import verdict_of
from topiccli.metadata.periods import follows_on
from topiccli.present.report import charts
from topiccli.present.report.columns import charted_columns
from topiccli.present.report.privacy import Privacy

pytestmark = pytest.mark.slow


YEARS = np.arange(800) % 40
HUMP = 0  # the topic that rises and falls over those years


@pytest.fixture(scope="module")
def charted(tmp_path_factory):
    """Give a model of planted shares these columns, and return it with its charts."""
    means = np.ones((len(YEARS), 6))
    means[:, HUMP] = 0.3 + 3 * SHAPES[Shape.HUMP](YEARS / 39)
    random = np.random.default_rng(0)
    documents = [(f"d{n}", 200, random.dirichlet(3 * own)) for n, own in enumerate(means)]
    topics = topics_of(*({f"w{topic}": 900, "said": 100} for topic in range(6)))
    planted = write_model(tmp_path_factory.mktemp("hump") / "m", topics, documents)
    planted = with_columns(planted, {"x": YEARS})
    effects(planted, "x")  # This leaves the bootstrap with the model.

    def with_charts(columns, cluster=None):
        model = with_columns(planted, columns)
        found = charted_columns(model, Privacy(model), list(columns)[:1], None, cluster)
        return model, charts.charts_of(model, found)

    return with_charts


@pytest.mark.parametrize("cluster", [None, "desk"])
@pytest.mark.parametrize("most", [10**6, 20])
def test_every_pair_on_offer_has_the_verdicts_of_effects(charted, monkeypatch, most, cluster):
    """With room for only some of the groups, their verdicts still allow for all."""
    monkeypatch.setattr(charts, "_MOST_VERDICTS", most)
    era = np.array([*"bbccddeaaa", ""])[np.where(np.arange(len(YEARS)) % 50, YEARS // 4, 10)]
    model, data = charted({"era": era, "desk": np.arange(len(era)) % 29}, cluster)
    chart = data["groups"][0]
    assert (chart["unit"], len(chart["compared"])) == (cluster or "", 5 if most > 20 else 3)
    seen = set()
    for a, b in combinations(chart["compared"], 2):
        found = effects(model, f"C(era, ref='{chart['values'][a]}')", cluster)
        term = found.terms.index(f"era[T.{chart['values'][b]}]")
        told = [data["verdicts"][int(digit)]["verdict"] for digit in chart["pairs"][f"{a},{b}"]]
        assert told == [verdict_of(q) for q in found.q_value[term]]
        gaps = [own[b] - own[a] for own in chart["shares"]]
        assert gaps == pytest.approx(found.estimate[term], abs=1e-5)
        for gap in chart["gaps"]:
            if {gap["most"], gap["least"]} == {a, b}:
                assert gap["q"] == pytest.approx(found.q_value[term, gap["id"]], rel=0.01)
        seen.update(told)
    assert seen == {"clear", "could be chance"}


@pytest.mark.parametrize(
    ("spelled", "cluster", "formula"),
    [
        (lambda year: f"{1980 + year}", None, "bs(`the day`, df=5)"),
        (lambda year: f"{2020 + year // 12}-{year % 12 + 1:02}-15", "desk", "bs(`the day`, df=5)"),
        (lambda year: f"{2020 + year // 9}", None, "poly(`the day`, 4)"),
        (lambda year: f"{2020 + year // 22}", None, "poly(`the day`, 1)"),
    ],
)
def test_courses_are_those_of_effects_with_the_formula_that_is_named(
    charted, spelled, cluster, formula
):
    days = np.array([spelled(year) for year in YEARS])
    model, data = charted({"the day": days, "desk": np.arange(len(days)) % 29}, cluster)
    chart = data["curves"]["the day"]
    assert (chart["formula"], chart["unit"]) == (formula, cluster or "")
    (curve,) = effects(model, formula, cluster).curves
    for told, course in zip(chart["courses"], curve.courses, strict=True):
        assert (told["id"], told["shape"]) == (course.topic, course.shape)
        assert (told["turns"], told["q"]) == (course.turns, pytest.approx(course.q_value))
    assert pytest.approx(curve.shares, abs=1e-6) == np.array(chart["shares"]).T
    groups = model.documents.column("the day").groups
    periods = model.documents.column("the day").by_period(data["times"][0]["period"], None)
    period_of = {
        groups.values[a]: periods.values[b]
        for a, b in zip(groups.codes, periods.codes, strict=True)
    }
    assert chart["values"] == [period_of[value] for value in curve.points.values]
    assert chart["years"] is None or chart["years"] == curve.points.values
    assert (chart["years"] is None) == ("-" in days[0])
    assert chart["courses"][0]["isClear"]


def test_a_hump_does_not_rise_and_needs_no_extra_or_order_of_day_and_month(charted, monkeypatch):
    monkeypatch.setitem(sys.modules, "formulaic", None)
    days = np.array([f"03/04/{1980 + year}" for year in YEARS])
    first = charted({"day": days})[1]["curves"]["day"]["courses"][0]
    assert (first["id"], first["shape"]) == (HUMP, "rises, then falls")


def test_too_few_cases_tell_no_course(charted):
    _, data = charted({"year": 1980 + YEARS, "desk": np.arange(len(YEARS)) % 3}, "desk")
    assert {course["shape"] for course in data["curves"]["year"]["courses"]} == {"cannot tell"}


def test_thin_and_missing_periods_are_marked_and_a_thin_one_is_no_peak(charted):
    months = np.array(["2023-01", "2023-02", "2023-03", "2023-10", "2023-11"] * len(YEARS))
    months = months[: len(YEARS)]
    strongest = np.argsort(-charted({})[0].theta[:, HUMP])
    months[strongest[:2]], months[strongest[2:7]] = "2024-01", "2023-12"
    chart = charted({"month": months})[1]["times"][0]
    assert chart["follows"] == [True, True, True, False, True, True, True]
    assert chart["thin"] == [False] * 5 + [True, True]
    assert np.argmax(chart["shares"][HUMP]) >= 5
    assert chart["peaks"][HUMP] == np.argmax(chart["shares"][HUMP][:5])


def test_groups_that_the_gaps_skip_are_named(charted):
    def set_aside(*values):
        chart = charted({"x": np.resize(values, len(YEARS))})[1]["groups"][0]
        return [chart["values"][place] for place in chart["setAside"]]

    assert set_aside("Left", "Right", "Other", "") == ["Other", ""]
    assert set_aside("Left", "Other") == set_aside("yes", "") == []


def test_regular_waves_have_no_gaps():
    assert follows_on(["2010", "2012", "2014", "2018"]) == [True, True, True, False]
    assert all(follows_on(["2023-W52", "2024-W01"]) + follows_on(["1990s"]))
