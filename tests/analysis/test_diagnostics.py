import numpy as np
import pytest

from tests.handmade import topics_of, write_model
from topiccli.analysis.quality.diagnostics import Flag, exclusivity, flags, spread
from topiccli.analysis.topics.matching import closest_topics


def test_exclusivity_is_the_mean_part_of_each_top_word():
    topics = topics_of({"oil": 50, "said": 50}, {"corn": 90, "said": 10}, beta=1e-6)
    expected = [(1 + 5 / 6) / 2, (1 + 1 / 6) / 2]
    assert exclusivity(topics) == pytest.approx(expected, abs=1e-5)


def test_an_empty_topic_has_no_exclusivity():
    assert exclusivity(topics_of({"oil": 5}, {}))[1] == 0


def test_spread_runs_from_own_documents_to_even_everywhere(tmp_path):
    topics = topics_of({"oil": 5}, {"corn": 5}, {"said": 5})
    documents = [("a", 10, [0.8, 0, 0.2]), ("b", 30, [0, 0.8, 0.2]), ("empty", 0, [0, 0, 1])]
    model = write_model(tmp_path / "model", topics, documents)
    expected = [(0.25 - 0.2) / 0.8, (0.75 - 0.6) / 0.4, 1]
    assert spread(model.theta, np.array([10, 30, 0])) == pytest.approx(expected)


def test_flags_name_the_larger_twin_and_leave_sound_topics_alone():
    topics = topics_of(
        {"oil": 300, "gas": 200},
        {"oil": 600, "gas": 500},
        {"corn": 900},
        {"said": 700},
        {"rare": 2},
        {},
    )
    closest = closest_topics(topics)
    found = flags(topics, closest, np.array([0.1, 0.1, 0.1, 0.8, 0.9, 0.9]), {})
    assert found == [
        [Flag("duplicate", twin=1)],
        [],
        [],
        [Flag("background")],
        [Flag("tiny")],
        [Flag("empty")],
    ]
    assert not any(Flag("background") in own for own in flags(topics, closest, np.full(6, 0.5), {}))
