"""Writing the findings of `evaluate` and `sweep`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from topiccli.cli.streams import destination
from topiccli.cli.tables import show

if TYPE_CHECKING:
    from topiccli.analysis.findings import Findings


def show_findings(findings: "Findings", format: str, output: Path | None) -> None:
    from topiccli.analysis.tables import FOR_PEOPLE, inert_json

    if format != "json":
        show(findings.for_people if format in FOR_PEOPLE else [findings.flat()], format, output)
        return
    with destination(output) as stream:
        print(inert_json(json.dumps(findings.nested(), ensure_ascii=False, indent=2)), file=stream)
