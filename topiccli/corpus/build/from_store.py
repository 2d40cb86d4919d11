"""The corpus of those documents of a store that `where` keeps."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from msgspec import structs

from topiccli.config.conditions import one_after_another
from topiccli.config.settings import Config
from topiccli.corpus.build.narrowing import kept_of_table, stored_rows
from topiccli.corpus.build.pipeline import vectorize
from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import Segment
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.stored_text import without_text
from topiccli.corpus.vectors.encoded import DEFAULT_ENCODING
from topiccli.corpus.vectors.sources import corpus_source, for_kept
from topiccli.storage import layout
from topiccli.storage.blobs import Draft, Files


def narrowed_store(store: Corpus, asked: Config, draft: Draft) -> Corpus:
    """Return the store's documents that meet the conditions that are asked for.

    The vocabulary's filters run again, as a word may be rare, or in most documents, among these.
    """
    made = store.vectorizer.config
    where = asked.input.where
    if not where or set(where) == set(made.input.where):
        return store
    is_kept = kept_of_table(store.documents, where)
    recipe = Recipe(
        config=made.changed({"where": one_after_another(made.input.where, where)}),
        tokenizer=store.vectorizer.tokenizer,
        metadata=None,
        seed_words=tuple(sorted(set(chain.from_iterable(asked.model.seed_words.values())))),
        sources=[],
        found=store.vectorizer.found_settings,
        is_of_store=True,
    )

    def read() -> Iterator[Segment]:
        return stored_rows(store, is_kept, recipe.tokenizer)

    table = store.documents
    signatures = table.files.array(layout.SIGNATURES)[is_kept] if made.tokens.dedupe else None
    vectors = for_kept(corpus_source(recipe, read, None, store, DEFAULT_ENCODING), is_kept)
    corpus = vectorize(read, store.fingerprints.request, recipe, None, draft, signatures, vectors)

    files = corpus.documents.files
    if layout.UNFILTERED_LENGTHS not in table.files:  # What the store left out is not known.
        files = files.without([layout.UNFILTERED_LENGTHS])
    return replace(
        corpus,
        vectorizer=replace(corpus.vectorizer, files=_with_earlier_lists(corpus, store)),
        documents=replace(corpus.documents, files=files),
        fingerprints=structs.replace(corpus.fingerprints, input=store.fingerprints.input),
        restrictions=store.restrictions,
    )


def _with_earlier_lists(corpus: Corpus, store: Corpus) -> Files:
    """Return the corpus's files, with the store's removed words and metadata table added.

    The store's rare words may be those of documents that were left out, so none is listed.
    """
    own = corpus.vectorizer
    earlier = replace(store.vectorizer, files=without_text(store.vectorizer.files))
    listed = [*earlier.removed(), *own.removed()]
    unlisted = earlier.removed_counts() + own.removed_counts()
    unlisted.subtract(removal.reason for removal in listed)
    draft = Draft(files=Files(own.files | earlier.files.only([layout.METADATA])))
    draft.write_records(layout.REMOVED, listed)
    draft.write_records(layout.UNLISTED, sorted((+unlisted).items()))
    return draft.files
