"""The same files at any thread count, on any CPU, from any path, and after a resume."""

import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import topiccli
from tests.corpora import AS_IS, files_of, planted, run, write_lines
from topiccli.engines.em import e_step
from topiccli.engines.gibbs.sweeps import MOST_EXACT_TOKENS
from topiccli.engines.start import sample as sampling
from topiccli.training import checkpoints

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("same bytes")]  # They share models.

RUNS = {
    "lda": {"topics": 20, "iterations": 40},
    "lda, sparse": {"topics": 400, "iterations": 24, "runs": 1},
    "lda, voting on topics": {"topics": 40, "iterations": 10, "runs": 3, "seed_words": {"a": "w1"}},
    "plsa": {"algorithm": "plsa", "topics": 20, "iterations": 6},
    "lda-vb": {"algorithm": "lda-vb", "topics": 20, "iterations": 4},
    "lda-online": {"algorithm": "lda-online", "topics": 20, "iterations": 2},
}
OLD_CPU = {
    "NUMBA_CPU_NAME": "generic",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    "OPENBLAS_CORETYPE": "Nehalem",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("large"), planted(3000, 1500, 12, 90)
    assert table.sum() > 4 * MOST_EXACT_TOKENS
    return topiccli.prepare(write_lines(folder / "text.txt", table), folder / "store", **AS_IS).path


def use_several_shards(set_value=setattr):
    set_value(e_step, "SHARD_CELLS", 50_000)
    set_value(sampling, "SHORT_CHAIN_TOKENS", 5000)


@pytest.fixture
def several_shards(monkeypatch):
    use_several_shards(monkeypatch.setattr)


@pytest.fixture(scope="module")
def on_one_thread():
    return {}


@pytest.fixture(params=RUNS)
def name(request):
    return request.param


@pytest.fixture
def expected(name, store, several_shards, on_one_thread):
    """The files of an unbroken run on one thread."""
    if name not in on_one_thread:
        model = topiccli.train(store, store.with_name(name), threads=1, **RUNS[name])
        on_one_thread[name] = files_of(model.path)
    return on_one_thread[name]


@pytest.mark.parametrize("threads", [2, 3])
def test_at_any_thread_count(threads, name, expected, store, tmp_path):
    model = topiccli.train(store, tmp_path / "m", threads=threads, **RUNS[name])
    assert files_of(model.path) == expected


def train_with_embeddings(folder):
    """The texts are short, so that their words vote too."""
    table = planted(400, 100, 6, 6)
    vectors = np.random.default_rng(0).normal(size=(400, 100)) + 3 * table
    text = write_lines(folder / "short.txt", table)
    settings = {"topics": 20, "runs": 3, "iterations": 20, **AS_IS}
    return topiccli.train(text, folder / "embeddings", embeddings=vectors, **settings).path


def train_all(store, folder):
    train_with_embeddings(Path(folder))
    use_several_shards()
    for name, settings in RUNS.items():
        topiccli.train(store, Path(folder, name), **settings)


@pytest.fixture(scope="module")
def on_an_old_cpu(store, tmp_path_factory):
    """A folder with a model of each run, all from one process, which compiles for itself."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        pytest.skip("the old CPU is an x86")
    folder = tmp_path_factory.mktemp("old")
    script = "import sys, tests.workflows.test_same_bytes as runs; runs.train_all(*sys.argv[1:])"
    subprocess.run(
        [sys.executable, "-c", script, store, folder], env=os.environ | OLD_CPU, check=True
    )
    return folder


def test_on_an_old_cpu(name, expected, on_an_old_cpu):
    assert files_of(on_an_old_cpu / name) == expected


def test_with_embeddings_on_an_old_cpu(on_an_old_cpu, tmp_path):
    assert files_of(on_an_old_cpu / "embeddings") == files_of(train_with_embeddings(tmp_path))


def interrupt_at(share, stage="Training"):
    def listen(record):
        if record.stage == stage and record.total and record.done >= share * record.total:
            signal.raise_signal(signal.SIGINT)

    return listen


def test_after_resuming_with_other_threads(name, expected, store, tmp_path, caplog):
    settings = RUNS[name]
    caplog.set_level("INFO", "topiccli")
    for threads, share in ((1, 0.3), (3, 0.7)):
        with pytest.raises(KeyboardInterrupt):
            topiccli.train(
                store, tmp_path / "m", threads=threads, progress=interrupt_at(share), **settings
            )
        assert len(list(tmp_path.glob(".m.topiccli/*"))) == 1
    resumed = topiccli.train(store, tmp_path / "m", threads=2, **settings)
    assert caplog.text.count("Resuming from step") == 2
    assert not (tmp_path / ".m.topiccli").exists()
    assert files_of(resumed.path) == expected


@pytest.mark.parametrize(("algorithm", "stage"), [("lda", "Voting"), ("plsa", "Starting")])
def test_after_an_interrupted_start(algorithm, stage, sample, tmp_path, caplog):
    caplog.set_level("INFO", "topiccli")
    settings = {"algorithm": algorithm, "topics": 6, "iterations": 10}
    with pytest.raises(KeyboardInterrupt):
        topiccli.train(sample / "en", tmp_path / "m", progress=interrupt_at(0.5, stage), **settings)
    resumed = topiccli.train(sample / "en", tmp_path / "m", **settings)
    assert ("of the voting" in caplog.text) == (stage == "Voting")
    whole = topiccli.train(sample / "en", tmp_path / "whole", **settings)
    assert files_of(resumed.path) == files_of(whole.path)


def test_a_crash_resumes_from_a_timed_checkpoint(
    sample, sample_model, tmp_path, monkeypatch, caplog
):
    def crash(record):
        if record.stage == "Training" and record.done >= record.total - 30 > 0:
            raise ZeroDivisionError

    caplog.set_level("INFO", "topiccli")
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        topiccli.train(sample / "en", tmp_path / "m", topics=6, progress=crash)
    assert files_of(topiccli.train(sample / "en", tmp_path / "m", topics=6).path) == files_of(
        sample_model
    )
    assert "Resuming" in caplog.text


@pytest.mark.parametrize("change", ["settings", "input", "damage"])
def test_a_checkpoint_of_anything_else_is_never_used(
    change, sample, sample_model, tmp_path, caplog
):
    caplog.set_level("INFO", "topiccli")
    inputs, seed = sample / ("zh" if change == "input" else "en"), int(change == "settings")
    with pytest.raises(KeyboardInterrupt):
        topiccli.train(inputs, tmp_path / "m", topics=6, seed=seed, progress=interrupt_at(0.5))
    if change == "damage":
        file = min(tmp_path.glob(".m.topiccli/*/*topics.npy"))
        file.write_bytes(file.read_bytes()[:-2] + b"\xff\xff")
    assert files_of(topiccli.train(sample / "en", tmp_path / "m", topics=6).path) == files_of(
        sample_model
    )
    assert "Resuming" not in caplog.text


def test_from_any_path_locale_or_hash_seed(sample, sample_model, tmp_path):
    shutil.copytree(sample / "en", tmp_path / "文本")
    env = {"LC_ALL": "C", "PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    assert run("train", "文本", "-k", 6, "-o", "m", env=env, cwd=tmp_path).returncode == 0
    assert files_of(tmp_path / "m") == files_of(sample_model)


def test_through_a_store_or_from_the_saved_config(sample, sample_model, tmp_path):
    store = topiccli.prepare(sample / "en", tmp_path / "store").path
    config = sample_model / "config.yaml"
    for inputs in (store, sample / "en"):
        model = topiccli.train(inputs, tmp_path / f"of-{inputs.name}", config=config)
        assert files_of(model.path) == files_of(sample_model)
