"""No small file exhausts the machine."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import topiccli
from tests.systems import needs_modes
from topiccli.engines.start import sample as sampling
from topiccli.metadata import join as metadata


@pytest.mark.parametrize(
    "line",
    [
        "prepare rows.jsonl -o store",
        "prepare text.txt --metadata rows.jsonl -o store",
        "infer MODEL rows.jsonl --keep-columns",
    ],
)
def test_rows_that_each_bring_a_new_key(line, cli, monkeypatch, sample_model):
    monkeypatch.setattr(metadata, "MAX_BLANK_CELLS", 1000)
    Path("text.txt").write_text("tea")
    rows = (json.dumps({"id": n, "text": "tea", f"key{n}": 1}) for n in range(300))
    Path("rows.jsonl").write_text("\n".join(rows))
    code, _, err = cli(*(sample_model if word == "MODEL" else word for word in line.split()))
    assert code == 2
    assert "limit of 1,000 blank cells" in err


def test_huge_counts_are_thinned_for_the_start(cli, monkeypatch):
    monkeypatch.setattr(sampling, "SHORT_CHAIN_TOKENS", 2**10)
    cells = "".join(f"{n // 2 + 1} {n + 1} 750000000\n" for n in range(6))
    Path("a.mm").write_text(f"%%MatrixMarket matrix coordinate integer general\n3 6 6\n{cells}")
    model = topiccli.train("a.mm", "m", algorithm="plsa", topics=3, min_docs=1)
    assert np.allclose(np.sort(model.phi)[:, -2:], 0.5, atol=0.01)


@needs_modes
def test_spills_follow_the_umask(sample, tmp_path):
    modes = set()

    def look(_):
        modes.update(path.stat().st_mode & 0o777 for path in tmp_path.glob("**/spills/*"))

    before = os.umask(0o027)
    try:
        topiccli.prepare(sample / "en", tmp_path / "store", progress=look)
    finally:
        os.umask(before)
    assert modes == {0o640}
