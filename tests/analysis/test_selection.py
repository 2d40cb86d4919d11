import pytest

from topiccli.analysis.quality.selection import Trial
from topiccli.present.tables.sweep import sweep_view


def advise(perplexities, npmis, stabilities=(0.9,) * 4):
    rows = zip((10, 20, 40, 80), perplexities, npmis, stabilities, strict=True)
    summary = sweep_view([Trial(*row, 1.0) for row in rows]).summary
    return summary["recommended"], summary["reason"]


def test_the_fewest_topics_on_the_plateau_win_without_doubts():
    best, reason = advise([900, 700, 696, 695], [0.1, 0.25, 0.26, 0.2])
    assert best == 20
    assert "fewest" in reason and "disagree" not in reason and "end of the range" not in reason


def test_coherence_holds_back_a_falling_perplexity():
    best, reason = advise([900, 800, 700, 600], [0.25, 0.24, 0.2, 0.1])
    assert best == 20
    assert "disagree: perplexity is 25% lower at 80" in reason


@pytest.mark.parametrize(
    ("perplexities", "expected", "end"),
    [([900, 800, 700, 600], 80, "upper"), ([600, 700, 800, 900], 10, "lower")],
)
def test_an_end_of_the_range_is_pointed_out(perplexities, expected, end):
    best, reason = advise(perplexities, [0.2] * 4)
    assert best == expected
    assert f"{end} end of the range" in reason


def test_better_coherence_or_stability_elsewhere_is_a_doubt():
    best, reason = advise([900, 700, 700, 700], [0.1, 0.2, 0.3, 0.2], [0.95, 0.7, 0.6, 0.5])
    assert best == 20
    assert "NPMI is 0.300 at 40" in reason and "less on the seed at 10" in reason


def test_one_seed_has_no_stability():
    best, reason = advise([900, 700, 700, 700], [0.2] * 4, [None] * 4)
    assert best == 20 and "stability" not in reason
