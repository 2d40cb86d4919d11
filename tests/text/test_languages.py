"""What each language's rules, and the options for words, make of a sentence."""

import sys

import pytest

from topiccli.config.languages import NAMES
from topiccli.config.loading import given_settings
from topiccli.config.settings import Config, TokenSettings
from topiccli.corpus.build.recipe import Lists, make_recipe
from topiccli.corpus.build.vocabulary import keys_of
from topiccli.errors import InputError
from topiccli.text.cleaning.person_names import find_names
from topiccli.text.languages import chinese, grammar, segmenters
from topiccli.text.languages.spelling import normalized
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.wordlists import own_list, stop_words


def words(text, keep=(), **settings):
    config = Config().changed(given_settings(None, settings))
    tokenizer = make_recipe(config, kept=Lists(user_words=frozenset(keep))).tokenizer
    return " ".join(keys_of(text, tokenizer))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("German", "Die Arbeit des Staates ist am See in Not", "arbeit staates see not"),
        ("fr-CA", "Lorsqu’il pleut jusqu'à l'aube, qu'aujourd'hui n'a d'eau", "pleut aube eau"),
        ("ES", "El estado y el trabajo de los días", "estado trabajo días"),
        ("pt_BR", "O estado do trabalho não é nosso", "estado trabalho"),
        ("it", "Quest'anno c'è dell'acqua nell'università", "anno acqua università"),
        ("ru", "Он и его рабо\u0301та в стране", "работа стране"),
        ("ar", "فِي الكِتَابِ و الكتـــاب", "الكتاب الكتاب"),
        ("tr", "IŞIK ve Işık İLE ışık İstanbul'da", "ışık ışık ışık istanbul"),
        ("nb", "og skogen", "skogen"),
        ("sv", "och skogen", "skogen"),
        ("ja", "私は東京で経\n済をAIと研究していました。", "東京 経済 ai 研究"),
        ("ko", "나는 학교에서 경제를 공부했습니다", "학교 경제 공부"),
        ("th", "ฉันชอบทำงานที่โรงเรียน", "ชอบ ทำงาน โรงเรียน"),
    ],
)
def test_a_language_keeps_subject_words_only(language, text, expected):
    assert words(text, language=language) == expected


@pytest.mark.parametrize("code", NAMES)
def test_stop_lists_are_spelled_as_text_is(code):
    listed = own_list(f"stopwords/{code}")
    assert [word for word in listed if normalized(word, code) != word] == []


