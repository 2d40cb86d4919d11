"""The sentences on a model's codes."""

from collections.abc import Iterator

from topiccli.messages import counted
from topiccli.model.model import Model
from topiccli.present.methods.wording import Settings, listed


def coding(model: Model, given: Settings) -> Iterator[str]:
    record, column = model.provenance.coding, given.labels
    if model.codes is None or record is None:
        return
    sources = []
    if rows := int(model.is_coded.sum()):
        sources.append(
            f"{counted(rows, 'coded document')} (column “{column}”), which kept their codes"
        )
    if record.codebook_texts:
        sources.append(f"a codebook with {counted(record.codebook_texts, 'text')}")
    taught = listed(sources) if sources else "their names or an earlier model"
    yield f"Each of {counted(len(model.codes.names), 'code')} had a topic, learned from {taught}."
    method = (
        "naive Bayes and nearest centroids on weighted words, relearned from their own guesses"
        " (Nigam et al., 2000)"
    )
    if model.documents.vectors is not None:
        method += ", and by spreading the codes among neighbouring vectors (Zhou et al., 2004)"
    yield f"Other documents got a prior over these topics by {method}."
    if free := int((~model.codes.topics.any(axis=0)).sum()):
        yield f"Beside the codes, {counted(free, 'topic')} started from an unsupervised fit."
    if held_out := record.held_out:
        yield (
            f"On {held_out.rows:,} coded documents that were held out, the accuracy of that prior"
            f" was {held_out.accuracy:.1%}."
        )
