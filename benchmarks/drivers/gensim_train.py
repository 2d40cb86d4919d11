"""Online variational LDA by gensim, with alpha learned. Learning eta too only made it slower."""

from time import perf_counter

from gensim.corpora import Dictionary
from gensim.models import LdaModel

from benchmarks.job import Job


def main(job: Job) -> None:
    documents = list(job.documents())
    words = Dictionary(documents, prune_at=None)
    counts = [words.doc2bow(document) for document in documents]
    start = perf_counter()
    model = LdaModel(
        counts,
        job.topics,
        words,
        passes=job.iterations,
        alpha="auto",
        eval_every=None,
        random_state=job.seed,
    )
    job.save_figures(perf_counter() - start)
    job.save_model(model.get_topics(), (words[i] for i in range(len(words))), model.alpha)


if __name__ == "__main__":
    main(Job.from_argv())
