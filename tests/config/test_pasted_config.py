from topiccli.config.yaml_text import parse_yaml


def test_no_break_spaces_count_as_spaces():
    assert parse_yaml("input:\n\xa0\xa0lines:\xa0true\n", "c.yaml") == {"input": {"lines": "true"}}
