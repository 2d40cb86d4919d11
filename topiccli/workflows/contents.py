"""Telling the user what a folder holds of the text."""

from topiccli.config.settings import Config
from topiccli.corpus.documents import DocumentTable
from topiccli.messages import option, some_of
from topiccli.storage.layout import PERSON_NAMES


def what_it_holds(config: Config, documents: DocumentTable) -> str:
    """Return a sentence or two for someone who may pass a store or model on."""
    sentences = [_what_it_holds_of_text(config, documents)]
    if config.tokens.drop_names:
        sentences.append(f"{PERSON_NAMES} lists dropped names, to drop them from new text too.")
    if documents.vectors is not None:
        sentences.append(
            "It also holds a vector of each unmasked text, from which much of a short text,"
            " names included, can be recovered."
        )
    return " ".join(sentences)


def _what_it_holds_of_text(config: Config, documents: DocumentTable) -> str:
    ids = "the documents' ids"
    if documents.metadata_columns:
        ids += f" and metadata ({some_of(documents.metadata_columns)})"
    if documents.has_text:
        masked = "e-mail addresses and phone numbers"
        if config.tokens.drop_names:
            masked = f"names, {masked}"
        private = option("excerpts", False)
        return (
            f"It holds {ids}, and their text with {masked} masked; {private} leaves the text out."
        )
    if config.vocabulary.min_docs == 1:
        return f"It holds {ids} and no passage, but under {option('min_docs', 1)} every word."
    return f"It holds {ids}, but no passage and no rare word of their text."
