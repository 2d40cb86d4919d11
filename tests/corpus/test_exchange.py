import numpy as np
import pytest
import scipy.io
import scipy.sparse
from gensim import corpora

from topiccli import prepare
from topiccli.corpus.corpus import open_store
from topiccli.corpus.exchange import write_counts
from topiccli.errors import InputError

WORDS = ["oil", "Gas", "天气"]
MATRIX = np.array([[2, 0, 1], [0, 0, 0], [1, 0, 70000]])
BAGS = [[(word, int(n)) for word, n in enumerate(row) if n] for row in MATRIX]
EXPECTED = [{"oil": 2, "天气": 1}, {}, {"oil": 1, "天气": 70000}]
GENSIM = {"uci": corpora.UciCorpus, "ldac": corpora.BleiCorpus, "mm": corpora.MmCorpus}


def stored(path, **settings):
    return prepare(path, path.parent / f"{path.name}-store", min_docs=1, max_share=1, **settings)


def bags(store):
    counts = open_store(store).counts
    rows = (counts.rows(d, d + 1) for d in range(counts.documents))
    return [{store.vocabulary[w]: n for w, n in zip(r.words, r.counts, strict=True)} for r in rows]


def write_words(path):
    path.write_text("".join(f"{word}\n" for word in WORDS), "utf-8")


@pytest.mark.parametrize("format", GENSIM)
@pytest.mark.parametrize("name", ["corpus.{}", "corpus.dat"])
def test_files_that_gensim_writes(tmp_path, format, name):
    path = tmp_path / name.format(format)
    GENSIM[format].serialize(str(path), BAGS, id2word=dict(enumerate(WORDS)))
    if format == "mm":
        write_words(tmp_path / f"{path.name}.vocab")
    assert bags(stored(path)) == EXPECTED


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("form", [scipy.sparse.csr_array, scipy.sparse.csc_array, np.float64])
def test_files_that_scipy_writes(tmp_path, form, symmetry):
    scipy.io.mmwrite(tmp_path / "a.mtx", form(MATRIX), symmetry=symmetry)
    write_words(tmp_path / "a.vocab")
    assert bags(stored(tmp_path / "a.mtx")) == EXPECTED


def test_uci_names_in_a_folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/docword.kos.txt").write_text("3\n3\n1\n2 2 4\n")
    write_words(tmp_path / "in/vocab.kos.txt")
    assert bags(stored(tmp_path / "in")) == [{}, {"Gas": 4}, {}]


def test_without_a_vocabulary_words_are_numbers(tmp_path, caplog):
    (tmp_path / "a.ldac").write_text("2 0:1 5:2\n")
    assert bags(stored(tmp_path / "a.ldac")) == [{"0": 1, "5": 2}]
    assert "column numbers" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "a.mm",
            "%%MatrixMarket matrix coordinate real general\n1 3 1\n1 1 0.25\n",
            "whole counts",
        ),
        ("a.ldac", "1 0:0.5\n", "whole counts"),
        ("a.uci", "1\n3\n1\n1 1 -2\n", "whole counts"),
        ("a.uci", "1\n3\n2\n1 1 2\n", "declares 2 counts, but it holds 1"),
        ("a.uci", "1\n3\n1\n0 1 2\n", "outside"),
        ("a.uci", "99999999999\n3\n0\n", "limit"),
        ("a.ldac", "2 0:1\n", "not LDA-C"),
        ("a.ldac", "1 3:1\n", "not among the 3 words"),
        ("a.mm", "1 1 1\n", "not Matrix Market"),
    ],
)
def test_bad_counts(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    write_words(tmp_path / "a.vocab")
    with pytest.raises(InputError, match=cause):
        stored(tmp_path / name)


@pytest.mark.parametrize("format", GENSIM)
def test_written_counts_load_in_gensim_and_come_back(tmp_path, format):
    (tmp_path / "a.txt").write_text("oil 天气 oil\n\ngas oil\n\n", "utf-8")
    store, path = stored(tmp_path / "a.txt", lines=True), tmp_path / f"out.{format}"
    write_counts(open_store(store), format, path, path.with_name(f"{path.name}.vocab"))
    assert [list(bag) for bag in GENSIM[format](str(path))] == [
        [(0, 2), (2, 1)],
        [],
        [(0, 1), (1, 1)],
        [],
    ]
    again = stored(path)
    assert (again.vocabulary, bags(again)) == (store.vocabulary, bags(store))
