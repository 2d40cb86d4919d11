"""The record of how a model came to be. A folder keeps it as the `details` of its manifest."""

from msgspec import Struct

from topiccli.model.edits import Edits


class EditRecord(Struct, frozen=True):
    """One run of `edit`."""

    parent: str  # the fingerprint of the model that was edited
    topics: int  # how many topics that model had
    edits: Edits


class Growth(Struct, frozen=True):
    """One run that added topics for new subjects."""

    parent: str  # the fingerprint of the model that grew
    topics: int  # how many topics that model had
    added: tuple[int, ...]  # as they are numbered today
    date: str | None = None  # the latest in the run's text, as 2024-03-04, if it has dates
    edits: int = 0  # how many the model had had
    documents: int = 0  # how many the model had
    new_documents: int = 0  # how many the run brought


class NameBasis(Struct, frozen=True):
    """What a topic was about when it got its name, so that slow drift shows too."""

    topic: int
    name: str
    words: list[str]
    weight: float  # the probability of those words in the topic


class HeldOutCoding(Struct, frozen=True):
    """How coded rows fared when their codes were hidden."""

    rows: int
    right: int

    @property
    def accuracy(self) -> float:
        return self.right / self.rows


class CodingRecord(Struct, frozen=True):
    """What the last run learned its codes from."""

    coded_rows: int
    codebook_texts: int
    held_out: HeldOutCoding | None


class Provenance(Struct, frozen=True, omit_defaults=True):
    algorithm: str
    iterations: int
    beta_scale: float | None  # what learning multiplied the config's beta by; PLSA has none
    runs: int | None = None  # how many short chains voted, if any did
    voters: str | None = None  # their kind: `lda`, `mixture` or `layout`
    has_structure: bool = True  # False if its text could not be told from shuffled text
    is_stability_by_words: bool = False  # measured on top words alone, common ones included
    tried: tuple[int, ...] = ()  # the numbers of topics that `auto` chose among
    themes: str | None = None  # `divided` into the topics, or `grouped` from them
    coding: CodingRecord | None = None
    edits: tuple[EditRecord, ...] = ()  # of this model and of those that it was trained from
    named: tuple[NameBasis, ...] = ()
    growth: tuple[Growth, ...] = ()  # of this model and of those that it was trained from

    @property
    def earlier_topic_counts(self) -> set[int]:
        """The numbers of topics before each edit and each growth."""
        return {edit.topics for edit in self.edits} | {run.topics for run in self.growth}

    @property
    def added_topics(self) -> dict[int, Growth]:
        """The topics that a later run added for a new subject, each with that run."""
        return {topic: run for run in self.growth for topic in run.added}
