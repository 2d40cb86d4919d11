"""The benchmark of streams, on planted subjects, against the targets that it has on real text."""

from collections import defaultdict

import pytest

from benchmarks.labelled.corpus import Labelled
from benchmarks.streams import Plan, Stream, replay
from tests.streams import SETTINGS, night, subjects_of, texts_of
from topiccli import TopicModel

pytestmark = pytest.mark.slow


def test_a_replayed_stream_meets_the_targets():
    subjects = subjects_of(4500, 0, shares=[1 / 7] * 7)
    table = Labelled("planted", subjects.astype(str), texts_of(subjects, 0))
    plan = Plan(history=2000, ordinary_nights=5, subjects=2, grown=1)
    outcomes = defaultdict(list)
    replay(Stream(table, None, plan, seed=0, **SETTINGS | {"topics": 8}), outcomes)
    assert outcomes["New told"] + outcomes["Label tripled"] == [True] * 3
    assert sum(outcomes["False alarms"]) <= 1
    assert min(outcomes["Lands, from"] + outcomes["update"]) >= 0.75


def test_ordinary_nights_add_no_topic():
    model = TopicModel(**SETTINGS).fit(night(300, 0))
    for seed in range(1, 6):
        model.partial_fit(night(100, seed))
    assert len(model.topics) == 6
