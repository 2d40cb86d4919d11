import re
from pathlib import Path

import pytest

import topiccli
from topiccli.locales.translation import speaking
from topiccli.present.methods.paragraph import methods_of
from topiccli.present.methods.references import REFERENCES

TEXTS = [f"the oil{n % 4} gas{n % 4} w{n % 5} rare{n}" for n in range(40)]


def fitted(**settings):
    return topiccli.TopicModel(topics=4, iterations=3, threads=1, **settings).fit(TEXTS)


def test_the_paragraph_tells_the_corpus_filters_edits_and_versions(cli):
    model = fitted(seed=7).edit(TEXTS, merge=[1, 3], drop_words="w0", name={0: "Oil"}).save("m")
    text = cli("export", "m", "--format", "methods").out
    for fact in (
        "comprised 40 documents",
        "removed any HTML or XML tags",
        "fewer than 2 documents (40 words)",
        "with 4 topics by collapsed Gibbs sampling",
        "seed 7",
        "merged topics 1 and 3 and dropped the words “w0”, which left 3 topics",
        "named 1 topic",
        "and the edits below left 112 tokens",
        f"topiccli {topiccli.__version__} with Python",
    ):
        assert fact in text
    assert text == model.methods()
    assert cli("export", "m", "--format", "methods", "-o", "methods.md").code == 0
    assert "\n## References\n" in Path("methods.md").read_text("utf-8")


@pytest.mark.parametrize("algorithm", ["lda", "plsa", "lda-vb", "lda-online"])
def test_every_citation_has_its_reference(algorithm):
    text, _, works = fitted(algorithm=algorithm).methods().partition("\n\nReferences\n\n")
    cited = re.findall(r"([A-Z][^(;]*?, (?:19|20)\d\d)[;)]", re.sub(r"(^|\))[^(]*", r"\1", text))
    assert cited and sorted(works.strip().split("\n\n")) == sorted({*map(REFERENCES.get, cited)})


@pytest.mark.parametrize(
    "settings", [{"runs": 2, "dedupe": True, "language": "en"}, {"algorithm": "lda-online"}]
)
def test_the_paragraph_in_chinese_has_no_english_and_the_same_references(settings):
    model = fitted(**settings).model_
    with speaking("zh"):
        told = methods_of(model)
    assert "40 篇文档" in told.paragraph and told.works == methods_of(model).works
    assert not re.findall(r"\b(?:[Tt]he|of|by|were|was|We|topics?)\b", told.paragraph, re.ASCII)


def test_a_setting_with_no_sentence_of_its_own_is_still_told():
    assert "gate.min_documents = 5" in fitted(min_documents=5).methods()


def test_a_model_of_format_1_has_methods(cli):
    old = Path(__file__).parents[1] / "formats/v1/lda"
    text = cli("export", old, "--format", "methods").out
    assert "Gibbs sampling" in text and "XML tags" not in text


def test_each_way_of_cleaning_text_has_its_sentence(sample):
    flags = dict.fromkeys(["dedupe", "social", "lemmas", "drop_names", "drop_boilerplate"], True)
    files = sorted(sample.glob("en/music/*"))
    texts = [f"{file.read_text('utf-8')}\nSent from my telephone." for file in [*files, files[0]]]
    model = topiccli.TopicModel(topics=2, iterations=2, threads=1, language="en", **flags)
    text = model.fit(texts).methods()
    facts = ["read as English", "pages (1 line)", "mentions", "training (1 document)", "Broder, A."]
    for fact in [*facts, "people's names", "its lemma", "simplemma "]:
        assert fact in text
    assert "Further settings" not in text


def test_the_vote_and_the_choice_of_k_are_told_also_after_an_edit():
    model = topiccli.TopicModel(topics="auto", runs=3, max_count=2, iterations=3, threads=1)
    text = model.fit(TEXTS).edit(TEXTS, merge=[0, 1]).methods()
    for fact in ("consensus of 3 short chains", "chosen among", "at most 2 times", "stability"):
        assert fact in text
    assert "Further settings" not in text
    assert not re.search("consensus|stability|Further", fitted(runs=1).methods())


def test_the_prevalence_is_told_with_the_chain_that_it_shaped():
    model = topiccli.TopicModel(topics=5, runs=3, iterations=3, threads=1, prevalence="side")
    text = model.fit(TEXTS, metadata={"side": ["left", "right"] * 20}).methods()
    for fact in ("Mimno, D.", "formula “side”", "did not use the metadata", "were annealed"):
        assert fact in text


def test_a_regression_is_told_with_its_formula_unit_and_corrections(cli):
    metadata = {"side": ["left", "right"] * 20, "speaker": [n % 8 for n in range(40)]}
    model = topiccli.TopicModel(topics=4, iterations=3, threads=1).fit(TEXTS, metadata=metadata)
    model.save("m")
    text = cli("export", "m", "--format", "methods", "--formula", "side").out
    facts = ["formula “side”", "“left” for side", "clustered by speaker (8 clusters)", "shrinkage"]
    for fact in [*facts, "Bell, R. M.", "Benjamini, Y.", "Simes, R. J.", "every later draw"]:
        assert fact in text
    assert "regressed" not in model.methods()
    assert (
        "as independent"
        in cli("export", "m", "--format=methods", "--formula=side", "--cluster=id").out
    )
    assert "--formula needs --format methods" in cli("export", "m", "--formula=side", "-o=t").err
