"""The files of strings against the source, and the choice of a language."""

import ast
import json
import re
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path
from typing import get_args

import pytest

import topiccli
from topiccli.analysis.effects.courses import Shape
from topiccli.analysis.effects.verdicts import Verdict
from topiccli.analysis.quality.diagnostics import FlagKind
from topiccli.locales import translation
from topiccli.locales.translation import FIELD, current_locale, locale_codes, say, speaking
from topiccli.metadata.periods import PERIODS
from topiccli.present.locale import locale_for

PACKAGE = Path(topiccli.__file__).parent
TRANSLATED = [code for code in locale_codes() if code != "en"]
LABELS = {*Shape, *Verdict, *PERIODS, *get_args(FlagKind)}
LITERAL = r'"(?:[^"\\\n]|\\.)*"'


@cache
def source():
    """Return the literals that are given to `say`, and all the text that a literal could be in."""
    said, texts = set(), list(LABELS)
    for file in [*PACKAGE.glob("present/**/*.js"), *PACKAGE.glob("present/**/*.html")]:
        texts.append(file.read_text("utf-8"))
        calls = re.findall(rf"\bsay(?:Parts)?\(\s*({LITERAL})", texts[-1])
        said.update(map(json.loads, calls))
    for file in PACKAGE.rglob("*.py"):
        text = file.read_text("utf-8")
        if "locales.translation" not in text:
            texts.append(re.sub(r'"\n\s*"', "", text))
            continue
        for node in ast.walk(ast.parse(text)):
            match node:
                case ast.Call(ast.Name("say"), [ast.Constant(english)]):
                    said.add(english)
                case ast.Constant(str(english)):
                    texts.append(english)
    return said, "\n".join(texts)


def fields(sentence):
    return {name for name, _ in FIELD.findall(sentence)}


@pytest.mark.slow
@pytest.mark.parametrize("code", TRANSLATED)
def test_a_translation_has_every_sentence_and_no_other(code):
    said, text = source()
    with speaking(code):
        strings = current_locale().strings
    assert "Share of all words" in said
    assert sorted((said | LABELS) - set(strings)) == []
    assert [english for english in set(strings) - said if english not in text] == []


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_sentence_stands_once_and_keeps_its_values(code):
    sections = tomllib.loads((PACKAGE / "locales" / f"{code}.toml").read_text("utf-8"))
    del sections["rules"]
    pairs = [pair for section in sections.values() for pair in section.items()]
    assert [english for english, n in Counter(key for key, _ in pairs).items() if n > 1] == []
    for english, own in pairs:
        shown = {name for name, forms in FIELD.findall(english) if not forms}
        assert shown <= fields(own) <= fields(english), english


def test_numbers_pick_their_form_and_values_stay_as_they_are():
    sentence = "{n} {n|text|texts} in {group}"
    assert say(sentence, n=1, group="{n}") == "1 text in {n}"
    assert say(sentence, n=1201, group="2024") == "1,201 texts in 2024"


@pytest.mark.slow
def test_a_third_language_is_one_file(cli, sample_model, tmp_path, monkeypatch):
    (tmp_path / "ru.toml").write_text(
        '[rules]\nspace = " "\nthousands = " "\nplurals = ["(?<!1)1$", "(?<!1)[2-4]$"]\n'
        '[all]\n"{n} {n|topic|topics}" = "{n} {n|тема|темы|тем}"\n'
        '"Share of all words" = "Доля всех слов"\n',
        "utf-8",
    )
    monkeypatch.setattr(translation, "_FOLDER", tmp_path)
    with speaking("ru"):
        counts = [say("{n} {n|topic|topics}", n=n) for n in (21, 3, 1011)]
    assert counts == ["21 тема", "3 темы", "1 011 тем"]
    assert cli("plot", sample_model, "--kind=shares", "--locale=ru", "-o", "f.svg").code == 0
    assert "Доля всех слов" in Path("f.svg").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("english", "chinese", "settings", "expected"),
    [
        (0, 30, {}, "zh"),
        (0, 30, {"excerpts": False}, "zh"),
        (10, 30, {}, "zh"),
        (30, 10, {}, "en"),
        (30, 0, {"language": "de"}, "en"),
    ],
)
def test_the_language_follows_the_corpus_unless_asked(sample, english, chinese, settings, expected):
    files = sorted(sample.glob("en/*/*"))[:english] + sorted(sample.glob("zh/*/*"))[:chinese]
    texts = [file.read_text("utf-8") for file in files]
    model = topiccli.TopicModel(topics=2, algorithm="plsa", **settings).fit(texts).model_
    assert locale_for(model) == expected
    assert (locale_for(model, "zh_CN"), locale_for(model, "EN")) == ("zh", "en")


def test_an_unknown_language_is_refused_with_the_known_ones(cli, sample_model):
    code, _, err = cli("plot", sample_model, "--locale=xx", "-o", "f.png")
    assert code == 2 and "Use one of en, zh" in err
