import re
import shutil
from pathlib import Path

import pytest

from docs.make_reference import REFERENCE, reference
from topiccli.cli.app import PANELS

PROJECT = Path(__file__).parent.parent


def test_the_reference_is_current():
    assert REFERENCE.read_text("utf-8") == reference(), "run python docs/make_reference.py"


@pytest.mark.slow
def test_the_python_page(cli, sample, capsys):
    shutil.copytree(sample, "sample_data")
    page = (PROJECT / "docs/python.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    printed = capsys.readouterr().out
    assert "{'topicmodel__topics': 6} ['astronomy']" in printed and "comet.txt" in printed


def test_the_readme_shows_real_output(cli, sample):
    readme = (PROJECT / "README.md").read_text("utf-8")
    shutil.copytree(sample, "sample_data")
    examples = re.findall(r"^\$ topiccli (.*)\n((?:[^$`\n].*\n)*)", readme, re.M)
    assert len(examples) >= 3
    for command, shown in examples:
        assert cli(*command.split()).out == shown


def test_links_lead_somewhere():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize("command", [name for names in PANELS.values() for name in names])
def test_help_ends_with_an_example(command, cli):
    code, out, _ = cli(command, "--help")
    assert code == 0
    assert f"topiccli {command}" in out.partition("Example:")[2]
