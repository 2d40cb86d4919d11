"""Cutting runs of Han characters into words. The libraries load when the first run is met."""

from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import resources
from itertools import accumulate, pairwise
from typing import Any

import regex

from topiccli.text.languages.segmenters import PERSON, Word
from topiccli.text.lazy import Lazy

HAN_RUN = Lazy(r"(\p{Han}{1,10000})")
_WRAP = Lazy(r"(?<=\p{Han})[ \t]*+\r?\n[ \t]*+(?=\p{Han})")
_DATE = Lazy(r"年(?<=\d ?年)(?= ?\d)|月(?<=\d ?月) ?\d\d? ?[日号號]")
_LONE_UNIT = Lazy(r"[年月日号號点點分秒](?<=\d {1,3}.|[个個] 月)(?:(?<=月)份)?(?!\S)")
_TAGS = {
    **dict.fromkeys(("n", "vn", "an", "j", "s", "x"), "noun"),
    **{"v": "verb", "a": "adj", "z": "adj", "b": "adj", "d": "adv", "ad": "adv", "zg": ""},
}
# The dictionary tags many common words as names, such as 安静 and 幼儿园, so a name must also start
# with a surname or be spelled in the characters that transcribe foreign names.
_SURNAMES = "王李张刘陈杨赵吴孙徐朱郭胡罗郑梁宋韩邓曹曾彭萧蔡潘袁董余苏吕魏蒋杜沈姚卢崔谭廖贾冯鲁"
_ALSO_WORDS = (
    "黄周马高林何谢唐许程叶田丁任姜钟陆汪范金石夏韦方白邹孟熊秦邱江尹薛段雷侯龙史陶黎贺顾毛郝钱"
    "严武戴莫孔汤温易毕"
)
_FOREIGN = (
    "阿埃艾爱安奥巴贝比彼伯勃布达戴丹德得迪蒂丁顿多恩尔菲费芬夫弗福格根哈海赫华霍基加杰金卡凯柯"
    "科克肯库拉莱兰劳勒雷里丽利莉林琳卢鲁伦罗洛玛马迈麦曼梅蒙米姆穆娜纳尼妮诺帕佩皮普奇乔琼瑞萨"
    "塞瑟森莎思斯丝苏索塔泰坦汤特托瓦威维韦温沃乌西希夏谢逊雅亚耶伊约泽詹兹波坡翰"
)
_PERSON = Lazy(
    f"""(?!陈[旧设列述年]|胡[同说子须乱闹]|杜[绝撰鹃]|张[力扬贴开望罗口嘴]|王[子朝国牌后室者]
    |余[额地下味]|苏[打醒州]|鲁莽|罗[列马盘嗦]|曾[经孙]|孙[子女]|萧[条瑟]|郑[重州]|沈阳
    |徐[州徐]|杨[柳树梅]|李子|韩[国剧式]|谢谢|宋[词朝代])
    (?:[{_SURNAMES}]..?|(?P<unsure>[{_ALSO_WORDS}]..)|[{_FOREIGN}]{{3,}})
    (?<![路街市县镇村界庄园])""",
    regex.VERBOSE,
)


def unwrapped(text: str) -> str:
    """Return the text without single line breaks: Chinese is wrapped even inside a word."""
    return _WRAP.sub("", text) if "\n" in text else text


def without_dates(text: str) -> str:
    """Return the text without the units of whole dates, which jieba may join to the next word."""
    return _DATE.sub(";", text)


def without_lone_units(segmented_text: str) -> str:
    """Return the text without the units of time after numbers. Elsewhere `月` is the moon."""
    return _LONE_UNIT.sub(";", segmented_text)


def segmented(text: str, user_words: frozenset[str]) -> str:
    """Return the text with a space on each side of every Chinese word."""
    stretches = HAN_RUN.split(text)
    # One call for a thousand runs is much quicker than one for each.
    for start in range(1, len(stretches), 2000):
        runs = slice(start, start + 2000, 2)
        stretches[runs] = _cut("\n".join(stretches[runs]), user_words).split("\n")
    return " ".join(stretches)


def tagged(run: str, user_words: frozenset[str]) -> Iterator[Word]:
    """Yield the words of a run of Han characters, with their parts of speech."""
    start = 0
    for word, tag in _segmenter(user_words).tag(simplified(run)):
        form = run[start : start + len(word)]
        start += len(word)
        is_person = tag.startswith("nr") and _is_person(word)
        part = _TAGS.get(tag, _TAGS.get(tag[:1], ""))
        yield Word(form=form, lemma=form, tag=PERSON if is_person else part)


def _is_person(word: str) -> bool:
    """Return whether a word that the dictionary tags as a name has the form of one."""
    found = _PERSON.fullmatch(word)
    if not found or not found["unsure"]:
        return bool(found)
    # 黄金周 starts with a surname, but is made of common words.
    return not _is_common_word(word[:2]) and not _is_common_word(word[1:])


def _is_common_word(text: str) -> bool:
    (_, tag), *more = _segmenter(frozenset()).tag(text)
    return not more and not tag.startswith("nr")


def _cut(text: str, user_words: frozenset[str]) -> str:
    """Return the words with spaces between. Traditional text is cut where its Simplified is."""
    twin = simplified(text)
    words = _segmenter(user_words).cut(twin)
    if twin != text:
        ends = accumulate(map(len, words), initial=0)
        words = [text[start:stop] for start, stop in pairwise(ends)]
    return " ".join(words)


def simplified(text: str) -> str:
    """Return the text in Simplified characters, each in the place of its own."""
    twin: str = _converter().convert(text)
    return twin if len(twin) == len(text) else text


def each_simplified(words: list[str]) -> list[str]:
    """Return the words, with those that have Han characters in Simplified ones."""
    if "".join(words).isascii():
        return words
    places = [at for at, word in enumerate(words) if not word.isascii() and HAN_RUN.search(word)]
    if not places:
        return words
    words = words.copy()
    twins = simplified("\n".join(words[at] for at in places)).split("\n")
    for at, twin in zip(places, twins, strict=True):
        words[at] = twin
    return words


def is_traditional(key: str, word: str) -> bool:
    """Return whether a word is a spelling of its key in Traditional characters."""
    return bool(key) and key != word and not word.isascii() and HAN_RUN.search(word) is not None


@cache
def _converter() -> Any:
    import opencc

    # Given a bare name, OpenCC prefers a file in the current folder. Its Python twin does not.
    own = resources.files("opencc") / "clib/share/opencc/t2s.json"
    return opencc.OpenCC(str(own) if own.is_file() else "t2s")


@lru_cache(maxsize=2)
def _segmenter(user_words: frozenset[str]) -> Any:
    import rjieba

    if not user_words:
        return rjieba
    segmenter = rjieba.Jieba()
    for word in sorted(user_words, key=lambda word: (len(word), word)):
        segmenter.add_word(simplified(word), None, None)
    return segmenter
