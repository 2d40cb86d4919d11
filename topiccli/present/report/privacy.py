"""What the report keeps to itself. It is made to be sent on."""

import re
from functools import cached_property

import numpy as np

from topiccli.metadata.column import ColumnType, MetadataColumn
from topiccli.model.model import Model
from topiccli.text.cleaning.masking import has_contact_details, masked

_CONTACT_COLUMN = re.compile(
    r"\b(?:e ?mails?|mail|(?:tele|cell)?phone|tel|mobile|fax|address|ip|sender|recipients?|dob"
    r"|birth ?da(?:y|te)|date of birth)\b|^(?:from|(?:reply )?to|b?cc)$"
    r"|邮箱|郵箱|电话|電話|手机|手機|地址|发件人|收件人"
)
_HEADING_COLUMN = re.compile(r"\b(?:subject|title|headline|betreff|objet|asunto)\b|主题|标题|標題")
_SENTENCE = re.compile(r"^\w{2,3} ?:|\S+ \S+ \S|[\u3400-\u9fff]{6}")
_MAIL_COLUMNS = frozenset({"sender", "from"})
_WORD_BREAK = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")


class Privacy:
    """What may go into the page of one model."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.names = model.vectorizer.person_names
        self.keeps_text = model.config.input.excerpts

    def masked(self, text: str) -> str:
        """Return the text without contact details, or the names that the model dropped."""
        return masked(text, self.names)

    def may_show(self, word: str, documents: int) -> bool:
        """Return whether the page may hold a word that is in so many documents."""
        return (self.keeps_text or documents > 1) and self.masked(word) == word

    @cached_property
    def shown_words(self) -> np.ndarray:
        """Whether the page may hold each word of the vocabulary."""
        vectorizer = self._model.vectorizer
        pairs = zip(vectorizer.words, vectorizer.document_frequencies.tolist(), strict=True)
        return np.array([self.may_show(word, documents) for word, documents in pairs], bool)

    def is_private(self, column: MetadataColumn) -> bool:
        """Return whether a column holds contact details, subject lines or dropped names."""
        name = _plain(column.name)
        if _CONTACT_COLUMN.search(name):
            return True
        if column.type is ColumnType.DATES:  # Unix times look like phone numbers.
            return False
        values = [value for value in column.groups.values if value]
        sample = values[:: len(values) // 1000 + 1]
        if _HEADING_COLUMN.search(name) and (self._is_mail or any(map(_SENTENCE.search, sample))):
            return True
        with_names = sum(self.masked(value) != value for value in sample)
        return 2 * with_names > len(sample) or any(map(has_contact_details, sample))

    @cached_property
    def _is_mail(self) -> bool:
        """Elsewhere a `subject` of a word or two is a category, such as "astronomy"."""
        return not _MAIL_COLUMNS.isdisjoint(map(_plain, self._model.documents.columns))


def _plain(name: str) -> str:
    """Return the words of a column's name, as `reply to` for `replyTo` and `Reply-To`."""
    return _WORD_BREAK.sub(" ", name).strip().lower()
