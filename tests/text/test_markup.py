"""Markup, codes and speakers are no words, and what only looks like them keeps its words."""

import pytest
import regex

from topiccli.text.cleaning.emoji import without_codes
from topiccli.text.cleaning.markup import without_markup
from topiccli.text.cleaning.speakers import without_speakers
from topiccli.text.entries import Document
from topiccli.text.passages import as_read
from topiccli.text.tokenizer import Tokenizer


def words(text):
    return " ".join(regex.findall(r"\p{L}[\w&]*", text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<jats:sec><jats:p>Tea <jats:italic>in situ</jats:italic></jats:p>", "Tea in situ"),
        ("<jats:title>Abstract</jats:title><jats:p>Tea", "Tea"),
        ("&lt;jats:p&gt;Tea&lt;/jats:p&gt;&lt;p&gt;cake&lt;/p&gt;", "Tea cake"),
        ("<sec id='s1'><title>Aim</title>CO<sub>2</sub><break/>rose</sec>", "Aim CO2 rose"),
        ('Tea <mml:math display="inline"><mml:mi>sin</mml:mi></mml:math> cake', "Tea cake"),
        ("<tex-math><![CDATA[\\documentclass{minimal}]]></tex-math>Tea<!-- draft -->", "Tea"),
        ("<ns4:p>Tea</ns4:p><SCRIPT>alert()</script>", "Tea"),
        (r"A \textit{naive} bound $\mathcal{O}(n\log n)$ holds", "A naive bound holds"),
        (r"As $\tau \rightarrow \infty$, 50% of $NP$ cases end", "As of NP cases end"),
        (r"Tea \(\frac{ab}{cd}\) or \[ \sum_i xy \] cake $$ab^2$$", "Tea or cake"),
        (r"na\"ive caf\'e Erd\H{o}s Stra{\ss}e gar\c con Mart\'\i n", None),
        (r"{\em Tea} and {B}ayes \citep[see][]{lee2020}, \textbf{M}ulti", "Tea and Bayes Multi"),
        (r"MoS$_2$ and H$_{2}$O", "MoS2 and H2O"),
        (r"with $x_{ij}$ fixed", "with fixed"),
        (r"$5 buys \emph{green} tea, and $10 cake", "buys green tea and cake"),
        (r"R\&D \href{https://example.com}{site}\footnote{Tea}", "R&D site Tea"),
        (r"width \alpha \ldots done", "width done"),
        ("ℹ️info 1️⃣first Ⓜ️metro", "info first metro"),
        ("茶 馆 今 天 开 门 ， 欢 迎 光 临 。", "茶馆今天开门 欢迎光临"),
    ],
)
def test_markup_is_no_word(text, expected):
    assert words(without_markup(text)) == (expected or "naïve café Erdős Straße garçon Martín")


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 or $10, not US$20 and 30$.",
        "if a < b and c > d, or a <b and c> d, then List<String> and/or <IBM> </3",
        r"Open C:\times\new\alpha and \\server\beta, or D:\$Recycle\old$",
        r"echo $my_var$other $_GET[$key] and match \d{3}\w+ or \p{L}",
        r"I don\'t know, \"it is\" l\'eau qu\'il \n\nNext",
        "我 也 很 想 去 图书馆 看 书",
        "Mail <ann@example.com> or see <https://example.com/>",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert without_markup(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tea :slightly_smiling_face: cake:+1::skin-tone-2: :wave::tada:yes", "tea cake yes"),
        ("<:partyblob:1234> <a:spin:56> <@!78> <@&9> <#10> <t:1700000000:R> tea", "tea"),
        ("<!here> <#C01|general> <@U02|ann> <https://example.com|green tea>", "green tea"),
        ("地铁[捂脸][doge][笑cry][good][热词系列_知识增加]火锅", "地铁 火锅"),
        ("地铁 O网页链接 火锅 收起d", "地铁 火锅"),
        ("地铁 L小明的微博视频 火锅...展开全文c", "地铁 火锅"),
        ("把伞收起，展开调查，点这个链接", "把伞收起 展开调查 点这个链接"),
        ("[Serious] he [the mayor] said: std::map::find, a:bb:c", None),
    ],
)
def test_codes_in_posts(text, expected):
    assert words(without_codes(text)) == (expected or words(text))


