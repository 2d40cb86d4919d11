"""What `prepare` makes of awkward input."""

import csv
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import topiccli
from topiccli.api.views import Store
from topiccli.corpus.corpus import open_store

ALL = ("--min-docs", 1, "--max-share", 1.0)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def bags(store):
    counts = open_store(store).counts
    rows = (counts.rows(d, d + 1) for d in range(counts.documents))
    return [{store.vocabulary[w]: n for w, n in zip(r.words, r.counts, strict=True)} for r in rows]


@pytest.fixture
def prepared(cli):
    def call(*arguments, output="store", **options):
        result = cli("prepare", *ALL, *arguments, "-o", output, **options)
        assert result.code == 0, result.err
        store = Store(open_store(output))
        store.said = result.err
        return store

    return call


@pytest.mark.parametrize("output", ["store", "in/store"])
def test_a_cluttered_folder(prepared, output):
    texts = ["=1+1.txt", "Q3 report, final.txt", "a.txt", "sub/a.txt", ".DS_Store", "photo.png"]
    write({f"in/{name}": "harbour cranes" for name in texts} | {"in/empty.txt": ""})
    for _ in range(2):
        store = prepared("in", "--force", output=output)
        assert "Skipped 2" in store.said
        assert table(f"{output}/documents.csv") == [
            ["id", "tokens", "folder"],
            ["'=1+1.txt", "2", ""],
            ["Q3 report, final.txt", "2", ""],
            ["a.txt", "2", ""],
            ["empty.txt", "0", ""],
            ["sub/a.txt", "2", "sub"],
        ]
        assert [row[0] for row in table(f"{output}/skipped.csv")] == [
            *("id", ".DS_Store", "photo.png", "empty.txt")
        ]
    assert "up to date" in prepared("in", output=output).said


@pytest.mark.slow
def test_marks_and_spellings_in_any_locale(prepared):
    text = "résumé 天气\r\n"
    write({"in/bom": text.encode("utf-8-sig"), "in/天": text, "in/wide": text.encode("utf-16")})
    write({"in/decomposed": "RE\u0301SUME\u0301 天气\n"})
    store = prepared("in")
    assert bags(store) == [{"résumé": 1, "天气": 1}] * 4
    bare = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONHASHSEED": "5"}
    command = [sys.executable, "-m", "topiccli", "prepare", "in", "-o", "other", *map(str, ALL)]
    subprocess.run(command, env=os.environ | bare, check=True)
    assert open_store("other").manifest == open_store(store).manifest


def test_encodings_are_not_guessed(cli, prepared):
    write({"in/news.txt": "银行调整利率".encode("gbk")})
    result = cli("prepare", "in", "-o", "store")
    assert result.code == 2
    assert str(Path("in/news.txt")) in result.err
    assert "--encoding" in result.err
    assert {"银行", "利率"} <= set(prepared("in", "--encoding", "GBK").vocabulary)


def test_segmented_text(prepared):
    flags = ("--lines", "--pretokenized", "--stopwords", "none")
    store = prepared("-", *flags, stdin="猫 吃 鱼\n狗 吃 骨头\n")
    assert sorted(store.vocabulary) == sorted(["猫", "吃", "鱼", "狗", "骨头"])
    assert [row[0] for row in store.documents()] == ["stdin:1", "stdin:2"]


def test_word_lists_in_the_input_folder_are_not_documents(prepared):
    write({"in/a": "heron doesn’t swim", "in/stops.txt": "\ufeffHeron\r\ndoesn't\r\n"})
    assert bags(prepared("in", "--stopwords", "in/stops.txt")) == [{"swim": 1}]


def test_user_words_pass_every_filter_and_misses_are_reported(prepared):
    write({"a.txt": "C++ 云原生平台 tea\ntea 云原生\n", "mine.txt": "c++\n云原生\nabsent\n"})
    flags = ("--min-docs", 2, "--max-share", 0.5, "--max-words", 1)
    store = prepared("a.txt", "--lines", "--user-words", "mine.txt", *flags)
    assert store.vocabulary == ["云原生", "c++"]
    assert "never matched: 'absent'" in store.said


