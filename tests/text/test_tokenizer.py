import subprocess
import sys

import pytest

from topiccli.config.settings import TokenSettings
from topiccli.errors import InputError
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.tokens import tokenize
from topiccli.text.wordlists import stop_words, user_words


def words(text, **settings):
    lists = {key: frozenset(value) for key, value in settings.items() if key.endswith("_words")}
    tokens = tokenize([text], Tokenizer(**settings | lists))
    return [tokens.keys[word] for word in tokens.sequence if tokens.keys[word]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RE\u0301SUME\u0301 ﬁsh ＡＩ", "résumé fish ai"),
        ("Maße Masse İstanbul", "maße masse istanbul"),
        ("co\u00adop\u200derate Apple™", "cooperate apple"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        (
            "Japan’s far-reaching O'Neill l'homme doesn't",
            "japan far reaching o'neill homme doesn't",
        ),
        ("(U.S.-Japan) AT&T's _mp3_ interest_rate", "u.s japan at&t mp3 interest_rate"),
        ("1,200.50 4th 1990s 3/4 -7% 4G 1.5bn ٣٤", "4g"),
        ('one<br /><a href="x">two</a> \x1b[32mred <Acme>', "one two red acme"),
        ("see https://a.org/b?c=dd, www.b.com/xx or jo.e@mail.example.org.", "see or"),
        ("J. Smith б x 猫", "smith 猫"),
        ("&lt;Acme&gt; isn&#39;t", "acme isn't"),
        ("fine " + "x" * 201, "fine"),
        ("nul\0byte", "nul byte"),
        ("我们用ＡＩ分析smartphone销量", "我们 用 ai 分析 smartphone 销量"),
        ("臺灣經濟發展", "台湾 经济 发展"),
        ("详见http://a.cn/page银行", "详见 银行"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_wrapped_chinese_is_unwrapped_unless_pretokenized():
    assert words("中央银\n  行降息") == words("中央银行降息") != words("中央银\n\n行降息")
    assert words("中央银\n行", pretokenized=True) == ["中央银", "行"]


def test_pretokenized_changes_nothing_but_drops_stop_words():
    found = words("The C++ x 3.5 Été,", pretokenized=True, stop_words={"the"})
    assert found == ["C++", "x", "3.5", "Été,"]


def test_user_words_stay_whole(tmp_path):
    path = tmp_path / "words.txt"
    saved = "\ufeffA股\r\nC++\r\nmachine learning\r\n云原生 2000 n\r\nart\r\nWindows 10\r\nR\r\n"
    path.write_bytes(saved.encode())
    listed = user_words(TokenSettings(user_words=str(path)))
    text = "A股云原生平台用C++, Machine\n learning smartphone art R windows 10 www.x.org/art"
    assert words(text, user_words=listed, stop_words={"r", "用"}) == [
        *("a股", "云原生", "平台", "c++", "machine learning"),
        *("smartphone", "art", "r", "windows 10"),
    ]
    assert words("云原生") != ["云原生"]


def test_the_longest_user_word_that_ends_a_word_wins():
    listed = {"new york", "new york times"}
    assert words("New York Times new york timeshare", user_words=listed) == [
        *("new york times", "new york", "timeshare")
    ]


def test_a_pattern_replaces_the_word_rule():
    found = words("#Tag a 42 e-mail C++", pattern=r"#?[A-Z0-9-]+", user_words={"c++"})
    assert found == ["#tag", "a", "42", "e-mail", "c++"]


def test_stems_spare_user_words():
    found = words("running rates_rises news runs", stem="English", user_words={"runs"})
    assert found == ["run", "rate_rise", "news", "runs"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"pattern": "("}, "not a regular expression"),
        ({"pattern": "a", "pretokenized": True}, "no effect with pretokenized"),
        ({"stem": "klingon"}, "english"),
    ],
)
def test_impossible_settings(settings, cause):
    with pytest.raises(InputError, match=cause):
        Tokenizer(**settings).check()


def test_entities_that_were_escaped_twice():
    assert words("tea &amp;amp; cake &amp;gt; r&amp;d") == ["tea", "cake", "r&d"]


def test_a_file_adds_to_the_default_and_a_language_replaces_it(tmp_path):
    path = tmp_path / "stops.txt"
    path.write_bytes("\ufeff# birds to drop\r\nHeron, Ibis\r\ndoesn’t\r\n".encode())
    assert {"heron", "the", "的", "我們"} <= stop_words(TokenSettings(stopwords=(str(path),)))
    assert stop_words(TokenSettings(stopwords=("none", str(path)))) == {"heron", "ibis", "doesn't"}
    german = stop_words(TokenSettings(stopwords=("DE",), extra_stopwords=("Haus",)))
    assert {"und", "haus"} <= german
    assert "the" not in german
    with pytest.raises(InputError, match="no such list"):
        stop_words(TokenSettings(stopwords=("qq",)))


@pytest.mark.slow
def test_english_text_loads_no_heavy_library(tmp_path):
    script = (
        "import sys, topiccli; open('a.txt', 'wb').write('café tea'.encode());"
        "topiccli.prepare('a.txt', 's', min_docs=1, max_share=1);"
        "print({'rjieba', 'opencc', 'scipy', 'numba'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == "set()\n"


def test_a_pattern_makes_no_words_of_links():
    text = "see https://a.org/x or me@b.org, #tag"
    assert words(text, pattern=r"#?\w+") == ["see", "or", "#tag"]
