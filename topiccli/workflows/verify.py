"""`verify`: whether a store or model is whole, and whether two are the same."""

from pathlib import Path

from topiccli.config.settings import SECTION_OF, full_name
from topiccli.corpus.migrations import migrated
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import RejectedError
from topiccli.storage import layout
from topiccli.storage.manifest import DamagedError
from topiccli.storage.snapshot import Snapshot

_LISTS = (layout.STOP_WORDS, layout.USER_WORDS, layout.METADATA, layout.BETA_FILE)
_CONFIGS = (layout.SETTINGS_FILE, layout.CONFIG_YAML)


def verify(folder: Path, against: Path | None = None) -> str:
    """Gives the verdict if it is yes, and raises it if it is no."""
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
    a, b = first.manifest, second.manifest
    if a.kind != b.kind:
        return [f"kind: a {a.kind} and a {b.kind}"]
    if a == b:
        return []
    files = [name for name in sorted(a.files | b.files) if a.files.get(name) != b.files.get(name)]
    inputs = []
    if a.fingerprints["input"] != b.fingerprints["input"]:
        inputs.append(
            f"other text ({a.sizes['documents']:,} and {b.sizes['documents']:,} documents)"
        )
    if a.fingerprints.get("parent") != b.fingerprints.get("parent"):
        inputs.append("another model to start from")
    one, other = (Vectorizer.of(migrated(each).files).config for each in (first, second))
    settings = [
        f"{full_name(key)} {one.get(key)} and {other.get(key)}"
        for key in SECTION_OF
        if one.get(key) != other.get(key)
    ]
    found = {
        "input": inputs,
        "settings": settings + [name for name in files if name in _LISTS],
        "release": [f"{a.release} and {b.release}"] * (a.release != b.release),
        "numbers": [name for name in files if name not in (*_CONFIGS, *_LISTS)],
    }
    if not any(found.values()):
        return ["their manifests, though no file that those list"]
    return [f"{what}: {', '.join(some) or 'the same'}" for what, some in found.items()]
