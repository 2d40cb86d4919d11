"""What the report holds."""

import csv
import shutil

import numpy as np
import pytest

import topiccli
from tests.present.report.cases import (
    LABEL,
    MARKUP,
    NEEDLE,
    OFFICE,
    blocks_of,
    data_of,
    documents_of,
)
from topiccli.present.passages import Finder, best_passage, word_forms
from topiccli.present.report import documents
from topiccli.present.report import page as page_module
from topiccli.present.report.privacy import Privacy

pytestmark = pytest.mark.xdist_group("report")  # One model and one browser serve them all.
COFFEE = ["コーヒー", "กาแฟ", "커피"]


@pytest.mark.slow
def test_only_columns_that_group_or_date_are_charted(report):
    data = data_of(report)
    assert [chart["name"] for chart in data["times"]] == ["year"]
    sizes = [(chart["name"], len(chart["values"])) for chart in data["groups"]]
    assert sizes == [("party", 3), (f"desk {MARKUP}", 8), ("author", 25)]
    assert data["uncharted"] == ["length"]  # It has four-digit numbers too, but they are no years.


def test_the_number_of_a_passage_is_not_offered(cli, sample, tmp_path):
    topiccli.train(sample / "en", "m", topics=2, iterations=3, chunk=15)
    assert cli("report", "m").code == 0
    data = data_of(tmp_path / "report.html")
    assert [chart["name"] for chart in data["groups"]] == ["folder"]
    assert cli("report", "m", "--by", "source").code == 0
    sources = data_of(tmp_path / "report.html")["groups"][0]
    assert set(sources["low"][0]) == {None}  # The passages of one file count once.
    corpus = data_of(tmp_path / "report.html")["corpus"]
    assert (corpus["sources"], corpus["areShort"]) == (84, True)


def test_ambiguous_dates_cost_their_chart_and_say_why(cli, tmp_path):
    rows = "".join(f"oil gas w{n % 5},{n % 12 + 1}/{n % 7 + 1}/2024\n" for n in range(48))
    (tmp_path / "t.csv").write_text(f"text,posted\n{rows}")
    topiccli.train("t.csv", "m", topics=2, iterations=3)
    code, _, err = cli("report", "m")
    assert code == 0 and "--date-order" in err
    assert data_of(tmp_path / "report.html")["times"] == []
    assert cli("report", "m", "--date-order", "mdy").code == 0
    assert data_of(tmp_path / "report.html")["times"][0]["values"][0] == "2024-01"


@pytest.mark.parametrize(
    ("date", "periods", "ends"),
    [
        ("19{n:02}", ["decade", "year"], ["1900s", "1990s"]),
        ("2024-03-0{d}T{h:02}:30:00Z", ["day", "hour", "week"], ["2024-03-01", "2024-03-04"]),
        ("202{d}-01-01 00:00:00", ["year"], ["2021", "2024"]),
    ],
)
def test_time_goes_by_the_fitting_period_and_its_neighbours(tmp_path, date, periods, ends):
    dates = [date.format(n=n, d=n % 4 + 1, h=n % 23) for n in range(100)]
    model = topiccli.TopicModel(topics=2, iterations=2, max_share=1.0, threads=1)
    model.fit([f"oil gas w{n % 5}" for n in range(101)], metadata={"sent": [*dates, ""]})
    model.report(tmp_path / "r.html")
    data = data_of(tmp_path / "r.html")
    assert [chart["period"] for chart in data["times"]] == periods
    assert [data["times"][0]["values"][at] for at in (0, -1)] == ends
    assert sum(data["times"][0]["documents"]) == 100
    assert None not in data["times"][0]["low"][0]


def test_shares_and_intervals_are_those_of_effects(model, report):
    loaded = topiccli.load(model)
    chart = data_of(report)["groups"][0]
    assert (chart["values"], chart["documents"][2]) == (["=Sky", "Rest", "Tiny"], 1)
    shares = [row["share"] for row in loaded.shares_by("party")]
    assert np.array(chart["shares"]).T.ravel() == pytest.approx(shares, abs=1e-4)
    found = loaded.effects("0 + party")
    for key in ("low", "high"):
        expected = np.array([row[key] for row in found], float)
        assert np.array(chart[key], float).ravel() == pytest.approx(expected, abs=1e-4, nan_ok=True)


