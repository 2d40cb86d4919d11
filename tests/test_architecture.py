import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import topiccli

PACKAGE = Path(topiccli.__file__).parent
LAYERS = [
    *("cli api", "workflows", "present", "training", "analysis", "model", "engines"),
    *("corpus", "metadata", "readers", "text", "config storage", "kernels", "runtime", "locales"),
    "errors.py messages.py progress.py version.py",
]
DEPTHS = {name.removesuffix(".py"): n for n, names in enumerate(LAYERS) for name in names.split()}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name for name in names if name.split(".")[0] == "topiccli")


@pytest.mark.slow
def test_imports_point_down():
    files = set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py", PACKAGE / "__main__.py"}
    uses = {
        (file.relative_to(PACKAGE).with_suffix("").parts[0], name)
        for file in files
        for name in imports(file)
    }
    # What the package's own `__init__` offers is in no layer, and fails here.
    edges = {(source, f"{name}.".split(".")[1]) for source, name in uses}
    assert ("cli", "workflows") in edges
    assert not [(a, b) for a, b in edges if a != b and DEPTHS[b] <= DEPTHS[a]]
    assert {to for source, to in edges if source == "kernels"} == {"kernels", "runtime"}
    locking = {source for source, name in uses if name.endswith((".claim", ".hold", ".Output"))}
    assert locking == {"workflows", "storage"}


@pytest.mark.slow
def test_no_imports_go_in_a_circle():
    """Those inside functions and those for type checking count too."""
    files = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): file
        for file in PACKAGE.rglob("*.py")
    }
    graph = {
        module: {name if name in files else name.rpartition(".")[0] for name in imports(file)}
        for module, file in files.items()
    }
    assert "topiccli.corpus.corpus" in graph["topiccli.training.train"]
    TopologicalSorter(graph).prepare()  # It raises, and names the circle.


def test_folders_stay_small_and_class_names_distinct():
    modules = [file for file in PACKAGE.rglob("*.py") if file.name != "__init__.py"]
    sizes = Counter(file.parent.relative_to(PACKAGE).as_posix() for file in modules)
    assert {folder for folder, size in sizes.items() if size > 16} <= {"cli", "kernels"}
    classes = Counter(
        node.name
        for file in modules
        for node in ast.parse(file.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, uses in classes.items() if uses > 1] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "absent"),
    [
        (["--help"], {"numpy", "numba"}),
        (
            ["prepare", "TEXT", "--lines", "--min-docs=1", "--max-share=1", "-o", "STORE"],
            {"topiccli.model", "stopwordsiso"},
        ),
        (["topics", "MODEL"], {"numba", "scipy"}),
        (["infer", "MODEL", "TEXT"], {"numba", "scipy"}),
    ],
)
def test_commands_load_only_what_they_need(command, absent, sample, sample_model, tmp_path):
    script = "import sys; from topiccli.cli.app import run; print(run(sys.argv[1:]), *sys.modules)"
    paths = {
        "MODEL": sample_model,
        "TEXT": sample / "new/garden-to-kitchen.txt",
        "STORE": tmp_path / "s",
    }
    arguments = [paths.get(part, part) for part in command]
    python = [sys.executable, "-Xutf8", "-c", script]
    printed = subprocess.check_output([*python, *arguments], encoding="utf-8")
    code, *loaded = printed.splitlines()[-1].split()
    assert code == "0"
    assert not absent & set(loaded)
