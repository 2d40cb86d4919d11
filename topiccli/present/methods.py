"""The paragraph that a paper needs: how a model was made, from its own records."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from topiccli.config.settings import SECTION_OF, Config, full_name
from topiccli.corpus.vectorizer import PHRASES, STOP_WORDS, USER_WORDS
from topiccli.folders.manifest import RUN
from topiccli.folders.output import versions
from topiccli.model.model import Model
from topiccli.present.references import REFERENCES
from topiccli.present.writers import as_markdown, one_line
from topiccli.text.wording import counted

UNTOLD = {
    *("encoding", "on_error", "id_column", "input_format", "columns", "header_rows"),
    *("metadata", "metadata_id", "excerpts"),
}
"""Settings that only say how to open a file, or what to keep beside the model."""

_LDA = "latent Dirichlet allocation (LDA; Blei, Ng and Jordan, 2003)"
_ALGORITHMS = {
    "lda": (_LDA, "collapsed Gibbs sampling (Griffiths and Steyvers, 2004)"),
    "plsa": (
        "probabilistic latent semantic analysis (PLSA; Hofmann, 1999)",
        "expectation maximization",
    ),
    "lda-vb": (_LDA, "batch variational inference"),
    "lda-online": (_LDA, "online variational inference (Hoffman, Blei and Bach, 2010)"),
}
_EDITS = {
    "--merge": "merged topics {}",
    "--split": "split topic {}",
    "--drop": "dropped topic {}",
    "--drop-words": "dropped the words {}",
}
_LIBRARIES = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "numba": "Numba"}
_HAN = re.compile("[\u3400-\u9fff]")


class _Settings:
    """It notes which keys were read, so that none that is set can go untold."""

    def __init__(self, config: Config) -> None:
        self._config, self._read = config, set(UNTOLD)

    def __getattr__(self, key: str) -> Any:
        self._read.add(key)
        return self._config.get(key)

    def others(self) -> Iterator[str]:
        keys = [key for key in SECTION_OF if key not in self._read and self._config.differs(key)]
        values = (json.dumps(self._config.get(key), ensure_ascii=False) for key in keys)
        if told := [f"{full_name(key)} = {value}" for key, value in zip(keys, values, strict=True)]:
            yield f"Further settings were {_listed(told)}."


def methods(model: Model, is_markdown: bool = False) -> str:
    """The paragraph, and then each work that it cites."""
    given = _Settings(model.config)
    parts = [_corpus, _words, _filters, _fit, _priors, _edits]
    sentences = [sentence for part in parts for sentence in part(model, given)]
    text = one_line(" ".join([*sentences, *given.others(), *_result(model)]))
    works = [work for cited, work in REFERENCES.items() if cited in text]
    text, heading = (as_markdown(text), "## References") if is_markdown else (text, "References")
    return "\n\n".join([text, heading, *works]) + "\n"


def _listed(items: Iterable[str]) -> str:
    *most, last = items
    return (
        f"{', '.join(most)}{',' * any(', ' in each for each in most)} and {last}" if most else last
    )


def _quoted(names: Iterable[str]) -> str:
    return _listed(f"“{name}”" for name in names)


def _corpus(model: Model, given: _Settings) -> Iterator[str]:
    table, unit = model.documents, "document"
    size = counted(len(table), unit)
    if chunk := given.chunk:
        sources, unit = {name.rpartition("#")[0] for name in table.ids()}, "passage"
        size = f"{counted(len(sources), 'document')}, cut into {counted(len(table), unit)}"
        size += f" of up to {chunk:,} words"
    yield f"The corpus comprised {size}."
    if given.lines:
        yield "Each line of a text file was one document."
    if columns := given.text_column:
        yield f"The text was that of the column{'s' * (len(columns) > 1)} {_quoted(columns)}."
    for patterns, verb in ((given.include, "Only files"), (given.exclude, "No files")):
        if patterns:
            yield f"{verb} matching {_quoted(patterns)} were read."
    if empty := int(np.count_nonzero(table.tokens == 0)):
        yield f"The model left out {counted(empty, unit)} in which no word remained."
    if held := int(np.count_nonzero(table.held_out)):
        yield f"To score the model, we held out {counted(held, unit)} from training."


def _words(model: Model, given: _Settings) -> Iterator[str]:
    files, pattern = model.vectorizer.files, given.pattern
    if given.pretokenized:
        yield "The text came tokenized, and its tokens were kept as they were."
    else:
        rule = f" by the regular expression {pattern}" if pattern else ""
        chinese = ", with Chinese segmented by jieba" if _has_chinese(model) else ""
        yield f"The text was normalized (NFKC), lower-cased and split into words{rule}{chinese}."
    if given.user_words:
        terms = counted(len(files.lines(USER_WORDS)), "listed term")
        yield f"We kept {terms} whole and unfiltered."
    if stem := given.stem:
        yield f"Words were matched by their Snowball stems (language “{stem}”; Porter, 2001)."
    if given.phrases:
        found = counted(len(files.lines(PHRASES)), "pair")
        yield f"We joined {found} of words that often occur together into phrases."


def _filters(model: Model, given: _Settings) -> Iterator[str]:
    removed = Counter(reason for _, reason, _ in model.vectorizer.removed())
    unit = "passage" if given.chunk else "document"
    stops = given.stopwords and len(model.vectorizer.files.lines(STOP_WORDS))
    own = f", which included {_quoted(given.extra_stopwords)}" if given.extra_stopwords else ""
    rules = {
        "stopwords": stops and f"words on a stop list of {stops:,} entries{own}",
        "min_docs": given.min_docs > 1 and f"words in fewer than {given.min_docs:,} {unit}s",
        "max_share": given.max_share < 1
        and f"words in more than {100 * given.max_share:g}% of the {unit}s",
        "max_words": (given.max_words != Config().vocabulary.max_words or removed["max_words"])
        and f"all but the {given.max_words:,} commonest words",
    }
    if told := [f"{rule} ({counted(removed[key], 'word')})" for key, rule in rules.items() if rule]:
        yield f"We removed {_listed(told)}."
    words, tokens = model.sizes["words"], model.sizes["tokens"]
    yield f"This left {counted(tokens, 'token')} of {counted(words, 'distinct word')}."


def _fit(model: Model, given: _Settings) -> Iterator[str]:
    family, estimator = _ALGORITHMS[algorithm := given.algorithm]
    edits, done = model.details.get("edits"), model.details["iterations"]
    topics = counted(edits[0]["topics"] if edits else given.topics, "topic")
    limits = [f"of at most {given.iterations:,}"] if (given.iterations or done) != done else []
    limits += [f"tolerance {given.tolerance:g}"] if given.tolerance is not None else []
    run = counted(done, "iteration") + (f" ({', '.join(limits)})" if limits else "")
    yield f"We fitted {family} with {topics} by {estimator}, for {run} with seed {given.seed}."
    if algorithm == "lda":
        yield "Estimates are averages over every third of the last 30% of the iterations."
    elif "parent" not in model.fingerprints:
        yield "The fit started from a short run of Gibbs sampling."
    if algorithm == "lda-online":
        batches = f", on minibatches of {given.batch_size:,} documents" if given.batch_size else ""
        yield f"Step t had the size ({given.tau:g} + t)^−{given.kappa:g}{batches}."
    parent = model.fingerprints.get("parent")
    if parent and not (edits and edits[-1]["parent"] == parent):
        faded = f", of whose counts {given.forgetting:.0%} were let fade" * bool(given.forgetting)
        yield f"This run built on an earlier model ({parent[:12]}){faded}."
    if seeds := given.seed_words:
        told = (f"“{label}” ({', '.join(words)})" for label, words in seeds.items())
        yield f"Seed words steered the topic{'s' * (len(seeds) > 1)} {_listed(told)}."


def _priors(model: Model, given: _Settings) -> Iterator[str]:
    alpha, beta = model.topics.alpha, model.topics.beta
    if alpha is None or beta is None:
        return
    ends = dict.fromkeys(f"{value:.2g}" for value in (alpha.min(), alpha.max()))
    values = f"α = {' to '.join(ends)} for a topic in a document"
    values += f" and β = {np.median(beta):.2g} for a word in a topic"
    starts = [f"α = {', '.join(f'{each:g}' for each in given.alpha)}"] if given.alpha else []
    starts.append(f"β = {given.beta:g}")
    if given.fixed_priors:
        yield f"The Dirichlet priors were fixed at {values}."
    else:
        yield (
            f"The Dirichlet priors, given as {_listed(starts)}, were learned from the data"
            f" (Minka, 2000), and ended at {values}."
        )
    if given.prevalence:
        yield (
            "Each document's α was further scaled by its metadata, by Dirichlet-multinomial"
            f" regression (Mimno and McCallum, 2008) on the formula “{given.prevalence}”."
        )
    if given.beta_file:
        yield "A list gave some words their own β."


def _edits(model: Model, given: _Settings) -> Iterator[str]:
    """Numbers are those of the model that each round started from."""
    rounds = []
    for record in model.details.get("edits", ()):
        flags = (edit.partition(" ") for edit in record["edits"])
        told = [
            _EDITS[flag].format((_quoted if flag == "--drop-words" else _listed)(value.split(",")))
            for flag, _, value in flags
            if flag in _EDITS
        ]
        rounds += [_listed(told)] if told else []
    if rounds:
        left = counted(given.topics, "topic")
        yield f"After reading the topics, we {'; then '.join(rounds)}, which left {left}."
    seeded = set(given.seed_words)
    if named := sum(bool(name) and name not in seeded for name in model.named_topics.labels):
        yield f"We named {counted(named, 'topic')} after fitting."


def _result(model: Model) -> Iterator[str]:
    yield (
        "The mean coherence of the topics' ten top words in the training text was"
        f" {np.nanmean(model.coherence[:, 0]):.3f} (NPMI; Lau, Newman and Baldwin, 2014)."
    )
    used = _versions(model)
    names = _LIBRARIES | ({"rjieba": "rjieba"} if _has_chinese(model) else {})
    names |= {"PyStemmer": "PyStemmer"} if model.config.tokens.stem else {}
    libraries = [f"{name} {used[key]}" for key, name in names.items() if key in used]
    release = model.manifest.release if model.manifest else used["topiccli"]
    software = f"topiccli {release}" + (f" with {_listed(libraries)}" if libraries else "")
    yield f"We used {software}; the model's fingerprint is {model.fingerprint[:12]}."


def _versions(model: Model) -> dict[str, str]:
    """Those that made it, as far as they are on record."""
    if model.path is None:
        return versions()
    with suppress(OSError, ValueError, LookupError, TypeError):
        return dict(json.loads((model.path / RUN).read_bytes())["versions"])
    return {}


def _has_chinese(model: Model) -> bool:
    is_cut = not model.config.tokens.pretokenized
    return is_cut and bool(_HAN.search("".join(model.topics.vocabulary)))
