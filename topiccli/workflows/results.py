"""From an engine's estimate to the files of a model folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from topiccli.config.loading import dump_config
from topiccli.config.settings import SECTIONS, Config
from topiccli.corpus.contents import CONFIG
from topiccli.corpus.counts import Counts
from topiccli.corpus.recipe import METADATA, STOP_WORDS, USER_WORDS
from topiccli.corpus.store import COUNTS, OFFSETS, WORDS, Store
from topiccli.engines.engine import Estimate, Settings, column_sums
from topiccli.engines.inference import Inference
from topiccli.errors import RunError
from topiccli.folders.arrays import array_writer, save_array
from topiccli.folders.snapshot import release
from topiccli.model import folder as names
from topiccli.model.topics import Topics
from topiccli.runtime.threads import row_slices
from topiccli.training.loop import History
from topiccli.workflows.beliefs import seeded_topics
from topiccli.workflows.request import BETA_FILE, Request


def topics_of(
    estimate: Estimate, settings: Settings, request: Request, vocabulary: list[str]
) -> tuple[Topics, np.ndarray]:
    """The topics as users number them, and the engine's number for each."""
    sums, samples, alpha, scale, _ = estimate
    size, parent, seeded = settings.topics, request.parent, list(request.config.model.seed_words)
    tokens = column_sums(sums, size) / samples
    mass = tokens + settings.prior_totals()
    if parent and request.is_update:
        tokens = tokens + parent.topics.shares * settings.prior_totals().sum()
    order = np.arange(size)
    if parent is None:
        order[len(seeded) :] = len(seeded) + np.argsort(-tokens[len(seeded) :], kind="stable")
    labels = list(parent.topics.labels) if parent else [""] * size
    for topic, label in zip(seeded_topics(request), seeded, strict=True):
        labels[topic] = label

    beta = None if scale is None else settings.beta * scale
    phi = np.empty((size, len(vocabulary)), np.float32)
    totals = mass + (0 if beta is None else beta.sum())
    for rows in row_slices(*sums.shape):
        posterior = sums[rows, :size].astype(np.float64) / samples
        if settings.prior_counts is not None:
            posterior += settings.prior_counts[rows, :size]
        if beta is not None:
            posterior += beta[rows, None]
        phi[:, rows] = _finite(posterior / totals)[:, order].T
    alpha = None if alpha is None else _finite(alpha[order])
    return Topics(
        vocabulary, phi, alpha, beta, mass[order], tokens[order] / tokens.sum(), labels
    ), order


def theta_blocks(
    own: Iterable[np.ndarray] | None,
    topics: Topics,
    order: np.ndarray,
    counts: Counts,
    held: np.ndarray | None,
    threads: int,
) -> Iterator[np.ndarray]:
    """The engine's θ where it has one, and inferred θ for the rest."""
    if own is None:
        inference = Inference(topics.phi, topics.alpha)
        for _, batch in counts.batches(documents=1 + 2**21 // len(topics)):
            yield inference.theta(batch, threads)
    elif held is None:
        yield from (block[:, order] for block in own)
    else:
        inference, start = Inference(topics.phi, topics.alpha), 0
        for block in own:
            rows = np.flatnonzero(held[start : start + len(block)])
            theta = block[:, order]
            theta[rows] = inference.theta(counts.gather(start + rows), threads)
            start += len(block)
            yield theta


def mapped_blocks(array: np.ndarray) -> Iterator[np.ndarray]:
    for rows in row_slices(*array.shape):
        yield array[rows]
        release(array)


def write_numbers(
    folder: Path,
    topics: Topics,
    theta: Iterable[np.ndarray],
    history: History,
) -> None:
    arrays = {
        names.PHI: topics.phi,
        names.ALPHA: topics.alpha,
        names.BETA: topics.beta,
        names.MASS: topics.mass,
        names.SHARES: topics.shares,
    }
    for name, array in arrays.items():
        if array is not None:
            save_array(folder / name, array)
    with array_writer(folder / names.THETA, np.float32, (len(topics),)) as append:
        for block in theta:
            append(_finite(block))
    lines = ["iteration,objective", *(f"{iteration},{value:.7f}" for iteration, value in history)]
    (folder / names.HISTORY).write_text("\n".join(lines) + "\n", "utf-8")


def write_text(folder: Path, store: Store, request: Request) -> None:
    """The store's words, documents and lists, and the settings."""
    store.copy_files(folder, leave={OFFSETS, WORDS, COUNTS, CONFIG})
    if request.beta_text is not None:
        (folder / BETA_FILE).write_bytes(request.beta_text)
    text, own = store.config, request.config
    config = Config(text.input, text.tokens, text.vocabulary, own.model, own.training, own.gate)
    files = {
        "stopwords": ("none", STOP_WORDS),
        "user_words": text.tokens.user_words and USER_WORDS,
        "metadata": text.input.metadata and METADATA,
        "beta_file": own.model.beta_file and BETA_FILE,
    }
    (folder / CONFIG).write_text(dump_config(config.changed(files), SECTIONS), "utf-8")


def _finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise RunError("The model has numbers that are not finite, so it was not saved.")
    return values
