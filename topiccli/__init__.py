"""Topic models from text. The names below are the public API; each loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from topiccli.errors import TopiccliError
from topiccli.version import __version__ as __version__

if TYPE_CHECKING:
    from topiccli.api.functions import TopicModel, infer, load, prepare, train

__all__ = ["TopicModel", "TopiccliError", "infer", "load", "prepare", "train"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'topiccli' has no attribute {name!r}")
    return getattr(import_module("topiccli.api.functions"), name)
