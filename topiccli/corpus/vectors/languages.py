"""The languages of a corpus with vectors, whose topics may join several.

Each word gets the language that uses it most, so that a topic can show its words in each. The
counts stay as they are.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from topiccli.config.languages import FUNCTION_WORD
from topiccli.corpus.build.segments import BLANK, Segment
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.storage.blobs import Draft
from topiccli.storage.layout import WORD_LANGUAGES
from topiccli.text.languages.detection import excerpt, language_of_each, languages_in
from topiccli.text.wordlists import function_words

log = logging.getLogger(__name__)
SAMPLE = 1000
_MOST_JUDGED = 50_000  # documents. A word in none of them is too rare to lead a topic.


def sample_of(segments: Iterable[Segment]) -> list[str]:
    """Return excerpts of the distinct texts with the lowest fingerprints, wherever they stand."""
    excerpts: dict[int, str] = {}
    for segment in segments:
        texts = segment.whole_texts or segment.texts
        prints, rows = np.unique(segment.fingerprints, return_index=True)
        for fingerprint, row in zip(prints[:SAMPLE].tolist(), rows, strict=False):
            if fingerprint != BLANK:
                excerpts[fingerprint] = excerpt(texts[row])
        excerpts = dict(sorted(excerpts.items())[:SAMPLE])
    return list(excerpts.values())


def texts_of(segments: Iterable[Segment]) -> Iterator[str]:
    """Yield each text as it was read, or as a store that is the input keeps it."""
    for segment in segments:
        yield from segment.whole_texts or segment.texts


def mixed_languages(sample: Iterable[str], base: Vectorizer | None = None) -> list[str]:
    """Return the languages of the sample if it has several. An update keeps those of its `base`."""
    if base:
        return list(base.languages)
    found = languages_in(list(sample))
    if len(found) < 2:
        return []
    log.info("The text is in %d languages: %s.", len(found), ", ".join(found))
    return found


def with_word_languages(
    corpus: Corpus, texts: Iterable[str], codes: Sequence[str], base: Vectorizer | None = None
) -> Corpus:
    """Return the corpus with each word's language, or "" if none. Those of a `base` stand."""
    if not codes:
        return corpus
    step = 1 + len(corpus.documents) // _MOST_JUDGED
    languages = language_of_each(islice(texts, 0, None, step), codes)
    counts = corpus.counts.gather(step * np.flatnonzero(languages >= 0))
    uses = np.zeros((counts.vocabulary_size, len(codes)), np.int64)
    np.add.at(uses, (counts.words, languages[languages >= 0][counts.cell_documents()]), 1)

    stop_lists = [frozenset(function_words(code)) for code in codes]
    labels = []
    for word, row in zip(corpus.vectorizer.words, uses, strict=True):
        place = int(row.argmax())
        if not row[place]:
            labels.append("")
        elif word in stop_lists[place] or word.rpartition("'")[2] in stop_lists[place]:  # d'un
            labels.append(FUNCTION_WORD)
        else:
            labels.append(codes[place])
    for column, earlier in enumerate(base.files.lines(WORD_LANGUAGES) if base else ()):
        labels[column] = earlier or labels[column]

    draft = Draft(files=corpus.vectorizer.files)
    draft.write_lines(WORD_LANGUAGES, labels)
    return replace(corpus, vectorizer=replace(corpus.vectorizer, files=draft.files))
