"""How a message of a chat starts, in verbose patterns that `recognition` uses too."""

_MARK = r"[\u200e\u200f\ufeff]*+"  # of writing direction
_DAY = rf"\d{{1,4}} {_MARK} [-/.年]\ ? \d\d? {_MARK} [-/.月]\ ? \d{{1,4}}"
_MINUTE = r"\d\d? (?:[:.]|\ ?h\ ?) \d\d"
_WORDS = r"[^\d\n\[\]:–-]"  # as in `, `, ` à `, ` klo `, ` 下午`, ` p. m.` or ` in the morning`
_ANDROID = rf"{_DAY} {_WORDS}{{1,12}} {_MINUTE} {_WORDS}{{0,20}} (?<=\s)[-–]\ "
_IPHONE = rf"\[ {_MARK} {_DAY} {_WORDS}{{1,12}} {_MINUTE} (?:[:.]\d\d)? {_WORDS}{{0,20}} \]\ "
_COPIED = rf"\[ {_WORDS}{{0,4}} {_MINUTE} {_WORDS}{{1,12}} {_DAY} \]\ "  # from the app's window
_OLDER = rf"{_DAY} ,?\  {_MINUTE} :\d\d (?:\s[AP]M)? :\ "  # an iPhone's, before 2018

STAMP = rf"{_MARK} (?:{_ANDROID}|{_IPHONE}|{_COPIED}|{_OLDER})"
"""The date and time before a message of WhatsApp."""
_LOG_LEVEL = r"[^:\n]{0,80} \b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b"
WHATSAPP = rf"{STAMP} (?!{_LOG_LEVEL}) .*? \n {STAMP} (?!{_LOG_LEVEL}) [^:\n]{{1,80}}:\ "
"""The start of a chat: a stamp, and later another with a sender. A log has levels instead."""

LINE_TIME = r"(?:[上下]午|午[前後]|오[전후]|[AP]M)?\ ? \d\d?[:.]\d\d (?:[ \u202f]?[AaPp][Mm])? \t"
LINE = rf"(?:\[LINE\]|Chat\ history\ ) .*? \n {LINE_TIME}"
"""LINE's heading, and a message."""

QQ_STAMP = r"\d{4}[-/]\d\d?[-/]\d\d?\  (?:[上下]午\ ?)? \d\d?:\d\d:\d\d (?:\ [AP]M\b)? (?:\ |$)"
_QQ_HEAD = rf"{QQ_STAMP} [^\n]{{0,80}} (?:\(\d{{5,11}}\)|<[^\s<>@]++@[^\s<>]++>) \n"
QQ = rf"""(?:=++\n)? 消息记录[（(]此消息记录为文本格式 .*? \n {QQ_STAMP}
    | \s*+ {_QQ_HEAD} (?: (?!{QQ_STAMP}) [^\n]++\n )++ \n++ {_QQ_HEAD}"""
"""QQ's own heading, or else two messages whose senders have a number or an address."""
