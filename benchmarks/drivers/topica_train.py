"""Gibbs LDA by topica, whose defaults learn the priors and average five final samples."""

from time import perf_counter

import topica

from benchmarks.job import FIXED_ALPHA, FIXED_BETA, Job

SAMPLES = 5
QUIET = {"keep_theta_draws": False, "progress": False, "check_every": 0}


def learn_priors(job: Job, corpus: topica.Corpus) -> None:
    """The sweeps between samples follow `iters`, and count towards the job's number."""
    interval = max(job.iterations // 40, 1)  # the default, 25, for 1000 sweeps
    sampler = "warp" if job.algorithm == "warp" else "sparse"
    model = topica.LDA(job.topics, seed=job.seed, num_threads=job.threads, sampler=sampler)
    start = perf_counter()
    sweeps = job.iterations - SAMPLES * interval
    model.fit(corpus, iters=sweeps, num_samples=SAMPLES, sample_interval=interval, **QUIET)
    job.save_figures(perf_counter() - start)
    job.save_model(model.topic_word, model.vocabulary, model.alpha)


def fix_priors(job: Job, corpus: topica.Corpus) -> None:
    """`fit` also sets up and estimates, so the time of a fit with no sweeps is taken off."""
    seconds = []
    for sweeps in (0, job.iterations):
        model = topica.LDA(
            job.topics,
            alpha_sum=FIXED_ALPHA * job.topics,
            beta=FIXED_BETA,
            optimize_interval=0,
            seed=job.seed,
            num_threads=job.threads,
        )
        start = perf_counter()
        model.fit(corpus, iters=sweeps, num_samples=1, sample_interval=0, **QUIET)
        seconds.append(perf_counter() - start)
    tokens = sum(model.doc_lengths)
    job.save_figures(seconds[1] - seconds[0], model.log_likelihood() / tokens)


def main(job: Job) -> None:
    train = fix_priors if job.fixed_priors else learn_priors
    train(job, topica.Corpus.from_documents(list(job.documents())))


if __name__ == "__main__":
    main(Job.from_argv())
