"""What a store or model keeps of the text."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import topiccli
from tests.present.report.cases import content_of

SUBJECTS = ["The parcel came late", "Our invoice had an error", "That screen has a crack"]
SIGNATURE = "Write to desk@example.com or ring 202-555-0199 for the help desk."
QUICK = ["-k3", "--iterations=3", "--runs=1", "--max-share=1"]


@pytest.fixture
def survey(tmp_path):
    with (tmp_path / "survey.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "email", "note", "text"])
        for n in range(30):
            rare = "zq" + chr(97 + n % 26) * (2 + n // 26)
            name = "Mr. Darcy" if n else "Mr. Wickham"
            text = (
                f"{SUBJECTS[n % 3]} {rare}, as {name} said to u{n}@example.org"
                f" on 202-555-01{n:02}.\n{SIGNATURE}"
            )
            rows.writerow([n, f"p{n}@example.net", f"She asks us to ring 020 7946 00{n:02}", text])
    return "survey.csv"


def content(folder):
    return "".join(file.read_text("latin-1") for file in Path(folder).iterdir())


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--pretokenized", "--min-docs=31", "--user-words=w.txt"],
        ["--drop-boilerplate"],
        ["--chunk=50"],
    ],
)
def test_contact_details_in_text_are_masked(flags, survey, cli):
    Path("w.txt").write_text("parcel\ninvoice\nscreen\n")
    code, _, err = cli("train", survey, *QUICK, *flags, "-o", "m")
    assert code == 0 and "phone numbers masked" in err
    held = content("m")
    assert "said to [email] on [phone]" in held and "p7@example.net" in held
    assert not [
        part
        for part in ("example.org", "example.com", "example com", "-555-", "7946 00")
        if part in held
    ]


@pytest.mark.parametrize("detail", ["+44 20 7946 0958", "(202) 555 0143", "u7 [at] example.com"])
@pytest.mark.parametrize("chunk", [2, 5])
def test_a_contact_detail_is_masked_wherever_a_passage_ends(detail, chunk, cli):
    lines = [f"{'tea ' * n}{detail} rye {detail} fig" for n in range(6)]
    flags = ["--lines", f"--chunk={chunk}", "--max-share=1", "-o", "store"]
    assert cli("prepare", "-", *flags, stdin="\n".join(lines)).code == 0
    words = Path("store/excerpts.txt").read_text().replace("][", "] [").split()
    kept = [word for word in words if word not in ("[phone]", "[email]")]
    assert kept == [word for n in range(6) for word in [*["tea"] * n, "rye", "fig"]]


def test_dropped_names_are_masked(survey, cli):
    code, _, err = cli("train", survey, *QUICK, "--drop-names", "-o", "m")
    assert code == 0 and "people.txt lists dropped names" in err
    stored = Path("m/texts.jsonl").read_text() + Path("m/excerpts.txt").read_text()
    assert "[name] said" in stored and "Darcy" not in stored and "Wickham" not in stored


@pytest.mark.slow
@pytest.mark.parametrize("way", ["text", "store", "from", "update"])
def test_a_private_model_holds_no_passage_and_no_rare_word(way, survey, cli):
    words = ["--drop-names", "--drop-boilerplate", "--max-share=1"]
    private = ["-k3", "--iterations=3", "--set=input.excerpts=false", "-o", "m"]
    assert cli("prepare", survey, *words, "-o", "store").code == 0
    result = (
        cli("train", "store", *private)
        if way == "store"
        else cli("train", survey, *words, *private)
    )
    if way == "from":
        result = cli("train", "store", "--from", "m", "--seed=1", "-o", "m")
    if way == "update":
        result = cli("train", "-", "--update", "m", "-o", "m", stdin="The parcel came late zqnew")
    assert result.code == 0 and "no passage" in result.err
    held = content("m").lower()
    assert not [part for part in ("zq", "wickham", "came late", "help desk") if part in held]
    assert topiccli.load("m").model_.vectorizer.removed_counts()["min_docs"] >= 30


@pytest.mark.parametrize("chunk", [None, 2])
def test_a_private_model_leaves_out_columns_that_are_text_too(chunk):
    frame = {
        "text": [SUBJECTS[n % 3] for n in range(12)],
        "more": [f"And a second thing went wrong on day {n}" if n % 2 else "" for n in range(12)],
        "ward": [f"Ward {n // 4} for the care of the elderly" for n in range(12)],
        "sent": [f"Mon, {n + 1} Jan 2024 10:00:00 GMT" for n in range(12)],
    }
    settings = {"topics": 2, "iterations": 2, "runs": 1, "excerpts": False, "chunk": chunk}
    model = topiccli.TopicModel(**settings).fit(frame)
    assert model.columns[:4] == ["id", "tokens", "ward", "sent"]
    assert "second thing" not in str(list(model.documents()))


def test_an_old_model_is_masked_as_it_loads(cli):
    from topiccli.storage.manifest import describe_file

    model = shutil.copytree(Path(__file__).parents[1] / "formats/v2/lda", Path("m"))
    manifest = json.loads((model / "manifest.json").read_text())
    excerpts = (model / "excerpts.txt").read_text("utf-8").splitlines()
    excerpts[0] += " u@example.org 202-555-0143"
    (model / "excerpts.txt").write_bytes("\n".join([*excerpts, ""]).encode())
    entry = describe_file(model / "excerpts.txt")
    manifest["files"]["excerpts.txt"] = {"bytes": entry.bytes, "sha256": entry.sha256}
    (model / "manifest.json").write_text(json.dumps(manifest))

    assert next(topiccli.load("m").model_.documents.texts()).endswith("[email] [phone]")
    assert cli("report", "m", "-o", "page.html").code == 0
    assert cli("train", "-", "--update", "m", "-o", "next", stdin="moon soup").code == 0
    assert "example.org" not in content_of(Path("page.html")) + content("next")
