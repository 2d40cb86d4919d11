"""Reading new text in the terms of a store or model."""

import csv
import io
import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import topiccli
from tests.systems import WINDOWS
from topiccli.corpus.corpus import open_store
from topiccli.corpus.documents import DocumentRow
from topiccli.storage.csv_text import unguard
from topiccli.workflows import reading
from topiccli.workflows.reading import read_batches, read_on_workers


def stored(folder, text, name="store", **more):
    (folder / f"{name}.txt").write_text(text, "utf-8")
    return topiccli.prepare(
        folder / f"{name}.txt", folder / name, lines=True, min_docs=1, max_share=1, **more
    )


def rows(batch):
    counts = batch.counts
    cells = list(zip(counts.words.tolist(), counts.counts.tolist(), strict=True))
    return [
        (name, batch.tokens[d], cells[counts.offsets[d] : counts.offsets[d + 1]])
        for d, name in enumerate(batch.ids)
    ]


def test_new_text_is_tokenized_as_the_store_was(tmp_path):
    (tmp_path / "mine.txt").write_text("C++")
    text = "".join(f"interest rates, w{n} C++\n" for n in range(6))
    store = stored(tmp_path, text, phrases=True, stem="en", user_words=tmp_path / "mine.txt")
    (tmp_path / "mine.txt").unlink()
    assert store.vocabulary[:2] == ["c++", "interest_rates"]
    (tmp_path / "new.txt").write_text("The interest rate\nzebra C++")
    assert [
        *map(rows, read_batches(open_store(store).vectorizer, [str(tmp_path / "new.txt")], {}))
    ] == [[("new.txt", 3, [(0, 1), (1, 1)])]]
    assert open_store(store).vectorizer.keys_of("the Interest rates of zebras") == [
        "interest_rate",
        "zebra",
    ]
    assert open_store(store).vectorizer.keys_of("Interest_Rates") == ["interest_rate"]


def test_a_store_is_matched_by_spelling_also_in_parts(tmp_path):
    model = open_store(stored(tmp_path, "cat cat dog")).vectorizer
    other = stored(tmp_path, "zebra zebra zebra cat\n\ncat\n", "other")
    expected = [("other.txt:1", 4, [(0, 1)]), ("other.txt:2", 0, []), ("other.txt:3", 1, [(0, 1)])]
    assert [*map(rows, read_batches(model, [str(other.path)], {}))] == [expected]
    last = reading.stored_batch(model, open_store(other), 2, [DocumentRow("other.txt:3", [])])
    assert rows(last) == expected[2:]
    batches = read_on_workers(map, lambda: model, model, [f"{other.path}.txt"], {"lines": True})
    assert [*map(rows, batches)] == [expected]


@pytest.mark.parametrize(
    ("header", "options"), [(b"", {"lines": True}), (b"body\n", {"text_column": ("body",)})]
)
def test_a_slow_pipe_gets_its_rows(tmp_path, monkeypatch, header, options):
    model = open_store(stored(tmp_path, "cat cat dog")).vectorizer
    source, sink = os.pipe()
    with os.fdopen(source) as stdin, os.fdopen(sink, "wb", buffering=0) as producer:
        monkeypatch.setattr(sys, "stdin", stdin)
        # A reader that waits for more fails, and does not hang. Windows can from Python 3.12.
        if hasattr(os, "set_blocking"):
            os.set_blocking(source, False)
        batches = read_batches(model, ["-"], options)
        producer.write(header + b"cat\ncat\n")
        assert next(batches).ids == ["stdin:1", "stdin:2"]
        producer.write(b"dog\n")
        assert rows(next(batches)) == [("stdin:3", 1, [(1, 1)])]


NOT_IN_NAMES = '/\\:*?"<>|' + "".join(map(chr, range(32))) if WINDOWS else "/\0"
NAMES = st.text(st.characters(codec="utf-8", exclude_characters=NOT_IN_NAMES), max_size=20)


@pytest.mark.slow
@settings(
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(st.tuples(NAMES, st.text(st.characters(codec="utf-8"))), min_size=1, max_size=8))
def test_any_text_under_any_name_gets_one_row(cli, sample_model, files):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in")
        source.mkdir()
        (source / "words").write_text("tea")
        for number, (name, text) in enumerate(files):
            (source / f"{name.lstrip('.~')}{number}.txt").write_bytes(text.encode())
        ids = sorted(path.name for path in source.iterdir())
        store = topiccli.prepare(source, Path(folder, "store"), min_docs=1, max_share=1)
        assert [row[0] for row in store.documents()] == ids
        assert len(list(store.excerpts())) == len(ids)
        assert len(store.vocabulary) == open_store(store).manifest.sizes["words"]
        printed = csv.DictReader(io.StringIO(cli("infer", sample_model, source).out, newline=""))
        assert [unguard(row["id"]) for row in printed] == ids


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows only UTF-8 names")
@pytest.mark.skipif(sys.platform != "linux", reason="Windows and macOS allow only Unicode names")
def test_a_name_that_is_not_utf8(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("tea")
    store = topiccli.prepare(tmp_path, tmp_path / "store", min_docs=1, max_share=1)
    assert next(store.documents())[0] == "caf\\xe9.txt"
