"""What a `train` command asks for: its settings, and the earlier model that it builds on."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from topiccli import __version__
from topiccli.config.settings import SECTION_OF, TEXT_SECTIONS, Config, Given, full_name
from topiccli.corpus.store import Store
from topiccli.errors import InputError
from topiccli.folders.manifest import describe_file, fingerprint_of
from topiccli.folders.snapshot import locate
from topiccli.model.folder import Model, load
from topiccli.workflows.prepare import check_text_settings

log = logging.getLogger(__name__)

BETA_FILE = "word-beta.txt"
CLUSTER_ALGORITHMS = ("plsa", "lda-vb")
_TEXT_KEYS = [key for key, section in SECTION_OF.items() if section in TEXT_SECTIONS]
_WORD_KEYS = [
    key for key in _TEXT_KEYS if SECTION_OF[key] == "tokens" or key in ("chunk", "excerpts")
]
_KEPT_BY_UPDATE = (
    "algorithm",
    "topics",
    "alpha",
    "beta",
    "beta_file",
    "fixed_priors",
    "seed_words",
    "max_share",
)
_MINIBATCH_KEYS = ("batch_size", "tau", "kappa")


@dataclass(frozen=True)
class Request:
    config: Config
    parent: Model | None
    is_update: bool
    beta_text: bytes | None
    """The content of `model.beta_file`."""

    def fingerprint(self, store_request: str) -> str:
        """Names the input and the settings. The parent has a fingerprint of its own."""
        config = self.config.changed({"beta_file": None})
        beta = self.beta_text and hashlib.sha256(self.beta_text).hexdigest()
        sections = config.model, list(config.model.seed_words), config.training, config.gate
        return fingerprint_of(__version__, store_request, sections, beta, self.is_update)


def make_request(
    given: Given, store: Store | None, output: Path, start_from: Path | None, update: Path | None
) -> Request:
    if start_from and update:
        raise InputError("Give --from or --update, not both: one retrains, the other adds.")
    if store:
        check_text_settings(store, given, _TEXT_KEYS)
    config, parent = Config(), None
    if update:
        parent = load(update)
        config = _settings_of_update(parent, given)
    elif start_from and (locate(start_from) or not is_same_place(start_from, output)):
        parent = load(start_from)
        _refuse_change(parent, given, "topics", "--from")
        config = config.changed({"topics": len(parent.phi)})
    elif start_from:
        log.info("%s does not exist yet, so this is a fresh run.", start_from)
    config = config.changed(given)

    model = config.model
    if len(model.alpha) not in (0, 1, model.topics):
        raise InputError(
            f"model.alpha has {len(model.alpha)} numbers for {model.topics} topics. Give one, or"
            " one for each topic."
        )
    if len(model.seed_words) > model.topics:
        raise InputError(
            f"model.seed_words asks for {len(model.seed_words)} topics, and model.topics is"
            f" {model.topics}. Raise -k."
        )
    if model.algorithm == "plsa" and (model.seed_words or model.beta_file):
        raise InputError("PLSA has no priors, so it takes no seed_words or beta_file. Use -a lda.")
    for key in _MINIBATCH_KEYS:
        if model.algorithm != "lda-online" and config.differs(key):
            raise InputError(
                f"{full_name(key)} has no effect on {model.algorithm}. Use -a lda-online."
            )
    return Request(
        config, parent, update is not None, _beta_text(config, parent if update else None)
    )


def check_cluster_algorithm(config: Config) -> None:
    if config.model.algorithm not in CLUSTER_ALGORITHMS:
        raise InputError(
            f"{config.model.algorithm} runs on one machine. With --scheduler, use"
            f" {' or '.join(f'-a {name}' for name in CLUSTER_ALGORITHMS)}."
        )


def is_same_place(first: Path, second: Path) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


def _settings_of_update(parent: Model, given: Given) -> Config:
    """The model's own, except for how the new input is read, the training and the gate."""
    if parent.config.model.algorithm == "plsa":
        raise InputError(
            f"{parent.path} is a PLSA model, which has no posterior to update. Train on all of the"
            f" text with --from {parent.path} instead."
        )
    check_text_settings(parent, given, _WORD_KEYS)
    for key in _KEPT_BY_UPDATE:
        _refuse_change(parent, given, key, "--update")
    old = parent.config
    kept = {key: old.get(key) for key in _WORD_KEYS}
    return Config(vocabulary=old.vocabulary, model=old.model).changed(kept)


def _refuse_change(parent: Model, given: Given, key: str, flag: str) -> None:
    made = parent.config.get(key)
    if key not in given or given[key] == made:
        return
    if key == "beta_file" and made and given[key] and Path(given[key]).is_file():
        if describe_file(Path(given[key])) == parent.manifest.files[BETA_FILE]:
            return
        made = "another file"
    raise InputError(
        f"{flag} keeps {full_name(key)} as it is in {parent.path} ({made}). Drop the setting, or"
        f" train without {flag}."
    )


def _beta_text(config: Config, updated: Model | None) -> bytes | None:
    if not config.model.beta_file:
        return None
    if updated:
        return updated.snapshot.open(BETA_FILE).read()
    try:
        return Path(config.model.beta_file).read_bytes()
    except OSError as error:
        raise InputError(f"model.beta_file: {error.filename}: {error.strerror}.") from None
