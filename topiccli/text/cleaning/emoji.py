"""What chats and microblogs write into a post: codes for emoji, and the labels of their buttons."""

import regex

from topiccli.text.lazy import Lazy

_CODE = r":(?=[\d_+-]{0,9}[A-Za-z]|[+-]1:|100:)[A-Za-z0-9_+-]{1,60}+:"
_CODES = Lazy(
    rf"""<a?:\w{{1,40}}+:\d++> | <t:\d++(?::\w)?>                   # Discord's emoji and times
    | <[@\#!][!&]?[\w^]{{1,40}}+(?:\|[^<>\n]{{0,80}}+)?>            # a mention, in Slack too
    | <(?:https?|mailto):[^<>|\s]{{1,2000}}+\|                      # a link, before its label
    | (?<![A-Za-z0-9:])(?:{_CODE}){{1,50}}+ | (?<!:)(?:{_CODE}){{1,50}}+(?![A-Za-z0-9:])
    | !\[(?:gif|img)\]\([^()\s]{{1,200}}+\)                         # Reddit's pictures
    | \[(?: (?=\w{{0,7}}\p{{Han}})\w{{1,8}}+(?:_\w{{1,12}}+)? | \w{{1,8}}?_\p{{Han}}\w{{0,11}}+
          | (?i:(?:tv_)?doge|facepalm|smile|grin|sob|lol|chuckle|thumbsup|rose) )\](?!\()""",
    regex.VERBOSE,
)
_WEIBO = Lazy(
    r"""\[[A-Za-z_]{2,12}+\](?!\()
    | (?:(?<![A-Za-z])O)?[网網][页頁](?:链接|鏈接|連結)
    | (?:收起|展[开開])(?:全文[cd]?|[cd])(?![A-Za-z]) | (?:\.\.\.|…|\s)(?:全文|收起)\s*+$
    | (?:(?<![A-Za-z])L|(?<!\S))[\w-]{1,30}?的(?:微博|秒拍)视频
    | (?<!\w)(?:查看(?:图片|动图)|分享(?:图片|视频)|图片评论|评论配图)(?!\w)""",
    regex.VERBOSE,
)
_HAN = Lazy(r"\p{Han}")


def without_codes(text: str) -> str:
    """Return a post without `:smile:`, `[捂脸]`, `<@U01>`, `网页链接` and their like."""
    if ":" in text or "[" in text or "<" in text:
        text = _CODES.sub(" ", text)
    return _WEIBO.sub(" ", text) if not text.isascii() and _HAN.search(text) else text
