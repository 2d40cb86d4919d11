import subprocess
import sys
from inspect import signature
from typing import get_args

from topiccli.config import settings
from topiccli.engines.algorithms import ALGORITHMS


def test_the_table_agrees_with_the_settings_and_the_engines():
    assert tuple(ALGORITHMS) == get_args(settings.Algorithm)
    for algorithm in ALGORITHMS.values():
        assert algorithm.runs_on_cluster == ("remote" in signature(algorithm.engine).parameters)


def test_reading_the_table_loads_no_numba():
    script = "import sys, topiccli.engines.algorithms; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