@pytest.mark.parametrize(
    ("stopwords", "expected"), [("none", "the und der wald"), ("en", "wald"), ([], "the wald")]
)
def test_other_lists_add_to_a_language(stopwords, expected):
    assert words("the und der Wald", language="de", stopwords=stopwords) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({"lemmas": True}, "The mice were running studies", "mouse run study"),
        ({"lemmas": True, "language": "fr"}, "Les chevaux mangeaient", "cheval manger"),
        ({"lemmas": True, "language": "de"}, "groß große großen Großer", "groß groß groß groß"),
        ({"lemmas": True, "language": "de"}, "alte Häuser, Alte Fragen", "alt haus alt frage"),
        ({"lemmas": True, "language": "de"}, "Ein alter Dichter im Alter", "alt dichter alter"),
        ({"lemmas": True, "language": "de"}, "tiefe Ebenen in der Tiefe", "tief ebene tiefe"),
        ({"lemmas": True, "language": "de", "pos": "adj"}, "Ein alter Baum fiel", "alt"),
        ({"lemmas": True, "language": "hr"}, "knjigama", "knjiga"),
        ({"pos": "noun", "language": "ko"}, "영화 ㅋㅋㅋ 배우ㅠㅠ", "영화 배우"),
        ({"lemmas": True, "language": "ja"}, "本を書いた", "本 書く"),
        ({"lemmas": True, "language": "ko"}, "아름다운 책을 읽었다", "아름답다 책 읽다"),
        ({"pos": "noun"}, "They book a cheap room at http://a.b/cat for Ann's cat", "room ann cat"),
        ({"pos": "Verbs,adjective"}, "They book a cheap room for the book", "book cheap"),
        ({"pos": "noun", "language": "de"}, "Kleine Kinder spielen im Garten", "kinder garten"),
        ({"pos": "noun", "language": "zh"}, "酒店不错，早餐很好，有wifi", "酒店 早餐 wifi"),
        ({"pos": "adj", "language": "zh"}, "飯店很乾淨，有wifi", "干净"),
        ({"pos": "noun", "language": "ja"}, "静かな町で本を書いた", "町 本"),
        ({"pos": "verb", "keep": ["big data"]}, "We love Big Data", "love big data"),
        ({"language": "ja", "keep": ["機械学習"]}, "その機械学習の本", "機械学習 本"),
    ],
)
def test_lemmas_and_parts_of_speech(settings, text, expected):
    assert words(text, **settings) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @a_b: Vote #GE2015 #Be_Kind via @news.org http://t.c…", "vote #ge2015 #be_kind"),
        ("RT @bob: taxes rise before the electi…", "taxes rise"),
        ("RT @bob: taxes rise htt…", "taxes rise"),
        ("RT @bob: taxes #Gen…", "taxes"),
        ("taxes rise https:/…", "taxes rise"),
        ("taxes rise http://", "taxes rise"),
        ("love pizza…", "love pizza"),
        ("art ann@mail.org pic.twitter.com/Ab1 u/spez #1 http://a.b/#part", "art"),
        ("回复@小王:银行#利率调整#贷款//@老李:转发微博", "银行 #利率调整# 贷款"),
    ],
)
def test_social(text, expected):
    assert words(text, social=True) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "xx"}, "language='xx': there is no such list"),
        ({"pos": "thing"}, "noun, verb, adj, adv"),
        ({"pos": "noun", "language": "tr"}, "no tagger for tr"),
        ({"pos": "noun", "pretokenized": True}, "cannot go with pretokenized"),
        ({"lemmas": True, "stem": "en"}, "Drop one"),
        ({"lemmas": True, "language": "zh"}, "no effect"),
        ({"lemmas": True, "language": "zu"}, "no dictionary for zu"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        words("text", **settings)


@pytest.mark.parametrize(
    ("module", "settings", "command"),
    [
        ("simplemma", {"lemmas": True}, "pip install '.[lemmas]'"),
        ("HanTa.HanoverTagger", {"pos": "noun", "language": "en"}, "pip install '.[pos]'"),
        ("spacy", {"pos": "noun", "language": "fr"}, "spacy download fr_core_news_sm"),
        ("fugashi", {"language": "ja"}, "pip install '.[ja]'"),
    ],
)
def test_a_missing_extra_gives_its_command(monkeypatch, module, settings, command):
    monkeypatch.setitem(sys.modules, module, None)
    grammar.tagger.cache_clear()
    segmenters.SEGMENTERS["ja"].load.cache_clear()
    with pytest.raises(InputError) as error:
        words("", **settings)
    assert command in str(error.value)


@pytest.mark.parametrize("code", NAMES)
def test_a_code_means_the_list_of_function_words(code):
    own = {normalized(word) for word in own_list(f"stopwords/{code}")}
    assert stop_words(TokenSettings(stopwords=(code,))) == own


def test_libraries_load_no_model_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("morphmodel_en.pgz", "t2s.json"):
        (tmp_path / name).write_text("no model")
    grammar.tagger.cache_clear()
    chinese._converter.cache_clear()
    assert words("They sold the house, 房間", pos="noun") == "house 房间"


@pytest.mark.parametrize("lines", [1, 300])
def test_a_street_counts_once_against_the_name_before_it(lines):
    """To count it again at each later street would take quadratic time, and lose the name."""
    text = "Mr Okafor Street\n" + "Mill Road\n" * lines
    assert "okafor" in find_names([text], Tokenizer())