TURNS = [("Ann Lee", "Tea?"), ("Bo Ray (he/him)", "Cake."), ("Ann Lee", "Jam?"), ("Bo Ray", "No.")]


@pytest.mark.parametrize(
    "layout",
    [
        "\n{name}   0:1{n}\n{said}\n",
        "{name}   0:1{n}{said}\r\n",
        "[{name}] 10:00:1{n}\n{said}\n",
        "{name} (00:1{n}):\n{said}\n",
        "{name}(00:00:1{n}): {said}\n",
        "**{name}** 0:1{n}\n{said}\n",
        "[00:1{n}] {name}: {said}\n",
        "10:00:1{n} From {name} to Everyone:\n\t{said}\n",
        "0:0:{n}.0 --> 0:0:{n}.90\n{name}\n{said}\n",
        "00:00:1{n} {name}\n{said}\n",
        "{name}: {said}\n\n",
    ],
)
def test_speakers_are_no_words(layout):
    turns = enumerate(TURNS * 2)
    text = "".join(layout.format(n=n, name=name, said=said) for n, (name, said) in turns)
    assert words(without_speakers(text)) == "Tea Cake Jam No Tea Cake Jam No"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Call-Meeting Recording\nMay 4, 2023, 9:00AM\n2m 4s\nAnn Lee started transcription\n"
            "Ann Lee   0:03\nTea [inaudible 0:04] cake\nAnn Lee stopped transcription",
            "Tea cake",
        ),
        ("Speaker 1  0:02\nTea\nSpeaker 1  1:10\ncake\nSpeaker 1  2:05\njam", "Tea cake jam"),
        ("张三：喝茶吗？\n李四：好\n张三：蛋糕呢\n李四：不要", "喝茶吗 好 蛋糕呢 不要"),
        ("Attendees\nAnn, Bo\nTranscript\nAnn: Tea?\nBo: No\nAnn: Jam\nBo: Yes", "Tea No Jam Yes"),
    ],
)
def test_transcripts_lose_their_headings_and_notices(text, expected):
    assert words(without_speakers(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "John 3:16\nlove\nJohn 3:17\nworld\nActs 4:1\npeople",
        "Welcome 9:00\nCoffee Break 10:30\nLunch 12:00\nPanel 13:00\nCoffee Break 15:00",
        "10:00:01 INFO: up\n10:00:02 ERROR: down\n10:00:03 INFO: up\n10:00:04 ERROR: why?",
        "Symptoms: cough\nTreatment: rest\nSymptoms: fever\nTreatment: water",
        "From: Ann\nSubject: tea?\nFrom: Bo\nSubject: cake",
        "Files: src\nLicence: free\n if you ask\nFiles: docs\nLicence: closed",
    ],
)
def test_what_only_looks_like_a_transcript_stays(text):
    assert without_speakers(text) == text


def tokens(tokenizer, text):
    (document,) = as_read(Document("a", text, {}), tokenizer, None)
    pieces = tokenizer.spaced(document.text).split()
    return " ".join(word for piece in pieces for word in tokenizer.words(piece) if word)


@pytest.mark.parametrize(
    ("text", "expected", "without_the_rule"),
    [
        ("<jats:p>tea</jats:p>", "tea", "jats tea jats"),
        (r"tea $\alpha$ :smile:", "tea", "tea alpha smile"),
        ("ℹ️info", "info", "iinfo"),
        ("图 书 馆 开 放", "图书馆 开放", "图 书 馆 开 放"),
        ("Ann: tea?\nBo: no\n" * 2, "tea no tea no", "ann tea bo no ann tea bo no"),
    ],
)
def test_only_a_model_with_the_rule_drops_markup(text, expected, without_the_rule):
    assert tokens(Tokenizer(social=True), text) == expected
    assert tokens(Tokenizer(social=True, rules=frozenset()), text) == without_the_rule


def test_no_passage_is_left_with_half_an_element():
    document = Document("a", "<sec>green tea and cake</sec>", {})
    passages = as_read(document, Tokenizer(), 2)
    assert [each.text.split() for each in passages] == [["green", "tea"], ["and", "cake"]]
