import gc
import io
import os
import signal
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

import topiccli
from tests import systems
from topiccli.cli import app
from topiccli.storage import publish

SAMPLE = Path(__file__).parent.parent / "sample_data"
LONGEST_FILES = ["test_cluster.py", "test_same_bytes.py", "test_tutorial.py", "test_unattended.py"]


# A run in the background inherits an ignored SIGINT, and would pass that on to its children.
signal.signal(signal.SIGINT, signal.default_int_handler)
systems.set_up_processes()

# As the command line does for itself.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """Start the long tests first, so that no core is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name not in LONGEST_FILES)


@pytest.fixture(scope="session", autouse=True)
def _quick_commands():
    """In this process, build each command's parser once, and wait for no disk."""

    @cache
    def parser(first_argument, make_app=app.make_app):
        return typer.main.get_command(make_app(first_argument))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(app, "make_app", parser)
        patch.setattr(publish, "sync", lambda _: None)
        yield


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run a command line in this process, inside `tmp_path`. `stdin` is text or bytes."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        capsys.readouterr()
        code = app.run([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def sample():
    return SAMPLE


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory):
    """The path of an LDA model of the English sample, K=6. Copy it before changing it."""
    path = tmp_path_factory.mktemp("sample") / "model"
    topiccli.train(SAMPLE / "en", path, topics=6)
    return path
