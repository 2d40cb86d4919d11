"""Figures: what is drawn, read from the figure itself, and the files."""

import re
import shutil
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text

import topiccli
from tests.handmade import topics_of, write_model
from topiccli.analysis.effects.clusters import clusters_of
from topiccli.analysis.effects.shares import shares_with_intervals
from topiccli.present.figures import canvas, fonts
from topiccli.present.figures.words import packed

NAME = r"Oil at $5 or $\frac"
TOPICS = topics_of({"said": 30, "oil": 20, "gas": 10}, {"said": 25, "corn": 15}, labels=[NAME, ""])
SHARES = [0.2 + 0.5 * (n % 3 > 0) + 0.01 * (n % 7) for n in range(48)]
DOCUMENTS = [
    (f"d{n}", 200, [share, 1 - share], "Whig" if n % 3 else "Democratic-Republican", 2000 + n // 12)
    for n, share in enumerate(SHARES)
]


@pytest.fixture
def model(tmp_path):
    return topiccli.load(write_model(tmp_path / "m", TOPICS, DOCUMENTS, ["party", "year"]).path)


@pytest.fixture
def draw(cli, model, monkeypatch):
    """The figure of a command line and its texts. A missing glyph or a failed layout fails it."""
    figures, save = [], canvas.Canvas.save
    monkeypatch.setattr(canvas.Canvas, "save", lambda *a: figures.append(a[0].figure) or save(*a))
    monkeypatch.setattr(canvas, "_DPI", 100)

    def call(*arguments):
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            result = cli("plot", "m", *arguments, "-o", "f.png")
        assert result.code == 0, result.err
        return figures[-1], "\n".join(text.get_text() for text in figures[-1].findobj(Text))

    return call


def test_bars_are_the_probabilities_of_a_named_topics_words(draw):
    figure, text = draw("--topic=0", "--top=2", "--title=Mine")
    (panel,) = figure.axes
    assert [bar.get_width() for bar in panel.patches] == pytest.approx([1 / 2, 1 / 3], abs=1e-3)
    assert [label.get_text() for label in panel.get_yticklabels()] == ["said", "oil"]
    assert all(each in text for each in (f"0: {NAME}", "Probability of the word", "Mine"))


def test_a_cloud_has_words_that_do_not_touch(draw):
    (panel,) = draw("--kind=cloud", "--topic=0")[0].axes
    assert [word.get_text() for word in panel.texts] == ["said", "oil", "gas"]
    boxes = [word.get_window_extent() for word in panel.texts]
    assert boxes[0].height > boxes[2].height
    halves = np.random.default_rng(0).uniform(2, 30, (40, 2))
    centres = packed(halves)
    for a, b in combinations(range(40), 2):
        assert (abs(centres[a] - centres[b]) >= halves[a] + halves[b]).any()


def test_shares_by_group_have_their_intervals(draw, model):
    figure, text = draw("--by=party", "--topic=0")
    codes = model.model_.documents.column("party").groups.codes
    found = shares_with_intervals(model.model_, codes, 2, clusters_of(model.model_))
    table = [row["share"] for row in model.shares_by("party") if row["topic"] == 0]
    assert figure.axes[0].lines[0].get_xdata() == pytest.approx(table, abs=1e-6)
    ends = np.array(figure.axes[0].collections[0].get_segments())[:, :, 0]
    assert pytest.approx(np.stack([found.low[:, 0], found.high[:, 0]])) == ends.T
    assert "95% intervals" in text and "Democratic-Republican" in text


def test_dates_run_along_the_axis_and_groups_get_colours(draw):
    figure, text = draw("--by=party", "--by=year", "--topic=0")
    whigs = figure.axes[0].lines[3]
    assert whigs.get_ydata() == pytest.approx([0.73] * 4, abs=0.02)
    assert (whigs.get_color(), figure.legends[0].texts[1].get_text()) == ("#D55E00", "Whig")
    assert "2003" in text


def test_thin_and_missing_periods_look_so(cli, draw, tmp_path):
    months = [f"2023-{month:02}" for month in (1, 2, 3, 10, 11) for _ in range(8)]
    shares = [0.1 + 0.002 * n for n in range(40)] + [0.9, 0.9]
    pairs = enumerate(zip(shares, [*months, "2023-12", "2023-12"], strict=True))
    documents = [(f"d{n}", 200, [share, 1 - share], month) for n, (share, month) in pairs]
    shutil.rmtree("m")
    write_model(tmp_path / "m", TOPICS, documents, ["sent"])
    figure, text = draw("--by=sent", "--period=month", "--topic=0")
    (panel,) = figure.axes
    (solid,) = [line for line in panel.lines if line.get_linestyle() == "-"]
    assert np.isnan(solid.get_ydata()).tolist() == [0, 0, 0, 1, 0, 0, 1]
    assert len(panel.collections[0].get_paths()) == 2  # the band, on each side of the gap
    hollow = [line.get_ydata() for line in panel.lines if line.get_markerfacecolor() == "white"]
    assert np.concatenate(hollow).tolist() == [panel.get_ylim()[1]] and panel.get_ylim()[1] < 0.5
    caption = " ".join(text.split())
    assert all(each in caption for each in ("fewer than 3 cases", "no documents", "lies above"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", ["", "--kind=shares", "--by=日期", "--formula=店+poly(日期,2)"]
)
def test_a_chinese_figure_has_no_english(draw, tmp_path, arguments):
    if not any("石" in fonts._characters(path) for path in fonts._installed()):
        pytest.skip("no Chinese font is installed")
    topics = topics_of({"石油": 30, "价格": 20}, {"玉米": 25, "价格": 15})
    documents = [
        (*row[:3], "东西"[n % 2] if n else "", f"{2020 + n // 24}-{n % 12 + 1:02}")
        for n, row in enumerate(DOCUMENTS)
    ]
    shutil.rmtree("m")
    write_model(tmp_path / "m", topics, documents, ["店", "日期"])
    text = draw("--locale=zh", *arguments.split())[1]
    assert "石油" in text and not re.findall("[A-Za-z]{2,}", text)


@pytest.mark.slow
@pytest.mark.parametrize("arguments", ["--kind=shares", "--formula=side"])
def test_a_figure_of_many_topics_fits_a_slide_and_says_what_it_shows(draw, tmp_path, arguments):
    topics = topics_of(*({f"w{n}": 9, "said": 1} for n in range(60)))
    shares = np.random.default_rng(0).dirichlet(np.ones(60), 20)
    documents = [(f"d{n}", 200, own, "ab"[n % 2]) for n, own in enumerate(shares)]
    shutil.rmtree("m")
    write_model(tmp_path / "m", topics, documents, ["side"])
    figure, text = draw(arguments)
    rows = len(figure.axes[0].get_yticks())
    assert figure.get_figheight() < 1.5 * 7.5
    assert re.search(rf"the {rows} (largest )?of 60 topics", " ".join(text.split()))


def test_effects_are_those_of_the_table(draw, model):
    figure, text = draw("--formula=party")
    rows = [row for row in model.effects("party") if "Whig" in row["term"]]
    ends = np.array(figure.axes[0].collections[0].get_segments())[:, :, 0] / 100
    assert ends == pytest.approx(np.array([[row["low"], row["high"]] for row in rows]), abs=1e-4)
    assert "percentage points" in text


@pytest.mark.slow
@pytest.mark.parametrize("topics", [[], ["--topic=0"]])
@pytest.mark.parametrize("formula", ["bs(year, df=3)", "party + poly(year, 2)"])
def test_a_curve_is_drawn_with_its_course(draw, formula, topics):
    assert "no clear change" in draw("--formula", formula, *topics)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("end", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_python_and_the_command_write_the_same_bytes(cli, model, end, start):
    assert cli("plot", "m", "--kind=shares", "-o", f"a.{end}").code == 0
    model.plot(f"b.{end}", "shares")
    assert Path(f"a.{end}").read_bytes() == Path(f"b.{end}").read_bytes()
    assert Path(f"a.{end}").read_bytes().startswith(start)


def test_arabic_is_never_drawn_by_a_matplotlib_that_cannot_shape_it(cli, draw, monkeypatch):
    Path("m/names.txt").write_text("0: نفط\n", "utf-8")
    assert "نفط" in draw("--topic=0")[1]
    monkeypatch.setattr(fonts.matplotlib, "__version_info__", (3, 10, 0))
    code, _, err = cli("plot", "m", "-o", "none.png")
    assert code == 2 and "3.11" in err and not Path("none.png").exists()


def test_chinese_is_drawn_or_a_font_is_named(cli, draw, monkeypatch):
    Path("m/names.txt").write_text("0: 石油价格\n", "utf-8")
    with monkeypatch.context() as bare:
        bare.setattr(fonts, "_installed", list)
        code, _, err = cli("plot", "m", "-o", "none.png")
    assert code == 2 and "fonts-noto-cjk" in err and not Path("none.png").exists()
    if not any("石" in fonts._characters(path) for path in fonts._installed()):
        pytest.skip("no Chinese font is installed")
    assert "石油价格" in draw("--topic=0")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o f.jpg", ".png, .svg or .pdf"),
        ("--topic 2", "topic 2"),
        ("--kind cloud --by party", "--by does not go with --kind cloud"),
        ("--period year", "--period needs --by"),
        ("--by colour", "party"),
        ("--kind effects", "--formula"),
    ],
)
def test_what_cannot_be_drawn_is_refused(cli, model, arguments, message):
    output = [] if "-o " in arguments else ["-o", "f.png"]
    code, _, err = cli("plot", "m", *output, *arguments.split())
    assert code == 2 and message in err and not Path("f.png").exists()
