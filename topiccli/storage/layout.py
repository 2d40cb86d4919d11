"""Every file that a store or a model may hold: who owns it, and what its rows run along.

Loading, saving, merging and editing all go by this table. A file that it lacks is refused, and so
is an array that no longer fits the words, documents or topics beside it.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple


class Owner(Enum):
    VECTORIZER = "vectorizer"
    DOCUMENTS = "documents"
    COUNTS = "counts"
    TOPICS = "topics"
    RESULTS = "results"
    PEOPLE = "people"
    """Written for people to open and even to save again. Nothing is ever read back from these."""


class Axis(Enum):
    """The values are the keys of a folder's sizes."""

    WORDS = "words"
    DOCUMENTS = "documents"
    TOPICS = "topics"


class StoredFile(NamedTuple):
    owner: Owner
    axes: tuple[Axis | None, ...]
    """What each of its first dimensions runs along. The one dimension of a text is its lines."""


LAYOUT: dict[str, StoredFile] = {}


def _file(name: str, owner: Owner, *axes: Axis | None) -> str:
    LAYOUT[name] = StoredFile(owner, axes)
    return name


SETTINGS_FILE = _file("settings.json", Owner.VECTORIZER)
VOCABULARY = _file("vocabulary.txt", Owner.VECTORIZER, Axis.WORDS)
STEMS = _file("stems.txt", Owner.VECTORIZER, Axis.WORDS)
FREQUENCIES = _file("frequencies.npy", Owner.VECTORIZER, Axis.WORDS)
WORD_LANGUAGES = _file("word-languages.txt", Owner.VECTORIZER, Axis.WORDS)
FOUND_SETTINGS = _file("found-settings.txt", Owner.VECTORIZER)
RULES = _file("rules.txt", Owner.VECTORIZER)
STOP_WORDS = _file("stopwords.txt", Owner.VECTORIZER)
USER_WORDS = _file("user-words.txt", Owner.VECTORIZER)
PHRASES = _file("phrases.txt", Owner.VECTORIZER)
PERSON_NAMES = _file("people.txt", Owner.VECTORIZER)
BOILERPLATE = _file("boilerplate.txt", Owner.VECTORIZER)
REMOVED = _file("removed.jsonl", Owner.VECTORIZER)
UNLISTED = _file("unlisted.jsonl", Owner.VECTORIZER)
DROPPED = _file("dropped-words.txt", Owner.VECTORIZER)
METADATA = _file("metadata.csv", Owner.VECTORIZER)
ORIGIN = _file("embeddings.json", Owner.VECTORIZER)

COLUMNS = _file("columns.jsonl", Owner.DOCUMENTS)
DOCUMENTS = _file("documents.jsonl", Owner.DOCUMENTS, Axis.DOCUMENTS)
LENGTHS = _file("lengths.npy", Owner.DOCUMENTS, Axis.DOCUMENTS)
UNFILTERED_LENGTHS = _file("unfiltered-lengths.npy", Owner.DOCUMENTS, Axis.DOCUMENTS)
EXCERPTS = _file("excerpts.txt", Owner.DOCUMENTS, Axis.DOCUMENTS)
TEXTS = _file("texts.jsonl", Owner.DOCUMENTS, Axis.DOCUMENTS)
FINGERPRINTS = _file("fingerprints.npy", Owner.DOCUMENTS, Axis.DOCUMENTS)
HELD_OUT = _file("held-out.npy", Owner.DOCUMENTS, Axis.DOCUMENTS)
ORIGINALS = _file("originals.npy", Owner.DOCUMENTS, Axis.DOCUMENTS)
SIGNATURES = _file("signatures.npy", Owner.DOCUMENTS, Axis.DOCUMENTS)
VECTORS = _file("vectors.npy", Owner.DOCUMENTS, Axis.DOCUMENTS)
SKIPPED = _file("skipped.jsonl", Owner.DOCUMENTS)

