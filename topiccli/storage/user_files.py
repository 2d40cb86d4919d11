"""What people, and their file managers, put into a store's or model's folder."""

import logging
import os
import shutil
from pathlib import Path

from topiccli.storage.files import WORK_SUFFIX
from topiccli.storage.manifest import MANIFEST, RUN, Manifest, describe_file
from topiccli.storage.moving import link, patiently

log = logging.getLogger(__name__)

_CLUTTER = {
    ".ds_store",
    ".localized",
    "icon\r",
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    ".directory",
    ".gitkeep",
    ".keep",
    ".gitignore",
}
"""What a file manager or Git keeps in a folder that its user thinks of as empty."""


def is_empty(folder: Path) -> bool:
    """Return whether a folder holds nothing that its user would miss, or even see."""
    return all(_is_clutter(entry.name) for entry in folder.iterdir())


def carry_over(old: Path, manifest: Manifest | None, new: Path, retire: dict[str, str]) -> None:
    """Give a new folder the user's files from the old one, which stays whole.

    `manifest` is the old folder's, and `retire` has new names for some of the user's files. A
    file of the manifest that was edited is the user's too.
    """
    listed = manifest.files if manifest else [entry.name for entry in new.iterdir()]
    edited = _edited(old, manifest) if manifest else []
    ours = {MANIFEST, RUN, *listed} - {file.name for file in edited}
    renamed = retire | {file.name: f"{file.stem}.edited{file.suffix}" for file in edited}
    theirs = [entry for entry in old.iterdir() if entry.name not in ours]
    # A file that is renamed gets its new name first, and an earlier one of that name moves on.
    for entry in sorted(theirs, key=lambda entry: (entry.name not in renamed, entry)):
        kept = new / renamed.get(entry.name, entry.name)
        while os.path.lexists(kept):
            kept = kept.with_name(kept.name + ".kept")
        if kept.name != entry.name:
            log.warning("%s: your %s is now %s.", old, entry.name, kept.name)
        if entry.is_dir() and not entry.is_symlink():
            shutil.copytree(entry, kept, symlinks=True, copy_function=_link_or_copy)
        else:
            _link_or_copy(entry, kept)


def _is_clutter(name: str) -> bool:
    is_hidden_work = name.startswith(".") and WORK_SUFFIX in name
    return name.lower() in _CLUTTER or name.startswith("._") or is_hidden_work


def _edited(folder: Path, manifest: Manifest) -> list[Path]:
    """Return the text files that differ from the manifest. An array that does is only damaged."""
    files = (folder / name for name in manifest.files if not name.endswith(".npy"))
    return [
        file
        for file in files
        if file.is_file() and describe_file(file) != manifest.files[file.name]
    ]


def _link_or_copy(source: str | Path, target: str | Path) -> None:
    if not link(source, target):
        patiently(lambda: shutil.copy2(source, target, follow_symlinks=False))
