"""How each database spells the tags of its references."""

from typing import NamedTuple


class Dialect(NamedTuple):
    opening: str  # the pattern of the first line of a record
    field: str  # the pattern of a tag, up to its value
    titles: tuple[str, ...]  # the usual tag, and then those that stand in for it
    abstracts: tuple[str, ...]
    dates: tuple[str, ...]  # each is the tags, joined by +, that together spell a date
    id: str = ""  # the tag of a number that is the same in every export
    lists: tuple[str, ...] = ()  # the tags in which each line is an item


_RIS = Dialect(
    opening="TY  -",
    field=r"([A-Z][A-Z0-9])(?:  [-–]|(?<=ER)\s*$)",
    titles=("TI", "T1", "CT"),
    abstracts=("AB", "N2"),
    dates=("PY", "Y1", "DA"),
    lists=("AU", "A1", "KW"),
)
SCOPUS = Dialect(
    opening=r"Scopus *$",
    field=r"([A-Z][A-Z /&-]{1,44}|[\u4e00-\u9fff]{2,12}): ",
    titles=("TITLE",),
    abstracts=("ABSTRACT", "摘要"),
    dates=("CITATION",),
    id="EID",
)
DIALECTS = (
    _RIS,
    _RIS._replace(opening="TY -", field=r"([A-Z][A-Z0-9])(?: -|(?<=ER)\s*$)"),
    Dialect(  # MEDLINE, also as PubMed Central and ERIC write it
        opening="PMID-|PMC -|OWN -",
        field=r"(?=[A-Z0-9 ]{4}[-–])([A-Z][A-Z0-9]+) *[-–]",
        titles=("TI", "BTI"),
        abstracts=("AB", "OAB"),
        dates=("DP",),
        id="PMID",
    ),
    Dialect(  # Web of Science
        opening="PT [A-Z]",
        field=r"([A-Z][A-Z0-9])(?: |$)",
        titles=("TI",),
        abstracts=("AB",),
        dates=("PY+PD", "EA"),
        id="UT",
        lists=("AU", "AF", "BA", "BE", "C1", "CR"),
    ),
    Dialect("RT [A-Z]", r"([A-Z][A-Z0-9]{1,3})(?: |$)", ("T1",), ("AB",), ("YR", "FD")),  # RefWorks
    Dialect("%0 ", r"(%\S)(?: |$)", ("%T",), ("%X",), ("%D+%8",), lists=("%K",)),  # EndNote
    Dialect(  # NoteExpress
        opening=r"\{Reference Type\}:",
        field=r"\{([A-Z][\w /-]{1,40})\}:",
        titles=("Title",),
        abstracts=("Abstract",),
        dates=("Year", "Date"),
    ),
    Dialect(  # CNKI's own
        opening="(?:SrcDatabase-来源库|Title-题名)[:：]",
        field=r"([A-Z][A-Za-z]{1,20}-(?:DOI|[\u4e00-\u9fff]{1,12}))[:：]",
        titles=("Title-题名",),
        abstracts=("Summary-摘要", "Summary-快照"),
        dates=("Year-年", "PubTime-发表时间"),
    ),
    Dialect("【篇名】", r"【(\w{1,12})】", ("篇名",), ("摘要",), ("年份", "出处")),  # Wanfang's own
    SCOPUS,
)

COUNTER = r"(?:<\d+>|Record #\d+ of \d+|RECORD \d+) *$"
NUMBERED = (
    Dialect(COUNTER, r"([A-Z][A-Z0-9]{1,2})(?::| +-)(?: |$)", ("TI",), ("AB",), ("YR", "DP")),
    Dialect(
        COUNTER, r"([A-Z][A-Z /()-]{3,60}+)$", ("TITLE",), ("ABSTRACT",), ("PUBLICATION YEAR",)
    ),
    Dialect(
        COUNTER, r"([A-Z][\w /()&-]{2,60}+)$", ("Title",), ("Abstract",), ("Year of Publication",)
    ),
)
"""Those of Cochrane, Embase and Ovid, in which a line with a number opens each reference."""
