"""Writing `.npy` files a piece at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


@contextmanager
def array_writer(
    path: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()
) -> Iterator[Callable[[ArrayLike], None]]:
    """Give a function that appends rows. The file is complete when the block ends."""
    rows = 0

    def write_header() -> None:
        # NumPy pads the header so that its length does not depend on the number of rows.
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (rows, *row_shape)}
        np.lib.format.write_array_header_1_0(file, header)

    def append(values: ArrayLike) -> None:
        nonlocal rows
        block = np.ascontiguousarray(values, dtype)
        rows += len(block)
        file.write(block.reshape(-1).data)

    with path.open("wb") as file:
        write_header()
        yield append
        file.seek(0)
        write_header()


def save_array(path: Path, array: np.ndarray) -> None:
    """Like `np.save`, but always in C order, and a full disk raises its own error."""
    with array_writer(path, array.dtype, array.shape[1:]) as append:
        step = max(1, 2**22 * len(array) // max(1, array.size))
        for start in range(0, len(array), step):
            append(array[start : start + step])
