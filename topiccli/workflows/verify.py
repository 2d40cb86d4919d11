"""`verify`: whether a store or model is whole, and whether two are the same."""

from pathlib import Path

from topiccli.config.settings import SECTION_OF, full_name
from topiccli.corpus.migrations import migrated
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import RejectedError
from topiccli.storage import layout
from topiccli.storage.manifest import DamagedError, Manifest
from topiccli.storage.snapshot import Snapshot

_LISTS = (layout.STOP_WORDS, layout.USER_WORDS, layout.METADATA, layout.BETA_FILE, layout.CODEBOOK)
_CONFIGS = (layout.SETTINGS_FILE, layout.CONFIG_YAML)


def verify(folder: Path, against: Path | None = None) -> str:
    """Return the verdict if it is yes, and raise it as a `RejectedError` if it is no."""
    first = _whole(folder)
    if against is None:
        return f"{folder} is whole: its {len(first.manifest.files)} files match the manifest."
    second = _whole(against)
    if differences := _differences(first, second):
        raise RejectedError("\n  ".join([f"{folder} and {against} differ.", *differences]))
    return f"{folder} and {against} are whole, and the same."


def _whole(folder: Path) -> Snapshot:
    try:
        snapshot = Snapshot(folder)
        if problems := list(filter(None, map(snapshot.problem, snapshot.manifest.files))):
            raise DamagedError(folder, "; ".join(problems))
    except DamagedError as error:
        raise RejectedError(str(error)) from None
    return snapshot


def _differences(first: Snapshot, second: Snapshot) -> list[str]:
    """Return a line for each way in which two folders can differ, or none if they are the same."""
    a, b = first.manifest, second.manifest
    if a.kind != b.kind:
        return [f"kind: a {a.kind} and a {b.kind}"]
    if a == b:
        return []
    files = [name for name in sorted(a.files | b.files) if a.files.get(name) != b.files.get(name)]
    found = {
        "input": _input_differences(a, b),
        "settings": _setting_differences(first, second) + [n for n in files if n in _LISTS],
        "release": [] if a.release == b.release else [f"{a.release} and {b.release}"],
        "numbers": [name for name in files if name not in (*_CONFIGS, *_LISTS)],
    }
    if not any(found.values()):
        return ["Only their manifests differ: every other file is the same."]
    return [f"{what}: {', '.join(some) or 'the same'}" for what, some in found.items()]


def _input_differences(a: Manifest, b: Manifest) -> list[str]:
    found = []
    if a.fingerprints["input"] != b.fingerprints["input"]:
        sizes = f"{a.sizes['documents']:,} and {b.sizes['documents']:,} documents"
        found.append(f"other text ({sizes})")
    if a.fingerprints.get("parent") != b.fingerprints.get("parent"):
        found.append("another model to start from")
    return found


def _setting_differences(first: Snapshot, second: Snapshot) -> list[str]:
    a = Vectorizer.of(migrated(first).files).config
    b = Vectorizer.of(migrated(second).files).config
    differing = (key for key in SECTION_OF if a.get(key) != b.get(key))
    return [f"{full_name(key)} {a.get(key)} and {b.get(key)}" for key in differing]
