"""`alerts`: new text read against a model, which stays as it is."""

import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topiccli.analysis.nights.night import read_night
from topiccli.config.settings import READING_KEYS, Config, Given
from topiccli.corpus.build.dedupe import HASHES
from topiccli.corpus.build.pipeline import vectorize_documents
from topiccli.corpus.build.recipe import Recipe, make_recipe
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.same_settings import check_text_settings
from topiccli.corpus.transforms import capped, without_dropped
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.encoded import Encoding
from topiccli.metadata.selection import NoRowsError
from topiccli.model.model import Model
from topiccli.present.tables.alerts import alerts_view
from topiccli.present.view import View
from topiccli.progress import OnProgress, ignore
from topiccli.storage import layout
from topiccli.storage.blobs import Draft
from topiccli.storage.moving import remove_folder
from topiccli.text.entries import Document
from topiccli.training.inherited_settings import reading_settings
from topiccli.training.resources import Resources
from topiccli.workflows.infer.new_text import NewText
from topiccli.workflows.prepare import read_corpus
from topiccli.workflows.reading import check_reading_settings

log = logging.getLogger(__name__)


class _WordsAlone(NamedTuple):
    """A model without its documents. Text is read as for an update, at no cost for the history."""

    vectorizer: Vectorizer
    documents: DocumentTable

    @classmethod
    def of(cls, model: Model) -> "_WordsAlone":
        draft = Draft()
        draft.write_records(layout.COLUMNS, [])
        draft.write_records(layout.DOCUMENTS, [])
        draft.write_array(layout.LENGTHS, np.zeros(0, np.int64))
        draft.write_array(layout.FINGERPRINTS, np.zeros(0, np.uint64))
        draft.write_array(layout.SIGNATURES, np.zeros((0, HASHES), np.uint16))
        return cls(model.vectorizer, DocumentTable(draft.files, 0))


def alerts_of_files(
    model: Model, text: NewText, threads: int, progress: OnProgress = ignore
) -> View:
    """Return the alerts of files or a store."""
    conditions = {"where": model.config.input.where} if model.config.input.where else {}
    check_reading_settings(model.vectorizer, text.inputs, {**conditions, **text.given})
    recipe = _recipe(model, {**reading_settings(model, text.inputs, text.given), **text.given})
    scratch = Path(tempfile.mkdtemp(prefix="topiccli-"))
    resources = Resources(threads, progress, scratch)

    def read() -> Corpus:
        base = _WordsAlone.of(model)
        return read_corpus(text.inputs, recipe, text.output, resources, base, [model])

    try:
        return _alerts(model, read, resources, text.given)
    finally:
        remove_folder(scratch)


def alerts_of_documents(
    model: Model, documents: list[Document], given: Given, threads: int
) -> View:
    """Return the alerts of documents in memory."""

    def read() -> Corpus:
        encoding = Encoding(threads, earlier=[model])
        return vectorize_documents(
            documents, _recipe(model, given), _WordsAlone.of(model), encoding
        )

    return _alerts(model, read, Resources(threads), given)


def _recipe(model: Model, given: Given) -> Recipe:
    """Return the model's own, with room for any new word."""
    check_text_settings(model.vectorizer, model.name, given, ["embeddings"])
    unset = {key: Config().get(key) for key in (*READING_KEYS, "metadata")}
    room = {"max_words": len(model.vectorizer.words) + Config().vocabulary.max_words}
    return make_recipe(model.config.changed({**unset, **given, **room}), model.vectorizer)


def _alerts(model: Model, read: Callable[[], Corpus], resources: Resources, given: Given) -> View:
    try:
        corpus = read()
    except NoRowsError as error:
        if "where" in given:  # A night may lack the model's party. A new condition may be a slip.
            raise
        log.info("%s", error)
        return alerts_view(None)
    corpus = without_dropped(corpus, model.vectorizer, resources.draft("dropped"))
    corpus = capped(corpus, model.config.model.max_count, resources.draft("capped"))
    return alerts_view(read_night(model, corpus, resources.threads))
