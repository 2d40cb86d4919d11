"""Compiling kernels, with a cache that can never fail a run.

numba's own cache raises when it is damaged or has nowhere to write, and misses edits to helpers in
other files. Here an entry is one checksummed file, named by everything that went into it.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath, which reorders sums by CPU. Kernels allocate nothing, so they need no runtime.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable: compile in every run.
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that becomes part of them."""
    return cast(
        Function, numba.njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function)
    )


@cache
def _sources() -> str:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class _Cache(FunctionCache):
    def _file(self, signature: Any, codegen: Any) -> Path:
        function = self._py_func
        constants = [cell.cell_contents for cell in function.__closure__ or ()]
        build = (numba.__version__, sys.version, numba.config.BOUNDSCHECK, codegen.magic_tuple())
        key = hashlib.sha256(
            repr((_sources(), function.__module__, constants, signature, build)).encode()
        )
        return Path(self.cache_path, f"{function.__name__}-{key.hexdigest()[:32]}.kernel")

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Unlike numba's, this does not first import all that a compilation would need.
        try:
            data = self._file(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        if hashlib.sha256(data[32:]).digest() != data[:32]:
            return None
        return self._impl.rebuild(context, pickle.loads(data[32:]))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        data = dumps(self._impl.reduce(compiled))
        file = self._file(signature, compiled.codegen)
        partial = file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            try:
                partial.write_bytes(hashlib.sha256(data).digest() + data)
                partial.replace(file)
            finally:
                partial.unlink(missing_ok=True)
