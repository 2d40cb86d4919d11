"""Topic models from text. The names below are the public API; each loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topiccli.errors import TopiccliError
    from topiccli.model.folder import load
    from topiccli.workflows.infer import infer
    from topiccli.workflows.prepare import prepare
    from topiccli.workflows.train import train

__version__ = "0.1.0"
__all__ = ["TopiccliError", "infer", "load", "prepare", "train"]

_HOMES = {
    "TopiccliError": "errors",
    "infer": "workflows.infer",
    "load": "model.folder",
    "prepare": "workflows.prepare",
    "train": "workflows.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'topiccli' has no attribute {name!r}")
    return getattr(import_module(f"topiccli.{_HOMES[name]}"), name)
