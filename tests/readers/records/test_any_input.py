"""Whatever a file of records holds, it gives documents or a clear error, and keeps its words."""

from xml.sax.saxutils import escape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from topiccli.errors import InputError
from topiccli.text.entries import Document

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
FORMS = {  # by file name: what is around the records, and one record
    "ris.txt": ("{}", "TY  - JOUR\nPY  - 2020\nAB  - {}\nER  - \n"),
    "medline.txt": ("{}", "PMID- 1\nDP  - 2020 Mar\nAB  - {}\n\n"),
    "wos.txt": ("FN x\nVR 1.0\n{}EF", "PT J\nAB {}\nER\n"),
    "chat.txt": ("{}", "1/13/24, 9:05 PM - A: {}\n"),
    "line.txt": ("[LINE] Chat\n\n2024/01/13(Sat)\n{}", "21:05\tA\t{}\n"),
    "qq.txt": ("{}", "2024-01-13 21:05:00 A(123456)\n{}\n\n"),
    "nexis.txt": ("{}", "\nPost\nMay 1, 2020\nLength: 1\nBody\n{}\nEnd of Document\n"),
    "a.bib": ("{}", "@book{{k, abstract = {{{}}}}}\n"),
    "a.xml": ("<a>{}</a>", "<item n='1'><text>{}</text></item>"),
    "trec": ("{}", "<DOC>\n<DOCNO>1</DOCNO>\n<TEXT>\n<P>{}</P></TEXT>\n</DOC>\n"),
    "scopus.txt": ("Scopus\nEXPORT DATE: 1\n\n{}", "X A.\n{}\n(2020) Walls\n\nISSN: 1\n\n"),
    "a.json": ('{{"a": {{"b": [{}{{"id": 0, "text": ""}}]}}}}', '{{"ts": 1, "text": "{}"}},'),
    "a.xls": ("<table><tr><td>n<td>text{}</table>", "<tr><td rowspan=1>1<td>{}"),
}
WORDS = st.lists(
    st.sampled_from(["é", "茶", "9:05", "&", "-", "a:", "ER", "AB", "Body"]), max_size=5
)
TEXTS = st.lists(WORDS.map(lambda words: " ".join(["tea", *words])), min_size=2, max_size=4)
MARKS = st.lists(st.sampled_from('\n <>/{}[]":,-@9\\\0é'), max_size=4).map("".join)
DAMAGE = st.tuples(st.integers(0, 200), st.integers(0, 9), MARKS)


def export(name, texts):
    around, record = FORMS[name]
    spelled = map(escape, texts) if name.endswith((".xml", ".xls")) else texts
    return around.format("".join(map(record.format, spelled)))


@pytest.mark.parametrize("name", FORMS)
@SEEDED
@given(texts=TEXTS, damages=st.lists(DAMAGE, min_size=1, max_size=3))
def test_records_come_back_and_damage_is_no_crash(read, name, texts, damages):
    content = export(name, texts)
    assert [each.text.strip() for each in read(name, content) if each.text] == texts
    for place, lost, added in damages:
        place %= len(content)
        content = content[:place] + added + content[place + lost :]
    try:
        found = read(name, content)
    except InputError as error:
        assert name in str(error)
    else:
        assert all(each.id for each in found if isinstance(each, Document))
