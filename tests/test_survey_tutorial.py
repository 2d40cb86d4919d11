import re
import shlex
import shutil
from pathlib import Path

import pandas as pd

TUTORIAL = Path(__file__).parent.parent / "docs/survey.md"


def test_the_commands_run_and_give_the_table_that_is_shown(cli, sample):
    shutil.copytree(sample, "sample_data")
    text = TUTORIAL.read_text("utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    printed = ""
    for command in script.splitlines():
        code, out, err = cli(*shlex.split(command)[1:])
        assert code == 0 and "Warning" not in err and "Do not build" not in err, (command, err)
        printed += out
    assert re.search(r"```text\n(.*?)```", text, re.DOTALL)[1] in printed

    table, areas, coded = (
        pd.read_excel(f"{name}.xlsx", engine="openpyxl", keep_default_na=False)
        for name in ("table", "areas", "coded")
    )
    for row in table.itertuples():
        cells = [
            row.theme_label,
            row.label,
            row.documents,
            f"{row.document_share:.1%}",
            row.quote_1,
        ]
        assert f"| {' | '.join(map(str, cells))} |" in text
    assert table.documents.sum() == areas.documents.sum() == len(coded) == 230
    assert Path("areas.png").read_bytes().startswith(b"\x89PNG")
