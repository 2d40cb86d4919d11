"""Telling whether the first cell of a table's only column is its header or a document.

A header that is read as a document adds a word or two, but a document that is read as a header is
lost. So a cell is a header only on evidence.
"""

import re

_NOUNS = frozenset(
    """abstract answer body caption comment complaint content data description detail doc document
    feedback headline input line message msg narrative note opinion paragraph passage post prompt
    query question quote reason remark reply response review sentence subject suggestion summary
    text title transcript tweet txt utterance value verbatim
    anmerkung anmerkungen antwort antworten bemerkung bemerkungen beschreibung bewertung frage
    freitext inhalt kommentar kommentare nachricht rückmeldung texte titel
    avis commentaire contenu remarque réponse titre
    comentario contenido descripción mensaje opinión respuesta texto título
    comentário conteúdo resposta commenti commento recensione risposta risposte testo
    antwoord opmerking opmerkingen reactie tekst cevap metin yorum yorumlar
    комментарий комментарии ответ отзыв отзывы сообщение текст
    تعليق التعليق نص النص ข้อความ ความคิดเห็น
    内容 內容 反馈 回答 备注 建议 意见 意見 摘要 文本 标题 標題 正文 留言 答案 评价 評價 评论 評論
    コメント テキスト レビュー 感想 本文 自由記述 내용 댓글 리뷰 본문 응답 의견 텍스트""".split()  # noqa: SIM905
)
"""What people call a column of text, in the languages that have a stop list."""
_QUALIFIERS = frozenset(
    """additional and any app article clean cleaned client column course customer employee ended
    final free full further general guest issue movie of open or original other our patient product
    raw respondent staff student survey the ticket user visitor written your
    客户 用户 顾客 商品""".split()  # noqa: SIM905
)
"""Words that go with those in a header. `No comment` and `Slow response` are answers."""
_WORD = re.compile(r"[\u4e00-\u9fff]{2}|[^\s\d_()/&:：*-]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_VARIABLE = re.compile(  # as a program or a survey tool names one
    r"""[^\W\d_]+(?:_[^\W_]+)+ | [A-Za-z]{1,2}\d{1,3}[a-z]?
    | (?i:col|column|field|var|unnamed:)\ ?\d+ | [0x.]""",
    re.VERBOSE,
)
_NUMBERING = re.compile(r"(?i:q|question |frage )\d{1,3}[a-z]?\b[.:) -]*")
_QUESTION = re.compile(r"(?:\d{1,3}[.)、] ?)?[^.!。！]+[?？؟](?:.{0,80}[.)）*?？])?")
_REQUEST = re.compile(
    r"(?:\d{1,3}[.)] ?)?(?:Please,? )?(?:tell us|let us know|(?:describe|explain|share|give|"
    r"provide|list|leave|add|enter|write) (?:\w+ ){0,2}(?:you|your|any)\b)"
    r"|请您|请(?:描述|填写|留下)|[^.!?]+[:：]\Z",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"(?i)\b(?:i|my|me|ich|meine?[mnrs]?|je|mon|mi|я)\b|我(?!们|們)")
_CHINESE_NOT_TO_READER = re.compile(r"(?=.*[\u4e00-\u9fff])(?:[^您你请請ぁ-ん]+|.{50,})")
_SHORT_NAME = re.compile(r"[^\W\d_]{2,20}(?: [^\W\d_]{2,20})?")
_SHORT_ANSWER = re.compile(
    r"(?i)\b(?:no|not|none|nothing|yes|ok|okay|too|very|good|great|fine|bad|poor|thanks)\b|[好不没无]"
)
_LONGEST = 200
_ENOUGH_ROWS = 10
_FEW = 0.1
"""A header stands out: at most this share of the cells below it have its form."""


def is_label(cell: str) -> bool:
    """Return whether a cell is a usual name for a column of text, such as `Customer feedback`."""
    if len(cell) > _LONGEST:
        return False
    if cell in _NOUNS:
        return True
    words = _WORD.findall(_CAMEL_HUMP.sub(" ", cell).lower())
    others = [word for word in words if word not in _QUALIFIERS]
    return bool(others) and all(
        word in _NOUNS or word.removesuffix("s") in _NOUNS for word in others
    )


def is_header(first: str, below: list[str]) -> bool:
    """Return whether `first` names the column of the cells `below` it."""
    if is_label(first):
        return True
    if len(first) > _LONGEST:
        return False
    for has_form in (_VARIABLE.fullmatch, _NUMBERING.match):
        if has_form(first):
            return sum(bool(has_form(cell)) for cell in below) <= _FEW * len(below)
    if _is_asking(first):
        if _FIRST_PERSON.search(first) or _CHINESE_NOT_TO_READER.fullmatch(first):
            return False
        asking = sum(_is_asking(cell[:_LONGEST]) for cell in below)
        return asking <= _FEW * len(below)
    # A word or two above nothing but long texts
    is_name = _SHORT_NAME.fullmatch(first) and not _SHORT_ANSWER.search(first)
    shortest = max(20, 2 * len(first))
    return bool(is_name) and len(below) >= _ENOUGH_ROWS and min(map(len, below)) >= shortest


def _is_asking(cell: str) -> bool:
    """Return whether a cell is a question or a request, as a survey puts one."""
    return bool(_QUESTION.fullmatch(cell) or _REQUEST.match(cell))
