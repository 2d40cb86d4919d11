import csv
import json
import shutil
from collections import Counter

import numpy as np
import pytest

import topiccli
from tests.corpora import AS_IS, AS_IS_FLAGS, files_of, planted, write_lines
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.errors import RunError
from topiccli.training import fitting

SHORT = "cat dog\ndog fish\nfish bird\nbird cat\ncat cat\n"


def subjects_found(model):
    """The subjects, by folder, that have a topic of their own."""
    leading = {}
    for row, topic in zip(model.documents(), model.theta.argmax(1), strict=True):
        leading.setdefault(row[0].split("/")[0], Counter())[topic] += 1
    best = [counter.most_common(1)[0] for counter in leading.values()]
    return len({topic for topic, count in best if count >= 10})


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_defaults_find_the_samples_subjects(algorithm, language, sample, tmp_path):
    model = topiccli.train(sample / language, tmp_path / "m", topics=6, algorithm=algorithm)
    assert subjects_found(model) == 6
    assert model.phi.shape == (6, len(model.vocabulary))
    assert model.phi.min() > 0
    for table in (model.phi, model.theta):
        assert table.sum(1) == pytest.approx(1, abs=1e-6)
    assert list(model.topics.shares) == sorted(model.topics.shares, reverse=True)
    assert (model.topics.alpha is None) == (algorithm == "plsa")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lda", "plsa", "chinese"])
def test_the_shipped_configs(name, sample, cli):
    config, text = (
        sample.parent / "configs" / f"{name}.yaml",
        sample / ("zh" if name == "chinese" else "en"),
    )
    assert cli("train", text, "-c", config, "-o", "m").code == 0
    assert subjects_found(topiccli.load("m")) == 6


def test_train_prints_topics_and_a_quiet_run_nothing_else(sample, cli):
    code, out, err = cli("train", sample / "en", "-k", 6, "-o", "m", "-q")
    assert (code, err) == (0, "")
    assert "telescope" in out
    assert cli("topics", "m").out == out


def test_the_folder_opens_without_topiccli(sample_model):
    phi, beta, mass = (np.load(sample_model / f"{name}.npy") for name in ("phi", "beta", "mass"))
    counts = phi * (mass + beta.sum())[:, None] - beta
    assert counts.sum(0) == pytest.approx(np.load(sample_model / "frequencies.npy")[:, 0], rel=1e-4)
    with (sample_model / "history.csv").open() as file:
        objectives = [float(row["objective"]) for row in csv.DictReader(file)]
    assert objectives[-1] > objectives[0]
    assert str(sample_model.parent) not in (sample_model / "config.yaml").read_text()
    assert json.loads((sample_model / "run.json").read_text())["threads"] >= 1