@pytest.mark.slow
def test_every_document_is_there_and_counted_as_in_the_summary(model, report):
    loaded, data = topiccli.load(model), data_of(report)
    assert documents_of(report, "id") == list(loaded.model_.documents.ids())
    assert documents_of(report, "text")[1].endswith(NEEDLE.strip())
    summary = loaded.summary()
    lines = [*data["topics"], data["other"]]
    counts = np.bincount(documents_of(report, "main"), minlength=13).tolist()
    assert [row["documents"] for row in summary] == [line["documents"] for line in lines] == counts
    assert [row["quote_1"] for row in summary] == [line["quote"] for line in lines]
    for theta, shares in zip(loaded.theta, documents_of(report, "shares"), strict=True):
        assert set(shares[::2]) == {theta.argmax(), *np.flatnonzero(theta >= 0.1)}
        assert shares[1::2] == pytest.approx(1000 * theta[shares[::2]], abs=1)


@pytest.mark.slow
def test_a_document_with_no_words_keeps_its_group_and_period(tmp_path):
    texts = ["oil gas", "corn hay"] * 6 + ["!", "?"]
    days = [f"2024-0{n % 2 + 1}-{n + 13}" for n in range(14)]
    model = topiccli.TopicModel(topics=2, iterations=2, runs=1, max_share=1.0, threads=1)
    model.fit(texts, metadata={"day": days, "side": ["a", "b"] * 7}).report(tmp_path / "r.html")
    data = data_of(tmp_path / "r.html")
    names = [chart.get("period", chart["name"]) for chart in data["times"] + data["groups"]]
    places = dict(zip(names, documents_of(tmp_path / "r.html", "groups"), strict=True))
    assert places["side"] == places["month"] == [0, 1] * 7
    assert data["groups"][0]["documents"] == [6, 6]


@pytest.mark.slow
def test_documents_that_do_not_fit_are_sampled_fairly(talks, talks_report, monkeypatch):
    whole = np.array(documents_of(talks_report, "main"))
    room = sum(map(len, blocks_of(talks_report))) // 5
    monkeypatch.setattr(documents, "_LEAST_PILOT", 20)
    packed = documents.packed_documents(talks, [], Privacy(talks), room)
    assert 0.6 * room < sum(map(len, packed.blocks)) <= room
    part = len(packed.rows) / len(whole)
    assert part < 0.6 and len(set(packed.rows)) == len(packed.rows)
    for topic, size in enumerate(np.bincount(whole)):
        assert abs(np.count_nonzero(whole[packed.rows] == topic) - part * size) <= 1
    assert 0.4 < np.mean(packed.rows < len(whole) / 2) < 0.6


@pytest.mark.slow
def test_the_whole_page_keeps_to_its_size(talks, talks_report, tmp_path, monkeypatch):
    """Also if the words by group take more than was spared for them."""
    most = talks_report.stat().st_size - 5000
    monkeypatch.setattr(page_module, "_PAGE_BYTES", most)
    monkeypatch.setattr(page_module, "_SPARE_PART", 0.001)
    monkeypatch.setattr(page_module, "_LEAST_DOCUMENT_PART", 0.001)
    (tmp_path / "r.html").write_bytes(page_module.render(talks, "Talks", cluster="source").encode())
    assert 0.9 * most < (tmp_path / "r.html").stat().st_size < most
    assert data_of(tmp_path / "r.html")["corpus"]["held"] < len(talks.documents)


@pytest.mark.slow
def test_text_that_compresses_well_is_still_limited(talks, monkeypatch):
    monkeypatch.setattr(documents, "_MOST_CHARACTERS", 5000)
    assert 4000 < documents.packed_documents(talks, [], Privacy(talks), 10**6).characters <= 5000


