"""Two levels of topics, and a range for their number."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import topiccli
from topiccli.model.model import load

SUBJECTS = {
    "sky": ["moon crater orbit tide", "star flare nova dust"],
    "food": ["soup broth leek ladle", "cake icing sponge whisk"],
    "road": ["bus fare ticket depot", "bike chain pedal saddle"],
}
SHARED = {"sky": "night telescope dark", "food": "kitchen recipe taste", "road": "street ride town"}


def rows(count, seed=0):
    """Yield a theme, a topic within it, and a text."""
    random = np.random.default_rng(seed)
    for number in range(count):
        theme = list(SUBJECTS)[number % 3]
        own = SUBJECTS[theme][number // 3 % 2].split()
        words = [*random.choice(own, 4), *random.choice(SHARED[theme].split(), 3)]
        yield theme, own[0], " ".join(words)


THEMES, TOPICS, TEXTS = map(list, zip(*rows(240), strict=True))


def table(result):
    assert result.code == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out)))


def matches(found, truth):
    """Return whether two lists of names divide the documents alike."""
    return len(set(zip(found, truth, strict=True))) == len(set(found)) == len(set(truth))


@pytest.fixture(scope="module")
def fitted():
    metadata = {"kind": THEMES}
    return topiccli.TopicModel(topics=6, themes=3, iterations=30).fit(TEXTS, metadata=metadata)


@pytest.fixture
def folder(fitted, cli):
    topiccli.TopicModel.of(fitted.model_).save("model")
    Path("text.txt").write_text("\n".join(TEXTS))


def test_both_levels_are_found(fitted):
    top = fitted.theta.argmax(axis=1)
    assert matches(top, TOPICS) and matches(fitted.model_.themes[top], THEMES)
    themes = fitted.as_themes()
    assert matches(themes.theta.argmax(axis=1), THEMES)
    assert themes.model_.provenance.edits == () and fitted.model_.fingerprints.parent is None
    assert "3 themes" in themes.methods() and "merged" not in themes.methods()
    # Top words of sister topics never meet, so a theme is less coherent than its parts.
    assert themes.model_.npmi.max() < fitted.model_.npmi.min() + 0.2


def test_vectors_serve_both_levels():
    random = np.random.default_rng(0)
    centres = {name: random.normal(size=8) for name in sorted({*THEMES, *TOPICS})}
    vectors = [2 * centres[a] + centres[b] for a, b in zip(THEMES, TOPICS, strict=True)]
    vectors += 0.3 * random.normal(size=(240, 8))
    model = topiccli.TopicModel(topics=6, themes=3, runs=3, iterations=10)
    records = model.fit(TEXTS, embeddings=vectors).infer(TEXTS, embeddings=vectors)
    top = model.transform(TEXTS, embeddings=vectors).argmax(axis=1)
    assert matches(top, TOPICS) and matches(model.model_.themes[top], THEMES)
    assert {record["top_theme"] for record in records} >= {0, 1, 2}


def test_every_view_tells_the_same_tree(folder, cli):
    topics = table(cli("topics", "model", "--wide", "--format=csv"))
    themes = table(cli("topics", "model", "--themes", "--wide", "--format=csv"))
    assert {(row["theme"], row["theme_label"]) for row in topics} == {
        (row["topic"], row["label"]) for row in themes
    }
    assert len({row["label"] for row in themes} - {""}) == 3
    assert cli("topics", "model", "--format=table").out.count("└") == 3

    theme_of = {row["topic"]: row["theme"] for row in topics} | {"": ""}
    inferred = table(cli("infer", "model", "text.txt", "--lines", "--format=csv"))
    assert all(row["top_theme"] == theme_of[row["top_topic"]] for row in inferred)

    summed = Counter()
    for row in table(cli("topics", "model", "--summary", "--format=csv")):
        summed[row["theme"]] += int(row["documents"])
    by_theme = table(cli("topics", "model", "--summary", "--themes", "--format=csv"))
    assert summed == {row["topic"]: int(row["documents"]) for row in by_theme}

    effects = table(cli("effects", "model", "--themes", "--formula=kind", "--format=csv"))
    assert {row["topic"] for row in effects} == {"0", "1", "2"}
    assert cli("export", "model", "--themes", "-o", "out").code == 0
    assert Path("out/phi.csv").read_text().startswith("word,topic_0,topic_1,topic_2\n")


def names_of_themes(cli, model):
    topics = json.loads(cli("topics", model, "--format=json").out)["topics"]
    return {row["theme"]: row["theme_label"] for row in topics}


def test_edits_keep_the_tree_whole(folder, cli):
    assert load("model").themes.tolist() == [0, 0, 1, 1, 2, 2]
    Path("model/names.txt").write_text("theme 2: Third\n5: Last\n")
    assert cli("edit", "model", "--name", "Theme 1=Second", "-o", "model").code == 0
    edits = ["--drop=0,1", "--split=2", "--merge=4,5"]
    assert cli("edit", "model", "text.txt", "--lines", *edits, "-o", "edited").code == 0
    assert names_of_themes(cli, "edited") == {0: "Second", 1: "Third"}
    edited = load("edited")
    assert sorted(edited.themes.tolist()) == [0, 0, 0, 1]
    assert edited.themes[edited.given_names.index("Last")] == 1
    assert "has themes 0 to 2" in cli("edit", "model", "--name", "theme 3=x", "-o", "no").err


@pytest.mark.parametrize("way", ["--from", "--update"])
def test_themes_and_their_names_last(way, folder, cli):
    Path("model/names.txt").write_text("theme 1: Mine\n")
    Path("more.txt").write_text("\n".join(text for _, _, text in rows(90, seed=1)))
    assert cli("train", "more.txt", "--lines", way, "model", "-o", "next").code == 0
    assert load("next").themes.tolist() == load("model").themes.tolist()
    assert names_of_themes(cli, "next") == names_of_themes(cli, "model")
    assert names_of_themes(cli, "next")[1] == "Mine"


def test_themes_can_be_read_after_training_goes_on_from_named_topics(folder, cli):
    Path("model/names.txt").write_text("5: Last\ntheme 1: Mine\n")
    assert cli("train", "text.txt", "--lines", "--from", "model", "-o", "next").code == 0
    assert load("next").provenance.named
    assert names_of_themes(cli, "next")[1] == "Mine"


def test_topics_that_are_spoken_for_are_grouped():
    earlier = topiccli.TopicModel(topics=6, iterations=20).fit(TEXTS)
    model = topiccli.TopicModel(themes=3, iterations=20).fit(TEXTS, start_from=earlier)
    top = model.theta.argmax(axis=1)
    assert (top == earlier.theta.argmax(axis=1)).all()
    assert matches(model.model_.themes[top], THEMES)
    with pytest.raises(topiccli.TopiccliError, match="has no themes"):
        earlier.as_themes()


@pytest.mark.parametrize(("topics", "chosen"), [("4-9", [6]), ((2, 3), [3]), ("8–9", [8, 9])])
def test_a_range_bounds_the_choice(topics, chosen):
    model = topiccli.TopicModel(topics=topics, iterations=10).fit(TEXTS)
    assert len(model.topics) in chosen


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("-k 10-6", "goes up"),
        ("-k 3 --themes 3", "need more topics"),
        ("-k 2-3 --themes 3", "need more topics"),
        ("-k 8-9 --from model", "keeps -k"),
    ],
)
def test_what_cannot_be_is_refused(flags, said, folder, cli):
    code, _, err = cli("train", "text.txt", "--lines", *flags.split(), "-o", "out")
    assert code == 2 and said in err
