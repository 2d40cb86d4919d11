import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from topiccli.analysis.effects import shrinkage
from topiccli.present.figures import canvas

TUTORIAL = Path(__file__).parent.parent / "docs/tutorial.md"


def run_here_document(step):
    """Do what a shell would with `python - <<'END'` or `cat > FILE <<'END'`."""
    command, body = re.fullmatch(r"(.*?) <<'END'\n(.*\n)END\n", step, re.DOTALL).groups()
    if command == "python -":
        exec(body, {})
    else:
        Path(command.removeprefix("cat > ")).write_text(body, "utf-8")


@pytest.mark.slow
def test_the_tutorials_commands_run_and_show_what_it_says(cli, tmp_path, monkeypatch):
    text = TUTORIAL.read_text("utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    monkeypatch.setattr(canvas, "_DPI", 40)
    monkeypatch.setattr(shrinkage, "_MOST_TOKENS", 10_000)  # Eight commands make this bootstrap.
    shown = ""
    for step in filter(None, re.split(r"(?m)^(topiccli .*)\n", script)):
        if step.startswith("topiccli "):  # in this process, which saves a start for each
            code, out, err = cli(*shlex.split(step)[1:])
            assert code == 0 and "Warning" not in err, (step, err)
            shown += out
        else:
            run_here_document(step)
    assert re.search(r"word .*\ngovernment .*\nstates .*\ncongress ", shown)
    assert re.search(r"\n +0 +0 +split .*now navy, .*\n +0 +20 +split .*now army, ", shown)
    assert re.search(r"```text\n(.*\n)", text)[1] in shown

    shares = pd.read_csv(tmp_path / "by-year.csv").query("label == 'Health and schools'")
    assert shares.query("group < 1900")["share"].mean() < 0.01
    assert shares.query("group >= 1990")["share"].mean() > 0.1
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(text in page for text in ("Navy", "Abraham Lincoln", "1790s", "split topic 0"))

    effects = pd.read_excel(tmp_path / "effects.xlsx", engine="openpyxl")
    parties = effects[effects.term.str.contains("Republican")]
    assert len(parties) == 21 and parties.estimate.abs().max() < 0.04
    assert parties.q_value.min() > 0.05
    assert (tmp_path / "effects.png").read_bytes().startswith(b"\x89PNG")
    assert "43 clusters by president" in shown and "--cluster" not in script
    assert re.search(
        r"Health and schools +rises +0\.\d% at 18\d\d, 1\d\.\d% at (198|199|20)", shown
    )
    methods = (tmp_path / "methods.txt").read_text("utf-8")
    assert "we split topic 0" in methods and "clustered by president" in methods
