"""Telling the user what was read, and what each filter removed."""

import logging

from topiccli.config import settings
from topiccli.corpus.build.vocabulary import (
    NAME,
    RECURRING,
    STOP_WORD,
    TOO_COMMON,
    TOO_MANY,
    TOO_RARE,
    Vocabulary,
)
from topiccli.corpus.documents import SKIPPED
from topiccli.corpus.vectorizer import REMOVED
from topiccli.messages import counted, quoted

log = logging.getLogger(__name__)


def _removals(removed: dict[str, int], filters: settings.VocabularySettings) -> str:
    causes = {
        STOP_WORD: "--stopwords",
        TOO_RARE: f"--min-docs {filters.min_docs}",
        TOO_COMMON: f"--max-share {filters.max_share:g}",
        TOO_MANY: f"--max-words {filters.max_words}",
    }
    return ", ".join(
        f"{counted(removed[name], 'word')} by {flag}"
        for name, flag in causes.items()
        if removed[name]
    )


def why_no_words(
    vocabulary: Vocabulary, documents: int, copies: int, config: settings.Config
) -> str:
    filters = config.vocabulary
    flags = [key for key in ("pos", "drop_names", "drop_boilerplate", "social") if config.get(key)]
    removed = {name: len(words) for name, words in vocabulary.removed.items()}
    start = f"No words are left in {counted(documents, 'document')}"
    start += f", of which --dedupe leaves out {copies:,}" if copies else ""
    start += "".join(f", after --{key.replace('_', '-')}" for key in flags)
    if not any(removed[name] for name in (STOP_WORD, TOO_RARE, TOO_COMMON, TOO_MANY)):
        return (
            f"{start}: the text is empty (in a table, check --text-column), or is all numbers,"
            " links and single letters, which are no words unless --pretokenized."
        )
    fixes = {TOO_RARE: "lower --min-docs", TOO_COMMON: "raise --max-share"}
    fix = (
        " or ".join(fix for name, fix in fixes.items() if removed[name]) or "give --stopwords none"
    )
    if documents < 4:
        fix = f"split a file into documents with --lines or --chunk N, or {fix}"
    return f"{start}. Removed {_removals(removed, filters)}. To keep some, {fix}."


def summarize(
    sizes: dict[str, int],
    details: dict[str, int],
    vocabulary: Vocabulary,
    filters: settings.VocabularySettings,
) -> None:
    facts = [counted(sizes[f"{noun}s"], noun) for noun in ("document", "token", "word")]
    log.info("Read %s: %s of %s.", *facts)
    removed = {
        name: details[f"removed_by_{name}"] for name in (STOP_WORD, TOO_RARE, TOO_COMMON, TOO_MANY)
    }
    if any(removed.values()):
        log.info("Removed %s (see %s).", _removals(removed, filters), REMOVED)
    for reason, noun, most in ((NAME, "name", 6), (RECURRING, "recurring line", 1)):
        if (uses := vocabulary.removed.get(reason)) is not None:
            first = sorted(sorted(uses), key=uses.__getitem__, reverse=True)[:most]
            examples = f", such as {', '.join(map(quoted, first))} (see {REMOVED})" * bool(first)
            log.info("Removed %s%s.", counted(len(uses), noun), examples)
    if "copies" in details:
        copies = counted(details["copies"], "document")
        log.info("Left out of training as exact or near copies: %s (see %s).", copies, SKIPPED)
    others = {
        "empty": f"{counted(details['empty'], 'empty document')} (see {SKIPPED})",
        "duplicates": counted(details["duplicates"], "duplicate document"),
        "phrases": counted(details["phrases"], "phrase"),
        "already_learned": f"{counted(details['already_learned'], 'document')} already learned",
    }
    if found := [text for name, text in others.items() if details[name]]:
        log.info("Found %s.", ", ".join(found))
