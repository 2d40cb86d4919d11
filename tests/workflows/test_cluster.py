"""A real Dask scheduler and worker processes, on loopback only."""

import logging
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

import topiccli
from tests.corpora import AS_IS, AS_IS_FLAGS, files_of, planted, saved, settings_of, write_lines
from topiccli.analysis.quality import coherence
from topiccli.corpus.build import parts
from topiccli.corpus.corpus import open_store
from topiccli.corpus.vectors import encoded
from topiccli.engines.em import e_step
from topiccli.engines.engine import Start, Workers
from topiccli.engines.gibbs import remote as remote_chains
from topiccli.engines.gibbs import shards, sweeps
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.start import sample
from topiccli.errors import RunError
from topiccli.messages import command_line, option
from topiccli.runtime import cluster as connecting
from topiccli.text.encoders import encoder as encoders
from topiccli.training.calibration import left_out

distributed = pytest.importorskip("distributed")
pytestmark = [pytest.mark.xdist_group("cluster"), pytest.mark.slow]

SETTINGS = {"topics": 5, "iterations": 8, "tolerance": 0}
ALGORITHMS = pytest.mark.parametrize("algorithm", ["lda", "plsa", "lda-vb"])
KILLED = 1 if sys.platform == "win32" else -9
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def dask(*arguments, **options):
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def started(workers, **options):
    """Gives the address, the scheduler and the workers."""
    address = free_address()
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask("scheduler", "--port", address.rpartition(":")[2]))
        command = ["worker", address, "--nthreads=1", "--no-nanny"]
        processes = [stack.enter_context(dask(*command, **options)) for _ in range(workers)]
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, scheduler, processes


@pytest.fixture(scope="module", params=[1, 3])
def address(request):
    with started(request.param) as (address, *_):
        yield address


@pytest.fixture
def text(tmp_path, monkeypatch):
    """A corpus of several parts and shards. The driver alone decides on those."""
    monkeypatch.setattr(e_step, "SHARD_CELLS", 2000)
    monkeypatch.setattr(sweeps, "MOST_EXACT_TOKENS", 1000)
    monkeypatch.setattr(shards, "FEWEST_DENSE_CELLS", 2000)
    monkeypatch.setattr(sample, "SHORT_CHAIN_TOKENS", 5000)
    monkeypatch.setattr(parts, "PART_BYTES", 20_000)
    return write_lines(tmp_path / "text.txt", planted(600))


def kill_at_step(step, process, stage="Training"):
    return lambda record: record[:2] == (stage, step) and process.kill()


@ALGORITHMS
@pytest.mark.parametrize("gate", [None, 1e9])
def test_training_gives_the_local_bytes(algorithm, gate, address, text, tmp_path):
    settings = SETTINGS | AS_IS | {"algorithm": algorithm, "max_perplexity": gate}
    remote = topiccli.train(text, tmp_path / "remote", scheduler=address, **settings)
    assert files_of(remote.path) == files_of(
        topiccli.train(text, tmp_path / "local", **settings).path
    )


@pytest.mark.parametrize("address", [3], indirect=True)
@pytest.mark.parametrize("most_dense", [100, 1])
def test_the_driver_holds_no_tokens_and_scores_no_words(
    most_dense, address, text, tmp_path, monkeypatch
):
    monkeypatch.setattr(sweeps, "MOST_DENSE_TOPICS", most_dense)
    settings = SETTINGS | AS_IS | {"runs": 1, "seed_words": {"first": ["w1"]}, "threads": 2}
    local = topiccli.train(text, tmp_path / "local", **settings)
    monkeypatch.setattr(shards.ChainShard, "__init__", None)
    monkeypatch.setattr(left_out, "word_scores", None)
    monkeypatch.setattr(coherence.Cooccurrence, "found_in", None)
    remote = topiccli.train(text, tmp_path / "remote", scheduler=address, **settings)
    assert files_of(remote.path) == files_of(local.path)


