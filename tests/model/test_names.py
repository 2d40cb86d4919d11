import pytest

from tests.handmade import topics_of, write_model
from topiccli.model.model import load
from topiccli.model.names import NAMES, RETIRED_NAMES


@pytest.fixture
def model(tmp_path):
    topics = topics_of({"a": 1}, {"b": 1}, {"c": 1}, labels=["seeded", "", "old"])
    return write_model(tmp_path / "m", topics)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "1: 石油, gas\n2: 1980s",
        "# my names\r\n\r\n 2 1980s \r\n1\t石油, gas\r\n0:\r\n",
        'topic,name\n1,"石油, gas"\n,\n2,1980s\n',
        "Topic 1 - 石油, gas\ntopic_2 = 1980s\n",
        "1：石油, gas\n2. 1980s\n",
    ],
)
def test_names_as_people_type_them(model, text, encoding, caplog):
    (model.path / NAMES).write_bytes(text.encode(encoding))
    assert load(model.path).named_topics.labels == ["seeded", "石油, gas", "1980s"]
    assert not caplog.records


@pytest.mark.parametrize(
    ("line", "cause"),
    [("Oil", "0: Oil prices"), ("3: Oil", "numbered 0 to 2"), ("1: Oil", "already has a name")],
)
def test_a_bad_line_is_reported_and_the_rest_apply(model, line, cause, caplog):
    (model.path / NAMES).write_text(f"1: Gas\n{line}\n2: Corn\n")
    assert load(model.path).named_topics.labels == ["seeded", "Gas", "Corn"]
    assert "line 2" in caplog.text
    assert cause in caplog.text


def test_a_file_in_another_encoding_is_reported(model, caplog):
    (model.path / NAMES).write_bytes("1: 石油价格".encode("gbk"))
    assert load(model.path).named_topics.labels == ["seeded", "", "old"]
    assert "UTF-8" in caplog.text


def test_retired_names_warn_until_there_are_new_ones(model, caplog):
    (model.path / RETIRED_NAMES).write_text("1: Gas\n")
    assert load(model.path).named_topics.labels[1] == ""
    assert "renumbered" in caplog.text
    caplog.clear()
    (model.path / NAMES).write_text("1: Corn\n")
    assert load(model.path).named_topics.labels[1] == "Corn"
    assert not caplog.records
