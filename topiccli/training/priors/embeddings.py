"""The vectors of a corpus as a fit takes them."""

import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.vectors.origin import origin_of
from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.embedding.priors import EmbeddingPriors
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.training.priors.seed_guide import rare_topics
from topiccli.training.priors.seeds import seed_anchors
from topiccli.training.request import Request


def embedding_priors(
    request: Request, corpus: Corpus, base: DocumentPriors | None
) -> EmbeddingPriors:
    """Return the priors that the documents' vectors add to `base`, before the start has run."""
    table = corpus.documents
    assert table.vectors is not None
    if not request.is_update and not np.any(table.has_vector & table.is_learned):
        raise InputError(
            f"{option('embeddings')}: every document to learn from has a vector of zeros."
        )
    is_seeded = request.config.model.seed_words and request.parent is None
    return EmbeddingPriors(
        topics=request.config.model.topics,
        vectors=table.vectors,
        lengths=table.tokens,
        is_learned=table.is_learned & table.has_vector,
        anchors=seed_anchors(request, corpus) if is_seeded else None,
        rare_topics=rare_topics(request, corpus) if is_seeded else (),
        is_multilingual=bool(corpus.vectorizer.languages),
        base=base,
        discriminant=parent_discriminant(request, corpus),
    )


def parent_discriminant(request: Request, corpus: Corpus) -> Discriminant | None:
    """Return that of an earlier model, if it was made for vectors like these."""
    if request.parent is None:
        return None
    old, new = origin_of(request.parent.vectorizer), origin_of(corpus.vectorizer)
    return request.parent.discriminant if old and new and old.matches(new) else None
