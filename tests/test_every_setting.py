"""Every flag, key and keyword changes the result or is refused. A new one needs an entry here."""

import shutil
from pathlib import Path

import pytest
import typer

import topiccli
from topiccli.cli.app import make_app
from topiccli.config.settings import SECTION_OF, full_name

# By a parameter's or setting's name: a value, then the arguments beside which it matters.
CASES = {
    "lines": [True],
    "encoding": ["windows-1252"],
    "on_error": ["skip", "bad.txt"],
    "text_column": ["team"],
    "id_column": ["code"],
    "input_format": ["eml"],
    "columns": ["a,b,c,text"],
    "header_rows": [2],
    "metadata_id": ["year"],
    "include": ["*.csv"],
    "exclude": ["*.csv"],
    "metadata": ["meta.csv"],
    "chunk": [4],
    "excerpts": [False],
    "pretokenized": [True],
    "stopwords": ["none"],
    "extra_stopwords": ["moon"],
    "user_words": ["words.txt"],
    "pattern": ["[a-m]+"],
    "stem": ["en"],
    "phrases": [True],
    "language": ["de"],
    "lemmas": [True],
    "pos": ["verb"],
    "drop_names": [True],
    "social": [True],
    "drop_boilerplate": [True],
    "dedupe": [True],
    "min_docs": [8],
    "max_share": [0.2],
    "max_words": [6],
    "algorithm": ["plsa"],
    "topics": [3],
    "seed": [5],
    "alpha": [5],
    "beta": [5],
    "beta_file": ["beta.txt"],
    "fixed_priors": [True],
    "seed_words": ["{sky: moon}"],
    "iterations": [7],
    "runs": [1],
    "max_count": [1],
    "keep": ["elsewhere"],
    "tolerance": [1, "--algorithm=plsa", "--iterations=12"],
    "forgetting": [0.5],
    "batch_size": [5],
    "tau": [2],
    "kappa": [1],
    "min_documents": [999],
    "min_coherence": [1],
    "max_perplexity": [1],
    "max_drift": [0],
    "config": ["config.yaml"],
    "assignments": ["vocabulary.max_words=6"],
    "start_from": ["other"],
    "update": ["other"],
    "scheduler": ["no://address"],
    "counts": ["2,4"],
    "seeds": [2],
    "format": ["jsonl"],
    "output": ["elsewhere"],
    "top": [1],
    "explain": [True],
    "predict": [1],
    "similar": [1],
    "topic": [1],
    "relevance": [0],
    "word": ["moon"],
    "by": ["team"],
    "period": ["year", "--by=day", "--date-order=dmy"],
    "date_order": ["dmy"],
    "skipped": [True],
    "removed": [True],
    "title": ["Mine"],
    "min_similarity": [1],
    "against": ["other"],
    "merge": ["0,1"],
    "split": [1],
    "drop": [1],
    "drop_words": ["soup"],
    "name": ["1=Mine"],
    "wide": [True, "--format=csv"],
    "rank": ["frex"],
    "keep_columns": [True],
    "kind": ["cloud"],
    "formula": ["team + day"],
    "cluster": ["day"],
    "prevalence": ["team"],
}
SAME_RESULT = {"threads", "quiet", "force"}  # by design; their own tests show what they do
BASES = {
    "prepare": "text -o out",
    "train": "text -o out --set model.topics=2 --set training.iterations=3",
    "infer": "model text",
    "topics": "model",
    "evaluate": "model text",
    "sweep": "text -k 2,3 --seeds 1 --format csv --set training.iterations=3",
    "edit": "model text -o out --drop-words moon",
    "effects": "model --formula team",
    "plot": "model --topic 0 --top 5 -o out.svg",
    "report": "model -o out",
    "export": "model -o out",
    "compare": "model other",
    "verify": "model",
}
COMMANDS = typer.main.get_command(make_app()).commands
SUBJECTS = ["moon stars star comet café night", "soup salt onions onion pan heat", "goal team ball"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("settings")
    rows = [
        f"c{n},{'NS'[n % 2]} side,0{1 + n % 3}/0{4 + n % 2}/2024,"
        f"the usual {' '.join(SUBJECTS[n % 3].split()[n % 2 :])} {SUBJECTS[n % 2].split()[n % 5]}"
        + " interest rate" * (n % 6 == 0)
        + ". Sent by post" * (n % 5 == 0)
        + ". Mr. Ball spoke" * (n % 4 == 0)
        for n in range(40)
    ]
    (folder / "text").mkdir()
    for name, text in {
        "text/rows.csv": "\n".join(["code,team,day,text", *rows]),
        "text/note.txt": "Moon and\nsoup, café salt salt @team\nMr. Ball",
        "meta.csv": "id,year\nnote.txt,2020",
        "words.txt": "interest rate",
        "beta.txt": "moon 5",
        "config.yaml": "vocabulary: {max_words: 6}",
    }.items():
        (folder / name).write_text(text, "utf-8")
    (folder / "bad.txt").write_bytes(b"\xff moon")
    topiccli.train(folder / "text", folder / "model", topics=3, iterations=20)
    topiccli.train(folder / "text", folder / "other", topics=2, iterations=20, max_words=9)
    return folder


@pytest.fixture
def outcome(cli, files):
    """What a user gets of a command: its code, its output, and the files that hold results."""
    shutil.copytree(files, ".", dirs_exist_ok=True)
    known = {}

    def run(command, *arguments):
        if (command, arguments) not in known:
            base = BASES[command].split()
            for flag in {argument.partition("=")[0] for argument in arguments} - {"--set"}:
                for name in next((p.opts for p in COMMANDS[command].params if flag in p.opts), ()):
                    if name in base:
                        del base[base.index(name) : base.index(name) + 2]
            if command == "train":
                shutil.copytree("model", "out")  # something to drift from
            code, out, _ = cli(command, *base, *arguments)
            written = {}
            for path in filter(Path.exists, map(Path, ("out", "out.svg", "elsewhere"))):
                for file in path.iterdir() if path.is_dir() else [path]:
                    if file.name not in ("config.yaml", "manifest.json", "run.json"):
                        written[file] = file.read_bytes()
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            if command == "sweep" and out.startswith("topics,"):  # without its seconds
                out = [row.split(",")[:4] for row in out.splitlines()]
            known[command, arguments] = code, out, written
        return known[command, arguments]

    return run


def ignored(outcome, command, spellings):
    """Those of the (name, argument) that neither change the outcome nor exit 2."""
    assert outcome(command)[0] == 0
    for name, argument in spellings:
        beside = CASES[name][1:]
        if argument.startswith("--set"):  # A flag would beat it.
            assert not any(each.startswith(f"--{name}") for each in beside)
        changed = outcome(command, *beside, argument)
        if changed[0] != 2 and changed == outcome(command, *beside):
            yield name


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag(command, outcome):
    def spelled(option):
        flag, value = max(option.opts, key=len), CASES[option.name][0]
        return flag if value is True else f"{flag}={value}"

    options = [each for each in COMMANDS[command].params if each.param_type_name == "option"]
    spellings = [(each.name, spelled(each)) for each in options if each.name not in SAME_RESULT]
    # evaluate shows no ids, and edit knows its text by content, whatever rows repeat or are blank.
    quiet = {"evaluate": ["id_column"], "edit": ["id_column", "columns"]}.get(command, [])
    assert [*ignored(outcome, command, spellings)] == quiet


@pytest.mark.parametrize(
    "command",
    [name for name in COMMANDS if any("--set" in each.opts for each in COMMANDS[name].params)],
)
def test_every_key(command, outcome):
    flagged = {each.name for each in COMMANDS[command].params}  # These take the same road.
    keys = [key for key in SECTION_OF if key not in flagged]
    spellings = [(key, f"--set={full_name(key)}={CASES[key][0]}") for key in keys]
    # Seed words matter to a store only where a filter would remove them, and sweep keeps no text.
    quiet = {"prepare": ["seed_words"], "sweep": ["excerpts", "metadata"]}.get(command, [])
    assert [key for key in ignored(outcome, command, spellings) if key not in quiet] == []


@pytest.mark.parametrize("source", ["text", "store"])
def test_every_keyword_of_infer(source, outcome):
    def rows(*inputs, **settings):
        try:
            return [(*row[:-1], *row.theta) for row in topiccli.infer("model", inputs, **settings)]
        except topiccli.TopiccliError as error:
            return error

    topiccli.prepare("text", "store")
    assert len(rows(source)) == 41
    for key in SECTION_OF:
        value, *beside = CASES[key]
        inputs = [source, *(each for each in beside if source == "text" and each[0] != "-")]
        value = {"seed_words": {"sky": "moon"}, "topics": 99}.get(key, value)
        assert rows(*inputs, **{key: value}) != rows(*inputs), key
