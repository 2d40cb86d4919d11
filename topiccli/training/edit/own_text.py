"""Finding a model's own documents in the text that an edit is given."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from topiccli.corpus.batches import Batch
from topiccli.corpus.counts import Counts, joined
from topiccli.errors import InputError
from topiccli.messages import counted, on_command_line, option
from topiccli.model.model import Model


def own_counts(model: Model, text: Iterable[Batch]) -> Counts:
    """Return the counts of the model's documents, in its order. Their fingerprints identify them.

    Raise InputError unless `text` has all of them, and no other document with known words.
    Others are in order beside a model that `where` chose the documents of.
    """
    batches, documents = list(text), model.documents
    ids = [name for batch in batches for name in batch.ids]
    if not ids:
        raise InputError(f"The input holds no documents, so it is not the text of {model.name}.")
    given = joined([batch.counts for batch in batches])
    fingerprints = np.concatenate([batch.fingerprints for batch in batches])

    order = np.argsort(fingerprints, kind="stable")
    nearest = fingerprints[order].searchsorted(documents.fingerprints)
    rows = order[np.minimum(nearest, len(order) - 1)]
    is_found = fingerprints[rows] == documents.fingerprints
    counts = given.take(rows)
    counts = counts.recounted(counts.counts * is_found[counts.cell_documents()])

    problems = []
    lacking = np.flatnonzero(counts.lengths() < documents.tokens)
    if len(lacking):
        example = next(islice(documents.ids(), lacking[0], None))
        problems.append(
            f"lacks {counted(len(lacking), 'document')} or their words, such as '{example}'"
        )
    has_words = np.diff(given.offsets) > 0
    others = np.flatnonzero(has_words & ~np.isin(fingerprints, documents.fingerprints))
    if len(others) and not model.config.input.where:
        problems.append(f"has {counted(len(others), 'other document')}, such as '{ids[others[0]]}'")
    if problems:
        hint = f" {option('exclude')} leaves files out." if on_command_line() else ""
        raise InputError(
            f"This is not the text of {model.name}: it {', and '.join(problems)}. Give all the text"
            f" that the model was trained on, and no more.{hint}"
        )
    return counts
