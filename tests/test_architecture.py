import ast
import subprocess
import sys
from pathlib import Path

import pytest

import topiccli

PACKAGE = Path(topiccli.__file__).parent
LAYERS = [
    "cli",
    "workflows",
    "present",
    "metrics",
    "model",
    "training",
    "engines",
    "kernels",
    "corpus",
    "text",
]


def imported_layers(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("topiccli."))


def test_imports_point_down():
    def depth(name):
        return LAYERS.index(name) if name in LAYERS else len(LAYERS)

    files = set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py", PACKAGE / "__main__.py"}
    edges = {
        (file.relative_to(PACKAGE).parts[0], to) for file in files for to in imported_layers(file)
    }
    assert ("cli", "workflows") in edges
    assert not [(source, to) for source, to in edges if depth(to) < depth(source)]
    assert {to for source, to in edges if source == "kernels"} == {"kernels"}


@pytest.mark.parametrize(
    ("command", "absent"),
    [(["--help"], {"numpy", "numba"}), (["topics", "MODEL"], {"numba", "scipy"})],
)
def test_commands_load_only_what_they_need(command, absent, sample_model):
    script = "import sys; from topiccli.cli.app import run; print(run(sys.argv[1:]), *sys.modules)"
    arguments = [sample_model if part == "MODEL" else part for part in command]
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    code, *loaded = printed.splitlines()[-1].split()
    assert code == "0"
    assert not absent & set(loaded)
