"""Each document's topic, by the peer that the job's `algorithm` names, from given vectors.

UMAP compiles for half a minute or more in every new process, which would hide its own speed. So
this one stays: it reads a job a line, and answers with the seconds that it took. A job's `corpus`
is the texts, a line each, and `vectors.npy` lies beside it.
"""

import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.job import Job

OUTLIER = -1
_EXACT_ROWS = 4096
"""UMAP runs other code on more rows than this."""


def _umap(job: Job) -> Any:
    """Return BERTopic's default reducer, with a seed."""
    from umap import UMAP

    return UMAP(15, 5, metric="cosine", min_dist=0.0, low_memory=False, random_state=job.seed)


def by_bertopic(job: Job, vectors: np.ndarray) -> np.ndarray:
    """It is cut to K topics, and each outlier joins the topic whose vector is nearest."""
    from bertopic import BERTopic

    texts = Path(job.corpus).read_text("utf-8").split("\n")[:-1]
    # Its number of topics counts the outliers as one.
    model = BERTopic(language="multilingual", nr_topics=job.topics + 1, umap_model=_umap(job))
    topics, _ = model.fit_transform(texts, vectors)
    if OUTLIER in topics and set(topics) != {OUTLIER}:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    return np.maximum(topics, 0)


def by_umap(job: Job, vectors: np.ndarray) -> np.ndarray:
    from sklearn.cluster import KMeans

    points = _umap(job).fit_transform(vectors)
    return KMeans(job.topics, n_init=10, random_state=job.seed).fit_predict(points)


def assign(job: Job) -> None:
    vectors = np.load(Path(job.corpus).with_name("vectors.npy")).astype(np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    peer = {"bertopic": by_bertopic, "umap": by_umap}[job.algorithm]
    np.save(Path(job.output) / "topics.npy", peer(job, vectors))


def main() -> None:
    compiled = set()
    for line in sys.stdin:
        job = Job(**json.loads(line))
        rows = Path(job.corpus).read_bytes().count(b"\n")
        with redirect_stdout(sys.stderr):
            if (kind := (job.algorithm, rows < _EXACT_ROWS)) not in compiled:
                compiled.add(kind)
                assign(job)
            started = time.perf_counter()
            assign(job)
        print(time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main()