@pytest.mark.slow
@pytest.mark.parametrize("column", ["office", "speaker"])
def test_words_by_group_are_those_of_the_command(cli, talks, talks_report, stars, column):
    data = data_of(talks_report)
    values = next(each["values"] for each in data["groups"] if each["name"] == column)
    words = next(each["words"] for each in data["wordings"] if each["name"] == column)[stars]
    shown = [(values[int(at)], word) for at, own in words.items() for word in own]
    arguments = ["--topic", stars, "--by", column, "--words", "--cluster", "source", "--top", 8]
    rows = csv.DictReader(cli("topics", talks.path, *arguments, "--format", "csv").out.splitlines())
    assert shown == [(row["group"], row["word"]) for row in rows]
    assert column == "speaker" or (OFFICE + "Health", "heavenly") in shown


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("İİ Oil, soil and oils.", ["Oil"]),
        ("The interest\nrate, the interest", ["interest\nrate", "interest"]),
        ("买oil的银行家", ["oil", "银行"]),
        ("c++ or c", ["c++"]),
        ("そのコーヒーを, ชอบกาแฟมาก, 커피를", ["コーヒー", "กาแฟ", "커피"]),
    ],
)
def test_whole_words_are_marked(text, marked):
    finder = Finder(["oil", "interest", "interest_rate", "银行", "家", "c++", *COFFEE], {})
    assert [text[start:stop] for start, stop, _ in finder.marks(text)] == marked


def test_a_stemmed_word_is_marked_in_every_form():
    model = topiccli.TopicModel(topics=1, iterations=1, stem="english", max_share=1.0)
    forms = word_forms(model.fit(["bank bank", "banks bank"]).model_.vectorizer, ["Banking"])
    assert Finder(["bank"], forms).marks("Banking") == [(0, 7, "bank")]


def test_the_passage_is_where_the_most_different_words_are():
    filler = "Nothing is said here. " * 40
    text = f"Oil oil oil oil. {filler}Then oil and gas rose. {filler}"
    weights = {"oil": 1.0, "gas": 0.5}
    start, stop = best_passage(text, Finder(weights, {}).marks(text), weights)
    assert text[start:stop].startswith("Then oil and gas rose.")
    assert stop - start <= 320


def test_the_page_says_how_a_model_was_edited(report, tmp_path):
    texts = [f"oil{n % 4} gas{n % 4} w{n % 5}" for n in range(40)]
    model = topiccli.TopicModel(topics=4, iterations=2, threads=1).fit(texts)
    model.edit(texts, merge=[1, 3]).edit(name={0: "<Oil>, gas"}).report(tmp_path / "r.html")
    told = ["merged topics 1, 3", "named topic 0 “<Oil>, gas”"]
    assert data_of(tmp_path / "r.html")["making"]["edits"] == told
    assert data_of(report)["making"]["edits"] == []


def test_a_model_of_counts_says_that_it_has_no_text(tmp_path):
    model = topiccli.TopicModel(topics=2, iterations=2, threads=1)
    model.fit(np.eye(4, dtype=int).repeat(3, 0), vocabulary=[*"abcd"]).report(tmp_path / "r.html")
    assert data_of(tmp_path / "r.html")["corpus"]["text"] == "counts"


def test_a_label_stays_text_in_the_terminal(cli, model, sample):
    assert LABEL in cli("evaluate", model, sample / "new").out


def test_the_report_does_not_depend_on_where_the_model_is(cli, sample, tmp_path):
    (tmp_path / "words.txt").write_text("olive oil\n")
    topiccli.train(sample / "en", "model", topics=3, iterations=5, user_words="words.txt")
    shutil.copytree("model", "elsewhere/model")
    here, there = (cli("report", path, "-o", "-").out for path in ("model", "elsewhere/model"))
    assert here == there and "tokens.user_words" in here and str(tmp_path) not in here


def test_a_name_that_is_no_web_page_is_refused(cli, model):
    code, _, err = cli("report", model, "-o", "report.pdf")
    assert code == 2 and ".html" in err
