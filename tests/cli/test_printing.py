import io
import json
import re
import sys
import unicodedata
from pathlib import Path

import pytest

from tests.systems import needs_links
from topiccli.cli.printing import choose_format, show
from topiccli.errors import InputError
from topiccli.present.table import Column, Table
from topiccli.present.view import View

COLUMNS = [Column("name"), Column("n", ","), Column("words")]


def shown(monkeypatch, rows, terminal, columns=COLUMNS):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setenv("COLUMNS", "60")
    show(View(Table("rows", columns, rows)), "table")
    return re.sub("\x1b\\[[01]m", "", stream.getvalue()).splitlines()


def width(text):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


@pytest.mark.parametrize("terminal", [False, True])
def test_chinese_columns_line_up(monkeypatch, terminal):
    rows = [["中央银行", 1000, "X"], ["bank", 5, "X"], ["A股，b", 20, "X"]]
    lines = shown(monkeypatch, rows, terminal)[1:]
    assert [width(line[: line.index("X")]) for line in lines] == [17] * 3


@pytest.mark.parametrize("terminal", [False, True])
def test_markup_and_control_characters_stay_text(monkeypatch, terminal):
    rows = [["[red]a[/b]:smile:", 1, "\x1b[2J\u202ex\ny"]]
    header, line = shown(monkeypatch, rows, terminal, [Column("[/i]\x07"), *COLUMNS[1:]])
    assert header.startswith("[/i]\\x07")
    assert line.split() == ["[red]a[/b]:smile:", "1", "\\x1b[2J\\u202ex", "y"]


def test_a_terminal_wraps_words_and_a_pipe_keeps_a_row_a_line(monkeypatch):
    rows = [["a", 1, [f"word{n}" for n in range(30)]]]
    lines = shown(monkeypatch, rows, terminal=True)
    assert max(map(width, lines)) <= 60
    assert re.findall(r"word\d+", " ".join(lines)) == rows[0][2]
    assert len(shown(monkeypatch, rows, terminal=False)) == 2


def test_the_flag_beats_the_extension_which_beats_the_default():
    assert choose_format("TSV", Path("a.csv")) == "tsv"
    assert choose_format(None, Path("a.MD"), "csv") == "markdown"
    assert choose_format(None, Path("a"), "csv") == "csv"
    with pytest.raises(InputError, match=r"\.docx"):
        choose_format(None, Path("a.docx"))
    with pytest.raises(InputError, match="jsonl, markdown"):
        choose_format("xml", None)


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    def failing():
        yield ["a", 1, "b"]
        raise InputError("bad input")

    output = tmp_path / "out.csv"
    show(View(Table("rows", [Column("old")], [])), "csv", output)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError):
        show(View(Table("rows", COLUMNS, failing())), "csv", output)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@needs_links
def test_a_file_keeps_its_links_and_permissions(tmp_path):
    output = tmp_path / "out.csv"
    show(View(Table("rows", [Column("old")], [])), "csv", output)
    output.chmod(0o600)
    (tmp_path / "link").symlink_to(output)
    show(View(Table("rows", COLUMNS, [])), "csv", tmp_path / "link")
    assert (output.read_text(), output.stat().st_mode & 0o777) == ("name,n,words\n", 0o600)


@pytest.mark.parametrize("format", ["csv", "tsv", "json", "jsonl", "markdown"])
def test_no_format_gives_a_terminal_orders(monkeypatch, format):
    text, shown = "a\x1b[2J\x9b1m\r\u202eb\x7f", {}
    for terminal in (True, False):
        monkeypatch.setattr(sys, "stdout", stream := io.StringIO(newline=""))
        stream.isatty = lambda terminal=terminal: terminal
        show(View(Table("rows", [Column("name")], [[text]])), format)
        shown[terminal] = stream.getvalue()
    assert not set(shown[True]) & set("\x1b\x9b\r\u202e\x7f")
    if format == "jsonl":
        assert json.loads(shown[True]) == {"name": text}
    assert (text in shown[False]) == (format in ("csv", "tsv"))
