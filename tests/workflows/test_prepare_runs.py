"""Same bytes however the work is split, no work when up to date, and stores for updates."""

import logging
import os
import pickle
import random
import shutil
from pathlib import Path

import pytest

from topiccli import prepare
from topiccli.config.loading import given_settings
from topiccli.config.settings import Config
from topiccli.corpus.build import parts, segments
from topiccli.corpus.build.recipe import make_recipe
from topiccli.corpus.corpus import open_store
from topiccli.corpus.same_settings import check_text_settings
from topiccli.corpus.update.merge import merged_table
from topiccli.errors import InputError, RunError
from topiccli.storage.blobs import Draft
from topiccli.training.resources import Resources
from topiccli.workflows.prepare import read_corpus, request_fingerprint

ALL = {"lines": True, "min_docs": 1, "max_share": 1.0}


@pytest.fixture(autouse=True)
def _inside(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "topiccli")
    Path("in").mkdir()


def build(name, source, base=None, mapper=None, **settings):
    Path(name).mkdir()
    recipe = make_recipe(Config().changed(ALL | settings), base and base.vectorizer)
    resources = Resources(scratch=Path(name), cluster=mapper)
    return read_corpus([str(source)], recipe, Path(name), resources, base)


def content(corpus):
    files = corpus.vectorizer.files | corpus.documents.files | corpus.count_files
    return corpus.fingerprints, corpus.tallies, {name: files[name].open().read() for name in files}


