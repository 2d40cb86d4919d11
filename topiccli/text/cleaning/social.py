"""The marks of social media: retweets, mentions, cut-off links and hashtags."""

import regex

from topiccli.text.lazy import Lazy

HASHTAG = r"(?<![\w&/#]) \# (?=\w*?\p{L}) \w{1,140}+"
"""Weibo closes its hashtags with a second mark, and may start one in the middle of a sentence."""
CLOSED_HASHTAG = r"\# (?=\w*?\p{Han}) \w{1,40}+ \#"

_MENTION = r"(?<![a-zA-Z0-9_.]) [@＠] [\w-]{1,50}+ (?:\.[a-zA-Z]\w*+)*+ (?:@[\w.-]++)?"
_MARK = Lazy(
    rf"""(?:(?:\b(?i:rt|mt|via|cc|h/t)|回复|回覆) [ :]{{0,3}})? {_MENTION}
    | (?<![\w#]) RT (?!\w) | ^rt\b | 转发微博 | 轉發微博
    | (?<![\w/]) /?u/[\w-]++
    | (?<![\w./]) (?:pic\.(?:twitter|x)\.com|t\.co|t\.cn|bit\.ly|youtu\.be|goo\.gl) /[!-~]*+
    | (?<!\w) (?:https?(?::/?(?!/)|://(?!\S))?|htt?|h) (?:…|\.\.\.|(?<=[p:/]s?)\s*+$)""",
    regex.VERBOSE,
)
_CUT_WORD = Lazy(r"(?r)(?<![\w#/])#?[^\W\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,50}…\s*$")
_TWEET = 135


def without_marks(text: str) -> str:
    """Return a post without its marks. One that was cut short also loses its last half word."""
    was_cut = len(text) >= _TWEET or text.startswith("RT ")
    text = _MARK.sub(" ", text)
    return text[: cut.start()] if was_cut and (cut := _CUT_WORD.match(text)) else text
