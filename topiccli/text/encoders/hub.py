"""Files from the Hugging Face Hub. This is the only code that uses the network."""

import io
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from topiccli.errors import InputError, RunError
from topiccli.messages import option
from topiccli.progress import OnProgress, Progress
from topiccli.text.encoders.libraries import library

log = logging.getLogger(__name__)
_MEGABYTE = 10**6
_NOT_FOUND = 404


class Repository:
    """One revision of a model. What the cache knows, even that a file is absent, is never asked."""

    def __init__(self, name: str, revision: str | None, progress: OnProgress) -> None:
        self._hub = library("huggingface_hub")
        self._name = name
        self._progress = progress
        self._has_asked = False
        self._snapshot: Path | None = None
        self.revision = revision
        """A commit. If none was asked for, the first file that is found settles it."""

    def file(self, name: str) -> Path | None:
        """Return where a file lies in the cache, or None if the repository has no such file."""
        found = self._hub.try_to_load_from_cache(self._name, name, revision=self.revision)
        if found is None:
            found = self._download(name)
        if not isinstance(found, str):
            return None
        path = Path(found)
        self._snapshot = path.parents[name.count("/")]
        self.revision = self._snapshot.name
        return path

    def _download(self, name: str) -> str | None:
        from huggingface_hub import errors

        if not self._has_asked:
            self._has_asked = True
            library("onnxruntime")  # Without it, the download would be in vain.
            log.info("Downloading the encoder %s. Later runs need no network.", self._name)
        logger = logging.getLogger("huggingface_hub")
        level = logger.level
        logger.setLevel(logging.ERROR)  # It warns of each retry, and advertises its tokens.
        try:
            path: str = self._hub.hf_hub_download(
                self._name, name, revision=self.revision, tqdm_class=self._bar_class()
            )
            return path
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            raise InputError(
                f"{self._name} is no folder here, and no model on the Hugging Face Hub that is open"
                " to you. Check its name; for a gated model, run `hf auth login`."
            ) from None
        except (OSError, RuntimeError, errors.HTTPError) as error:
            reason = error.__cause__ or error
            if _status(error) == _NOT_FOUND or _status(reason) == _NOT_FOUND:
                self._note_absent(name)
                return None
            cause = str(reason).strip().partition("\n")[0].rstrip(".")
            raise RunError(
                f"The encoder {self._name} could not be downloaded ({cause}). It needs the network"
                f" once. Check that and its name, or give {option('embeddings')} a folder that has"
                " the encoder's files."
            ) from None
        finally:
            logger.setLevel(level)

    def _note_absent(self, name: str) -> None:
        """Mark a settings file as the library does, which it cannot from a mirror's bare 404."""
        if self._snapshot and name.endswith(".json"):
            mark = self._snapshot.parents[1] / ".no_exist" / self._snapshot.name / name
            with suppress(OSError):
                mark.parent.mkdir(parents=True, exist_ok=True)
                mark.touch()

    def _bar_class(self) -> type:
        """Return a bar that draws nothing itself, and reports a download as progress."""
        from tqdm import tqdm

        report = self._report
        done = 0  # A download may have two bars, one for the network and one for the disk.

        class Bar(tqdm):
            def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
                super().__init__(total=total, initial=initial, file=io.StringIO())

            def display(self, *args: Any, **kwargs: Any) -> None:
                nonlocal done
                done = max(done, self.n)
                report(done, self.total)

        return Bar

    def _report(self, done: float, total: float | None) -> None:
        if total and total >= _MEGABYTE:
            megabytes = round(done / _MEGABYTE)
            self._progress(Progress("Downloading, in MB", megabytes, round(total / _MEGABYTE)))


def _status(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
