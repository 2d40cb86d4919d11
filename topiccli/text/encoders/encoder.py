"""Texts to vectors, by an encoder's tokenizer and its ONNX network.

Reimers and Gurevych (2019), Sentence-BERT: Sentence embeddings using Siamese BERT-networks.

A text's vector depends on that text alone: windows of one length are run together, so nothing is
padded, and each run has one thread, so no sum is split.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np

from topiccli.errors import InputError
from topiccli.text.encoders.files import EncoderFiles
from topiccli.text.encoders.libraries import library, piece_tokenizer

MOST_WINDOWS = 4
"""A long text is judged by so many windows, spread evenly over it."""
_PIECES_AT_ONCE = 512
_LONGEST_PIECE = 16  # in characters, as a generous mean
_PROBES = ("one two three four", "what is this about")


class Encoder:
    """It is safe to call from several threads."""

    def __init__(self, files: EncoderFiles) -> None:
        runtime = library("onnxruntime")
        runtime.disable_telemetry_events()
        self._name = files.name
        self._usage = files.usage
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # Faults come as exceptions.
        with self._running():
            self._tokenizer = piece_tokenizer(files.tokenizer)
            self._network = runtime.InferenceSession(
                str(files.network), options, providers=["CPUExecutionProvider"]
            )
        self._inputs = [each.name for each in self._network.get_inputs()]
        self._output = self._network.get_outputs()[0].name

        # The pieces around each window: marks such as [CLS] and [SEP], and the prefix.
        marked = self._pieces("a", with_marks=True)
        bare = self._pieces("a")
        opening = marked.index(bare[0])
        prefix = self._pieces(self._usage.prefix.rstrip())
        self._head = marked[:opening] + prefix
        self._tail = marked[opening + len(bare) :]
        self._unpooled = len(self._head) if prefix and not self._usage.pools_prefix else 0
        self._room = max(1, self._usage.window - len(self._head) - len(self._tail))

        # A quantized network scales its numbers by the whole batch, and so gets a row at a time.
        probes = [self._pieces(text)[:4] for text in _PROBES]
        probes = [self._head + each[: min(map(len, probes))] + self._tail for each in probes]
        alone = self._pooled(probes[:1])
        is_independent = np.array_equal(alone, self._pooled(probes)[:1])
        self._pieces_at_once = _PIECES_AT_ONCE if is_independent else 1
        self.dimensions: int = alone.shape[1]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Return for each text the sum of its windows' unit vectors: zeros, if it has no piece."""
        windows: list[list[int]] = []
        owners: list[int] = []
        for row, text in enumerate(texts):
            own = self._windows(text)
            windows += own
            owners += [row] * len(own)

        places_by_length = defaultdict[int, list[int]](list)
        for place, window in enumerate(windows):
            places_by_length[len(window)].append(place)
        pooled = np.empty((len(windows), self.dimensions))
        for length, places in places_by_length.items():
            step = max(1, self._pieces_at_once // length)
            for start in range(0, len(places), step):
                some = places[start : start + step]
                pooled[some] = self._pooled([windows[place] for place in some])

        lengths = np.sqrt(np.square(pooled).sum(axis=1, keepdims=True))
        if not np.isfinite(lengths).all():
            raise InputError(f"The encoder {self._name} gives NaN. Use another.")
        sums = np.zeros((len(texts), self.dimensions))
        np.add.at(sums, np.array(owners, np.intp), pooled / np.where(lengths > 0, lengths, 1))
        return sums

    def _windows(self, text: str) -> list[list[int]]:
        """Return the pieces of up to `MOST_WINDOWS` even cuts of a text."""
        pieces = self._pieces(sampled(text, self._usage.window))
        cuts = -(-len(pieces) // self._room)
        taken = min(cuts, MOST_WINDOWS)
        windows = []
        for number in range(taken):
            cut = number * cuts // taken
            body = pieces[len(pieces) * cut // cuts : len(pieces) * (cut + 1) // cuts]
            windows.append(self._head + body + self._tail)
        return windows

    def _pieces(self, text: str, with_marks: bool = False) -> list[int]:
        text = text.lower() if self._usage.lowers_case else text
        pieces: list[int] = self._tokenizer.encode(text, add_special_tokens=with_marks).ids
        return pieces

    def _pooled(self, windows: list[list[int]]) -> np.ndarray:
        """Return a vector for each of some windows of one length."""
        pieces = np.array(windows, np.int64)
        known = {
            "input_ids": pieces,
            "attention_mask": np.ones_like(pieces),
            "token_type_ids": np.zeros_like(pieces),
            "position_ids": np.indices(pieces.shape, np.int64)[1],
        }
        feed = {name: known[name] for name in self._inputs if name in known}
        with self._running():
            states: np.ndarray = self._network.run([self._output], feed)[0]
        if states.ndim == 2:  # The network has pooled them itself.
            return states
        states = states[:, self._unpooled :]
        match self._usage.pooling:
            case "cls":
                return states[:, 0]
            case "lasttoken":
                return states[:, -1]
            case "max":
                return states.max(axis=1)
        return states.mean(axis=1, dtype=np.float32)

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Both libraries raise plain exceptions at a file that they cannot use."""
        try:
            yield
        except (MemoryError, InputError):
            raise
        except Exception as error:
            cause = " ".join(str(error).split())[:300].rstrip(".")
            raise InputError(f"The encoder {self._name} cannot be run: {cause}.") from None


def sampled(text: str, window: int) -> str:
    """Return a text, or even slices of one that is far too long for the encoder to read it all."""
    size = window * _LONGEST_PIECE
    if len(text) <= 2 * MOST_WINDOWS * size:
        return text
    starts = (len(text) * number // MOST_WINDOWS for number in range(MOST_WINDOWS))
    return " ".join(text[start : start + size] for start in starts)


@lru_cache(maxsize=1)
def load_encoder(files: EncoderFiles) -> Encoder:
    """Return the encoder. The last one stays loaded, for the next call or task."""
    return Encoder(files)
