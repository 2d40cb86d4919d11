"""The one choice of where some documents' vectors come from, for training and for new text."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Protocol

import numpy as np
from msgspec import structs

from topiccli.config.embeddings import AUTO_ENCODER, OWN, names_an_encoder, names_vectors
from topiccli.config.settings import Given
from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import BLANK, Segment, Segments, with_rows
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.encoded import EncodedVectors, Encoding, check_unchanged
from topiccli.corpus.vectors.languages import (
    SAMPLE,
    mixed_languages,
    sample_of,
    with_word_languages,
)
from topiccli.corpus.vectors.origin import Origin, origin_of
from topiccli.corpus.vectors.own import GivenVectors, own_vectors, refuse_passages
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.progress import OnProgress, ignore
from topiccli.storage.blobs import Draft, InMemory
from topiccli.storage.layout import ORIGIN, VECTORS, WORD_LANGUAGES
from topiccli.storage.manifest import fingerprint_of, to_json
from topiccli.text.encoders.files import (
    ENGLISH,
    MULTILINGUAL,
    EncoderFiles,
    encoder_folder,
    find_encoder,
)
from topiccli.text.languages.detection import is_english

_WAITING_IN_MEMORY = 2**26


class VectorSource(Protocol):
    @property
    def origin(self) -> Origin: ...

    def attach(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Yield all the segments of an input, each with its `vectors`."""


def corpus_source(
    recipe: Recipe,
    read: Segments,
    base: Vectorizer | None,
    store: Corpus | None,
    encoding: Encoding,
) -> VectorSource | None:
    """Return the source of a new corpus's vectors. Those of an update are like its `base`'s."""
    setting = recipe.config.input.embeddings
    if setting is None:
        return None
    wanted = origin_of(base) if base else None
    if store or not names_an_encoder(setting):
        return _given(recipe.vectors, store, wanted)
    if wanted:
        files = _encoder_of(wanted, setting, encoding.progress)
    else:
        if setting == AUTO_ENCODER:
            setting = ENGLISH if is_english(sample_of(read())) else MULTILINGUAL
        earlier = filter(None, (origin_of(each.vectorizer) for each in encoding.earlier))
        revision = next((each.revision for each in earlier if each.encoder == setting), None)
        files = find_encoder(setting, revision, encoding.progress)
    return EncodedVectors(files, encoding, total=sum(len(segment.ids) for segment in read()))


def new_text_source(
    model: Vectorizer, setting: str | None, store: Corpus | None, encoding: Encoding
) -> VectorSource | None:
    """Return the source of vectors like a model's, or None if it has none.

    A `setting` has the user's own vectors, or says where the model's encoder lies.
    """
    wanted = origin_of(model)
    if wanted is None:
        return None
    if store or wanted.encoder is None:
        own = own_vectors(setting) if setting and names_vectors(setting) else None
        return _given(own, store, wanted)
    return EncodedVectors(_encoder_of(wanted, setting, encoding.progress), encoding)


def encode_texts(model: Vectorizer, texts: Sequence[str]) -> np.ndarray | None:
    """Return the compact vectors of texts such as a query, or None if the model has no encoder."""
    wanted = origin_of(model)
    if wanted is None or wanted.encoder is None:
        return None
    encoder = EncodedVectors(_encoder_of(wanted, None, ignore), Encoding())
    return encoder.encode([text.strip() for text in texts])


def for_kept(source: VectorSource | None, is_kept: np.ndarray | None) -> VectorSource | None:
    """Return the source for the documents that `where` keeps. Given vectors are those of all."""
    if is_kept is None or not isinstance(source, GivenVectors):
        return source
    source.check_rows(len(is_kept))
    return replace(source, kept=np.flatnonzero(is_kept))


def with_vectors(segments: Iterable[Segment], source: VectorSource | None) -> Iterable[Segment]:
    """Return new text with its vectors. A wrong number of rows raises before any is given out."""
    if source is None:
        return segments
    attached = source.attach(segments)
    return _after_the_last(attached) if isinstance(source, GivenVectors) else attached


def write_vectors(
    segments: Iterable[Segment], source: VectorSource, is_taken: np.ndarray | None, draft: Draft
) -> None:
    """Add to `draft` the vectors of the rows that are taken, and their origin."""
    with draft.rows(VECTORS, np.int8, (source.origin.dimensions,)) as append:
        for segment, rows in with_rows(source.attach(segments)):
            assert segment.vectors is not None
            append(segment.vectors if is_taken is None else segment.vectors[is_taken[rows]])
    draft.files[ORIGIN] = InMemory(to_json(source.origin))


