"""`prepare`: text to a store of vocabulary and counts."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from topiccli.config.loading import given_settings
from topiccli.config.settings import SECTION_OF, TEXT_SECTIONS, Config, Given, Input, full_name
from topiccli.corpus.building import write_store
from topiccli.corpus.contents import Contents
from topiccli.corpus.metadata import read_metadata
from topiccli.corpus.parts import Part, PartReader, has_pipe, input_fingerprint, plan_parts
from topiccli.corpus.recipe import METADATA, Recipe, make_recipe, named_files, saved_tokenizer
from topiccli.corpus.segments import Segment, spill, stored_segments, unspill
from topiccli.corpus.store import Store, open_store
from topiccli.errors import InputError
from topiccli.folders.output import claim, seal
from topiccli.folders.snapshot import locate
from topiccli.machine import usable_memory, usable_threads
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.text.entries import Skipped
from topiccli.text.sources import STDIN, Source, find_sources
from topiccli.text.stream import encoding_name
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.wordlists import stop_words, user_words

log = logging.getLogger(__name__)

Inputs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
_PROCESS_MEMORY = 400 * 2**20


def as_inputs(inputs: Inputs) -> list[str]:
    if isinstance(inputs, str | os.PathLike):
        return [os.fspath(inputs)]
    return [os.fspath(each) for each in inputs]


def prepare(
    inputs: Inputs,
    output: str | os.PathLike[str],
    *,
    config: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
    **settings: Any,
) -> Store:
    """Read text into a store at `output`. `settings` are config keys, and beat the file's."""
    names = as_inputs(inputs)
    chosen = Config().changed(given_settings(config, settings))
    for key in settings:  # A config file serves every stage, but these were meant for this one.
        if SECTION_OF[key] not in TEXT_SECTIONS and key != "seed_words" and chosen.differs(key):
            raise InputError(f"{full_name(key)} has no effect on a store. Give it to `train`.")
    if store := store_among(names):
        raise InputError(f"{store.path} is a store already. Give it to `train`, or name text.")
    threads = usable_threads(threads)
    with claim(output, "store") as claimed, ExitStack() as stack:
        current = None if force else claimed.current()
        request = current and request_fingerprint(names, chosen, claimed.path)
        if current and request == current.manifest.fingerprints["request"]:
            log.info("%s is up to date.", claimed.path)
            return Store(current)
        mapper = None
        if scheduler:
            from topiccli.runtime.cluster import connect

            refuse_pipes(names)
            paths = [*map(Path, names), claimed.staged]
            mapper = stack.enter_context(connect(scheduler, [path.absolute() for path in paths]))
        build_store(
            names,
            chosen,
            claimed.staged,
            claimed.path,
            threads=threads,
            progress=progress,
            mapper=mapper,
        )
        claimed.publish({"threads": threads})
        log.info("Wrote %s.", claimed.path)
        return open_store(output)


def refuse_pipes(inputs: list[str]) -> None:
    if any(name == STDIN or Path(name).is_fifo() for name in inputs):
        raise InputError("A cluster cannot read standard input or a pipe. Save it as a file first.")


def store_among(inputs: list[str]) -> Store | None:
    """The store, if that is what the input is."""
    for name in inputs:
        if name not in (STDIN, "") and locate(Path(name)):
            store = open_store(name)
            if len(inputs) > 1:
                raise InputError(f"{name} is a store, so it must be the only input.")
            return store
    return None


def request_fingerprint(inputs: Inputs, config: Config, output: Path) -> str | None:
    """The `request` fingerprint that a store of this input would get; None if it is a pipe."""
    recipe = make_recipe(config)
    entries = find_sources(as_inputs(inputs), config.input, output, named_files(config))
    return None if has_pipe(entries) else recipe.fingerprint(input_fingerprint(entries))


