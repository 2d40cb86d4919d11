"""β for each word: the config's, unless a file gives the word its own."""

import logging
import re
from collections.abc import Iterator

import numpy as np

from topiccli.config.small_files import as_text
from topiccli.corpus.corpus import Corpus
from topiccli.engines.priors import HIGHEST_PRIOR, LOWEST_PRIOR
from topiccli.errors import InputError
from topiccli.messages import some_of
from topiccli.training.request import Request

log = logging.getLogger(__name__)

_ENTRY = re.compile(
    r"""(?P<word>.+?)\s*[\s,;:=]\s*"?(?P<beta>[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?)"?""", re.I
)


def word_beta(request: Request, corpus: Corpus) -> np.ndarray:
    model = request.config.model
    beta = np.full(corpus.sizes["words"], model.beta)
    if request.beta_text is None:
        return beta
    name = str(model.beta_file)
    unknown = []
    for word, value in _entries(as_text(request.beta_text, name), name):
        if columns := corpus.vectorizer.columns_of(word):
            beta[columns] = value
        else:
            unknown.append(word)
    if unknown:
        log.warning("Words of %s that are not in the vocabulary: %s.", name, some_of(unknown, 20))
    return beta


def _entries(text: str, name: str) -> Iterator[tuple[str, float]]:
    """Yield the word and the β of each line of the file."""
    has_entries = False
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line.strip(",;") or line.startswith("#"):
            continue
        entry = _ENTRY.fullmatch(line)
        if not entry and not has_entries:
            continue  # Lines above the first entry are a title or a header.
        value = float(entry["beta"].replace(",", ".")) if entry else 0
        if not entry or not LOWEST_PRIOR <= value <= HIGHEST_PRIOR:
            raise InputError(
                f"{name}, line {number}: write a word and its beta, from {LOWEST_PRIOR:g} to"
                f" {HIGHEST_PRIOR:g}, as in `oil 0.5`."
            )
        has_entries = True
        yield entry["word"].strip('"'), value
    if text.strip() and not has_entries:
        raise InputError(f"{name} has no line with a word and its beta, as in `oil 0.5`.")
