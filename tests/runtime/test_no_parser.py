"""What runs on several threads at once stays away from `ast.parse`.

In Python 3.11 it can raise SystemError then, though too seldom for a test to bring that about.
"""

import ast
import io
from unittest.mock import patch

import numpy as np
import pytest

from topiccli.corpus.counts import Counts
from topiccli.engines.start.sample import DocumentSample
from topiccli.readers.tables.cells import _as_text
from topiccli.storage.blobs import Files, InMemory


def without_parser():
    return patch.object(ast, "parse", side_effect=SystemError)


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return Files({"array": InMemory(file.getvalue())})


@pytest.mark.parametrize("shape", [(), (0,), (12,), (3, 0), (2, 30, 4)])
@pytest.mark.parametrize("dtype", ["?", "i1", "<u2", ">i4", "<f4", "<f8"])
def test_a_stored_array_is_read(shape, dtype):
    array = np.random.default_rng(0).integers(0, 3, shape).astype(dtype)
    files = saved(array)
    with without_parser():
        found = files.array("array")
    np.testing.assert_array_equal(found, array, strict=True)


@pytest.mark.parametrize("array", [np.array([None]), np.ones((2, 3), order="F")])
def test_an_array_that_would_be_misread_is_refused(array):
    with pytest.raises(ValueError, match="header"):
        saved(array).array("array")


def test_a_worker_reads_what_the_driver_wrote(tmp_path):
    counts = Counts(np.array([0, 2]), np.array([1, 4], "<u4"), np.array([3, 1], "<u4"), 5)
    DocumentSample(counts, np.array([7])).save(tmp_path / "sample")
    with without_parser():
        sample = DocumentSample.load(tmp_path / "sample")
    assert [np.asarray(part).tolist() for part in sample.counts] == [[0, 2], [1, 4], [3, 1], 5]
    assert sample.rows.tolist() == [7]


@pytest.mark.parametrize("cell", [r"b'caf\xc3\xa9'", r"['caf\xe9']"])
def test_the_escapes_in_a_cell_are_read(cell):
    with without_parser():
        text, _ = _as_text(cell)
    assert text == "café"
