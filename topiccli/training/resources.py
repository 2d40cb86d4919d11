"""Where work runs. None of it changes the result."""

from pathlib import Path
from typing import NamedTuple

from topiccli.engines.engine import Workers
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.runtime.cluster import DaskCluster, Remote
from topiccli.storage.blobs import Draft


class Resources(NamedTuple):
    """With no folders, nothing is written to disk."""

    threads: int = 1
    progress: OnProgress = ignore
    scratch: Path | None = None  # for θ and other results that may outgrow memory
    checkpoints: Path | None = None  # outlives a run that fails
    cluster: DaskCluster | None = None  # needs `scratch`

    def within(self, stage: str) -> "Resources":
        """Return those of a fit that is one step of the run. It is not resumed, but done again."""
        scratch = self.scratch and self.scratch / stage.replace(" ", "-")
        if scratch:
            scratch.mkdir(parents=True, exist_ok=True)

        def progress(record: Progress) -> None:
            self.progress(record._replace(stage=stage.capitalize()))

        return self._replace(progress=progress, scratch=scratch, checkpoints=None)

    def workers(self, store: Path | None) -> Workers:
        """Return where to work on the counts that the folder `store` holds."""
        if not self.cluster:
            return Workers(self.threads)
        assert store and self.scratch
        return Workers(self.threads, Remote(self.cluster, store, self.scratch))

    def draft(self, name: str) -> Draft:
        return Draft(self.scratch / name if self.scratch else None)
