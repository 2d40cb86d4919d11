import io
import signal
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import topiccli
from tests import systems
from topiccli.cli.app import run

SAMPLE = Path(__file__).parent.parent / "sample_data"


# A run in the background inherits an ignored SIGINT, and would pass that on to its children.
signal.signal(signal.SIGINT, signal.default_int_handler)
systems.set_up_processes()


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
        code = run([str(argument) for argument in arguments])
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
