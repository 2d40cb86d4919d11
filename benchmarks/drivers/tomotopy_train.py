"""Gibbs LDA by tomotopy, whose defaults learn alpha every 10 sweeps."""

from time import perf_counter

import numpy as np
import tomotopy

from benchmarks.job import FIXED_ALPHA, FIXED_BETA, Job


def main(job: Job) -> None:
    model = tomotopy.LDAModel(k=job.topics, alpha=FIXED_ALPHA, eta=FIXED_BETA, seed=job.seed)
    if job.fixed_priors:
        model.optim_interval = 0
    for document in job.documents():
        model.add_doc(document)
    model.train(0, workers=job.threads)
    start = perf_counter()
    model.train(job.iterations, workers=job.threads, callback_interval=0)
    job.save_figures(perf_counter() - start, model.ll_per_word)
    if not job.fixed_priors:
        phi = np.array([model.get_topic_word_dist(topic) for topic in range(job.topics)])
        job.save_model(phi, model.used_vocabs, model.alpha)
        model.save(f"{job.output}/model.bin", full=False)


if __name__ == "__main__":
    main(Job.from_argv())
