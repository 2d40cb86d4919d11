"""Telling the user what was read, and what each filter removed."""

import logging

import numpy as np

from topiccli.config.settings import Config, keys_where
from topiccli.corpus.build.vocabulary import Vocabulary
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.removals import (
    PERSON_NAME,
    RECURRING_LINE,
    STOP_WORD,
    TOO_COMMON,
    TOO_MANY,
    TOO_RARE,
    Emptiness,
    in_words,
)
from topiccli.corpus.stored_text import stored_word
from topiccli.messages import counted, option, quoted
from topiccli.storage.layout import REMOVED_CSV, SKIPPED_CSV

log = logging.getLogger(__name__)
_FEW_DOCUMENTS = 4


def summarize(corpus: Corpus, vocabulary: Vocabulary) -> None:
    """Log what a new corpus holds, and what it lacks."""
    config, tallies = corpus.vectorizer.config, corpus.tallies
    facts = [counted(corpus.sizes[f"{noun}s"], noun) for noun in ("document", "token", "word")]
    log.info("Read %s: %s of %s.", *facts)
    where = f" (see {REMOVED_CSV})" if config.input.excerpts else ""
    if corpus.sizes["documents"] and (removals := _removals(vocabulary, config)):
        log.info("Removed %s%s.", removals, where)
    for reason, noun, shown in ((PERSON_NAME, "name", 6), (RECURRING_LINE, "recurring line", 1)):
        if (uses := vocabulary.removed.get(reason)) is not None:
            commonest = sorted(sorted(uses), key=uses.__getitem__, reverse=True)[:shown]
            examples = ", ".join(quoted(stored_word(each)) for each in commonest)
            such_as = f", such as {examples}{where}" if examples else ""
            log.info("Removed %s%s.", counted(len(uses), noun), such_as)
    if "copies" in tallies:
        copies = counted(tallies["copies"], "document")
        log.info("Left out of training as exact or near copies: %s (see %s).", copies, SKIPPED_CSV)
    if placed := np.count_nonzero(corpus.documents.has_vector & (corpus.documents.tokens == 0)):
        wordless = counted(int(placed), "document")
        log.info("No word is left in %s, which embeddings alone will place.", wordless)
        tallies = tallies | {"empty": tallies["empty"] - int(placed)}
    others = {
        "empty": f"{counted(tallies['empty'], 'empty document')} (see {SKIPPED_CSV})",
        "duplicates": counted(tallies["duplicates"], "duplicate document"),
        "phrases": counted(tallies["phrases"], "phrase"),
        "already_learned": f"{counted(tallies['already_learned'], 'document')} already learned",
    }
    if found := [text for name, text in others.items() if tallies[name]]:
        log.info("Found %s.", ", ".join(found))
    if causes := in_words({cause: tallies[cause.tally] for cause in Emptiness}):
        log.info("Documents with no word: %s.", causes)


def why_no_words(vocabulary: Vocabulary, documents: int, copies: int, config: Config) -> str:
    """Return the message for a corpus in which no word is left."""
    start = f"No words are left in {counted(documents, 'document')}"
    if copies:
        start += f", of which {option('dedupe')} leaves out {copies:,}"
    for key in filter(config.get, keys_where(lambda about: about.needs_text)):
        start += f", after {option(key)}"
    removals = _removals(vocabulary, config)
    if not removals:
        return (
            f"{start}. The text is empty (in a table, check {option('text_column')}), or is all"
            " numbers, links and single letters, which count as words only with"
            f" {option('pretokenized', True)}."
        )
    fixes = []
    if documents < _FEW_DOCUMENTS:
        cuts = f"{option('lines', True)} or {option('chunk')}"
        fixes.append(f"split a file into documents with {cuts}")
    if vocabulary.removed[TOO_RARE]:
        fixes.append(f"lower {option('min_docs')}")
    if vocabulary.removed[TOO_COMMON]:
        fixes.append(f"raise {option('max_share')}")
    if not (vocabulary.removed[TOO_RARE] or vocabulary.removed[TOO_COMMON]):
        fixes.append(f"give {option('stopwords', 'none')}")
    return f"{start}. Removed {removals}. To keep some, {', or '.join(fixes)}."


def _removals(vocabulary: Vocabulary, config: Config) -> str:
    """Return how many words each filter removed, as part of a sentence; "" if none did."""
    filters = {STOP_WORD: option(STOP_WORD)}
    filters |= {key: option(key, config.get(key)) for key in (TOO_RARE, TOO_COMMON, TOO_MANY)}
    return ", ".join(
        f"{counted(len(vocabulary.removed[reason]), 'word')} by {name}"
        for reason, name in filters.items()
        if vocabulary.removed[reason]
    )
