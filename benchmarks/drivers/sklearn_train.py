"""Batch variational LDA by scikit-learn, and KL-NMF, which is its form of PLSA."""

from time import perf_counter

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.job import Job


def time_nmf(job: Job, counts: sparse.csr_matrix, passes: int) -> float:
    model = NMF(
        job.topics,
        init="random",
        solver="mu",
        beta_loss="kullback-leibler",
        max_iter=passes,
        tol=0,
        random_state=job.seed,
    )
    start = perf_counter()
    model.fit(counts)
    return perf_counter() - start


def main(job: Job) -> None:
    vectorizer = CountVectorizer(analyzer=list, dtype=np.float32)
    counts = vectorizer.fit_transform(job.documents())
    if job.algorithm == "plsa":
        # The difference leaves out the start and the final loss.
        job.save_figures(time_nmf(job, counts, job.iterations + 1) - time_nmf(job, counts, 1))
        return
    model = LatentDirichletAllocation(
        job.topics, max_iter=job.iterations, n_jobs=job.threads, random_state=job.seed
    )
    start = perf_counter()
    model.fit(counts)
    job.save_figures(perf_counter() - start)
    vocabulary = vectorizer.get_feature_names_out()
    job.save_model(model.components_, vocabulary, np.array(model.doc_topic_prior_))


if __name__ == "__main__":
    main(Job.from_argv())
