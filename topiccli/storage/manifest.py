"""The manifest: what a folder is, and the hash of each file in it."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import msgspec

from topiccli.errors import InputError
from topiccli.storage.moving import BRIEF_SECONDS, patiently

MANIFEST = "manifest.json"
RUN = "run.json"
NAMES, RETIRED_NAMES = "names.txt", "names.old.txt"
FORMAT_VERSION = 4
Kind = Literal["store", "model", "checkpoint"]


class DamagedError(InputError):
    """A folder's files are not what its manifest says."""

    def __init__(self, folder: Path, problem: str) -> None:
        super().__init__(f"{folder} is damaged: {problem}. Restore it, or make it again.")


class FileEntry(msgspec.Struct, frozen=True):
    bytes: int
    sha256: str


class Fingerprints(msgspec.Struct, frozen=True, omit_defaults=True):
    """Hashes of what a store or model was made from."""

    input: str
    request: str  # the input, the settings and the release
    parent: str | None = None  # the model that it was trained from or is an edit of
    lineage: str | None = None  # shared by the models whose topics have the same numbers


class Manifest(msgspec.Struct, frozen=True):
    tool: Literal["topiccli"]
    kind: Kind
    format_version: int
    release: str
    sizes: dict[str, int]
    fingerprints: dict[str, str]
    details: dict[str, Any]
    files: dict[str, FileEntry]

    @property
    def fingerprint(self) -> str:
        """Names the whole result: equal folders, `run.json` aside, have equal fingerprints."""
        return fingerprint_of(self)


def fingerprint_of(*values: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()


def describe_file(path: Path) -> FileEntry:
    with path.open("rb") as file:
        return FileEntry(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


def to_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def is_ours(folder: Path) -> bool:
    """Return whether topiccli wrote this folder, even if its manifest has since been cut short."""
    try:
        with patiently(lambda: (folder / MANIFEST).open("rb"), BRIEF_SECONDS) as file:
            return b'"tool":"topiccli"' in b"".join(file.read(256).split())
    except OSError:
        return False


def parse_manifest(data: bytes, folder: Path) -> Manifest:
    try:
        version = msgspec.json.decode(data, type=dict).get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{folder} has format_version {version}, from a later topiccli;"
                f" this one reads up to {FORMAT_VERSION}. Upgrade topiccli."
            )
        manifest = msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise DamagedError(folder, f"{MANIFEST} cannot be read ({error})") from None
    if any(Path(name).name != name or name == ".." for name in manifest.files):
        raise DamagedError(folder, f"{MANIFEST} names a file outside the folder")
    return manifest
