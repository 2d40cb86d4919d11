"""How a line of a WhatsApp chat starts, in verbose patterns that `recognition` uses too."""

_MARK = r"[\u200e\u200f\ufeff]*+"  # of writing direction
_DAY = rf"\d{{1,4}} {_MARK} [-/.年]\ ? \d\d? {_MARK} [-/.月]\ ? \d{{1,4}}"
_MINUTE = r"\d\d? (?:[:.]|\ ?h\ ?) \d\d"
_WORDS = r"[^\d\n\[\]:–-]"  # as in `, `, ` à `, ` klo `, ` 下午`, ` p. m.` or ` in the morning`
_ANDROID = rf"{_DAY} {_WORDS}{{1,12}} {_MINUTE} {_WORDS}{{0,20}} (?<=\s)[-–]\ "
_IPHONE = rf"\[ {_MARK} {_DAY} {_WORDS}{{1,12}} {_MINUTE} (?:[:.]\d\d)? {_WORDS}{{0,20}} \]\ "
_COPIED = rf"\[ {_WORDS}{{0,4}} {_MINUTE} {_WORDS}{{1,12}} {_DAY} \]\ "  # from the app's window
_OLDER = rf"{_DAY} ,?\  {_MINUTE} :\d\d (?:\s[AP]M)? :\ "  # an iPhone's, before 2018

STAMP = rf"{_MARK} (?:{_ANDROID}|{_IPHONE}|{_COPIED}|{_OLDER})"
"""The date and time before a message."""
_LOG_LEVEL = r"[^:\n]{0,80} \b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b"
CHAT = rf"{STAMP} (?!{_LOG_LEVEL}) .*? \n {STAMP} (?!{_LOG_LEVEL}) [^:\n]{{1,80}}:\ "
"""The start of a chat: a stamp, and later another with a sender. A log has levels instead."""
