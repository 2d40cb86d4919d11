"""An encoder's vectors, on their way to a store, a model and new text. The encoder is real."""

from pathlib import Path

import numpy as np
import pytest

import topiccli
from tests.corpora import files_of, share
from topiccli.corpus.build import segments
from topiccli.corpus.corpus import open_store
from topiccli.corpus.vectors import encoded, sources
from topiccli.corpus.vectors.origin import origin_of
from topiccli.model.model import load
from topiccli.text.encoders.encoder import Encoder
from topiccli.text.encoders.files import ENGLISH, MULTILINGUAL, PINNED, find_encoder
from topiccli.workflows.prepare import prepare

pytest.importorskip("onnxruntime")

SUBJECTS = ["moon star comet night", "soup salt onion pan", "goal team ball match"]
TEXTS = [f"{SUBJECTS[n % 3]} {n}" for n in range(18)]
QUICK = ["--lines", "-k", 3, "--iterations", 3, "--runs", 1]


def write(name, texts):
    Path(name).write_text("\n".join(texts), "utf-8")
    return name


@pytest.fixture
def read(monkeypatch):
    """The texts that reach the encoder."""
    texts, encode = [], Encoder.encode

    def noting(self, some):
        texts.extend(some)
        return encode(self, some)

    monkeypatch.setattr(Encoder, "encode", noting)
    return texts


@pytest.fixture
def model(cli):
    text = write("old.txt", TEXTS[:12])
    assert cli("train", text, "--embeddings", "auto", "-o", "model", *QUICK).code == 0
    return load("model")


def test_each_raw_text_is_encoded_once_whatever_is_stored(cli, read, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_DOCUMENTS", 4)
    texts = [*TEXTS[:6], "soup: write to cook@example.com", '""', *TEXTS[:3]]
    write("rows.csv", ["text,kind", *(f"{text},any" for text in texts)])
    said = cli("prepare", "rows.csv", "--embeddings", "auto", "--no-excerpts", "-o", "store").err
    assert sorted(read) == sorted(texts[:7])
    assert "can be recovered" in said
    assert not any(b"cook@" in content for content in files_of(Path("store")).values())

    store = open_store("store")
    vectors = store.documents.vectors
    assert np.array_equal(
        vectors, sources.encode_texts(store.vectorizer, [*texts[:7], "", *texts[8:]])
    )
    assert store.documents.has_vector.tolist() == [text != '""' for text in texts]
    origin = origin_of(store.vectorizer)
    assert (origin.encoder, origin.revision) == (ENGLISH, PINNED[ENGLISH])


def test_threads_and_jobs_change_no_byte(cli, monkeypatch):
    text = write("all.txt", TEXTS)
    topiccli.prepare(text, "one", lines=True, embeddings="auto", threads=1)
    monkeypatch.setattr(encoded, "JOB_CHARACTERS", 100)
    topiccli.prepare(text, "two", lines=True, embeddings="auto", threads=3)
    assert files_of(Path("one")) == files_of(Path("two"))


def test_an_interrupted_run_keeps_what_it_has_encoded(cli, read, monkeypatch):
    def interrupt(progress):
        if progress.stage == "Encoding" and progress.done >= 10:
            raise KeyboardInterrupt

    monkeypatch.setattr(encoded, "JOB_CHARACTERS", 100)
    settings = {"lines": True, "embeddings": "auto"}
    with pytest.raises(KeyboardInterrupt):
        prepare(write("all.txt", TEXTS), "store", progress=interrupt, **settings)
    (journal,) = Path().glob(".store*/encoded-*")
    journal.write_bytes(journal.read_bytes()[:-7])
    read.clear()
    prepare("all.txt", "store", **settings)
    assert 0 < len(read) <= 9
    prepare("all.txt", "whole", **settings)
    assert files_of(Path("store")) == files_of(Path("whole"))


def test_a_passage_has_its_own_vector(cli, read):
    topiccli.prepare(write("all.txt", [" ".join(TEXTS[:6])]), "store", chunk=5, embeddings="auto")
    assert sorted(read) == sorted(TEXTS[:6])


@pytest.mark.slow
@pytest.mark.parametrize("way", [["--update", "model"], ["--from", "model"], ["--embeddings=auto"]])
def test_a_later_run_encodes_only_new_text(cli, model, read, way):
    assert cli("train", write("old.txt", TEXTS), *way, "-o", "model", *QUICK).code == 0
    assert sorted(read) == sorted(TEXTS[12:])
    expected = sources.encode_texts(model.vectorizer, TEXTS)
    assert np.array_equal(load("model").documents.vectors, expected)


def test_a_store_spares_the_encoder_and_stands_for_its_text(cli, model, read):
    cli("prepare", write("new.txt", TEXTS[9:]), "--lines", "--embeddings", ENGLISH, "-o", "store")
    read.clear()
    assert cli("train", "store", "-o", "other", *QUICK).code == 0
    assert cli("train", "store", "--update", "model", "-o", "next").code == 0
    assert cli("edit", "model", "old.txt", "--merge", "0,1", "-o", "edited").code == 0
    stored = cli("infer", "model", "store")
    assert (stored.code, read) == (0, [])
    assert cli("infer", "model", "new.txt", "--lines").out == stored.out
    assert sorted(read) == sorted(TEXTS[12:])


@pytest.mark.slow
def test_a_model_takes_its_own_encoder_from_any_place_and_no_other(cli, model):
    files = find_encoder(ENGLISH)
    Path("copy").mkdir()
    share(files.network, "copy/model.onnx")
    Path("copy/tokenizer.json").write_bytes(files.tokenizer.read_bytes())
    infer = ["infer", "model", "old.txt", "--lines", "--embeddings"]
    update = ["train", "old.txt", "--update", "model", "-o", "next", "--embeddings"]
    assert cli(*infer, "copy").out == cli(*infer, ENGLISH).out == cli(*infer[:-1]).out != ""

    Path("copy/tokenizer.json").write_bytes(files.tokenizer.read_bytes() + b" ")
    np.save("own.npy", np.ones((12, 384)))
    for other in ("copy", MULTILINGUAL, "own.npy", "none"):
        for command in (infer, update):
            code, _, said = cli(*command, other)
            assert (code, ENGLISH in said) == (2, True), other
    with pytest.raises(topiccli.TopiccliError, match="are not those that the model was trained"):
        encoded.check_unchanged(find_encoder("copy"), origin_of(model.vectorizer))


def test_auto_asks_for_the_multilingual_encoder_where_english_will_not_do(monkeypatch):
    def stop(name, *_):
        raise LookupError(name)

    monkeypatch.setattr(sources, "find_encoder", stop)
    german = [f"Die Suppe ist mit {n} Zwiebeln auf dem Herd" for n in range(3)]
    with pytest.raises(LookupError, match=MULTILINGUAL):
        topiccli.TopicModel(2, embeddings="auto").fit(TEXTS + german)


def test_counts_have_no_text_to_encode():
    with pytest.raises(topiccli.TopiccliError, match="An encoder needs text"):
        topiccli.TopicModel(2, embeddings="auto").fit(np.eye(3, dtype=int).repeat(3, axis=0))
