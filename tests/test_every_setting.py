"""Every flag, key and keyword changes the result, or is refused by name. A new one needs a case."""

import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import typer

import topiccli
from topiccli.cli.app import make_app
from topiccli.cli.flags import flag_of
from topiccli.config.loading import given_settings
from topiccli.config.settings import ABOUT, READING_KEYS, TEXT_KEYS, full_name
from topiccli.workflows import edit, sweep

pytestmark = pytest.mark.slow

# By name: a value, then the arguments beside which it matters.
SETTINGS = {
    "lines": [True],
    "encoding": ["windows-1252"],
    "on_error": ["skip", "bad.txt"],
    "text_column": ["team"],
    "id_column": ["code"],
    "input_format": ["csv", "bare"],
    "columns": ["a,b,c,text"],
    "header_rows": [2],
    "include": ["*.csv"],
    "exclude": ["*.txt"],
    "metadata": ["meta.csv"],
    "metadata_id": ["file", "--metadata=meta.csv"],
    "where": ["team=north side"],
    "chunk": [4],
    "excerpts": [False],
    "embeddings": ["vectors.npy"],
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
    "themes": [2, "--topics=4"],
    "seed": [5],
    "alpha": [5],
    "beta": [5],
    "beta_file": ["beta.txt"],
    "fixed_priors": [True],
    "seed_words": ["{sky: heat}", "--max-words=6"],
    "labels": ["team"],
    "codebook": ["codes.csv"],
    "max_count": [1],
    "prevalence": ["team"],
    "iterations": [7],
    "runs": [2],
    "tolerance": [1, "--algorithm=plsa", "--iterations=12"],
    "forgetting": [0.5, "--update=other", "--lines"],
    "new_topics": [0, "--from=narrow", "--lines"],
    "batch_size": [5, "--algorithm=lda-online"],
    "tau": [2, "--algorithm=lda-online", "--batch-size=5"],
    "kappa": [1, "--algorithm=lda-online", "--batch-size=5"],
    "min_documents": [999],
    "min_coherence": [1],
    "max_perplexity": [1],
    "max_drift": [0],
}
OPTIONS = {
    "keep": ["elsewhere"],
    "config": ["config.yaml"],
    "assignments": ["vocabulary.max_words=6"],
    "start_from": ["other"],
    "update": ["other", "--lines"],
    "counts": ["2,4"],
    "seeds": [2],
    "format": ["jsonl"],
    "export format": ["long"],
    "output": ["elsewhere"],
    "plot output": ["elsewhere.svg"],
    "top": [1],
    "explain": [True],
    "predict": [1],
    "similar": [1],
    "topic": [1],
    "relevance": [0],
    "word": ["moon"],
    "words": [True, "--topic=0", "--by=team"],
    "topics cluster": ["id", "--topic=0", "--by=team", "--words"],
    "search where": ["team=north side"],
    "by": ["team"],
    "report by": ["code"],
    "period": ["year", "--by=day", "--date-order=dmy"],
    "date_order": ["dmy", "--by=day"],
    "effects date_order": ["dmy", "--formula=day"],
    "report date_order": ["dmy"],
    "summary": [True],
    "themes": [True],
    "skipped": [True],
    "removed": [True],
    "title": ["Mine"],
    "locale": ["zh"],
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
    "formula": ["team + day", "--date-order=dmy"],
    "cluster": ["code"],
    "export formula": ["team", "--format=methods"],
    "export cluster": ["code", "--format=methods", "--formula=team"],
    "export date_order": ["dmy", "--format=methods", "--formula=day"],
    "plot cluster": ["code", "--formula=team"],
}
SAME_RESULT = {"threads", "quiet", "force", "scheduler"}  # Their own tests show what they do.
SAYS_NO = {"against", "min_documents", "min_coherence", "max_perplexity", "max_drift"}
BASES = {
    "prepare": "text -o out",
    "train": "text -o out -k 2 --iterations 3 --runs 1",
    "infer": "model text",
    "topics": "model",
    "search": "model moon",
    "evaluate": "model text",
    "sweep": "text -k 2,3 --seeds 1 --format csv --iterations 3 --runs 1",
    "edit": "model text -o out --drop-words moon",
    "effects": "model --formula team",
    "plot": "model --topic 0 -o out.svg",
    "report": "model -o out",
    "export": "model -o out",
    "compare": "model other",
    "alerts": "narrow text",
    "verify": "model",
}
COMMANDS = typer.main.get_command(make_app()).commands
SUBJECTS = ["moon stars star comet café night", "soup salt onions onion pan heat", "goal team ball"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("settings")
    endings = {6: " interest rate", 5: ". Sent by post", 4: ". Mr. Ball spoke"}
    rows = [
        f"c{n},{['north', 'south'][n % 2]} side,0{1 + n % 3}/0{4 + n % 2}/2024,"
        f"the usual {' '.join(SUBJECTS[n % 3].split()[n % 2 :])} {SUBJECTS[n % 2].split()[n % 5]}"
        + "".join(ending for period, ending in endings.items() if n % period == 0)
        for n in range(40)
    ]
    (folder / "text").mkdir()
    for name, text in {
        "text/rows.csv": "\n".join(["code,team,day,text", *rows]),
        "text/note.txt": "Moon and\nsoup, café salt salt @team\nMr. Ball",
        "meta.csv": "id,file,year\nnote.txt,rows.csv:1,2020",
        "bare": "text\nmoon soup\ngoal",
        "words.txt": "interest rate",
        "codes.csv": "code,example\nsky,moon\nfood,soup",
        "beta.txt": "moon 5",
        "config.yaml": "vocabulary: {max_words: 6}",
    }.items():
        (folder / name).write_text(text, "utf-8")
    np.save(folder / "vectors.npy", np.eye(3)[np.arange(41) % 3])
    (folder / "bad.txt").write_bytes(b"\xff moon")
    topiccli.train(folder / "text", folder / "model", topics=3, themes=2, iterations=20, runs=1)
    topiccli.train(folder / "text", folder / "other", topics=2, iterations=20, runs=1, max_words=9)
    old = [f"{word} apple pear plum fig" for word in ["kiwi", "lime", "date", "nut"]] * 50
    topiccli.TopicModel(topics=2, iterations=20, runs=1, max_share=1.0).fit(
        old + ["moon"] * 2
    ).save(folder / "narrow")
    return folder


class Outcome(NamedTuple):
    code: int
    out: object
    written: dict


def flag(name, value):
    if isinstance(value, bool):
        return name if value else f"--no-{name[2:]}"
    return f"{name}={value}"


def without_overridden(command, arguments):
    """The command's usual arguments, less those whose flags are given again."""
    base = BASES[command].split()
    given = {argument.partition("=")[0] for argument in arguments}
    for option in COMMANDS[command].params:
        for name in set(option.opts) & set(base) if given & set(option.opts) else ():
            del base[base.index(name) : base.index(name) + 2]
    return base


def take_outputs():
    written = {}
    for path in [*Path().glob("out*"), *Path().glob("elsewhere*")]:
        for file in path.iterdir() if path.is_dir() else [path]:
            if file.name not in ("config.yaml", "manifest.json", "run.json"):
                written[file] = file.read_bytes()
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return written


@pytest.fixture
def here(cli, files):
    shutil.copytree(files, ".", dirs_exist_ok=True)


@pytest.fixture
def fault(cli, here):
    """Run a command with and without an argument, and say what is wrong, if anything is."""
    known = {}

    def run(command, *arguments):
        if (command, arguments) not in known:
            if "--max-drift=0" in arguments:
                shutil.copytree("model", "out")  # something to drift from
            code, out, err = cli(command, *without_overridden(command, arguments), *arguments)
            if command == "sweep" and out.startswith("topics,"):  # without its seconds
                out = [row.split(",")[:4] for row in out.splitlines()]
            known[command, arguments] = Outcome(code, out, take_outputs()), err
        return known[command, arguments]

    def check(command, name, argument, beside):
        changed, said = run(command, *beside, argument)
        if changed.code != (3 if name in SAYS_NO or command == "alerts" else 0):
            return f"exit {changed.code}: {said}"
        return "no effect" if changed == run(command, *beside)[0] else None

    return check


def faults_of_settings(fault, command, keys):
    found = {}
    for key in keys:
        value, *beside = SETTINGS[key]
        found[key] = fault(command, key, flag(flag_of(key), value), beside)
    return {key: problem for key, problem in found.items() if problem}


def keys_of(command):
    return [key for key, about in ABOUT.items() if command in about.commands]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option(command, fault):
    found = {}
    for option in COMMANDS[command].params:
        name = option.name
        is_setting = name.removeprefix("no_") in keys_of(command)
        if option.param_type_name == "option" and name not in SAME_RESULT and not is_setting:
            value, *beside = OPTIONS.get(f"{command} {name}") or OPTIONS[name]
            found[name] = fault(command, name, flag(max(option.opts, key=len), value), beside)
    assert {name: problem for name, problem in found.items() if problem} == {}


def test_every_setting_of_a_store(fault):
    assert faults_of_settings(fault, "prepare", keys_of("prepare")) == {}


def test_every_setting_of_a_model(fault):
    keys = [key for key in ABOUT if key not in TEXT_KEYS]
    assert faults_of_settings(fault, "train", keys) == {}


def test_every_setting_for_new_text(fault):
    assert faults_of_settings(fault, "infer", [*READING_KEYS, "where"]) == {}
    # It shows no ids.
    assert faults_of_settings(fault, "evaluate", READING_KEYS) == {"id_column": "no effect"}


def test_train_reads_text_as_prepare_does(here):
    keys = ["lines", "id_column", "chunk", "stopwords", "stem", "dedupe", "max_words"]
    settings = {key: SETTINGS[key][0] for key in keys}
    store = topiccli.prepare("text", "store", **settings)
    model = topiccli.train("text", "out", topics=2, iterations=1, runs=1, **settings)
    assert (model.vocabulary, [*model.documents()]) == (store.vocabulary, [*store.documents()])


class Arrived(Exception):
    pass


@pytest.mark.parametrize(
    ("command", "module", "function"),
    [("sweep", sweep, "make_request"), ("edit", edit, "read_batches")],
)
def test_the_other_commands_pass_on_every_setting(
    command, module, function, cli, here, monkeypatch
):
    def stop(*arguments, **_):
        raise Arrived(*(each for each in arguments if isinstance(each, dict)))

    monkeypatch.setattr(module, function, stop)
    values = {key: SETTINGS[key][0] for key in keys_of(command)}
    flags = [flag(flag_of(key), value) for key, value in values.items()]
    with pytest.raises(Arrived) as arrived:
        cli(command, *without_overridden(command, flags), *flags)
    assert arrived.value.args[0].items() >= given_settings(None, values).items()


@pytest.mark.parametrize("command", ["prepare", "sweep"])
def test_a_key_of_another_command_is_refused(command, cli, here):
    for key in ABOUT.keys() - keys_of(command):
        assignment = f"--set={full_name(key)}={SETTINGS[key][0]}"
        code, _, said = cli(command, *BASES[command].split(), assignment)
        assert (code, full_name(key) in said) == (2, True), key


@pytest.mark.parametrize("source", ["text", "store"])
def test_infer_refuses_the_keywords_that_it_cannot_use(source, here):
    topiccli.prepare("text", "store")
    model = topiccli.load("model")
    assert len([*topiccli.infer(model, source)]) == 41
    for key in ABOUT.keys() - {"where"} - set(READING_KEYS if source == "text" else ()):
        value = 99 if key in ("topics", "themes") else SETTINGS[key][0]
        with pytest.raises(topiccli.TopiccliError, match=rf"(?<![-.\w]){key}\b"):
            list(topiccli.infer(model, source, **{key: value}))
