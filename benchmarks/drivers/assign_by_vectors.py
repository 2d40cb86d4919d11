"""Each document's topic, by the peer that the job's `algorithm` names, from given vectors.

The job's `corpus` is the texts, a line each, and `vectors.npy` lies beside it.
"""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.job import Job

OUTLIER = -1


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


def main(job: Job) -> None:
    vectors = np.load(Path(job.corpus).with_name("vectors.npy")).astype(np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    assign = {"bertopic": by_bertopic, "umap": by_umap}[job.algorithm]
    np.save(Path(job.output) / "topics.npy", assign(job, vectors))


if __name__ == "__main__":
    main(Job.from_argv())
