"""Files of records through whole commands, with no flag for their format."""

import csv
import io

import pytest

TEXTS = ["moss rain wall", "rain wall stone", "tram bell driver", "bell driver night"]
ALL = ["--min-docs", "1", "--max-share", "1"]
FILES = {  # by name: the header, and a record with its text, month and serial day
    "a.ris": ("", "TY  - JOUR\nAU  - Writer\nAB  - {0}\nDA  - 2023/{1}/20\nER  - \n"),
    "a.txt": ("", "20/{1}/2023, 09:10 - Writer: {0}\n"),
    "zones.csv": ("text,date\n", "{0},2023/{1}/20 1:05:09 PM GMT+8\n"),
    "serial.csv": ("text,date\n", "{0},{2}\n"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_records_give_their_words_and_their_months(cli, tmp_path, name):
    header, record = FILES[name]
    records = map(record.format, TEXTS, ["01", "01", "02", "02"], [44939, 44951, 44960, 44977])
    (tmp_path / name).write_text(header + "".join(records), "utf-8")
    assert cli("train", name, "-k", 2, *ALL, "-o", "model").code == 0
    words = (tmp_path / "model/vocabulary.txt").read_text("utf-8").split()
    assert set(words) == set(" ".join(TEXTS).split())
    shown = cli("topics", "model", "--by", "date", "--period", "month", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(shown.out)))
    assert {(row["group"], row["documents"]) for row in rows} == {
        ("2023-01", "2"),
        ("2023-02", "2"),
    }


def test_records_through_a_pipe(cli):
    references = "".join(f"TY  - JOUR\nTI  - {text}\nER  - \n" for text in TEXTS)
    assert (
        "Read 4 documents: 12 tokens"
        in cli("prepare", "-", *ALL, "-o", "store", stdin=references).err
    )