@pytest.mark.parametrize("text", ["plum lime\nquince apple\n", "quince apple\nplum lime\n"])
def test_ties_break_by_spelling(prepared, text):
    assert prepared("-", "--lines", "--max-words", 2, stdin=text).vocabulary == ["apple", "lime"]


def test_each_filter_lists_what_it_removed(prepared):
    text = "the tea rye oat oat\nthe tea rye oat\ntea fig\nthe\n\n"
    store = prepared("-", "--lines", "--min-docs=2", "--max-share=.7", "--max-words=1", stdin=text)
    assert (store.vocabulary, np.load(store.path / "frequencies.npy").tolist()) == (
        ["oat"],
        [[3, 2]],
    )
    assert table("store/removed.csv")[1:] == [
        ["the", "stopwords", "3"],
        ["tea", "max_share", "3"],
        ["fig", "min_docs", "1"],
        ["rye", "max_words", "2"],
    ]
    assert table("store/skipped.csv")[1:] == [
        ["stdin:3", "empty: the vocabulary filters removed all its words"],
        ["stdin:4", "empty: only stop words, numbers or marks"],
        ["stdin:5", "empty: no text"],
    ]


@pytest.mark.parametrize(
    ("flags", "causes"),
    [(("--lines", "--min-docs", 5), ["--min-docs 5"]), ((), ["1 document", "--lines", "--chunk"])],
)
def test_an_empty_vocabulary_names_its_cause(cli, flags, causes):
    result = cli("prepare", "-", "-o", "store", *flags, stdin="plum lime\nquince apple\n")
    assert result.code == 2
    assert all(cause in result.err for cause in causes)
    assert not Path("store").exists()


def test_an_empty_text_column_is_named_as_a_cause(cli):
    Path("t.csv").write_text("id,text\n1,\n2,\n")
    result = cli("prepare", "t.csv", "-o", "store")
    assert result.code == 2
    assert "The text is empty (in a table, check --text-column)" in result.err


def test_a_survey_export(prepared):
    rows = (
        '007;north;"slow checkout; card\r\ndeclined"\r\n008;south;\r\n;;\r\n009;north;friendly\r\n'
    )
    write({"export.csv": f"\ufeffSurvey export;;\r\n;;\r\nID;Team; Text \r\n{rows}"})
    store = prepared("export.csv")
    assert store.columns == ["id", "tokens", "Team"]
    expected = [["007", "4", "north"], ["008", "0", "south"], ["009", "1", "north"]]
    assert list(store.documents()) == expected
    assert list(store.excerpts()) == ["slow checkout; card declined", "", "friendly"]


@pytest.mark.parametrize("piped", ["id,body\nx,tea\n", '{"id": "x", "body": "tea"}\n'])
def test_a_table_on_standard_input(prepared, piped):
    assert list(prepared("-", "--text-column", "body", stdin=piped).documents()) == [["x", "1"]]


def test_a_repeated_id(cli, prepared):
    write({"t.csv": "id,text,tokens\n1,tea,a\n1,rye,b\n"})
    result = cli("prepare", "t.csv", "-o", "store", *ALL)
    assert (result.code, "'1' is repeated" in result.err) == (2, True)
    assert "give --id-column '' to number" in result.err
    assert prepared("t.csv", "--id-column", "").columns == ["id", "tokens", "id_2", "tokens_2"]


def test_yaml_surprises(prepared):
    write({"c.yaml": "tokens:\n  stopwords: none\n  extra_stopwords: [no, on, off]\n"})
    assert prepared("-", "-c", "c.yaml", stdin="no on off yes").vocabulary == ["yes"]


def test_a_language_with_no_segmenter_gets_a_warning(prepared):
    assert "--pretokenized" in prepared("-", stdin="ພາສາລາວບໍ່ມີຍະຫວ່າງ").said
    assert "Warning" not in prepared("-", stdin="中央银行调整利率 の").said


def test_duplicates_and_large_counts(prepared):
    store = prepared("-", "--lines", stdin="tea\n" * 50 + "rye " * 70_000)
    assert "49 duplicate documents" in store.said
    assert bags(store)[-1] == {"rye": 70_000}
    assert list(store.excerpts())[-1] == "rye " * 49 + "rye…"