def text_file(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def twice_and_backwards(function, items):
    function, items = pickle.loads(pickle.dumps((function, list(items))))
    return [(function(item), function(item))[1] for item in reversed(items)][::-1]


@pytest.mark.slow
def test_bytes_do_not_depend_on_the_split(monkeypatch):
    rng = random.Random(0)
    words = ["interest rates", "the", "café", "rise,", "rises", *(f"w{n}" for n in range(60))]
    ends = ["\n", "\r\n", "\r", "\n\n", "\udcff\n"]
    lines = [" ".join(rng.choices(words, k=9)) + rng.choice(ends) for _ in range(200)]
    Path("in/big.txt").write_bytes("".join(["\ufeff", *lines]).encode(errors="surrogateescape"))
    Path("in/marks.txt").write_bytes("\ufefftea rye\n".encode() * 200)
    for number in range(20):
        text_file(f"in/{number}.{'png' if number % 7 == 0 else 'txt'}", f"w{number} tea\n" * 9)
    settings = {"phrases": True, "stem": "en", "on_error": "skip", "chunk": 6}
    whole = build("whole", "in", **settings)
    monkeypatch.setattr(parts, "PART_BYTES", 500)
    monkeypatch.setattr(segments, "SEGMENT_DOCUMENTS", 7)
    shutil.move("in", "moved")
    assert "interest_rates" in whole.vectorizer.words
    pooled = open_store(prepare("moved", "pooled", threads=3, **ALL, **settings))
    assert content(pooled) == content(whole)
    assert content(build("mapped", "moved", mapper=twice_and_backwards, **settings)) == content(
        whole
    )
    recipe = make_recipe(Config().changed(ALL | settings))
    assert request_fingerprint(["moved"], recipe, Path("whole")) == whole.fingerprints.request


def test_workers_read_a_mixture_of_languages_as_one_process_does(monkeypatch):
    lines = ["The war was not what we had hoped"] * 30 + [
        "Das war nicht der Hafen und die Fähre"
    ] * 3
    text_file("in/a.txt", "\n".join(f"{line} w{n}" for n, line in enumerate(lines)))
    whole = build("whole", "in")
    monkeypatch.setattr(parts, "PART_BYTES", 200)
    assert whole.vectorizer.config.tokens.language == "en,de"
    assert content(build("mapped", "in", mapper=twice_and_backwards)) == content(whole)


def test_a_file_that_changes_between_its_parts_fails_the_run(monkeypatch):
    def meddling(function, items):
        text_file("in/a.txt", "rye\n" * 50)
        return map(function, items)

    monkeypatch.setattr(parts, "PART_BYTES", 50)
    with pytest.raises(RunError, match="changed while"):
        build("store", text_file("in/a.txt", "tea\n" * 50), mapper=meddling)


def test_the_fingerprint_is_of_the_bytes_that_were_read():
    def meddling(function, items):
        results = list(map(function, items))
        text_file("in/a.txt", "rye")
        return results

    read = build("read", text_file("in/a.txt", "tea"), mapper=meddling)
    assert read.vectorizer.words == ["tea"]
    for text, is_same in (("rye", False), ("tea", True)):
        store = prepare(text_file("in/a.txt", text), "store", **ALL)
        made = open_store(store).fingerprints
        assert (made == read.fingerprints) == is_same


def test_up_to_date_goes_by_content(caplog):
    def works(**settings):
        caplog.clear()
        prepare("in", "store", stopwords="stops.txt", **ALL | settings)
        return "up to date" not in caplog.text

    text_file("stops.txt", "oat")
    status = Path(text_file("in/a.txt", "tea")).stat()
    assert [works(), works(), works(force=True)] == [True, False, True]
    os.utime(text_file("in/a.txt", "rye"), ns=(status.st_atime_ns, status.st_mtime_ns))
    assert [works(), works()] == [True, False]
    text_file("stops.txt", "fig")
    assert works()
    Path("in/a.txt").rename("in/b.txt")
    assert works()
    text_file("store/vocabulary.txt", "xyz\n")
    assert works()
    assert works(max_words=5)


@pytest.mark.parametrize("left", [None, ""])
def test_an_emptied_input_leaves_the_store(left):
    text_file("in/a.txt", "tea")
    prepare("in", "store", **ALL)
    Path("in/a.txt").unlink() if left is None else text_file("in/a.txt", left)
    with pytest.raises(InputError, match="no documents"):
        prepare("in", "store", **ALL)
    assert Path("store/vocabulary.txt").read_text() == "tea\n"


def test_a_stores_config_makes_the_same_store():
    text_file("in/a.txt", "tea C++ oat fig")
    settings = {
        "stopwords": text_file("stops.txt", "oat"),
        "user_words": text_file("mine.txt", "C++"),
        "metadata": text_file("m.csv", "id,note\na.txt:1,=1+1x\n"),
        "extra_stopwords": "fig",
    }
    store = prepare("in", "store", **ALL, **settings)
    assert str(Path.cwd()) not in Path("store/config.yaml").read_text()
    again = prepare("in", "again", config="store/config.yaml")
    assert open_store(again).manifest == open_store(store).manifest
    given = given_settings(None, settings | {"encoding": "UTF8"})
    check_text_settings(open_store(store).vectorizer, "store", given, given)
    for key, value in {"stopwords": "de", "user_words": "stops.txt", "min_docs": 3}.items():
        with pytest.raises(InputError, match=key):
            check_text_settings(
                open_store(store).vectorizer, "store", given_settings(None, {key: value}), [key]
            )


@pytest.mark.parametrize("as_store", [False, True])
def test_a_store_for_an_update(as_store):
    old = "says tea rye\nsays tea\nsays rye oat\nsays fig\n"
    base = build("base", text_file("old.txt", old), max_share=0.5)
    source = text_file("new.txt", f"{old}says oat yam nut\nsays yam kale\nyam kale\n")
    source = prepare(source, "prepared", **ALL).path if as_store else source
    first = build("first", source, base, min_docs=2, max_share=0.5, max_words=5)
    assert first.vectorizer.words == ["rye", "tea", "fig", "oat", "yam"]
    assert first.vectorizer.term_frequencies.tolist() == [0, 0, 0, 1, 3]
    assert [*first.documents.ids()] == ["new.txt:5", "new.txt:6", "new.txt:7"]
    assert first.tallies["already_learned"] == 4
    second = build("second", text_file("newer.txt", "says kale\n"), first)
    assert second.vectorizer.words == [*first.vectorizer.words, "kale"]
    nothing = build("nothing", "newer.txt", second)
    assert (nothing.counts.documents, nothing.vectorizer.words) == (0, second.vectorizer.words)


def test_appending_documents():
    base = build("base", text_file("old.csv", "id,text,team\n=a,tea,north\n"), lines=False)
    new = build("new", text_file("new.csv", "id,text,year\nb,tea rye,2024\n"), base, lines=False)
    table = merged_table(base.documents, new.documents, new.plan, frozenset(), Draft())
    assert table.columns == ["id", "tokens", "team", "year"]
    assert [*table.cells()] == [["=a", "1", "north", ""], ["b", "2", "", "2024"]]
    assert [*table.excerpts()] == ["tea", "tea rye"]
    assert [*table.fingerprints] == [*base.documents.fingerprints, *new.documents.fingerprints]
