from pathlib import Path

import pytest

from topiccli.config.loading import given_settings
from topiccli.config.settings import Config
from topiccli.messages import command_line
from topiccli.readers.reader import Reader
from topiccli.readers.sources import find_sources
from topiccli.text.entries import Skipped


@pytest.fixture
def read(tmp_path):
    """Write a file, unless `content` is None, and give the documents and skips that it yields."""

    def call(name, content=None, **settings):
        path = Path(tmp_path, name)
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        chosen = Config().changed(given_settings(None, settings)).input
        found = []
        for entry in find_sources([str(path)], chosen, None):
            found += [entry] if isinstance(entry, Skipped) else Reader(entry, chosen)
        return found

    with command_line():
        yield call