def test_excerpts_can_be_turned_off(prepared):
    prepared("-", "--set", "input.excerpts=no", stdin="tea costs 4471 pounds")
    assert not any(b"4471 " in path.read_bytes() for path in Path("store").iterdir())


def test_stems_show_their_commonest_spelling(prepared):
    store = prepared("-", "--lines", "--stem", "en", stdin="rates rate\nrates rising\n")
    assert store.vocabulary == ["rates", "rising"]
    assert open_store(store).vectorizer.keys == ["rate", "rise"]
    assert np.load(store.path / "frequencies.npy").tolist() == [[3, 2], [1, 1]]


def test_metadata_joins_passages_by_their_source(prepared):
    write(
        {
            "in/a.txt": "tea rye oat",
            "in/b.txt": "fig",
            "in/m.csv": "Years\nID;year\na.txt;007\nz;1\n",
        }
    )
    store = prepared("in", "--metadata", "in/m.csv", "--chunk", 2)
    assert table("store/documents.csv") == [
        ["id", "tokens", "folder", "source", "passage", "year"],
        ["a.txt#1", "2", "", "a.txt", "1", "007"],
        ["a.txt#2", "1", "", "a.txt", "2", "007"],
        ["b.txt#1", "1", "", "b.txt", "1", ""],
    ]
    assert "1 row: 'z'" in store.said
    assert "no row for 1 document, such as 'b.txt'" in store.said


def test_every_format_gives_the_same_counts(prepared):
    rng = random.Random(0)
    words = ['"tea"', "rye,", "café;", "天气", "oat\n", "fig\t", *(f"word{n}" for n in range(90))]
    frame = pd.DataFrame({"text": [" ".join(rng.choices(words, k=n % 30)) for n in range(200)]})
    frame["id"] = [f"{n:03}" for n in range(200)]
    write({f"in/{name}": text for text, name in frame.to_numpy()})
    write({"t.jsonl": "".join(json.dumps(row) + "\n" for row in frame.to_dict("records"))})
    frame.to_csv("t.csv", index=False)
    frame.to_excel("t.xlsx", index=False)
    frame.to_parquet("t.parquet")
    expected = prepared("in")
    for name in ("t.csv", "t.jsonl", "t.xlsx", "t.parquet"):
        store = prepared(name)
        assert (store.vocabulary, bags(store)) == (expected.vocabulary, bags(expected))
        assert [row[0] for row in store.documents()] == list(frame["id"])


def test_stored_text_keeps_its_markup_unless_it_is_a_jats_abstract(prepared):
    abstract = "<jats:p>Green <jats:italic>tea</jats:italic></jats:p>"
    questions = ["Why is my <div> empty?", "What does \\emph{rye} do?"]
    write({"a.txt": "\n".join([abstract, *questions])})
    prepared("a.txt", "--lines")
    assert list(open_store("store").documents.texts()) == ["Green tea", *questions]


@pytest.mark.parametrize("name", ["export", "export/huts"])
def test_a_store_is_out_of_date_once_slack_names_a_user_anew(prepared, name):
    day = json.dumps([{"type": "message", "user": "U1", "text": "tea", "ts": "1711400700.000100"}])
    write({"export/channels.json": "[]", "export/huts/2024-03-25.json": day})
    for user in ("Old", "New"):
        write({"export/users.json": json.dumps([{"id": "U1", "real_name": user}])})
        prepared(name)
        assert user in table("store/documents.csv")[1]
    assert "up to date" in prepared(name).said


def test_texts_are_kept_up_to_a_length_and_short_ones_once(prepared, tmp_path):
    texts = ["tea rye", "tea\n\nrye " * 100, "rye tea " * 3000]
    (tmp_path / "t.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    prepared("t.jsonl", *ALL)
    kept = [texts[0], texts[1].strip(), texts[2][:20_000] + "…"]
    assert (tmp_path / "store/texts.jsonl").read_text().startswith('""\n"tea')
    topiccli.train(tmp_path / "store", tmp_path / "m", topics=2, iterations=1)
    (tmp_path / "new.txt").write_text("tea " * 99)
    model = topiccli.train("new.txt", "m", update="m", iterations=1).model_
    assert list(model.documents.texts()) == [*kept, ("tea " * 99).strip()]
