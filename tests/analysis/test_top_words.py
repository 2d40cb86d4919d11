import numpy as np
import pytest

from tests.handmade import topics_of
from topiccli.analysis.topics.top_words import relevance_weights, top_spellings, top_words
from topiccli.present.tables.topics import write_topic_files


def test_ties_break_by_spelling_even_at_the_cut():
    topics = topics_of({"pear": 2, "lime": 2, "fig": 5, "apple": 2})
    assert top_spellings(topics, 0, 3) == ["fig", "apple", "lime"]


@pytest.mark.parametrize("beta", [1e-4, 0.01, 50])
def test_no_filler_words(beta):
    topics = topics_of({"oil": 3, "gas": 1}, {"corn": 9}, {"oil": 0.2}, beta=beta)
    assert [top_spellings(topics, k, 10) for k in range(3)] == [["oil", "gas"], ["corn"], []]


@pytest.mark.parametrize("relevance", [0, 0.3, 0.6, 1])
def test_relevance_follows_its_formula(relevance):
    table = np.random.default_rng(0).uniform(1, 100, (3, 40))
    topics = topics_of(*({f"w{w}": count for w, count in enumerate(row)} for row in table))
    phi = topics.phi.astype(float)
    scores = relevance * np.log(phi) + (1 - relevance) * np.log(phi / (topics.shares @ phi))
    found = top_words(topics, 1, 10, relevance_weights(topics, relevance))
    assert found == np.argsort(-scores[1])[:10].tolist()


def test_the_topic_files_flag_an_empty_topic(tmp_path):
    write_topic_files(tmp_path, topics_of({"石油": 3, "=a": 1}, {}, labels=["oil", ""], beta=0.5))
    assert (tmp_path / "topics.csv").read_bytes().decode() == (
        "topic,label,share,rank,word,probability\n"
        "0,oil,1.0,1,石油,0.7\n"
        "0,oil,1.0,2,'=a,0.3\n"
        "1,,0.0,,,\n"
    )
    assert (tmp_path / "topics.md").read_text("utf-8").splitlines()[2:] == [
        "| 0 | oil | 100.0% | 石油, =a |",
        "| 1 |  | 0.0% | (empty topic) |",
    ]
