"""The languages of a corpus with vectors, whose topics may join several."""

from collections.abc import Iterable

import numpy as np

from topiccli.corpus.build.segments import BLANK, Segment
from topiccli.text.languages.detection import ENOUGH_CHARACTERS

_SAMPLE = 1000


def sample_of(segments: Iterable[Segment]) -> list[str]:
    """Return the starts of the distinct texts with the lowest fingerprints, wherever they stand."""
    starts: dict[int, str] = {}
    for segment in segments:
        if segment.whole_texts:
            prints, rows = np.unique(segment.fingerprints, return_index=True)
            for fingerprint, row in zip(prints[:_SAMPLE].tolist(), rows, strict=False):
                if fingerprint != BLANK:
                    starts[fingerprint] = segment.whole_texts[row][:ENOUGH_CHARACTERS]
            starts = dict(sorted(starts.items())[:_SAMPLE])
    return list(starts.values())