OFFSETS = _file("offsets.npy", Owner.COUNTS)
WORDS = _file("words.npy", Owner.COUNTS)
COUNTS = _file("counts.npy", Owner.COUNTS)

PHI = _file("phi.npy", Owner.TOPICS, Axis.TOPICS, Axis.WORDS)
ALPHA = _file("alpha.npy", Owner.TOPICS, Axis.TOPICS)
BETA = _file("beta.npy", Owner.TOPICS, Axis.WORDS)
MASS = _file("mass.npy", Owner.TOPICS, Axis.TOPICS)
SHARES = _file("shares.npy", Owner.TOPICS, Axis.TOPICS)
STABILITY = _file("stability.npy", Owner.TOPICS, Axis.TOPICS)

THETA = _file("theta.npy", Owner.RESULTS, Axis.DOCUMENTS, Axis.TOPICS)
COHERENCE = _file("coherence.npy", Owner.RESULTS, Axis.TOPICS)
FIT = _file("fit.npy", Owner.RESULTS, Axis.DOCUMENTS)
FIT_SCALE = _file("fit-scale.npy", Owner.RESULTS)
FOUND_NAMES = _file("found-names.jsonl", Owner.RESULTS, Axis.TOPICS)
THEMES = _file("themes.npy", Owner.RESULTS, Axis.TOPICS)
THEME_COHERENCE = _file("theme-coherence.npy", Owner.RESULTS)
THEME_NAMES = _file("theme-names.jsonl", Owner.RESULTS)
FIT_CENTRES = _file("fit-centres.npy", Owner.RESULTS, Axis.TOPICS)
FIT_VECTOR_SCALE = _file("fit-vector-scale.npy", Owner.RESULTS)
FIT_JOINT_SCALE = _file("fit-joint-scale.npy", Owner.RESULTS)
CODEBOOK = _file("codebook.csv", Owner.RESULTS)
CODE_NAMES = _file("codes.jsonl", Owner.RESULTS)
CODE_TOPICS = _file("code-topics.npy", Owner.RESULTS, None, Axis.TOPICS)
CODE_BIAS = _file("code-bias.npy", Owner.RESULTS, Axis.TOPICS)
DOCUMENT_CODES = _file("document-codes.npy", Owner.RESULTS, Axis.DOCUMENTS)
HISTORY = _file("history.jsonl", Owner.RESULTS)
BETA_FILE = _file("word-beta.txt", Owner.RESULTS)
DESIGN = _file("prevalence.json", Owner.RESULTS)
COEFFICIENTS = _file("prevalence.npy", Owner.RESULTS, None, Axis.TOPICS)
DISCRIMINANT = _file("discriminant.npy", Owner.RESULTS)
CLASS_TOPICS = _file("class-topics.npy", Owner.RESULTS)

CONFIG_YAML = _file("config.yaml", Owner.PEOPLE)
DOCUMENTS_CSV = _file("documents.csv", Owner.PEOPLE)
SKIPPED_CSV = _file("skipped.csv", Owner.PEOPLE)
REMOVED_CSV = _file("removed.csv", Owner.PEOPLE)
HISTORY_CSV = _file("history.csv", Owner.PEOPLE)
TOPICS_CSV = _file("topics.csv", Owner.PEOPLE)
TOPICS_MARKDOWN = _file("topics.md", Owner.PEOPLE)


def owned_by(owner: Owner) -> list[str]:
    """Return the names of the files that this owner may have."""
    return [name for name, file in LAYOUT.items() if file.owner is owner]


def running_along(axis: Axis) -> list[str]:
    """Return the names of the files that go stale when the entries of this axis change."""
    return [name for name, file in LAYOUT.items() if axis in file.axes]


def fits(name: str, shape: tuple[int, ...], sizes: Mapping[str, int]) -> bool:
    """Return whether a file of this shape belongs in a folder of these sizes."""
    dimensions = zip(LAYOUT[name].axes, shape, strict=False)
    return all(axis is None or length == sizes[axis.value] for axis, length in dimensions)