@pytest.mark.parametrize("address", [3], indirect=True)
def test_workers_that_sum_their_changes_give_the_local_bytes(address, text, tmp_path, monkeypatch):
    monkeypatch.setattr(remote_chains, "MOST_FILES_ON_DRIVER", 2)
    settings = SETTINGS | AS_IS | {"runs": 1}
    local = topiccli.train(text, tmp_path / "local", **settings)
    remote = topiccli.train(text, tmp_path / "remote", scheduler=address, **settings)
    assert files_of(remote.path) == files_of(local.path)


@pytest.mark.parametrize("address", [3], indirect=True)
def test_a_chain_goes_on_from_threads_to_workers_and_back(address, text, tmp_path):
    store = open_store(topiccli.prepare(text, tmp_path / "store", **AS_IS).path)
    settings = settings_of(5, store.counts.vocabulary_size, iterations=20, learn_priors=True)

    def run(workers, steps, state=None):
        chain = Gibbs(store.counts, settings, Start(settings.alpha), workers, state)
        assert isinstance(chain._chain, remote_chains.RemoteChain) == bool(workers.remote)
        while chain.steps < steps:
            chain.step()
        return saved(chain.state())

    with connecting.connect(address, []) as cluster:
        workers = Workers(1, connecting.Remote(cluster, store.path, tmp_path))
        moved = run(Workers(), 20, run(workers, 18, run(Workers(), 17)))
    whole = run(Workers(), 20)
    assert moved.keys() == whole.keys() >= {"document_sums"}
    assert all(moved[name].tobytes() == whole[name].tobytes() for name in whole)


def test_prepare_and_infer_give_the_local_bytes(address, text, cli, tmp_path):
    assert cli("prepare", text, *AS_IS_FLAGS, "-o", "remote", "--scheduler", address).code == 0
    cli("prepare", text, *AS_IS_FLAGS, "-o", "local")
    assert files_of(tmp_path / "remote") == files_of(tmp_path / "local")
    cli("train", "local", "-k5", "-o", "m")
    for inputs in ([text, "--lines"], ["local"]):
        remote = cli("infer", "m", *inputs, "--scheduler", address)
        assert (remote.code, len(remote.out.splitlines())) == (0, 601)
        assert remote.out == cli("infer", "m", *inputs).out


