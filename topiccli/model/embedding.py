"""What a model has learned of how a document's vector shapes its prior."""

import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectors.compact import unit_rows
from topiccli.engines.embedding.discriminant import Discriminant, class_sums
from topiccli.runtime.threads import row_slices
from topiccli.storage.blobs import Draft, Files, release
from topiccli.storage.layout import CLASS_TOPICS, DISCRIMINANT


def read_discriminant(files: Files) -> Discriminant:
    return Discriminant(files.array(DISCRIMINANT), files.array(CLASS_TOPICS))


def write_discriminant(discriminant: Discriminant, draft: Draft) -> None:
    draft.write_array(DISCRIMINANT, discriminant.weights)
    draft.write_array(CLASS_TOPICS, discriminant.topics)


def topic_centres(documents: DocumentTable, theta: np.ndarray) -> np.ndarray:
    """Return the mean direction of the learned documents that have each topic as their largest."""
    vectors = documents.vectors
    assert vectors is not None
    is_learned = documents.is_learned
    sums = np.zeros((theta.shape[1], vectors.shape[1]))
    for rows in row_slices(*vectors.shape, cells=2**21):
        points = unit_rows(vectors[rows]) * is_learned[rows, None]
        sums += class_sums(points, theta[rows].argmax(axis=1), len(sums))
        release(vectors)
    lengths = np.sqrt(np.square(sums).sum(axis=1, keepdims=True))
    return (sums / np.where(lengths > 0, lengths, 1)).astype(np.float32)
