"""Every setting, declared once. Key names are unique across sections.

A field gives its setting's flag, config key, Python keyword, help and inheritance.
`declaration.py` has what it can say. After a change, run `python docs/make_reference.py`.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, structs

from topiccli.config import values
from topiccli.config.conditions import read_conditions
from topiccli.config.declaration import (
    TEXT_COMMANDS,
    About,
    Inheritance,
    gating,
    joining,
    modeling,
    reading,
    training,
    words,
)
from topiccli.config.embeddings import read_embeddings
from topiccli.config.values import AUTO as AUTO
from topiccli.messages import on_command_line, option

Given = Mapping[str, Any]
"""The settings that a user gave, checked, by bare key. A key left out takes its default."""

Count = Annotated[int, Meta(ge=1, le=2**31 - 1)]
Share = Annotated[float, Meta(gt=0, le=1)]
Prior = Annotated[float, Meta(ge=1e-6, le=1e6)]
Amount = Annotated[float, Meta(ge=0, le=1e12)]
Names = tuple[str, ...]
AlgorithmName = Literal["lda", "plsa", "lda-vb", "lda-online"]
_WITH_PRIORS = ("lda", "lda-vb", "lda-online")
_ONLINE = ("lda-online",)


class InputSettings(Struct, frozen=True):
    lines: Annotated[bool, reading("Each line of a text file is a document.")] = False
    encoding: Annotated[
        str, reading("Encoding of text files, such as `gbk` or `latin-1`.", "NAME", is_method=False)
    ] = "utf-8"
    on_error: Annotated[
        Literal["stop", "skip", "replace"],
        reading(
            "At a bad file: `stop`, `skip` it, or `replace` bad bytes.", "WHAT", is_method=False
        ),
    ] = "stop"
    text_column: Annotated[
        Names,
        reading(
            "A table's text. Default: `text`, or the only column.",
            "NAME",
            is_repeatable=True,
            ignores_case=True,
            needs_files=False,
        ),
    ] = ()
    id_column: Annotated[
        str | None,
        reading(
            "A table's ids. Default: `id`, if any.",
            "NAME",
            ignores_case=True,
            needs_files=False,
            is_method=False,
        ),
    ] = None
    input_format: Annotated[
        str | None,
        reading(
            "The kind of file, such as `csv` or `jsonl`, where no extension tells.",
            "KIND",
            is_method=False,
        ),
    ] = None
    columns: Annotated[
        Names,
        reading(
            "The names of a table with no header.",
            "A,B,...",
            read=values.read_column_names,
            is_method=False,
        ),
    ] = ()
    header_rows: Annotated[
        Annotated[int, Meta(ge=1, le=99)] | None,
        reading(
            "The rows of a table's header. Default: 1, or a survey tool's.", "N", is_method=False
        ),
    ] = None
    include: Annotated[Names, reading("Read only these files.", "GLOB", is_repeatable=True)] = ()
    exclude: Annotated[Names, reading("Leave out these files.", "GLOB", is_repeatable=True)] = ()
    metadata: Annotated[str | None, joining("A table to join by id.", "FILE", is_path=True)] = None
    metadata_id: Annotated[
        str | None, joining("That table's column of ids or file names. Default: `id`.", "NAME")
    ] = None
    where: Annotated[
        Names,
        About(
            "Keep only the documents that meet a condition, such as `'year>=2020'`.",
            "CONDITION",
            panel="Reading text",
            commands=(*TEXT_COMMANDS, "infer", "alerts", "evaluate", "edit"),
            is_repeatable=True,
            read=read_conditions,
        ),
    ] = ()
    chunk: Annotated[
        Count | None,
        words(
            "Cut documents into passages of N words.", "N", panel="Reading text", needs_text=True
        ),
    ] = None
    excerpts: Annotated[
        bool,
        words("Keep each document's text for display.", panel="Reading text", is_method=False),
    ] = True
    embeddings: Annotated[
        str | None,
        words(
            "Find topics by meaning too: `auto`, an encoder's name or folder, or a `.npy` file"
            " with a row a document.",
            "SOURCE",
            panel="Reading text",
            commands=(*TEXT_COMMANDS, "infer", "alerts", "evaluate"),
            read=read_embeddings,
            is_path=True,
            takes_array=True,
            algorithms=("lda",),
        ),
    ] = None


class TokenSettings(Struct, frozen=True):
    pretokenized: Annotated[
        bool, words("Split on white space and change nothing.", excludes=("pattern", "pos"))
    ] = False
    stopwords: Annotated[
        Names,
        words(
            "A file adds to the default lists; a language code or `none` replaces them.",
            "LIST",
            is_repeatable=True,
            is_path=True,
        ),
    ] = ("en", "zh")
    extra_stopwords: Annotated[
        Names, words("More stop words.", "A,B,...", read=values.listed, is_in_help=False)
    ] = ()
    user_words: Annotated[
        str | None, words("Words that are kept whole and never filtered.", "FILE", is_path=True)
    ] = None
    pattern: Annotated[
        str | None,
        words(
            "A regular expression that matches one word.",
            "REGEX",
            is_verbatim=True,
            is_in_help=False,
        ),
    ] = None
    stem: Annotated[
        str | None,
        words(
            "Match words by their stem in this language.",
            "LANG",
            ignores_case=True,
            excludes=("lemmas",),
        ),
    ] = None
    phrases: Annotated[bool, words("Learn phrases such as `interest_rate`.")] = False
    language: Annotated[
        str | None,
        words(
            "Such as `de`, or `en,de` for a mixture: stop words, case rules and segmenter."
            " Default: what the text shows.",
            "CODE",
            read=values.read_language,
        ),
    ] = None
    lemmas: Annotated[
        bool,
        words("Count dictionary forms."),
    ] = False
    pos: Annotated[
        Names,
        words(
            "Keep only these of `noun`, `verb`, `adj`, `adv`.",
            "A,B,...",
            is_repeatable=True,
            read=values.read_parts_of_speech,
            needs_text=True,
        ),
    ] = ()
    drop_names: Annotated[
        bool,
        words(
            "Remove people's names.",
            needs_text=True,
        ),
    ] = False
    social: Annotated[
        bool | None,
        words(
            "Drop retweet marks, mentions and cut-off links; keep hashtags. Default: if the texts"
            " are posts.",
            needs_text=True,
        ),
    ] = None
    drop_boilerplate: Annotated[
        bool,
        words(
            "Remove lines and sentences that recur across documents or pages.",
            needs_text=True,
        ),
    ] = False
    dedupe: Annotated[bool, words("Leave exact and near copies out of training.")] = False


class VocabularySettings(Struct, frozen=True):
    min_docs: Annotated[
        Count,
        words("Keep words in N documents or more.", "N", inheritance=Inheritance.UNLESS_GIVEN),
    ] = 2
    max_share: Annotated[Share, words("Keep words in at most this share of documents.", "F")] = 0.5
    max_words: Annotated[
        Count, words("Keep the N commonest words.", "N", inheritance=Inheritance.UNLESS_GIVEN)
    ] = 100_000


class ModelSettings(Struct, frozen=True):
    algorithm: Annotated[
        AlgorithmName,
        modeling("`lda` (collapsed Gibbs), `plsa`, `lda-vb` or `lda-online`.", "NAME", "-a"),
    ] = "lda"
    topics: Annotated[
        Count,
        modeling(
            "The number of topics, a range to choose in such as `6-10`, or `auto`.",
            "K",
            "-k",
            takes_auto=True,
            commands=("train",),
            inheritance=Inheritance.FIXED,
        ),
    ] = 20
    themes: Annotated[
        Annotated[int, Meta(ge=2, le=2**31 - 1)] | None,
        modeling("Put the topics under N broad themes.", "N", commands=("train",)),
    ] = None
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1), training("Seed of all randomness.", "N")] = 0
    alpha: Annotated[
        tuple[Prior, ...],
        modeling(
            "Prior of each topic: one number or K. Default: 4/K, at most 0.1.",
            "A,...",
            read=values.read_numbers,
        ),
    ] = ()
    beta: Annotated[Prior, modeling("Prior of each word in a topic.", "B")] = 0.01
    beta_file: Annotated[
        str | None,
        modeling(
            "Lines `word number` that give those words their own beta.",
            "FILE",
            is_path=True,
            is_in_help=False,
            algorithms=_WITH_PRIORS,
        ),
    ] = None
    fixed_priors: Annotated[bool, modeling("Keep alpha and beta as given; do not learn them.")] = (
        False
    )
    seed_words: Annotated[
        dict[str, Names],
        modeling(
            "Topics to ask for, as `{label: [word, word]}`. They come first, in this order.",
            "YAML",
            read=values.read_word_groups,
            is_in_help=False,
            commands=TEXT_COMMANDS,
            algorithms=_WITH_PRIORS,
        ),
    ] = field(default_factory=dict)
    labels: Annotated[
        str | None,
        modeling(
            "A column of codes given by hand, blank where a row has none.",
            "COLUMN",
            commands=("train", "evaluate"),
            algorithms=("lda",),
            excludes=("seed_words",),
            inheritance=Inheritance.UNLESS_GIVEN,
        ),
    ] = None
    codebook: Annotated[
        str | None,
        modeling(
            "A table of `code` with any of `description` and `example`.",
            "FILE",
            is_path=True,
            commands=("train",),
            algorithms=("lda",),
            excludes=("seed_words",),
            inheritance=Inheritance.NONE,
        ),
    ] = None
    max_count: Annotated[
        Count | None, modeling("Count a word at most N times a document.", "N")
    ] = None
    prevalence: Annotated[
        str | None,
        modeling(
            "Metadata that shapes each document's prior.",
            "FORMULA",
            algorithms=("lda",),
            excludes=("fixed_priors",),
        ),
    ] = None


class TrainingSettings(Struct, frozen=True):
    iterations: Annotated[
        Count | None,
        training(
            "The most sweeps or passes. Default: by algorithm and corpus size.",
            "N",
            is_per_algorithm=True,
        ),
    ] = None
    runs: Annotated[
        Annotated[int, Meta(ge=1, le=1000)] | None,
        training(
            "The chains that vote; 1 is a plain chain. Default: by the text.",
            "N",
            algorithms=("lda",),
            harmless_value=1,
            inheritance=Inheritance.NONE,
        ),
    ] = None
    tolerance: Annotated[
        Amount | None,
        training(
            "Stop at this relative gain per iteration; 0 runs them all. Default: by algorithm.",
            "F",
            is_per_algorithm=True,
        ),
    ] = None
    forgetting: Annotated[
        float,
        Meta(ge=0, lt=1),
        training(
            "The share of the old counts that an update lets fade.",
            "F",
            is_in_help=False,
            commands=("train",),
            needs_update=True,
        ),
    ] = 0.0
    new_topics: Annotated[
        Annotated[int, Meta(ge=0, le=2**31 - 1)] | None,
        training(
            "The most topics that `--from` or `--update` adds for new subjects; 0 keeps K.",
            "N",
            commands=("train",),
        ),
    ] = None
    batch_size: Annotated[
        Count | None,
        training(
            "Documents in a minibatch. Default: by corpus size.",
            "N",
            is_in_help=False,
            algorithms=_ONLINE,
        ),
    ] = None
    tau: Annotated[
        float,
        Meta(ge=1, le=1e9),
        training("τ in the step size (τ + t)^-κ.", "F", is_in_help=False, algorithms=_ONLINE),
    ] = 64.0
    kappa: Annotated[
        Share, training("κ in the step size (τ + t)^-κ.", "F", is_in_help=False, algorithms=_ONLINE)
    ] = 0.7


class GateSettings(Struct, frozen=True):
    min_documents: Annotated[Count | None, gating("The fewest documents with words.", "N")] = None
    min_coherence: Annotated[
        Annotated[float, Meta(ge=-1, le=1)] | None,
        gating("The lowest mean NPMI of the topics.", "F"),
    ] = None
    max_perplexity: Annotated[
        Amount | None,
        gating("The highest perplexity on a tenth of the documents, held out by id.", "F"),
    ] = None
    max_drift: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        gating(
            "The most that any topic may differ (1 - cosine) from the model being replaced.", "F"
        ),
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
        """Return whether a setting is other than its default."""
        return bool(self.get(key) != Config().get(key))

    def changed(self, given: Given) -> "Config":
        """Return this config with the given keys replaced."""
        sections = {}
        for name in SECTIONS:
            own = {key: value for key, value in given.items() if SECTION_OF[key] == name}
            sections[name] = structs.replace(getattr(self, name), **own)
        return Config(**sections)


SECTIONS: dict[str, type[Struct]] = dict(Config.__annotations__)
SECTION_OF = {key: name for name, kind in SECTIONS.items() for key in kind.__struct_fields__}
ANNOTATIONS = {key: SECTIONS[name].__annotations__[key] for key, name in SECTION_OF.items()}
ABOUT: dict[str, About] = {key: each.__metadata__[-1] for key, each in ANNOTATIONS.items()}


def keys_where(test: Callable[[About], object]) -> list[str]:
    """Return the keys whose declaration passes a test, in the order of their fields."""
    return [key for key, about in ABOUT.items() if test(about)]


def full_name(key: str) -> str:
    """Return the key as a config file has it."""
    return f"{SECTION_OF[key]}.{key}"


def named(key: str) -> str:
    """Return a setting's name for a message. In a shell it may have come by flag or from a file."""
    if not on_command_line():
        return key
    return f"{option(key)} ({full_name(key)})" if ABOUT[key].is_in_help else full_name(key)


TEXT_SECTIONS = ("input", "tokens", "vocabulary")
"""The sections that make a store."""
TEXT_KEYS = [key for key, section in SECTION_OF.items() if section in TEXT_SECTIONS]
READING_KEYS = keys_where(lambda about: about.is_open_for_new_text)
FILE_KEYS = [key for key in keys_where(lambda about: about.is_path) if not ABOUT[key].is_repeatable]
"""The keys whose value is one path."""
