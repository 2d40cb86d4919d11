"""Telling the user, in one line, where embeddings would find better topics than words alone."""

import logging

import numpy as np

from topiccli.config.languages import language_codes
from topiccli.corpus.corpus import Corpus
from topiccli.messages import option
from topiccli.training.request import Request

log = logging.getLogger(__name__)

FEWEST_DOCUMENTS = 200
SHORT_TOKENS = 20
_SAMPLE = 300
_COMMON_WORDS = 300


def suggest_embeddings(request: Request, corpus: Corpus) -> None:
    """Log what embeddings would gain, if this is a first model of short or mixed text."""
    table = corpus.documents
    could_use = request.config.model.algorithm == "lda" and table.vectors is None
    is_running_text = table.has_text and not corpus.vectorizer.config.tokens.pretokenized
    if request.parent or not could_use or not is_running_text or len(table) < FEWEST_DOCUMENTS:
        return
    is_short = table.tokens.mean() < SHORT_TOKENS
    languages = language_codes(corpus.vectorizer.config.tokens.language)
    may_be_mixed = len(languages) > 1 or _has_other_letters(corpus)
    if not is_short and not may_be_mixed:
        return
    rows = np.argsort(table.fingerprints, kind="stable")[:_SAMPLE].tolist()
    texts = [text for _, text in table.texts_at(rows) if text]
    if may_be_mixed and (count := _languages(texts)) > 1:
        log.info(
            "The text is in %d languages, so its topics will follow the language. With %s they"
            " follow the subject, across languages.",
            count,
            option("embeddings", "auto"),
        )
    elif is_short and texts:
        log.info(
            "The texts are short, so two on one subject often share no word. %s joins them by"
            " meaning, which in tests put about a third more rows in the right topic.",
            option("embeddings", "auto"),
        )


def _has_other_letters(corpus: Corpus) -> bool:
    """Return whether a common word is not ASCII. It spares English text the test of languages."""
    words = corpus.vectorizer.words
    commonest = np.argsort(corpus.vectorizer.term_frequencies, kind="stable")[-_COMMON_WORDS:]
    return not all(words[column].isascii() for column in commonest.tolist())


def _languages(texts: list[str]) -> int:
    from topiccli.text.languages.detection import languages_in

    return len(languages_in(texts))