def replaces_vectors(given: Given) -> bool:
    """Return whether the settings ask for a store's counts with other vectors, or with none."""
    if "embeddings" not in given:
        return False
    return given["embeddings"] is None or names_vectors(given["embeddings"])


def with_asked_vectors(store: Corpus, given: Given, draft: Draft) -> Corpus:
    """Return the store with the user's own vectors, or without any, if the settings say so."""
    if not replaces_vectors(given):
        return store
    setting = given["embeddings"]
    if setting is None and store.documents.vectors is None:
        return store
    content = None
    if setting:
        refuse_passages(store.vectorizer.config.input.chunk)
        own = own_vectors(setting)
        own.check_rows(len(store.documents))
        content = own.sha256
        _write_for_store(own, store, draft)

    config = store.vectorizer.config.changed({"embeddings": OWN if setting else None})
    vectorizer_files = store.vectorizer.files.without([ORIGIN, WORD_LANGUAGES])
    vectorizer_files |= draft.files.only([ORIGIN])
    document_files = store.documents.files.without([VECTORS])
    document_files |= draft.files.only([VECTORS])
    request = fingerprint_of(store.fingerprints.request, content)
    corpus = replace(
        store,
        vectorizer=Vectorizer(config, vectorizer_files),
        documents=replace(store.documents, files=document_files),
        fingerprints=structs.replace(store.fingerprints, request=request),
        manifest=None,
    )
    if not setting:
        return corpus
    table = store.documents
    sample = islice(table.texts(), 0, None, 1 + len(table) // SAMPLE)
    return with_word_languages(corpus, table.texts(), mixed_languages(sample))


def _write_for_store(own: GivenVectors, store: Corpus, draft: Draft) -> None:
    table = store.documents
    is_non_answer = np.fromiter(map(store.vectorizer.tokenizer.is_non_answer, table.texts()), bool)
    is_blank = (table.fingerprints == BLANK) | is_non_answer
    start = 0
    with draft.rows(VECTORS, np.int8, (own.origin.dimensions,)) as append:
        for block in own.blocks(slice(0, len(is_blank))):
            block[is_blank[start : start + len(block)]] = 0
            append(block)
            start += len(block)
    draft.files[ORIGIN] = InMemory(to_json(own.origin))


def _encoder_of(wanted: Origin, setting: str | None, progress: OnProgress) -> EncoderFiles:
    """Return the files that made a model's vectors. The setting may name a folder with a copy."""
    assert wanted.encoder
    if setting and encoder_folder(setting):
        files = find_encoder(setting)
    elif wanted.revision or encoder_folder(wanted.encoder):
        files = find_encoder(wanted.encoder, wanted.revision, progress)
    else:
        raise InputError(
            f"The model's encoder was in {wanted.encoder}, which is gone. Say where it is with"
            f" {option('embeddings', 'FOLDER')}."
        )
    check_unchanged(files, wanted)
    return files


def _given(own: GivenVectors | None, store: Corpus | None, wanted: Origin | None) -> GivenVectors:
    """Return the user's own vectors, or else those of the store that is the input."""
    source = own or (_stored(store, wanted) if store else None)
    if source is None:
        raise InputError(
            "The model was trained on your own vectors, so this text needs them too. Give"
            f" {option('embeddings', 'FILE.npy')}, with a row for each document."
        )
    if wanted and not source.origin.matches(wanted):
        raise InputError(
            f"The model was trained with {wanted}, and {source.name} holds {source.origin}."
            " Vectors of two origins cannot be compared."
        )
    return source


def _stored(store: Corpus, wanted: Origin | None) -> GivenVectors:
    vectors, origin = store.documents.vectors, origin_of(store.vectorizer)
    if vectors is None or origin is None:
        value = wanted.encoder if wanted and wanted.encoder else "FILE.npy"
        raise InputError(
            f"{store.name} has no vectors, and the model needs them. Give the text itself, or"
            f" prepare the store with {option('embeddings', value)}."
        )
    return GivenVectors(vectors, store.name, origin)


def _after_the_last(segments: Iterable[Segment]) -> Iterator[Segment]:
    """Yield the segments once all are read. Beyond some megabytes they wait in a file."""
    with tempfile.SpooledTemporaryFile(_WAITING_IN_MEMORY) as file:
        count = 0
        for segment in segments:
            pickle.dump(segment, file)
            count += 1
        file.seek(0)
        for _ in range(count):
            yield pickle.load(file)
