"""The sentences on a model's codes."""

from collections.abc import Iterator

from topiccli.locales.translation import say
from topiccli.model.model import Model
from topiccli.present.methods.wording import Settings, listed


def coding(model: Model, given: Settings) -> Iterator[str]:
    record, column = model.provenance.coding, given.labels
    if model.codes is None or record is None:
        return
    sources = []
    if rows := int(model.is_coded.sum()):
        sources.append(
            say(
                "{n} coded {n|document|documents} (column “{column}”), which kept their codes",
                n=rows,
                column=column,
            )
        )
    if record.codebook_texts:
        sources.append(say("a codebook with {n} {n|text|texts}", n=record.codebook_texts))
    taught = listed(sources) if sources else say("their names or an earlier model")
    yield say(
        "Each of {n} {n|code|codes} had a topic, learned from {sources}.",
        n=len(model.codes.names),
        sources=taught,
    )
    method = say(
        "naive Bayes and nearest centroids on weighted words, relearned from their own"
        " guesses (Nigam et al., 2000)"
    )
    if model.documents.vectors is not None:
        method += say(", and by spreading the codes among neighbouring vectors (Zhou et al., 2004)")
    yield say("Other documents got a prior over these topics by {method}.", method=method)
    if free := int((~model.codes.topics.any(axis=0)).sum()):
        yield say(
            "Beside the codes, {n} {n|topic|topics} started from an unsupervised fit.", n=free
        )
    if held_out := record.held_out:
        yield say(
            "On {n} coded documents that were held out, the accuracy of that prior was {accuracy}.",
            n=held_out.rows,
            accuracy=f"{held_out.accuracy:.1%}",
        )
