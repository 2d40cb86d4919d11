import csv
import io
from pathlib import Path

import pytest

import topiccli

SUBJECTS = "moon star comet orbit planet", "soup salt onion pan butter"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Twenty speeches of five passages. The Reds give one to the sky, and the Blues four."""
    folder = tmp_path_factory.mktemp("effects")
    rows = ["id,party,colour,speaker,age,text"]
    for n in range(20):
        party, sky = ("Blue", 4) if n % 2 else ("Red", 1)
        text = " ".join(f"{SUBJECTS[part >= sky + (n < 4)]} " * 8 for part in range(5))
        rows.append(f"s{n},{party},{party.upper()},p{n % 10},{30 + n % 7 if n else 'NA'},{text}")
    (folder / "speeches.csv").write_text("\n".join(rows))
    topiccli.train(folder / "speeches.csv", folder / "model", topics=2, chunk=40, max_share=1)
    return folder / "model"


def test_programs_get_every_term_and_python_the_same(cli, model):
    code, out, err = cli("effects", model, "--formula", "party", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert out.startswith("topic,label,term,estimate,std_error,low,high,p_value,q_value\n")
    assert [row["term"] for row in rows] == ["Intercept", "party[T.Red]"] * 2
    assert sorted(float(row["estimate"]) for row in rows[1::2]) == pytest.approx([-0.6, 0.6], 0.01)
    assert code == 0 and "10 clusters by speaker. 'party' is set against Blue." in err
    assert "'party' goes with 'speaker', so each 'speaker' counts as one case" in err
    records = topiccli.load(model).effects("party")
    assert [{key: str(value) for key, value in row.items()} for row in records] == rows


def test_people_get_points_and_missing_values_are_counted(cli, model):
    _, out, err = cli("effects", model, "--formula", "party + age", "--cluster", "speaker")
    assert "party: Red against Blue. Clear for 2 of 2 topics." in out
    assert "points lower" in out and "95 documents in 10 clusters by speaker" in out
    assert "Left out 5 of 100 documents: 'age' is missing for 5" in err
    assert "Only 10 clusters of 'speaker'" in err


@pytest.mark.slow
def test_the_unit_is_found_and_named_in_every_command_unless_it_is_given(cli, model):
    for command in (["plot", "--by=party", "-o=f.svg"], ["report"], ["effects", "--formula=party"]):
        assert "goes with 'speaker'" in cli(command[0], model, *command[1:]).err
        code, out, err = cli(command[0], model, *command[1:], "--cluster=id")
        assert code == 0 and "goes with" not in err
    assert "equal. 100 documents.\n" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --formula"),
        (["--formula=party + colour"], "'colour[T.RED]' follows from 'party[T.Red]'"),
        (["--formula=age", "--cluster=party"], "Too few clusters of 'party'"),
        (["--formula=speaker", "--cluster=speaker"], "each effect rests on a single one"),
        (["--formula=party", "--cluster=town"], "no column 'town'"),
    ],
)
def test_refusals(arguments, message, cli, model):
    code, _, err = cli("effects", model, *arguments)
    assert code == 2 and message in " ".join(err.split())


@pytest.fixture(scope="module")
def small_model():
    metadata = {
        "side": ["a", "b"] * 20,
        "year": range(1980, 2020),
        "region": ["EU", "NA", "Asia", "ASIA", "Asia"] * 8,
    }
    texts = [f"{SUBJECTS[0]} " * (n % 3) + SUBJECTS[1] for n in range(40)]
    return topiccli.TopicModel(2, max_share=1, iterations=5).fit(texts, metadata=metadata)


def estimates(model, formula):
    return [row["estimate"] for row in model.effects(formula)]


def test_no_effect_is_given_at_the_year_0(small_model, caplog):
    assert estimates(small_model, "side * year") == estimates(small_model, "side * center(year)")
    assert caplog.text.count("at the mean of 'year'") == 1
    for formula in ("side + year", "0 + side:year"):  # Centring would change the second model.
        small_model.effects(formula)
    assert caplog.text.count("at the mean of 'year'") == 1


def test_a_column_has_the_same_groups_in_effects_and_in_shares(small_model, cli):
    small_model.save("m")
    table = cli("topics", "m", "--by", "region", "--topic", 0, "--format", "csv").out
    assert [row["group"] for row in csv.DictReader(io.StringIO(table))] == ["Asia", "EU", "NA"]
    terms = [row["term"] for row in small_model.effects("0 + region") if row["topic"] == 0]
    assert terms == ["region[Asia]", "region[EU]", "region[NA]"]


@pytest.mark.parametrize(("formula", "terms"), [("side:region", 6), ("(side + region):year", 5)])
def test_interactions_without_their_main_effects(small_model, formula, terms):
    assert len(estimates(small_model, formula)) == 2 * terms


def test_short_documents_get_a_warning(caplog):
    model = topiccli.TopicModel(2, max_share=1, iterations=10)
    model.fit([*SUBJECTS] * 10, metadata={"side": ["a", "a", "b", "b"] * 5}).effects("side")
    assert "The median document has 5 tokens" in caplog.text


def test_a_model_of_format_1():
    model = topiccli.load(Path(__file__).parent.parent / "formats/v1/lda")
    found = model.effects(model.columns[2], cluster="id")
    assert all(row["low"] < row["estimate"] < row["high"] for row in found)
