import inspect
import re

import pytest
from sklearn.base import clone

from docs.make_keywords import KEYWORDS, keywords
from topiccli import TopiccliError, TopicModel
from topiccli.config.settings import ABOUT, SECTIONS

TEXTS = ["moon stars comet", "soup salt onion"] * 3


def test_the_keywords_are_current():
    assert KEYWORDS.read_text("utf-8") == keywords(), "run python docs/make_reference.py"


def test_the_signature_shows_every_setting_with_its_default():
    parameters = inspect.signature(TopicModel).parameters
    assert set(parameters) == set(TopicModel().get_params()) == {*ABOUT, "config", "threads"}
    assert parameters["min_docs"].default == 2
    assert ABOUT["min_docs"].help in TopicModel.__init__.__doc__


def test_a_default_beats_the_config_only_if_it_is_given(tmp_path):
    config = tmp_path / "c.yaml"
    config.write_text("model: {topics: 2, seed: 5}\ntraining: {iterations: 2}")
    for given, seed in (({}, 5), ({"seed": 0}, 0)):
        assert clone(TopicModel(config=config, **given)).fit(TEXTS).config.model.seed == seed


@pytest.mark.parametrize(
    "settings",
    [
        {"min_docs": 0},
        {"min_docs": 99},
        {"pos": "article"},
        {"kappa": 0.6},
        {"forgetting": 0.5},
        {"prevalence": "team", "fixed_priors": True},
        {"prevalence": "team"},
        {"alpha": [1, 2, 3]},
        {"seed_words": "moon"},
        {"seed_words": {"a": "zeppelin"}},
        {"stem": "en", "lemmas": True},
        {"stem": "xx"},
        {"pattern": "("},
        {"language": "xx"},
        {"stopwords": "absent.txt"},
        {"user_words": "absent.txt"},
        {"beta_file": "absent.txt"},
        {"metadata_id": "file"},
        {"id_column": "absent"},
        {"lines": True},
    ],
    ids=str,
)
def test_errors_name_keywords(settings):
    with pytest.raises(TopiccliError) as raised:
        TopicModel(2, iterations=2, **settings).fit(TEXTS)
    message = str(raised.value)
    assert next(iter(settings)) in message
    assert not re.search(rf" --?[a-z]|^--|\b({'|'.join(SECTIONS)})\.[a-z]", message)
