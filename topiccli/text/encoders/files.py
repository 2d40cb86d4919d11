"""An encoder's files, in a folder or on the Hub, and what they say of how to run it.

Only JSON and ONNX are read, so no code or pickle that comes with a model is ever run.
"""

import hashlib
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from topiccli.config.embeddings import names_a_path
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.progress import OnProgress, ignore
from topiccli.storage.manifest import fingerprint_of
from topiccli.text.encoders.hub import Repository

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PINNED = {
    ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""The encoders that `auto` chooses between, with their commits. Both have the default `Usage`."""

_HUB_NAME = re.compile(r"\w(?:[\w.-]{0,94}\w)?/\w(?:[\w.-]{0,94}\w)?", re.ASCII)
_NETWORKS = ("onnx/model.onnx", "model.onnx")
_LARGEST_GRAPH = 2**23  # in bytes. A smaller network may keep its weights in a file beside it.
_LONGEST_WINDOW = 512
_POOLINGS = {
    "mean": "mean_tokens",
    "cls": "cls_token",
    "max": "max_tokens",
    "lasttoken": "lasttoken",
}
"""Each pooling that can be done, and its name in older folders."""
_PROMPTS = ("clustering", "Clustering", "document", "passage")

Parsed = TypeVar("Parsed")
Find = Callable[[str], Path | None]
"""Gives the path of one of an encoder's files, if it has that file."""


class Usage(NamedTuple):
    pooling: str = "mean"
    window: int = 128  # in word pieces
    prefix: str = ""
    pools_prefix: bool = True
    lowers_case: bool = False


class EncoderFiles(NamedTuple):
    name: str  # on the Hub, or the absolute path of a folder
    revision: str | None
    network: Path
    tokenizer: Path
    usage: Usage
    sha256: str  # of all that decides its vectors


def encoder_folder(name: str) -> Path | None:
    """Return the folder that an encoder's name stands for, if there is one."""
    return Path(name).expanduser().resolve() if names_a_path(name, Path()) else None


def find_encoder(
    name: str, revision: str | None = None, progress: OnProgress = ignore
) -> EncoderFiles:
    """Return the files in a folder, or those of a model on the Hub, downloaded if need be."""
    if revision is None and (folder := encoder_folder(name)):
        return _files(
            str(folder), lambda file: folder / file if (folder / file).is_file() else None
        )
    if not _HUB_NAME.fullmatch(name) or "--" in name or ".." in name or Path(name).is_file():
        raise InputError(
            f"The encoder {name} is no folder. {option('embeddings')} takes auto, a folder, a name"
            f" on the Hugging Face Hub such as {ENGLISH}, or a file that ends in .npy."
        )
    repository = Repository(name, revision or PINNED.get(name), progress)
    return _files(name, repository.file)._replace(revision=repository.revision)


def _files(name: str, find: Find) -> EncoderFiles:
    tokenizer = find("tokenizer.json")
    if not tokenizer:
        raise InputError(f"The encoder {name} has no tokenizer.json. Check that it is an encoder.")
    usage = Usage() if name in PINNED else _usage(name, find)
    network_name = next(filter(find, _NETWORKS), None)
    network = network_name and find(network_name)
    if not network:
        raise InputError(
            f"The encoder {name} has no ONNX file ({_NETWORKS[0]}), the only form that topiccli"
            f" runs. Name one that has, or export it and give {option('embeddings')} the folder."
            " docs/embeddings.md shows how."
        )
    is_bare_graph = network.stat().st_size < _LARGEST_GRAPH
    weights = find(f"{network_name}_data") if is_bare_graph else None
    hashes = [_sha256(path) for path in (network, weights, tokenizer) if path]
    return EncoderFiles(name, None, network, tokenizer, usage, fingerprint_of(hashes, usage))


class _Module(msgspec.Struct):
    type: str
    path: str


class _Transformer(msgspec.Struct):
    max_seq_length: int | None = None
    do_lower_case: bool = False


class _Prompts(msgspec.Struct):
    prompts: dict[str, str | None] = {}
    default_prompt_name: str | None = None


def _usage(name: str, find: Find) -> Usage:
    """Return what a sentence-transformers folder states, and the default for any other."""

    def read(file: str, kind: type[Parsed], absent: bytes = b"{}") -> Parsed:
        path = find(file)
        try:
            return msgspec.json.decode(path.read_bytes() if path else absent, type=kind)
        except (msgspec.DecodeError, OSError) as error:
            raise InputError(f"The encoder {name}: {file} cannot be read: {error}.") from None

    modules = read("modules.json", list[_Module], absent=b"[]")
    if not modules:
        return Usage()
    pooling: dict[str, Any] = {}
    for module in modules:
        kind = module.type.rpartition(".")[2]
        if kind == "Pooling" and re.fullmatch(r"\w+", module.path):
            pooling = read(f"{module.path}/config.json", dict)
        elif kind not in ("Transformer", "Normalize"):
            raise _unsupported(name, f"a layer of the kind {kind}")

    transformer = read("sentence_bert_config.json", _Transformer)
    window = transformer.max_seq_length
    if window is None:
        window = read("tokenizer_config.json", dict).get("model_max_length")
    prompts = read("config_sentence_transformers.json", _Prompts)
    prefixes = (prompts.prompts.get(key or "") for key in (prompts.default_prompt_name, *_PROMPTS))
    return Usage(
        pooling=_pooling_mode(name, pooling),
        window=min(window, _LONGEST_WINDOW) if isinstance(window, int) else Usage().window,
        prefix=next(filter(None, prefixes), ""),
        pools_prefix=bool(pooling.get("include_prompt", True)),
        lowers_case=transformer.do_lower_case,
    )


def _pooling_mode(name: str, config: dict[str, Any]) -> str:
    stated = config.get("pooling_mode")
    if stated is None:
        modern = {f"pooling_mode_{old}": new for new, old in _POOLINGS.items()}
        switches = (key for key, is_on in config.items() if key.startswith("pooling_") and is_on)
        stated = [modern.get(key, key) for key in switches] or "mean"
    mode = "+".join(map(str, stated)) if isinstance(stated, list) else str(stated)
    if mode not in _POOLINGS:
        raise _unsupported(name, f"the pooling {mode}")
    return mode


def _unsupported(name: str, part: str) -> InputError:
    return InputError(
        f"The encoder {name} has {part}, which topiccli cannot run. Encode the text yourself, and"
        f" give {option('embeddings', 'FILE.npy')}."
    )


def _sha256(path: Path) -> str:
    try:
        status = path.stat()
        return _sha256_of_version(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


@lru_cache(maxsize=16)
def _sha256_of_version(path: Path, *_: int) -> str:
    """Return a file's hash. The other arguments tell the cache when the file has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
