"""Kill `prepare` and `train` at seeded random moments, and check what each kill leaves.

Usage: python -m tests.kill_trial [TEXT_FOLDER] [KILLS]      (sample_data/en and 200)

Every kill must leave the old result or the new one whole, and running again must give the bytes of
an unbroken run. Publishing lasts milliseconds, so half of the kills are timed from its start.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import topiccli
from tests.corpora import TOPICCLI, files_of, run
from tests.systems import set_up_processes
from topiccli.storage.snapshot import Snapshot, work_folder


def trial(text, folder, kills):
    """Counts the kills by command and by the result that they left."""
    rng, outcomes = random.Random(0), Counter()
    for name in ("prepare", "train"):
        output, old, new = (folder / f"{name}-{part}" for part in ("output", "old", "new"))
        command = [name, str(text), "-q", "--on-error=replace", "-o"]
        run_here = partial(getattr(topiccli, name), text, on_error="replace")
        run_here(old, min_docs=3)
        started = time.monotonic()
        run(*command, new, check=True)
        duration = time.monotonic() - started
        results = {Snapshot(path).manifest.fingerprint: path.name for path in (old, new)}
        done = 0
        while done < kills // 2:
            shutil.rmtree(output, ignore_errors=True)
            shutil.copytree(old, output)
            (output / "mine.txt").write_text("mine")
            sealed = work_folder(output) / "new" / "manifest.json"
            with subprocess.Popen(
                [*TOPICCLI, *command, output], stdout=subprocess.DEVNULL
            ) as process:
                while done % 2 and process.poll() is None and not sealed.exists():
                    time.sleep(0.0002)
                time.sleep(rng.uniform(0, 0.03 if done % 2 else duration))
                process.kill()
            if process.returncode == 0:
                continue
            left = Snapshot(output)
            assert not any(map(left.problem, left.manifest.files))
            outcomes[results[left.manifest.fingerprint]] += 1
            run_here(output)
            assert files_of(output) == files_of(new) | {"mine.txt": b"mine"}
            assert not work_folder(output).exists()
            done += 1
    return outcomes


if __name__ == "__main__":
    set_up_processes()
    corpus = sys.argv[1] if len(sys.argv) > 1 else "sample_data/en"
    with tempfile.TemporaryDirectory() as scratch:
        print(dict(trial(corpus, Path(scratch), int(sys.argv[2]) if len(sys.argv) > 2 else 200)))
