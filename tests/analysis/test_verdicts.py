"""The unit of a comparison, and one number and one verdict in every view."""

import numpy as np
import pytest

from benchmarks import planted_effects as planted
from benchmarks.verdicts import SHAPES, by_effects, by_report, dealt, with_columns
from tests.present.report.cases import data_of
from topiccli import TopicModel
from topiccli.analysis.effects.courses import Shape, courses_of
from topiccli.analysis.effects.differences import Differences, differences_between, pairs_of
from topiccli.analysis.effects.estimates import effects
from topiccli.analysis.effects.regression import Estimates
from topiccli.analysis.effects.shares import shares_with_intervals
from topiccli.analysis.effects.units import Compared, unit_for
from topiccli.analysis.effects.verdicts import surest_gaps
from topiccli.present.report.page import render

N = np.arange(480)
SPEAKER = N // 20
SIDES = np.array(["a", "b"])


@pytest.fixture(scope="module")
def speakers():
    """Twenty-four speakers who differ, in groups that differ in two topics."""
    corpus = planted.with_speakers(0, 24, documents=500)
    model = TopicModel(6, iterations=40, runs=1, threads=1, max_share=1)
    model.fit(
        corpus.counts[: len(N)], metadata={k: v[: len(N)] for k, v in corpus.metadata.items()}
    )
    by_effects(model.model_)
    return model.model_, corpus.order(model.phi, model.vocabulary)


def column_of(model, name):
    groups = model.documents.column(name).groups
    return np.array(groups.values)[groups.codes]


