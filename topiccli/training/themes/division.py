"""Topics that divide the themes: each theme's tokens get a model of their own.

Grouping fine topics gives worse themes than a model of that size has. Dividing that model's topics
keeps them, and the fine topics are about as good as those of one level.
"""

from dataclasses import replace

import numpy as np
from msgspec import structs

from topiccli.config.settings import Given
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counts import Counts
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.start.sample import rows_for_layouts
from topiccli.model.embedding import write_discriminant
from topiccli.model.model import Model
from topiccli.model.regrouping import topics_from_counts, word_counts
from topiccli.model.topics import Topics
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices
from topiccli.storage.blobs import Draft, blocks_of, npy_sha256, release
from topiccli.storage.layout import COUNTS, OFFSETS, WORDS
from topiccli.training.fitting import fit
from topiccli.training.request import Request
from topiccli.training.resources import Resources

LEAST_PASSAGE = 10
"""A document lends a theme so many tokens or none. Fewer stay with the theme that leads it."""
_TESTABLE_TOKENS = 2000
"""In fewer, the test for structure misses even a clear one, so a theme has the whole text's."""
_CELL_THEMES = "cell-themes.npy"


def flat_model(request: Request, topics: int, corpus: Corpus, resources: Resources) -> Model:
    """Return a fresh model of one level, by those of the request's settings that suit any K."""
    alpha = request.config.model.alpha
    changes: Given = {
        "topics": topics,
        "themes": None,
        "alpha": alpha if len(alpha) == 1 else (),
        "seed_words": {},
        "prevalence": None,
        "beta_file": None,
    }
    return fit(
        Request(request.config.changed(changes), is_structured=request.is_structured),
        corpus,
        resources,
    )


def divided(
    request: Request, broad: Model, corpus: Corpus, resources: Resources
) -> tuple[Model, np.ndarray]:
    """Return a model whose topics divide those of `broad`, and the theme of each topic.

    It is one run over all of the text, which starts from the topics of every theme's own model.
    """
    sizes = _allotted(broad.topics.shares, request.config.model.topics)
    themes = np.repeat(np.arange(len(sizes)), sizes)
    cell_themes = _cell_themes(broad, corpus.counts, resources.draft("cells"))
    leaders = np.concatenate([block.argmax(axis=1) for block in blocks_of(broad.theta)])
    leaders[~broad.has_shares] = -1
    parts = []
    top_topics = np.searchsorted(themes, leaders)
    for theme, size in enumerate(sizes.tolist()):
        own = resources.within(f"theme {theme}")
        text = _text_of_theme(corpus, cell_themes, theme, leaders == theme, own.draft("counts"))
        if size > 1 and np.diff(text.counts.offsets)[text.documents.is_learned].any():
            is_small = text.counts.counts.sum() < _TESTABLE_TOKENS
            is_structured = bool(is_small and broad.provenance.has_structure)
            part = flat_model(replace(request, is_structured=is_structured), size, text, own)
            parts.append(part.topics)
            within = np.concatenate([block.argmax(axis=1) for block in blocks_of(part.theta)])
            top_topics += within * (leaders == theme)
        else:
            parts.append(_in_equal_parts(broad.topics, theme, size))
    start = replace(broad, topics=_stacked(broad.topics, parts, themes))
    start = _with_discriminant(start, top_topics)

    model = fit(replace(request, parent=start), corpus, resources)
    lineage = npy_sha256(model.topics.phi)
    vote = broad.provenance
    model = replace(
        model,
        fingerprints=structs.replace(request.fingerprints(corpus), lineage=lineage),
        provenance=structs.replace(model.provenance, runs=vote.runs, voters=vote.voters),
    )
    return model, themes


def _allotted(shares: np.ndarray, topics: int) -> np.ndarray:
    """Return each theme's number of topics: one, and the rest by size (Sainte-Laguë's method)."""
    sizes = np.ones(len(shares), np.int64)
    for _ in range(topics - len(shares)):
        sizes[np.argmax(shares / (sizes + 0.5))] += 1
    return sizes


def _cell_themes(broad: Model, counts: Counts, draft: Draft) -> np.ndarray:
    """Return the likeliest theme of each word in each document. A short document stays whole."""
    size = len(broad.topics)
    by_word = np.ascontiguousarray(broad.topics.phi.T)
    with draft.rows(_CELL_THEMES, "<u4") as append:
        for start, batch in counts.batches():
            theta = broad.theta[start : start + batch.documents]
            documents = batch.cell_documents().astype(np.int64)
            themes = np.empty(len(documents), np.int64)
            for cells in row_slices(len(documents), size):
                weights = theta[documents[cells]] * by_word[batch.words[cells]]
                themes[cells] = weights.argmax(axis=1)
            passages = documents * size + themes
            is_long = np.bincount(passages, batch.counts)[passages] >= LEAST_PASSAGE
            append(np.where(is_long, themes, theta.argmax(axis=1)[documents]))
            release(broad.theta)
    return draft.files.array(_CELL_THEMES)


def _text_of_theme(
    corpus: Corpus, cell_themes: np.ndarray, theme: int, is_led: np.ndarray, draft: Draft
) -> Corpus:
    """Return the corpus with only one theme's tokens. Other themes' documents are held out."""
    cells = []
    with draft.rows(WORDS, "<u4") as add_words, draft.rows(COUNTS, "<u4") as add_counts:
        for start, batch in corpus.counts.batches():
            first = corpus.counts.offsets[start]
            is_own = cell_themes[first : first + len(batch.words)] == theme
            own = batch.recounted(batch.counts * is_own)
            add_words(own.words)
            add_counts(own.counts)
            cells.append(np.diff(own.offsets))
            release(cell_themes)
    sizes = np.concatenate(cells)
    draft.write_array(OFFSETS, offsets_of(sizes))
    text = replace(corpus, count_files=draft.files, path=draft.folder)
    return text.holding_out(corpus.documents.held_out | ((sizes == 0) & ~is_led))


def _in_equal_parts(broad: Topics, theme: int, size: int) -> Topics:
    """Return a theme as so many equal topics, where there is nothing to divide it by."""
    by_word = word_counts(broad, [theme] * size) / size
    topics = topics_from_counts(
        broad, [[theme]] * size, broad.vocabulary, by_word, None, broad.beta
    )
    return replace(topics, shares=np.full(size, 1 / size), stability=None)


def _stacked(broad: Topics, parts: list[Topics], themes: np.ndarray) -> Topics:
    """Return the topics of all the parts. Each is at most as stable as its theme."""
    by_word = np.concatenate([word_counts(part, range(len(part))) for part in parts])
    alpha = None
    if broad.alpha is not None:
        alpha = (broad.alpha / np.bincount(themes))[themes]
    sources = themes[:, None].tolist()
    topics = topics_from_counts(broad, sources, broad.vocabulary, by_word, alpha, broad.beta)
    if topics.stability is None:
        return topics
    within = [np.ones(len(part)) if part.stability is None else part.stability for part in parts]
    return replace(topics, stability=np.minimum(topics.stability, np.concatenate(within)))


def _with_discriminant(model: Model, top_topics: np.ndarray) -> Model:
    """Return the model with what its documents' vectors say of these topics, if it has vectors."""
    table = model.documents
    if table.vectors is None:
        return model
    is_usable = table.is_learned & table.has_vector
    rows = rows_for_layouts(is_usable, top_topics, len(model.topics), model.config.model.seed)
    results = Draft(files=model.results)
    write_discriminant(Discriminant.fit(table.vectors[rows], top_topics[rows]), results)
    return replace(model, results=results.files)
