"""Every setting with its type, default and meaning. Key names are unique across sections."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, structs

Given = Mapping[str, Any]
"""The settings that a user gave, checked, by bare key. A key left out takes its default."""

Count = Annotated[int, Meta(ge=1, le=2**31 - 1)]
Share = Annotated[float, Meta(gt=0, le=1)]
Prior = Annotated[float, Meta(ge=1e-6, le=1e6)]
Amount = Annotated[float, Meta(ge=0, le=1e12)]
Algorithm = Literal["lda", "plsa", "lda-vb", "lda-online"]
AUTO = 0
"""The value of `model.topics` until `auto` has chosen."""


def about(text: str) -> Meta:
    return Meta(description=text)


class InputSettings(Struct, frozen=True):
    lines: Annotated[bool, about("Each line of a text file is a document.")] = False
    encoding: Annotated[
        str, about("Encoding of files without a byte-order mark, such as `gbk` or `latin-1`.")
    ] = "utf-8"
    on_error: Annotated[
        Literal["stop", "skip", "replace"],
        about("What a bad file does: stop the run, get skipped, or have bad bytes replaced."),
    ] = "stop"
    text_column: Annotated[
        tuple[str, ...], about("Text columns of a table. Default: `text`, or the only column.")
    ] = ()
    id_column: Annotated[str | None, about("Id column of a table. Default: `id`, if any.")] = None
    input_format: Annotated[
        str | None, about("The kind of file, named by its usual extension, such as `jsonl`.")
    ] = None
    columns: Annotated[tuple[str, ...], about("The names of a table with no header.")] = ()
    header_rows: Annotated[
        Annotated[int, Meta(ge=1, le=99)] | None,
        about("The rows of a table's header, from its names on. Default: 1, or a survey tool's."),
    ] = None
    include: Annotated[tuple[str, ...], about("Read only files that match these globs.")] = ()
    exclude: Annotated[tuple[str, ...], about("Leave out files that match these globs.")] = ()
    metadata: Annotated[str | None, about("A table to join to the documents by id.")] = None
    metadata_id: Annotated[
        str | None, about("That table's column of ids or file names. Default: `id`.")
    ] = None
    chunk: Annotated[Count | None, about("Cut documents into passages of so many words.")] = None
    excerpts: Annotated[
        bool, about("Keep each document's text for display. Turn off for private text.")
    ] = True


class TokenSettings(Struct, frozen=True):
    pretokenized: Annotated[bool, about("Split on white space and change nothing.")] = False
    stopwords: Annotated[
        tuple[str, ...],
        about(
            "Language codes, files or `none`. A file adds to the default; the others replace it."
        ),
    ] = ("en", "zh")
    extra_stopwords: Annotated[tuple[str, ...], about("More stop words.")] = ()
    user_words: Annotated[
        str | None, about("A file of words that are kept whole and exempt from the filters.")
    ] = None
    pattern: Annotated[str | None, about("A regular expression that matches one word.")] = None
    stem: Annotated[str | None, about("Match words by their stem in this language.")] = None
    phrases: Annotated[bool, about("Learn phrases such as `interest_rate`.")] = False
    language: Annotated[
        str | None, about("A code such as `de`: its stop words, case rules, elision and segmenter.")
    ] = None
    lemmas: Annotated[bool, about("Count each word under its dictionary form.")] = False
    pos: Annotated[
        tuple[str, ...], about("Keep only these parts of speech: `noun`, `verb`, `adj`, `adv`.")
    ] = ()
    drop_names: Annotated[bool, about("Remove people's names.")] = False
    social: Annotated[
        bool, about("Drop retweet marks, mentions and cut-off links; keep hashtags whole.")
    ] = False
    drop_boilerplate: Annotated[
        bool, about("Remove lines and sentences that recur across documents or pages.")
    ] = False
    dedupe: Annotated[bool, about("Leave exact and near copies out of training.")] = False


class VocabularySettings(Struct, frozen=True):
    min_docs: Annotated[Count, about("Keep words that are in at least so many documents.")] = 2
    max_share: Annotated[Share, about("Keep words in at most this share of the documents.")] = 0.5
    max_words: Annotated[Count, about("Keep at most so many of the commonest words.")] = 100_000


class ModelSettings(Struct, frozen=True):
    algorithm: Annotated[Algorithm, about("The estimator. `lda` is collapsed Gibbs.")] = "lda"
    topics: Annotated[Count, about("The number of topics, K, or `auto` to have it chosen.")] = 20
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1), about("Seed of all randomness.")] = 0
    alpha: Annotated[
        tuple[Prior, ...],
        about("Prior of each topic in a document: one number or K. Default: 4/K, at most 0.1."),
    ] = ()
    beta: Annotated[Prior, about("Prior of each word in a topic.")] = 0.01
    beta_file: Annotated[
        str | None, about("A file of lines `word number` that gives those words their own beta.")
    ] = None
    fixed_priors: Annotated[bool, about("Keep alpha and beta as given; do not learn them.")] = False
    seed_words: Annotated[
        dict[str, tuple[str, ...]],
        about("Topics to ask for, each a label and its words. They come first, in this order."),
    ] = field(default_factory=dict)
    max_count: Annotated[Count | None, about("Count a word at most so often in a document.")] = None
    prevalence: Annotated[
        str | None, about("A formula over the metadata that shapes each document's prior.")
    ] = None


class TrainingSettings(Struct, frozen=True):
    iterations: Annotated[
        Count | None, about("The most sweeps or passes. Default: by algorithm and corpus size.")
    ] = None
    runs: Annotated[
        Annotated[int, Meta(ge=1, le=1000)] | None,
        about("The chains of `lda` that vote; 1 is a plain chain. Default: 8 to 24, by the text."),
    ] = None
    tolerance: Annotated[
        Amount | None,
        about(
            "Stop when the objective gains less than this share per iteration; 0 runs every"
            " iteration. Default: by algorithm."
        ),
    ] = None
    forgetting: Annotated[
        float, Meta(ge=0, lt=1), about("The share of the old counts that `--update` lets fade.")
    ] = 0.0
    batch_size: Annotated[
        Count | None, about("Documents in a minibatch of `lda-online`. Default: by corpus size.")
    ] = None
    tau: Annotated[
        float, Meta(ge=1, le=1e9), about("τ in the step (τ + t)^-κ of `lda-online`.")
    ] = 64.0
    kappa: Annotated[Share, about("κ in that step.")] = 0.7


class GateSettings(Struct, frozen=True):
    min_documents: Annotated[Count | None, about("The fewest documents with words.")] = None
    min_coherence: Annotated[
        Annotated[float, Meta(ge=-1, le=1)] | None, about("The lowest mean NPMI of the topics.")
    ] = None
    max_perplexity: Annotated[
        Amount | None, about("The highest perplexity on a tenth of the documents, held out by id.")
    ] = None
    max_drift: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        about("The most that any topic may differ (1 - cosine) from the model being replaced."),
    ] = None


class Config(Struct, frozen=True):
    input: InputSettings = InputSettings()
    tokens: TokenSettings = TokenSettings()
    vocabulary: VocabularySettings = VocabularySettings()
    model: ModelSettings = field(default_factory=ModelSettings)
    training: TrainingSettings = TrainingSettings()
    gate: GateSettings = GateSettings()

    def get(self, key: str) -> Any:
        return getattr(getattr(self, SECTION_OF[key]), key)

    def differs(self, key: str) -> bool:
        """Whether a setting is other than its default."""
        return bool(self.get(key) != Config().get(key))

    def changed(self, given: Given) -> "Config":
        """This config with the given keys replaced."""
        sections = {
            name: structs.replace(
                getattr(self, name), **{k: v for k, v in given.items() if SECTION_OF[k] == name}
            )
            for name in SECTIONS
        }
        return Config(**sections)


SECTIONS: dict[str, type[Struct]] = dict(Config.__annotations__)
SECTION_OF = {key: name for name, kind in SECTIONS.items() for key in kind.__struct_fields__}
TEXT_SECTIONS = ("input", "tokens", "vocabulary")
TEXT_KEYS = [key for key, section in SECTION_OF.items() if section in TEXT_SECTIONS]
READING_KEYS = [
    k
    for k in InputSettings.__struct_fields__
    if k not in ("chunk", "metadata", "metadata_id", "excerpts")
]
"""How files are read, which is open again whenever a model is given new ones."""
FILE_KEYS = ("metadata", "user_words", "beta_file")
"""Keys whose value is a path. An entry of `stopwords` is one too, unless it is a language code."""


def full_name(key: str) -> str:
    return f"{SECTION_OF[key]}.{key}"
