"""The libraries of the extra `embeddings`, with their reports to their makers switched off."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

from topiccli.messages import option
from topiccli.runtime.extras import from_extra


def library(name: str) -> ModuleType:
    """Return one of them. They read these variables as they are imported."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    return from_extra(name, "embeddings", option("embeddings"))


def piece_tokenizer(file: Path) -> Any:
    """Return an encoder's tokenizer, set to neither pad nor cut a text."""
    tokenizer = library("tokenizers").Tokenizer.from_file(str(file))
    if not hasattr(tokenizer, "compile"):  # Before 1.0, where `transformers` holds it.
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer
    tokenizer.padding = None
    tokenizer.truncation = None
    return tokenizer.compile()
