"""XML of repeated records, such as a feed or a database's dump.

The start of the file shows where the text is. A record is the nearest element around it that is
repeated, or else the whole file. Its other elements and its attributes become dotted columns.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice, takewhile
from typing import NamedTuple
from xml.etree.ElementTree import Element

from topiccli.messages import option, some_of
from topiccli.readers.records.elements import Ended, ended_elements, holds_text, text_of
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import Record, TableEntry, WantedColumns, folded
from topiccli.text.entries import Note, Skipped

Tags = tuple[str, ...]
"""The way from the root to an element or an attribute."""

_SAMPLE_BLOCKS, _SAMPLE_ELEMENTS = 64, 100_000
_BODIES = ("text", "body", "content", "encoded", "fulltext", "full_text", "abstract")
_TITLES = ("title", "headline", "article-title", "hl1", "hl", "head", "ti", "contenttitle")
_SHORTEST_PROSE = 20  # characters, on average
_LONGEST_NAME = 200
_LONGEST_HEADER = 700  # characters outside the records, as a feed has above them


class _Layout(NamedTuple):
    record: Tags
    names: dict[str, str]  # for the columns that are asked for, the name that each is given
    texts: list[str]  # those of them that hold the text


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Return the records. A folder's file in which no text is found is skipped."""
    return records_among(ended_elements(stream), stream, wanted)


