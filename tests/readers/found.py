"""What a reader found, as tests compare it."""

from topiccli.text.entries import Document


def words(found):
    return [" ".join(each.text.split()) for each in found if isinstance(each, Document)]
