import subprocess
import sys
from typing import get_args

from topiccli.config import settings
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.engines.engine import Engine


def test_the_table_agrees_with_the_settings_and_the_engines():
    assert tuple(ALGORITHMS) == get_args(settings.AlgorithmName)
    assert all(issubclass(algorithm.engine, Engine) for algorithm in ALGORITHMS.values())


def test_reading_the_table_loads_no_numba():
    script = "import sys, topiccli.engines.algorithms; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