def records_among(
    blocks: Iterator[list[Ended]], stream: Stream, wanted: WantedColumns, is_rootless: bool = False
) -> Iterator[TableEntry]:
    """Yield the records among the elements. If the root was added, its children are the records."""
    if stream.source.size == 0:
        return
    start: list[Ended] = []
    for block in islice(blocks, _SAMPLE_BLOCKS):
        start += block
        if len(start) > _SAMPLE_ELEMENTS:
            break
    sample = _Sample(start, is_rootless)
    layout = sample.layout(wanted)
    if layout is None:
        if stream.source.folder is None:
            raise wanted.missing(list(dict.fromkeys(tags[-1] for tags in sample.sizes)))
        advice = f"name its element with {option('text_column')}"
        yield Skipped(stream.source.id, "XML in which no text was found", advice=advice)
        return
    if wanted.is_default:
        text = f"its text was taken from {some_of(layout.texts)}"
        stream.note(Note(text, f"{option('text_column')} names others", is_routine=True))
    inherited = lru_cache(maxsize=1)(_inherited)  # Siblings share it.
    size = 0
    for ended in chain(start, chain.from_iterable(blocks)):
        if _is_record(ended, layout):
            record = inherited(ended.ancestors) | _record(ended.element, layout)
            size += sum(map(len, record.values()))
            _empty(ended.element)
            yield record
        elif not ended.ancestors:  # The root has ended, and holds what no record did.
            unread = len(" ".join(text_of(ended.element).split()))
            if unread > max(_LONGEST_HEADER, size // 10):
                reason = f"the text outside its '{layout.record[-1][:60]}' elements"
                yield Skipped(stream.source.id, reason, is_fault=True)


def _empty(element: Element) -> None:
    """Free an element's content. What follows it is its parent's, and stays unless it is blank."""
    tail = element.tail
    element.clear()
    if tail and not tail.isspace():
        element.tail = tail


class _Sample:
    """Where the start of a file has text, and which of its elements are repeated."""

    def __init__(self, elements: list[Ended], is_rootless: bool) -> None:
        self._is_rootless = is_rootless
        self.sizes: Counter[Tags] = Counter()  # in characters
        self._uses: Counter[Tags] = Counter()
        self._spaced: set[Tags] = set()  # unlike a link or a code
        self._repeated: set[Tags] = set()
        last_parent: dict[Tags, tuple[Element, ...]] = {}
        parents_of: dict[tuple[Element, str], set[Tags]] = {}
        for element, ancestors in elements:
            if is_rootless and not ancestors:
                continue
            tags = (*(each.tag for each in ancestors), element.tag)
            if last_parent.get(tags) is ancestors:
                self._repeated.add(tags)
            last_parent[tags] = ancestors
            if element.tag.lower() in _BODIES and len(ancestors) > 1:
                # Records of several kinds, such as books and articles, lie side by side.
                cousins = parents_of.setdefault((ancestors[-2], element.tag), set())
                cousins.add(tags[:-1])
            self._see(tags, "".join(element.itertext()).strip() if holds_text(element) else "")
            for name, value in element.items():
                self._see((*tags, name), value)
        self._repeated.update(*(kinds for kinds in parents_of.values() if len(kinds) > 1))

    def _see(self, tags: Tags, text: str) -> None:
        self.sizes[tags] += len(text)
        self._uses[tags] += 1
        if " " in text or not text.isascii():
            self._spaced.add(tags)

    def layout(self, wanted: WantedColumns) -> _Layout | None:
        """Return where the records and their wanted columns are, or None if they are nowhere."""
        if wanted.is_default:
            body = self._body()
            texts = {body: "text"} if body else {}
        else:
            texts = self._places(wanted.names, self.sizes)
        if not texts or (len(texts) < len(wanted.names) and not wanted.is_ids):
            return None
        record = self._record_around(list(texts))
        inside = [tags for tags in self.sizes if tags[: len(record)] == record]
        if wanted.is_default:
            texts = dict.fromkeys([*self._headings(inside, *texts), *texts], "text")
        places = self._places(wanted.others, inside) | texts
        names = {_column(tags, record): name for tags, name in places.items()}
        return _Layout(record, names, [_column(tags, record) for tags in texts])

    def _body(self) -> Tags | None:
        """Return the longest field with a usual name for text, or else the longest of prose."""
        named = [tags for tags, size in self.sizes.items() if size and tags[-1].lower() in _BODIES]
        prose = [
            tags
            for tags, size in self.sizes.items()
            if tags in self._spaced and size >= _SHORTEST_PROSE * self._uses[tags]
        ]
        if self._is_rootless:  # A record's own text is its body, however short.
            prose += [tags for tags, size in self.sizes.items() if size and len(tags) == 2]
        longest = max(prose, key=self.sizes.__getitem__, default=None)
        usual = max(named, key=self.sizes.__getitem__, default=None)
        is_minor = usual and longest and 4 * self.sizes[usual] < self.sizes[longest]
        return longest if is_minor or not usual else usual

    def _headings(self, inside: list[Tags], body: Tags) -> Iterator[Tags]:
        """Yield the record's own title and abstract, where they lie outside its body."""
        others = [tags for tags in inside if self.sizes[tags] and tags[: len(body)] != body]
        for names in (_TITLES, ("abstract",)):
            fields = [tags for tags in others if tags[-1].lower() in names]
            if fields:
                yield min(fields, key=len)

    def _places(self, names: Iterable[str], among: Iterable[Tags]) -> dict[Tags, str]:
        """Return the field that each name means: of those that end so, the one with most text."""
        places = {}
        for name in names:
            ending = f".{folded(name)}"
            fitting = [tags for tags in among if folded(".".join(("", *tags))).endswith(ending)]
            if fitting:
                places[max(fitting, key=self.sizes.__getitem__)] = name
        return places

    def _record_around(self, fields: list[Tags]) -> Tags:
        steps = takewhile(lambda tags: len(set(tags)) == 1, zip(*fields, strict=False))
        common = tuple(tags[0] for tags in steps)
        if self._is_rootless and common[1:]:
            return common[:2]
        around = [common[:length] for length in range(len(common), 0, -1)]
        has_id = any((*common, name) in self.sizes for name in ("id", "Id", "ID"))
        if common in fields and not has_id:  # A record's text may come in repeated parts.
            around = [*around[1:], common]
        return next((tags for tags in around if tags in self._repeated), common[:1])


def _column(tags: Tags, record: Tags) -> str:
    return ".".join(tags[len(record) :] or record[-1:])[-_LONGEST_NAME:]


def _is_record(ended: Ended, layout: _Layout) -> bool:
    """Return whether an element has the records' tag, or lies beside them and has their text."""
    element, ancestors = ended
    if len(layout.record) == 1:
        return not ancestors
    if element.tag == layout.record[-1]:
        return bool(ancestors)
    is_beside = len(ancestors) == len(layout.record) - 1 and ancestors[-1].tag == layout.record[-2]
    return is_beside and any(child.tag == layout.texts[-1] for child in element)


def _inherited(ancestors: tuple[Element, ...]) -> Record:
    """Return the filled attributes of the elements around a record, but for the root."""
    pairs = ((each.tag, name, value) for each in ancestors[1:] for name, value in each.items())
    return {_column((tag, name), ()): value for tag, name, value in pairs if value}


def _record(element: Element, layout: _Layout) -> Record:
    values: dict[str, list[str]] = {column: [] for column in (*layout.texts, *layout.names)}
    if element.tag in layout.texts and holds_text(element):
        own: Iterable[tuple[str, str]] = [*element.items(), (element.tag, text_of(element))]
    else:
        own = _fields(element, "", layout)
    for column, value in own:
        if value:
            values.setdefault(column, []).append(value)
    record: Record = {}
    for column, parts in values.items():
        name = layout.names.get(column, column)
        if column not in layout.names and folded(name) in map(folded, layout.names.values()):
            name += "_2"
        between = "\n\n" if column in layout.texts else "; "
        record[name] = between.join(filter(None, [record.get(name), *parts]))
    return record


def _fields(element: Element, prefix: str, layout: _Layout) -> Iterator[tuple[str, str]]:
    """Yield the dotted name and the text of each attribute and field below an element."""
    for name, value in element.items():
        yield (prefix + name)[-_LONGEST_NAME:], value.strip()
    for child in element:
        column = (prefix + child.tag)[-_LONGEST_NAME:]
        has_wanted = any(each.startswith(f"{column}.") for each in layout.names)
        if column in layout.names or (holds_text(child) and not has_wanted):
            yield column, text_of(child)
            yield from ((f"{column}.{name}", value) for name, value in child.items())
        else:
            yield from _fields(child, f"{column}.", layout)
