"""What the report holds."""

import shutil

import numpy as np
import pytest

import topiccli
from tests.present.report.cases import LABEL, MARKUP, data_of, listed
from topiccli.present.passages import Finder, best_passage, word_forms
from topiccli.present.report import evidence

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
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "cut from <b>84</b> sources" in page and "The documents are very short" in page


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
        ("19{n:02}", ["decade", "year"], ["1900s to 1910s", "1980s to 1990s"]),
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
    stretches = data["stretches"]["sent"]
    assert [stretches["values"][0], stretches["values"][-1]] == ends
    assert sum(data["times"][0]["documents"]) == sum(stretches["documents"]) == 100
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


def test_documents_are_those_of_the_command_with_copies_once(cli, model, report, sky):
    data, best = data_of(report), listed(cli, model, "--topic", 2)["topics"][0]["documents"]
    shown = {
        data["documents"][each["document"]]["id"]: each["share"]
        for each in data["topics"][2]["documents"]
    }
    for each in best:
        assert shown[each["id"]] == pytest.approx(each["share"], abs=1e-3)
    own = data["topics"][sky]["documents"]
    assert len({entry["excerpt"] for entry in own}) == len(own) == 20
    assert [entry["copies"] for entry in own if entry["copies"]] == [2]


def test_of_documents_wholly_on_a_topic_those_with_its_words_come_first():
    texts = dict(enumerate(["no word", "gas", "oil and gas", "oil, gas and coal"]))
    entries, weights = [(0, 1.0), (1, 0.999), (2, 0.996), (3, 0.9)], {"oil": 2, "gas": 1, "coal": 1}
    candidates = [evidence.Candidate(number, share, 0) for number, share in entries]
    found = evidence._telling_first(candidates, weights, texts)
    assert [each.number for each in found] == [2, 1, 0, 3]


def test_near_copies_count_as_copies():
    text = " ".join(f"w{n}" for n in range(60))
    texts = dict(enumerate([text, "another text", f"Update: {text.upper()}.", "", ""]))
    candidates = [evidence.Candidate(number, 0.5, copies=0) for number in texts]
    found = evidence._without_copies(candidates, evidence._near_originals(texts))
    assert {each.number: each.copies for each in found} == {0: 1, 1: 0, 3: 0, 4: 0}


def test_texts_are_cut_to_keep_the_page_small(cli, model, tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "_TEXT_BYTES", 1000)
    assert cli("report", model).code == 0
    documents = data_of(tmp_path / "report.html")["documents"]
    assert max(len(each["text"]) for each in documents if each["cut"]) == 500
    assert "up to 500 characters" in (tmp_path / "report.html").read_text()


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
    told = "merged topics 1, 3. Then they named topic 0 “&lt;Oil&gt;, gas”."
    assert told in (tmp_path / "r.html").read_text("utf-8")
    assert "edited after" not in report.read_text("utf-8")


def test_a_model_of_counts_says_that_it_has_no_text(tmp_path):
    model = topiccli.TopicModel(topics=2, iterations=2, threads=1)
    model.fit(np.eye(4, dtype=int).repeat(3, 0), vocabulary=[*"abcd"]).report(tmp_path / "r.html")
    assert "made from word counts" in (tmp_path / "r.html").read_text("utf-8")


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
