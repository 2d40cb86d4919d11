import csv
import io
import json
import math
import shutil

import numpy as np
import pytest

import topiccli
from topiccli.corpus.corpus import open_store
from topiccli.corpus.documents import held_by_id


def scores(result):
    assert result.code == 0, result.err
    return json.loads(result.out, parse_constant=pytest.fail)


def test_people_are_told_which_way_is_better(cli, sample_model, sample):
    code, out, err = cli("evaluate", sample_model, sample / "new")
    ways = {line.split()[0]: line for line in out.splitlines() if line}
    assert code == 0 and "trained on" not in err
    assert "lower" in ways["perplexity"] and "lower" in ways["unknown"]
    assert all("higher" in ways[name] for name in ("npmi", "umass", "exclusivity"))


def test_unknown_words_are_counted(cli, sample_model):
    words = topiccli.load(sample_model).vocabulary[:3]
    text = " ".join([*words, "zzyzx"]) + "\n"
    found = scores(cli("evaluate", sample_model, "-", "--format", "json", stdin=text))
    assert (found["documents"], found["tokens"], found["unknown_share"]) == (1, 4, 0.25)
    assert [topic["topic"] for topic in found["topics"]] == list(range(6))


def test_training_text_is_not_in_the_perplexity_even_under_another_name(
    cli, sample_model, sample, tmp_path
):
    shutil.copy(sample / "en/music/01.txt", tmp_path / "renamed.txt")
    result = cli("evaluate", sample_model, "renamed.txt", sample / "new", "--format", "json")
    assert scores(result)["trained_on"] == 1
    assert "trained on 1 of these 6 documents, so the perplexity is that of the" in result.err
    unseen = cli("evaluate", sample_model, sample / "new", "--format", "json")
    assert scores(result)["perplexity"] == scores(unseen)["perplexity"]
    assert "look better than it is" in cli("evaluate", sample_model, "renamed.txt").err


def test_what_a_gate_held_out_was_not_trained_on(cli, sample):
    model = topiccli.train(sample / "en", "model", topics=3, iterations=10, max_perplexity=1e9)
    held = held_by_id(row[0] for row in model.documents()).sum()
    found = scores(cli("evaluate", "model", sample / "en", "--format", "json"))
    assert held and found["trained_on"] == found["documents"] - held


def test_a_store_scores_as_its_text(cli, sample_model, sample):
    topiccli.prepare(sample / "en", "store")
    text, store = (
        scores(cli("evaluate", sample_model, source, "--format", "json"))
        for source in (sample / "en", "store")
    )
    assert store["perplexity"] == pytest.approx(text["perplexity"], rel=1e-6)
    assert store["topics"] == text["topics"]


def test_coherence_agrees_with_gensim(cli, sample_model, sample):
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    store = topiccli.prepare(sample / "en", "store")
    counts, vocabulary = open_store(store).counts, np.array(store.vocabulary)
    texts = [vocabulary[counts.rows(d, d + 1).words].tolist() for d in range(counts.documents)]
    listed = json.loads(cli("topics", sample_model, "--format", "json").out)["topics"]
    tops = [[entry["word"] for entry in topic["words"]] for topic in listed]
    # Here every pair of top words meets, where the two tools' smoothing would differ.
    texts += tops
    lines = "".join(" ".join(text) + "\n" for text in texts)
    found = scores(cli("evaluate", sample_model, "-", "--lines", "--format", "json", stdin=lines))
    peer = CoherenceModel(
        topics=tops,
        texts=texts,
        dictionary=Dictionary(texts),
        coherence="c_npmi",
        window_size=10_000,
        processes=1,
    )
    expected = peer.get_coherence_per_topic()
    assert [topic["npmi"] for topic in found["topics"]] == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["lda", "plsa", "lda-vb", "lda-online"])
@pytest.mark.parametrize("topics", [1, 40])
def test_no_score_is_nan_on_a_tiny_corpus(cli, tmp_path, algorithm, topics):
    (tmp_path / "tiny.txt").write_text("oil wheat\n\n" + " ".join(f"w{n}" for n in range(40)))
    settings = {"lines": True, "min_docs": 1, "max_share": 1, "iterations": 5}
    topiccli.train("tiny.txt", "model", algorithm=algorithm, topics=topics, **settings)
    code, out, _ = cli("evaluate", "model", "-", "--format", "csv", stdin="oil wheat\n")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert code == 0 and len(rows) == topics
    for row in rows:
        assert all(math.isfinite(float(row[key])) for key in row.keys() - {"label", "flags"})
    assert topics == 1 or any(row["flags"] for row in rows)


def test_text_that_cannot_be_scored_is_refused(cli, sample_model):
    code, out, err = cli("evaluate", sample_model, "-", stdin="zzyzx qwerty\n")
    assert (code, out) == (2, "") and "Nothing can be scored" in err