@pytest.mark.parametrize("address", [1], indirect=True)
def test_workers_encode_to_the_local_bytes(address, cli, tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    monkeypatch.setattr(encoded, "JOB_CHARACTERS", 100)
    subjects = ["moon star comet", "soup salt onion", "goal team ball"]
    for name, first in (("old.txt", 0), ("new.txt", 12)):
        lines = (f"{subjects[n % 3]} {n}" for n in range(first, first + 12))
        (tmp_path / name).write_text("\n".join(lines))
    prepare = ["prepare", "old.txt", "--lines", "--embeddings", "auto"]
    infer = ["infer", "m", "new.txt", "--lines"]
    cli(*prepare, "-o", "local")
    cli("train", "local", "-k3", "-o", "m")
    local = cli(*infer).out
    monkeypatch.setattr(encoders.Encoder, "encode", None)
    assert cli(*prepare, "-o", "remote", "--scheduler", address).code == 0
    assert cli(*infer, "--scheduler", address).out == local != ""
    assert files_of(tmp_path / "remote") == files_of(tmp_path / "local")


def test_choosing_k_gives_the_local_bytes(address, text, cli, tmp_path):
    for name, where in {"remote": ["--scheduler", address], "local": []}.items():
        both = [text, *AS_IS_FLAGS, "--iterations=5", "--runs=2", *where]
        assert cli("train", *both, "-kauto", "-o", f"auto-{name}").code == 0
        assert cli("sweep", *both, "-k3,6", "--seeds=2", "--keep", f"kept-{name}").code == 0
    for kind in ("auto", "kept"):
        assert files_of(tmp_path / f"{kind}-remote") == files_of(tmp_path / f"{kind}-local")


def test_bad_input_on_a_worker_is_still_exit_2(address, cli, tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"caf\xe9 au lait")
    code, _, err = cli("prepare", "bad.txt", "-o", "store", "--scheduler", address)
    assert code == 2
    assert "--encoding" in err


def test_a_killed_worker_changes_nothing_and_a_lost_scheduler_resumes(text, tmp_path, caplog):
    caplog.set_level("INFO", "topiccli")
    settings, model = SETTINGS | AS_IS | {"algorithm": "plsa"}, tmp_path / "m"
    with started(4) as (address, scheduler, workers):
        topiccli.train(
            text, model, scheduler=address, progress=kill_at_step(2, workers[0]), **settings
        )
        old = files_of(topiccli.train(text, tmp_path / "local", **settings).path)
        assert (files_of(model), workers[0].poll()) == (old, KILLED)
        kills = kill_at_step(5, workers[1], "Voting"), kill_at_step(6, workers[2])
        voting = AS_IS | {
            "topics": 5,
            "iterations": 8,
            "progress": lambda record: [kill(record) for kill in kills],
        }
        voted = topiccli.train(text, tmp_path / "voted", scheduler=address, **voting)
        assert workers[1].poll() == workers[2].poll() == KILLED
        assert files_of(voted.path) == files_of(topiccli.train(text, tmp_path / "v", **voting).path)
        with pytest.raises(RunError, match="The cluster at"):
            topiccli.train(
                text,
                model,
                scheduler=address,
                seed=1,
                progress=kill_at_step(3, scheduler),
                **settings,
            )
    assert files_of(model) == old
    with started(1) as (address, *_):
        topiccli.train(text, model, scheduler=address, seed=1, **settings)
    assert "Resuming from step 3" in caplog.text
    assert files_of(model) == files_of(
        topiccli.train(text, tmp_path / "local", seed=1, **settings).path
    )


def test_an_unreachable_scheduler(text, cli, monkeypatch):
    monkeypatch.setattr(connecting, "PATIENCE_SECONDS", 0.5)
    code, _, err = cli("prepare", text, "-o", "store", "--scheduler", free_address())
    assert (code, len(err.splitlines())) == (1, 1)
    assert "No Dask scheduler answers" in err


def test_another_release_on_a_worker(address, text, cli, monkeypatch):
    monkeypatch.setattr(connecting, "__version__", "99.0")
    code, _, err = cli("prepare", text, "-o", "store", "--scheduler", address)
    assert code == 2
    assert f"has topiccli {topiccli.__version__}. Install 99.0" in err


def test_another_tokenizer_on_a_worker(address, text, cli, monkeypatch):
    monkeypatch.setattr(connecting, "shaping_libraries", lambda: {"rjieba": "0.0.1"})
    code, _, err = cli("prepare", text, "-o", "store", "--scheduler", address)
    assert code == 2
    assert re.search(r"has rjieba [\d.]+ Install 0.0.1 there", err)


@pytest.mark.parametrize("package", ["python", "distributed"])
def test_another_python_or_dask_on_a_worker(package, address, text, cli, monkeypatch):
    asked = distributed.Client.get_versions

    def get_versions(client):
        known = asked(client)
        next(iter(known["workers"].values()))["packages"][package] = "3.1"
        return known

    monkeypatch.setattr(distributed.Client, "get_versions", get_versions)
    code, _, err = cli("prepare", text, "-o", "store", "--scheduler", address)
    assert code == 2
    assert f"has {package} 3.1. install" in err.lower()


def test_workers_name_options_as_the_caller_does(address):
    with connecting.connect(address, []) as cluster:
        with command_line():
            assert list(cluster(option, ["min_docs"])) == ["--min-docs"]
        assert list(cluster(option, ["min_docs"])) == ["min_docs"]


def test_the_callers_loggers_are_given_back(address, caplog):
    loggers = [logging.getLogger(name) for name in ("distributed", "tornado", "asyncio")]
    for logger in loggers:
        caplog.set_level("WARNING", logger.name)
    with connecting.connect(address, []):
        assert not any(logger.isEnabledFor(logging.ERROR) for logger in loggers)
    assert all(logger.isEnabledFor(logging.ERROR) for logger in loggers)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_path_that_workers_cannot_see(address, text, cli):
    own = f"/proc/self/task/{os.getpid()}/cwd/{text.name}"
    code, _, err = cli("prepare", own, "-o", "store", "--scheduler", address)
    assert code == 2
    assert "cannot see" in err