def build_store(
    inputs: Inputs,
    config: Config,
    folder: Path,
    output: Path,
    *,
    threads: int,
    progress: OnProgress,
    mapper: Mapper | None = None,
    base: Contents | None = None,
) -> Store:
    """Write and seal a store in the empty `folder`. `output` is never read as input.

    With `base`, a model being updated, the store has its tokenizer and starts with its words, and
    holds only the documents that it has not learned.
    """
    names, recipe = as_inputs(inputs), make_recipe(config, base)
    spills = folder.absolute() / "spills"
    spills.mkdir()
    if store := store_among(names):
        paths = [spill(segment, spills) for segment in stored_segments(store, recipe.tokenizer)]
        fingerprint = store.manifest.fingerprint
    else:
        if mapper:
            refuse_pipes(names)
        entries = find_sources(names, config.input, output, named_files(config))
        paths, fingerprint = _tokenize(entries, recipe, spills, threads, progress, mapper)
    passes = 0

    def read() -> Iterator[Segment]:
        nonlocal passes
        passes += 1
        for done, path in enumerate(paths):
            progress(Progress(f"Counting, pass {passes}", done, len(paths)))
            yield unspill(path)

    sizes, details = write_store(read, recipe, base, folder)
    shutil.rmtree(spills)
    fingerprints = {"input": fingerprint, "request": recipe.fingerprint(fingerprint)}
    seal(folder, "store", sizes, fingerprints, details)
    return open_store(folder)


def _tokenize(
    entries: list[Source | Skipped],
    recipe: Recipe,
    spills: Path,
    threads: int,
    progress: OnProgress,
    mapper: Mapper | None,
) -> tuple[list[str], str]:
    """Gives the spilled segments in order, and the fingerprint of the bytes that were read."""
    parts = plan_parts(entries, recipe.config.input)
    processes = min(threads, len(parts), usable_memory() // _PROCESS_MEMORY)
    if mapper is None and processes > 1 and not has_pipe(entries):
        from topiccli.corpus.pool import pooled

        mapper = partial(pooled, processes=processes)
    task = partial(_spill_part, recipe.config.input, recipe.tokenizer, spills)
    paths: list[str] = []
    digest = hashlib.sha256()
    for done, (more, records) in enumerate((mapper or map)(task, parts), 1):
        paths += more
        digest.update(records)
        progress(Progress("Reading", done, len(parts)))
    return paths, digest.hexdigest()


def _spill_part(
    settings: Input, tokenizer: Tokenizer, spills: Path, part: Part
) -> tuple[list[str], bytes]:
    reader = PartReader(part, settings, tokenizer)
    return [spill(segment, spills) for segment in reader], bytes(reader.records)


def check_text_settings(contents: Contents, given: Given, keys: Iterable[str]) -> None:
    """Refuse a setting among `keys` that differs from the one that made `contents`."""
    asked = contents.config.changed(given)
    for key in keys:
        if key in given and not is_same(key, asked, contents):
            made = contents.config.get(key)
            is_list = key in ("stopwords", "extra_stopwords", "user_words", "metadata")
            was = "a different one" if is_list else str(list(made) if made == () else made).lower()
            raise InputError(
                f"{contents.path} was made with another {full_name(key)} ({was}), and its text"
                " settings stand. Drop the setting, or start again from the text."
            )


def is_same(key: str, asked: Config, contents: Contents) -> bool:
    value, made = asked.get(key), contents.config.get(key)
    if value == made:
        return True
    if key in ("stopwords", "extra_stopwords"):
        return stop_words(asked.tokens) == saved_tokenizer(contents).stop_words
    if key == "user_words":
        return user_words(asked.tokens) == saved_tokenizer(contents).user_words
    if key == "metadata" and value and made:
        return read_metadata(asked.input).fingerprint() == contents.manifest.files[METADATA].sha256
    if key == "encoding":
        return bool(encoding_name(value) == made)
    return key in ("text_column", "id_column", "stem") and repr(value).lower() == repr(made).lower()
