"""The date of a publication, as references and news archives write it."""

import re

_MONTH_NAMES = (  # in English, German, French, Dutch, Spanish, Italian and Portuguese
    "jan january januar jänner janvier januari enero gennaio janeiro",
    "feb february februar février februari febrero febbraio fevereiro",
    "mar march märz mars maart marzo março",
    "apr april avril abril aprile",
    "may mai mei mayo maggio maio",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august août augustus agosto",
    "sep sept september septembre septiembre settembre setembro",
    "oct october oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember décembre diciembre dicembre dezembro",
)
_MONTH_OF = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_AFTER_YEAR = re.compile(r"[-/. 年]+(0?[1-9]|1[0-2])(?![\d:])(?:[-/. 月]+(\d\d?)(?![\d:]))?")
_DAY = re.compile(r"(?<![\d:])(?:0?[1-9]|[12]\d|3[01])(?![\d:])")
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST = 100


def iso_date(text: str) -> str:
    """Return `2021-03-04`, `2021-03` or `2021`, as far as the text tells it, or else "".

    Of a range such as `2021 Mar-Apr`, it is the start.
    """
    text = text[:_LONGEST].lower()
    year = _YEAR.search(text)
    if year is None:
        return ""
    steps: list[int] = []
    if months := [_MONTH_OF[word] for word in _WORD.findall(text) if word in _MONTH_OF]:
        day = _DAY.search(text)
        steps = [months[0], int(day[0])] if day else [months[0]]
    elif numbers := _AFTER_YEAR.match(text, year.end()):
        steps = [int(number) for number in numbers.groups() if number and int(number)]
    return "-".join([year[0], *(f"{step:02}" for step in steps)])


def date_columns(*spellings: str) -> dict[str, str]:
    """Return the columns `year` and `date`, from the first spelling that has a year.

    A later one is taken if it tells the same date more closely.
    """
    date = ""
    for other in map(iso_date, spellings):
        if other.startswith(date):
            date = other
    return {"year": date[:4], "date": date}
