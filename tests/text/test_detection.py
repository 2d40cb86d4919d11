"""Telling languages apart. The sentences are model-written."""

import pytest

from topiccli.text.languages.detection import is_english, language_of_each, languages_in

SENTENCES = {
    "en": "The soup is on the stove and it has been there for an hour",
    "de": "Die Suppe steht auf dem Herd und sie ist noch nicht fertig",
    "es": "La sopa sigue en la olla y todavía no es para el niño, pero ya huele",
    "pt": "A sopa está na panela e ainda não se pode comer com os meninos",
    "ru": "Суп стоит на плите и он ещё не готов",
    "zh": "汤在炉子上已经煮了一个小时",
    "ja": "スープはまだ台所にあります",
    "pl": "Zupa jest na kuchence i jeszcze nie jest gotowa, ale już pachnie",
}


@pytest.mark.parametrize("code", SENTENCES)
def test_one_language_is_not_taken_for_its_neighbours_too(code):
    assert languages_in([SENTENCES[code]] * 5) == [code]
    assert is_english([SENTENCES[code]] * 5) == (code == "en")


def test_a_mixture_is_told_apart():
    texts = list(SENTENCES.values())
    assert sorted(languages_in(texts * 3)) == sorted(SENTENCES)
    assert language_of_each([*texts, "12"], list(SENTENCES)).tolist() == [*range(len(texts)), -1]


def test_a_stray_row_or_a_borrowed_word_leaves_a_text_english():
    texts = [SENTENCES["en"]] * 98 + [SENTENCES["de"], "café latte refund"]
    assert (languages_in(texts), is_english(texts)) == (["en"], True)


def test_english_words_are_no_function_words_of_other_languages():
    headlines = ["Man pours war chest plus car", "Son met men want word", "Door ban far come"] * 9
    assert languages_in(headlines) == []
    assert languages_in(headlines * 3 + [SENTENCES["de"]] * 3) == ["en", "de"]


def test_a_long_text_is_not_judged_by_its_abstract():
    thesis = " ".join([SENTENCES["en"]] * 10 + [SENTENCES["de"]] * 200)
    assert language_of_each([thesis], ["en", "de"]).tolist() == [1]


def test_a_heading_without_kana_leaves_a_text_japanese():
    assert languages_in([SENTENCES["ja"], "東京都庁見学会"] * 9) == ["ja"]


def test_keywords_are_told_by_their_letters():
    assert is_english(["card lost", "refund late"])
    assert not is_english(["Rückerstattung verspätet", "Karte verloren"])
    assert languages_in([]) == []
