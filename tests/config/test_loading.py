from pathlib import Path

import pytest

from topiccli.config.loading import dump_config, given_settings, parse_assignments, parse_config
from topiccli.config.settings import SECTION_OF, SECTIONS, Config
from topiccli.errors import InputError

LISTS = Path("lists").absolute()


def parsed(text):
    return parse_config(text, "c.yaml", LISTS)


def test_scalars_are_typed_by_their_key_not_by_yaml():
    text = "tokens: {extra_stopwords: [no, on, null]}\nmodel: {beta: 1e-2, fixed_priors: Yes}"
    assert parsed(text) == {
        "extra_stopwords": ("no", "on", "null"),
        "beta": 0.01,
        "fixed_priors": True,
    }


def test_a_config_as_people_type_it():
    text = "Model:\n  Algorithm: PLSA\n  alpha: .5\nvocabulary:\n  max-words: 50_000\ngate:\n"
    assert parsed(text) == {"algorithm": "plsa", "alpha": (0.5,), "max_words": 50_000}


def test_paths_are_relative_to_the_file():
    assert parsed("tokens: {stopwords: [de, mine.txt], user_words: ../u.txt}") == {
        "stopwords": ("de", str(LISTS / "mine.txt")),
        "user_words": str(LISTS / ".." / "u.txt"),
    }


@pytest.mark.slow
def test_flags_beat_set_which_beats_the_file_and_zero_and_false_count(cli, sample, tmp_path):
    (tmp_path / "c.yaml").write_text("model: {seed: 7, topics: 9, fixed_priors: true, beta: 0.5}")
    sets = ["--set=model.seed=3", "--set=model.topics=2", "--set=model.fixed_priors=false"]
    assert cli("train", sample / "en", "-c", "c.yaml", *sets, "--seed=0", "-o", "m").code == 0
    saved = given_settings("m/config.yaml", {})
    assert [saved[key] for key in ("seed", "topics", "fixed_priors", "beta")] == [0, 2, False, 0.5]


def test_set_takes_lists_and_leaves_patterns_alone():
    found = parse_assignments(
        ["model.alpha=[1, 2]", "tokens.pattern=[a-z]+", "gate.max_drift=null"]
    )
    assert given_settings(None, found) == {"alpha": (1, 2), "pattern": "[a-z]+", "max_drift": None}


LAUGHS = "a: &a [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 10)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model:\n  topcs: 4", "unknown key 'model.topcs'. Did you mean 'model.topics'"),
        ("training: {topics: 4}", "Did you mean 'model.topics'"),
        ("topics: 4", "Did you mean 'model.topics'"),
        ("model:\n  topics: 4\n  topics: 9", "line 3: 'topics' is repeated"),
        ("model: {topics: 4, Topics: 9}", "'model.Topics' is repeated"),
        ("model: {topics: 2.5}", "model.topics cannot be '2.5'"),
        ("model: 4", "'model' must hold"),
        ("- model", "expected sections"),
        ("model:\n\ttopics: 4", "line 2: .*indent with spaces"),
        pytest.param("[" * 5000, "nested more than 32", id="deep"),
        ("a: &a [*a]", "expands past"),
        pytest.param(LAUGHS, "expands past", id="aliases"),
    ],
)
def test_a_bad_config_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parsed(text)


def test_a_saved_config_reads_back_the_same():
    given = {
        "extra_stopwords": ("no", "1e3", "a b"),
        "beta": 1e-5,
        "seed_words": {"null": ("石油",)},
    }
    for config in (Config().changed(given), Config().changed({"extra_stopwords": ("a,b",)})):
        assert Config().changed(parsed(dump_config(config, SECTIONS))) == config


def test_keys_are_unique_across_sections():
    assert len(SECTION_OF) == sum(len(kind.__struct_fields__) for kind in SECTIONS.values())