@pytest.mark.parametrize(
    ("x", "others", "unit"),
    [
        (SPEAKER % 2, {"speech": N // 4, "speaker": SPEAKER, "desk": N % 7}, "speaker"),
        (SPEAKER, {"party": SPEAKER % 4, "name": 100 + SPEAKER}, ""),  # coarser, and renamed
        (SPEAKER % 3 > 0, {"arm": SPEAKER % 3, "speaker": SPEAKER}, "speaker"),  # merged arms
        ((SPEAKER % 3).clip(0, 2), {"full": np.where(SPEAKER % 3 < 2, SPEAKER % 3, SPEAKER)}, ""),
        (SPEAKER == 3, {"speaker": SPEAKER}, ""),  # one against the rest
        (N % 10 > 6, {"rating": N % 10}, ""),
        (N % 10 > 6, {"class": N % 10}, "class"),
        (N % 2, {"name": np.where(N < 8, N % 2, N)}, ""),  # a few names that happen to repeat
        (N == 0, {"speaker": SPEAKER}, ""),  # It hardly varies anywhere.
        ((SPEAKER % 2) ^ (N < 10), {"speaker": SPEAKER}, "speaker"),  # One changed sides.
        (SPEAKER % 2, {"speaker": np.where(N % 9, SPEAKER.astype(str), "")}, "speaker"),
        (N % 2, {"speaker": SPEAKER}, ""),
    ],
)
def test_the_unit_is_the_coarsest_column_that_the_compared_one_belongs_to(
    speakers, x, others, unit
):
    model = with_columns(speakers[0], {"x": x, **others})
    assert unit_for(model, [Compared(model.documents.column("x"))]).name == unit


def test_a_finer_level_of_a_coding_scheme_is_the_unit_only_of_other_columns(speakers):
    columns = {"label": SPEAKER % 4, "coin": SPEAKER % 2, "subtopic": SPEAKER}
    model = with_columns(speakers[0], columns)
    units = [effects(model, name).support.units[0].column for name in ("C(label)", "coin")]
    assert units == ["", "label"]


def test_terms_share_the_coarsest_unit_unless_their_own_cuts_across_it(speakers):
    columns = {"speaker": SPEAKER, "speech": N // 4, "outlet": N % 30, "length": N % 11}
    columns |= {"party": SPEAKER % 2, "written": N // 4 % 2, "paid": N % 30 < 12, "age": SPEAKER}
    model = with_columns(speakers[0], columns)

    def units(formula, cluster=None):
        found = effects(model, formula, cluster)
        return {
            found.terms[term]: unit.column for unit in found.support.units for term in unit.terms
        }

    found = units("party + written + length + paid")
    assert found.pop("paid[T.True]") == "outlet" and set(found.values()) == {"speaker"}
    assert units("age")["age"] == "speaker"
    assert set(units("party + paid", "id").values()) == {""}


@pytest.mark.slow
def test_a_coin_for_each_speaker_is_seldom_clear_and_a_true_effect_is(speakers):
    model, order = speakers
    assert by_effects(model)[order[:2]].all()
    random, names = np.random.default_rng(0), column_of(model, "speaker")
    coins = [
        with_columns(model, {"speaker": names, "x": dealt(random, names, SIDES)})
        for _ in range(200)
    ]
    assert np.mean([by_report(coin).any() for coin in coins]) <= 0.07
    assert all(np.array_equal(by_report(coin), by_effects(coin)) for coin in coins[:20])
    assert np.mean([by_effects(coin, cluster="id").any() for coin in coins[:20]]) > 0.5


@pytest.mark.parametrize("cluster", [None, "id", "desk"])
def test_two_groups_have_the_figures_of_the_regression(speakers, cluster):
    """Desks cut across the groups."""
    x = np.array([*"abcd"])[SPEAKER % 4]
    model = with_columns(speakers[0], {"x": x, "speaker": SPEAKER, "desk": N // 3 % 9})
    column = model.documents.column("x")
    unit = unit_for(model, [Compared(column)], cluster)
    groups = shares_with_intervals(model, column.groups.codes, 4, unit)
    alone = effects(model, "0 + x", cluster)
    for ours, theirs in [(groups.shares, alone.estimate), (groups.high, alone.high)]:
        assert ours == pytest.approx(theirs, abs=1e-5)
    pairs = differences_between(groups.means, np.arange(4))
    for reference, chosen, terms in [("a", [0, 1, 2], [1, 2, 3]), ("c", [5], [3])]:
        found = effects(model, f"C(x, ref='{reference}')", cluster)
        assert pairs.estimate[chosen] == pytest.approx(found.estimate[terms], abs=1e-5)
        assert pairs.q_value[chosen] == pytest.approx(found.q_value[terms], abs=1e-3)


def test_the_report_names_a_private_unit_and_lists_none_of_its_values(speakers, tmp_path):
    addresses = np.char.add(column_of(speakers[0], "speaker"), "zq@example.com")
    x = column_of(speakers[0], "x")
    columns = {"x": x, "email": addresses, "asked": np.where(N % 2, "yes", "")}
    model = with_columns(speakers[0], columns)
    (tmp_path / "r.html").write_text(render(model, ""), "utf-8")
    charts = {chart["name"]: chart for chart in data_of(tmp_path / "r.html")["groups"]}
    assert charts["x"]["unit"] == "email" and "zq@" not in (tmp_path / "r.html").read_text("utf-8")
    clear = sorted(gap["id"] for gap in charts["x"]["gaps"] if gap["isClear"])
    assert clear == np.flatnonzero(by_effects(model)).tolist()
    assert clear == [
        topic for topic, digit in enumerate(charts["x"]["pairs"]["0,1"]) if digit == "2"
    ]
    assert all({gap["most"], gap["least"]} == {0, 1} for gap in charts["asked"]["gaps"])


def test_no_figure_goes_past_what_is_possible():
    texts = ["moon star comet orbit", "soup salt onion pan"] * 20
    metadata = {"side": ["sky", "pot"] * 20, "age": [n % 7 for n in range(40)]}
    model = TopicModel(2, max_share=1, threads=1).fit(texts, metadata=metadata)
    assert sorted(row["share"] for row in model.shares_by("side")) == [0, 0, 1, 1]
    for formula in ("side", "side + age", "0 + side"):
        for row in model.effects(formula):
            least = -1 if row["term"] in ("side[T.sky]", "age") else 0
            assert least <= row["low"] <= row["estimate"] <= row["high"] <= 1
    assert max(row["estimate"] for row in model.effects("side")) == 1


def test_a_hump_is_told_alike_by_effects_and_the_report(cli, tmp_path):
    corpus = planted.with_course(0, SHAPES[Shape.HUMP])
    model = TopicModel(6, threads=1, max_share=1)
    model.fit(corpus.counts, metadata=corpus.metadata).report("r.html", cluster="id")
    topic = corpus.order(model.phi, model.vocabulary)[0]
    first = model.courses("bs(x, df=5)")[0]
    assert (first["topic"], first["course"]) == (topic, "rises, then falls")
    assert first["turns"] in cli("effects", model.save("m").path, "--formula=bs(x, df=5)").out
    told = data_of(tmp_path / "r.html")["curves"]["x"]["courses"][0]
    assert (told["id"], told["shape"]) == (topic, "rises, then falls")
    assert "course along x" in model.methods("bs(x, df=5)")


def compared(shares, errors):
    """One topic at some points, and their differences."""
    shares = np.array(shares)[:, None]
    variance = np.square(np.broadcast_to(errors, len(shares)))[:, None]
    points = np.arange(len(shares))
    a, b = pairs_of(points)
    found = Estimates(shares[b] - shares[a], variance[a] + variance[b], np.full((len(a), 1), 50))
    return shares, Differences.of(points, found)


@pytest.mark.parametrize(
    ("shares", "shape", "turns"),
    [
        ([0.1, 0.2, 0.19, 0.3], "rises", [0, 3]),
        ([0.3, 0.1], "falls", [0, 1]),
        ([0, 0, 0, 0.01, 0.1, 0.37, 0.2, 0.01], "rises, then falls", [2, 5, 7]),
        ([0.4, 0.1, 0.4], "falls, then rises", [0, 1, 2]),
        ([0.1, 0.4, 0.1, 0.4], "goes up and down", [0, 1, 2, 3]),
        ([0.2, 0.23, 0.22], "no clear change", []),
    ],
)
def test_a_course_is_told_by_what_it_does(shares, shape, turns):
    (course,) = courses_of(*compared(shares, 0.02))
    assert (course.shape, course.turns) == (shape, turns)
    assert courses_of(*compared(shares, np.nan))[0].shape == "cannot tell"


def test_a_gap_is_not_with_a_catch_all_or_a_group_too_small_to_test():
    _, found = compared([0.2, 0.9, 0.4, 0], [0.02, np.nan, 0.02, 0.02])
    (gap,) = surest_gaps(found, ["Left", "Tiny", "Right", "Other"])
    assert (gap.most, gap.least) == (2, 0)
    assert surest_gaps(found, ["Left", "Tiny", "Right", "Green"])[0].least == 3
