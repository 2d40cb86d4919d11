"""The page's verdicts against those of `effects`, and its thin and missing periods."""

import sys
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from benchmarks import planted_effects as planted
from benchmarks.verdicts import SHAPES, with_columns
from topiccli import TopicModel
from topiccli.analysis.effects.courses import Shape
from topiccli.analysis.effects.estimates import effects
from topiccli.analysis.effects.verdicts import verdict_of
from topiccli.metadata.periods import follows_on
from topiccli.present.report import charts
from topiccli.present.report.columns import charted_columns
from topiccli.present.report.privacy import Privacy

pytestmark = pytest.mark.slow


@cache
def hump():
    """Return a model with one topic that rises and falls over forty years, and each one's year."""
    corpus = planted.with_course(0, SHAPES[Shape.HUMP])
    fitted = TopicModel(6, iterations=40, runs=1, threads=1, max_share=1).fit(corpus.counts)
    model = fitted.model_
    effects(with_columns(model, {"x": np.array(corpus.metadata["x"])}), "x")
    years = np.array(corpus.metadata["x"], int)
    return model, years - years.min(), corpus.order(fitted.phi, fitted.vocabulary)[0]


def charted(columns, cluster=None):
    model = with_columns(hump()[0], columns)
    found = charted_columns(model, Privacy(model), list(columns)[:1], None, cluster)
    return model, charts.charts_of(model, found)


@pytest.mark.parametrize("cluster", [None, "desk"])
@pytest.mark.parametrize("most", [10**6, 20])
def test_every_pair_on_offer_has_the_verdicts_of_effects(monkeypatch, most, cluster):
    """With room for only some of the groups, their verdicts still allow for all."""
    monkeypatch.setattr(charts, "_MOST_VERDICTS", most)
    years = hump()[1]
    era = np.array([*"bbccddeaaa", ""])[np.where(np.arange(len(years)) % 50, years // 4, 10)]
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
def test_courses_are_those_of_effects_with_the_formula_that_is_named(spelled, cluster, formula):
    days = np.array([spelled(year) for year in hump()[1]])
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
    assert chart["courses"][0]["isClear"]


def test_a_hump_does_not_rise_and_needs_no_extra_or_order_of_day_and_month(monkeypatch):
    _, years, topic = hump()
    monkeypatch.setitem(sys.modules, "formulaic", None)
    days = np.array([f"03/04/{1980 + year}" for year in years])
    first = charted({"day": days})[1]["curves"]["day"]["courses"][0]
    assert (first["id"], first["shape"]) == (topic, "rises, then falls")


def test_too_few_cases_tell_no_course():
    years = hump()[1]
    _, data = charted({"year": 1980 + years, "desk": np.arange(len(years)) % 3}, "desk")
    assert {course["shape"] for course in data["curves"]["year"]["courses"]} == {"cannot tell"}


def test_thin_and_missing_periods_are_marked_and_a_thin_one_is_no_peak():
    model, years, topic = hump()
    months = np.array(["2023-01", "2023-02", "2023-03", "2023-10", "2023-11"] * len(years))
    months = months[: len(years)]
    strongest = np.argsort(-model.theta[:, topic])
    months[strongest[:2]], months[strongest[2:7]] = "2024-01", "2023-12"
    chart = charted({"month": months})[1]["times"][0]
    assert chart["follows"] == [True, True, True, False, True, True, True]
    assert chart["thin"] == [False] * 5 + [True, True]
    assert np.argmax(chart["shares"][topic]) >= 5
    assert chart["peaks"][topic] == np.argmax(chart["shares"][topic][:5])


def test_regular_waves_have_no_gaps():
    assert follows_on(["2010", "2012", "2014", "2018"]) == [True, True, True, False]
    assert all(follows_on(["2023-W52", "2024-W01"]) + follows_on(["1990s"]))