def test_priors_are_learned_unless_fixed(sample, sample_model, cli):
    cli(
        "train",
        sample / "en",
        "-k3",
        "-o",
        "m",
        "--fixed-priors",
        "--alpha",
        "0.1,.2,0.3",
        "--beta=2e-2",
    )
    fixed, learned = topiccli.load("m").topics, topiccli.load(sample_model).topics
    assert (sorted(fixed.alpha), set(fixed.beta)) == ([0.1, 0.2, 0.3], {0.02})
    assert len(set(learned.alpha)) == 6
    assert learned.beta[0] != 0.01


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("flags", [[], ["--fixed-priors"], ["--iterations=1"]])
def test_tiny_priors_on_five_short_documents(algorithm, flags, cli):
    flags = [*flags, "-a", algorithm, "-k3", "--alpha=0.0001", "--beta=0.0001", *AS_IS_FLAGS]
    assert cli("train", "-", "-o", "m", *flags, stdin=SHORT).code == 0
    model = topiccli.load("m")
    assert np.append(model.theta.sum(1), model.phi.sum(1)) == pytest.approx(1, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("topics", [2, 400])
def test_one_word_70000_times_is_counted_exactly(topics, tmp_path):
    (tmp_path / "text").write_text("echo " * 70_000 + "\n" + " ".join(f"w{n}" for n in range(400)))
    found = topiccli.train(
        tmp_path / "text", tmp_path / "m", topics=topics, iterations=5, runs=2, **AS_IS
    ).topics
    column = found.vocabulary.index("echo")
    assert sum(found.word_counts(k)[column] for k in range(topics)) == pytest.approx(
        70_000, abs=0.1
    )


def test_empty_documents_keep_their_row_with_the_prior_mean(cli):
    cli("train", "-", "-k2", "-o", "m", "--lines", "--max-share=1", stdin=SHORT + "the\n" + SHORT)
    model = topiccli.load("m")
    assert model.theta[5] == pytest.approx(model.topics.alpha / model.topics.alpha.sum())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-k", 5000], "more topics (5,000) than words"),
        (["-k", 2_000_000_000], "GB of memory"),
        (["-k", 0], "model.topics"),
        (["-k", 3, "--alpha", "0.1,0.2"], "2 numbers for 3 topics"),
        (["--alpha", "much"], "model.alpha"),
        (["--beta", "nan"], "model.beta"),
        (["-a", "lsa"], "lda-online"),
        (["--set", "model.topcs=3"], "Did you mean 'model.topics'"),
        (["-c", "absent.yaml"], "absent.yaml"),
        (["--from", "absent"], "absent is not a model"),
        (["--from", "m", "-k", 7], "--from keeps -k (model.topics)"),
        (["--from", "m", "--update", "m"], "not both"),
        (["--update", "m", "-a", "lda-vb"], "--update keeps -a (model.algorithm)"),
        (["--update", "m", "--pretokenized"], "tokens.pretokenized"),
        (["-a", "lda-online", "--scheduler", "tcp://127.0.0.1:1"], "-a plsa or -a lda-vb"),
        (["-a", "plsa", "--set", "model.seed_words={sky: star}"], "has no effect on plsa"),
        (["--set", "model.seed_words={sea: kelp}"], "no word of 'sea'"),
    ],
)
def test_bad_requests_exit_2_and_leave_the_output(
    flags, message, sample, sample_model, cli, tmp_path
):
    shutil.copytree(sample_model, "m")
    code, out, err = cli("train", sample / "en", "-o", "m", "-q", *flags)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert files_of(tmp_path / "m") == files_of(sample_model)


def test_a_stores_text_settings_stand(sample, cli):
    cli("prepare", sample / "en", "-o", "store", "--min-docs", 3)
    assert cli("train", "store", "-o", "m", "-k2", "--min-docs", 3).code == 0
    code, _, err = cli("train", "store", "-o", "m", "--min-docs", 2)
    assert code == 2
    assert "vocabulary.min_docs" in err


def test_a_model_with_nan_is_never_saved(sample, tmp_path, monkeypatch):
    def spoiled(*arguments, run=fitting.run_engine, **keywords):
        fitted = run(*arguments, **keywords)
        fitted[0].word_topic_sums[0, 0] = np.nan
        return fitted

    monkeypatch.setattr(fitting, "run_engine", spoiled)
    with pytest.raises(RunError, match="not finite"):
        topiccli.train(sample / "en", tmp_path / "m", topics=2, algorithm="plsa")
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("phi.npy", lambda data: data[:-8], "phi.npy is truncated"),
        ("theta.npy", lambda data: b"", "theta.npy is truncated"),
        ("phi.npy", lambda data: data[:-4] + bytes(4), "phi.npy has changed"),
        ("manifest.json", lambda data: data[:100], "manifest.json cannot be read"),
        ("manifest.json", lambda data: data.replace(b'version": ', b'version": 9'), "later"),
    ],
)
def test_a_damaged_or_later_model_says_which(name, spoil, message, sample_model, cli, tmp_path):
    file = shutil.copytree(sample_model, tmp_path / "m") / name
    file.write_bytes(spoil(file.read_bytes()))
    code, _, err = cli("topics", "m")
    assert code == 2
    assert message in err


@pytest.mark.slow
def test_online_learns_as_well_from_a_corpus_sorted_by_subject(tmp_path):
    table = planted(1500, length=30)
    subjects = topiccli.train(
        write_lines(tmp_path / "mixed", table), tmp_path / "a", topics=6, **AS_IS
    )
    write_lines(tmp_path / "sorted", table[np.argsort(subjects.theta.argmax(1))])
    mixed, ordered = (
        topiccli.train(
            tmp_path / name, tmp_path / f"{name}.m", topics=6, algorithm="lda-online", **AS_IS
        )
        for name in ("mixed", "sorted")
    )
    assert ordered.history()[-1][1] == pytest.approx(mixed.history()[-1][1], rel=0.005)
