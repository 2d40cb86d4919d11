from topiccli.corpus.ordering import in_order


def test_numbers_go_by_size_and_text_by_its_numbers():
    ordered = ["-10", "-2", "0.25", "0.5", "3", "1e3", "ch2", "Ch10", ""]
    assert in_order(sorted(ordered)) == ordered
