"""The first pass over the segments: the tally of words, the metadata's columns, and the checks."""

from itertools import chain, compress

import numpy as np

from topiccli.config.settings import Config, keys_where
from topiccli.corpus.build.hints import TextSample
from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import Segment, Segments, among, with_rows
from topiccli.corpus.build.skip_log import SkipLog
from topiccli.corpus.build.vocabulary import WordTally
from topiccli.corpus.documents import SkipRecord
from topiccli.corpus.update.plan import UpdatePlan
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.join import check_sparseness


class Survey:
    """Besides the tally, it holds 16 bytes for each document."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.tally = WordTally(recipe.tokenizer)
        self.skip_log = SkipLog()
        self.skipped: list[SkipRecord] = []
        self.sample = TextSample()
        self.columns: dict[str, None] = {}
        self.documents = 0
        self.copies = 0
        self._cells = 0
        self._text_hashes = [np.zeros(0, np.uint64)]
        self._id_hashes = [np.zeros(0, np.uint64)]

    @classmethod
    def of(
        cls, read: Segments, recipe: Recipe, is_copy: np.ndarray | None, plan: UpdatePlan | None
    ) -> "Survey":
        """Return the survey of all the segments, or refuse them. It logs what was skipped."""
        survey = cls(recipe)
        for segment, rows in with_rows(read()):
            if plan is None and segment.tokens.weights is not None and not recipe.is_of_store:
                _refuse_for_counts(recipe.config)
            is_tallied = np.ones(len(segment.ids), bool)
            if is_copy is not None:
                survey.copies += int(np.count_nonzero(is_copy[rows]))
                is_tallied &= ~is_copy[rows]
            if plan:  # An earlier run has counted the words of what it held out.
                is_tallied &= ~plan.is_reread[rows]
            survey._add(segment, is_tallied)
        if not (len(plan.is_taken) if plan else survey.documents):
            raise InputError(survey.skip_log.no_documents())
        survey._check_ids(read)
        survey.skip_log.report()
        survey.tally.warn_of_unused_user_words()
        return survey

    def duplicates(self) -> int:
        """Return how many documents have the very text of an earlier one."""
        return len(_repeats(self._text_hashes))

    def _add(self, segment: Segment, is_tallied: np.ndarray) -> None:
        self.sample.add(segment)
        self.tally.add(segment.tokens.only(is_tallied))
        self.skip_log.add(segment.skipped, segment.ids, segment.notes)
        self.skipped += (SkipRecord(entry.id, entry.reason) for entry in segment.skipped)
        self.columns.update(dict.fromkeys(chain.from_iterable(segment.metadata)))
        if table := self._recipe.metadata:
            table.see(segment.source_ids(bool(self._recipe.config.input.chunk)))
        self.documents += len(segment.ids)
        self._cells += sum(map(len, segment.metadata))
        check_sparseness(self.documents, self.columns, self._cells)
        self._text_hashes.append(segment.fingerprints[~segment.is_blank()])
        self._id_hashes.append(_quick_hashes(segment.ids))

    def _check_ids(self, read: Segments) -> None:
        """Scrapers fetch a post twice, so under `dedupe` an id may come again with its text."""
        suspects = _repeats(self._id_hashes)
        if not len(suspects):
            return
        text_of: dict[str, int] = {}
        for segment in read():
            rows = zip(segment.ids, segment.fingerprints.tolist(), strict=True)
            for name, text in compress(rows, among(_quick_hashes(segment.ids), suspects)):
                is_copy = text_of.get(name) == text
                if name in text_of and not (is_copy and self._recipe.config.tokens.dedupe):
                    raise _repeated_id(name, is_copy)
                text_of[name] = text


def _repeated_id(name: str, is_copy: bool) -> InputError:
    message = (
        f"The id '{name}' is repeated. Name a column of unique values with {option('id_column')},"
        f" or give {option('id_column', '')} to number the rows."
    )
    if is_copy:
        message += f" Its text is the same too, so {option('dedupe', True)} would also do."
    return InputError(message)


def _refuse_for_counts(config: Config) -> None:
    for key in keys_where(lambda about: about.needs_text):
        if config.get(key):
            raise InputError(f"{option(key)} needs text, and counts have none. Drop it.")


def _quick_hashes(texts: list[str]) -> np.ndarray:
    """Return hashes that hold within this process only."""
    return np.fromiter(map(hash, texts), np.int64, len(texts)).view(np.uint64)


def _repeats(parts: list[np.ndarray]) -> np.ndarray:
    """Return, in order, each value as often as it comes again."""
    values = np.concatenate(parts)
    values.sort()
    return values[1:][values[1:] == values[:-1]]
