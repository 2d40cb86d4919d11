"""A loaded folder stays whole, and holds few files open."""

import os
import shutil

import pytest

import topiccli
from tests.systems import needs_limits
from topiccli.storage import blobs


@needs_limits
@pytest.mark.parametrize("small_bytes", [0, blobs.SMALL_BYTES])
def test_many_models_load_with_few_descriptors(small_bytes, sample_model, monkeypatch):
    import resource

    monkeypatch.setattr(blobs, "SMALL_BYTES", small_bytes)
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    lowest_free = os.open(os.devnull, os.O_RDONLY)
    os.close(lowest_free)
    resource.setrlimit(resource.RLIMIT_NOFILE, (lowest_free + 200, before[1]))
    try:
        models = [topiccli.load(sample_model) for _ in range(20)]
        assert {model.theta.shape for model in models} == {(84, 6)}
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.mark.parametrize("small_bytes", [0, blobs.SMALL_BYTES])
def test_a_model_outlives_its_folder(small_bytes, sample_model, tmp_path, monkeypatch):
    expected = topiccli.load(sample_model)
    monkeypatch.setattr(blobs, "SMALL_BYTES", small_bytes)
    model = topiccli.load(shutil.copytree(sample_model, tmp_path / "m"))
    shutil.rmtree(tmp_path / "m")
    assert (model.theta == expected.theta).all()
    assert model.top_documents() == expected.top_documents()
