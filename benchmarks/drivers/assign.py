"""Each document's largest topic, by the peer that the job's `algorithm` names."""

from pathlib import Path

import numpy as np

from benchmarks.job import Job


def by_tomotopy(job: Job) -> np.ndarray:
    import tomotopy

    model = tomotopy.LDAModel(k=job.topics, seed=job.seed)
    for document in job.documents():
        model.add_doc(document)
    model.train(job.iterations, workers=job.threads, callback_interval=0)
    return np.array([document.get_topic_dist().argmax() for document in model.docs])


def by_gsdmm(job: Job) -> np.ndarray:
    """One topic a document (Yin and Wang 2014). topica runs it on one thread."""
    import topica

    model = topica.GSDMM(job.topics, seed=job.seed)
    model.fit(list(job.documents()), iters=job.iterations, progress=False)
    return np.asarray(model.doc_cluster, np.int64)


def by_nmf(job: Job) -> np.ndarray:
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    weights = TfidfVectorizer(analyzer=list).fit_transform(job.documents())
    model = NMF(job.topics, max_iter=job.iterations, random_state=job.seed)
    return model.fit_transform(weights).argmax(axis=1)


def main(job: Job) -> None:
    assign = {"tomotopy": by_tomotopy, "gsdmm": by_gsdmm, "nmf": by_nmf}[job.algorithm]
    np.save(Path(job.output) / "topics.npy", assign(job))


if __name__ == "__main__":
    main(Job.from_argv())
