"""Answers that say only that there is no answer, as `no comment` and `不知道` do."""

import re
from functools import cache

from topiccli.text.entries import Note
from topiccli.text.languages.spelling import normalized

NON_ANSWER = Note("a non-answer such as “no comment” was read as no text", is_routine=True)
_LONGEST = 64  # characters

# Each is written in lower case, with no apostrophes or marks.
_ENGLISH = r"""
    n\ ?a | nil | none | no | nope | nah | nada | idk | dk | dunno | unsure | unknown | skip | blank
  | (?:nothing | none) (?:\ (?:else|more|further|much|specific|in\ particular))?
    (?:\ (?:to\ (?:add|say|report|mention|note|suggest|comment(?:\ on)?)
        | (?:that\ )?(?:i\ can\ think\ of | (?:comes?|springs)\ to\ mind)))?
  | (?:have\ )?no\ (?:(?:further|other|more|additional)\ )?
    (?:comments?|answer|response|opinion|idea|clue|suggestions?|feedback|remarks?)
  | have\ nothing\ to\ (?:add|say)
  | not\ (?:(?:really\ |too\ )?sure | applicable | really | a\ thing | much
    | that\ i\ (?:can\ think|know)\ of)
  | (?:does\ not|doesnt)\ apply
  | (?:do\ not|dont)\ (?:really\ )?(?:know | have\ any(?:thing|\ (?:comments|suggestions))?)
  | (?:can\ ?not|cant)\ (?:say | comment | think\ of\ any(?:thing)?(?:\ else)?)
  | (?:prefer\ not\ to | (?:would\ )?rather\ not)\ (?:say|answer|comment)"""
_POLITE = r"""i | im | am | id | sorry | really | honestly | thanks | thank\ you | at\ all
  | absolutely | whatsoever | (?:as\ )?yet
  | at\ (?:the\ moment | present | this\ (?:time|point)) | for\ now | right\ now | so\ far"""
_CHINESE = r"""我?[暂暫]?[时時]?
    (?: [无無] | [没沒木]有 | [没沒]了 | 不(?:太)?(?:知道|清楚|了解|瞭解|[确確]定) | 不[适適]用
      | 不[好想][说說] | [说說]不[上好清] | [无無]可奉告 | 不予置[评評] | [无無][话話]可[说說]
      | (?:[无無]|[没沒]有?) (?:什[么麼]|啥|其[他它])?
        (?:意[见見]|建[议議]|[评評][论論价價]|想法|[补補]充|[好可要想][说說]的)? )
    [了啊呢吧哦]?"""
_OTHERS = r"""
    keine?(?:\ (?:angaben?|ahnung|meinung|anmerkung(?:en)?|kommentar))? | k\ ?a
  | nein | nichts | nix | (?:ich\ )?wei(?:ß|ss)\ (?:ich\ |es\ )?nicht
  | (?:je\ )?(?:ne\ )?sais\ pas | (?:sans|pas\ de|aucune?)\ (?:commentaires?|avis|opinion|idée)
  | rien(?:\ à\ (?:signaler|ajouter|dire))? | r\ ?a\ ?s | néant | aucune? | non | nsp
  | no\ (?:lo\ )?s[eé] | (?:sin|ning[uú]n)\ comentarios? | ningun[oa]
  | no\ aplica | ns\ nc | ni\ idea
  | n[aã]o(?:\ sei|\ se\ aplica)? | sem\ coment[aá]rios?
  | nenhuma? | nada\ a\ (?:declarar|acrescentar)
  | non\ (?:lo\ )?so | nessun\ commento | nessun[oa] | niente | nulla
  | geen(?:\ (?:idee|mening|commentaar|opmerkingen))? | (?:ik\ )?weet\ (?:ik\ |het\ )?niet
  | n\ ?v\ ?t | niets | niks | nee
  | нет(?:\ комментариев)? | не\ знаю | без\ комментариев | ничего | затрудняюсь\ ответить
  | yok | bilmiyorum | (?:yorum|fikrim)\ yok | لا\ (?:أعرف|اعرف|أعلم|اعلم|تعليق|يوجد|شيء)
  | 特?に?(?:なし|無し|ない|ありません)(?:です)? | (?:わ|分)か(?:らない|りません)
  | 없음 | 없다 | 없습니다 | 없어요 | 모름 | (?:잘\ )?모르겠(?:다|음|어요|습니다)
  | ไม่มี | ไม่ทราบ | ไม่รู้"""
_MARKS = re.compile(r"[\s.,;:!?/\\()\[\]*_\"~。、…–—-]+")


def is_non_answer(text: str) -> bool:
    """Return whether a whole text is a non-answer or several, or is only marks such as `-`."""
    if not 0 < len(text) <= _LONGEST:
        return False
    plain = _MARKS.sub(" ", normalized(text).replace("'", "")).strip()
    if not plain:
        return ":" not in text and ";" not in text  # `:(` says something.
    return _pattern().fullmatch(plain + " ") is not None


@cache
def _pattern() -> re.Pattern[str]:
    """Return the pattern of non-answers amid polite words."""
    phrases = f"{_ENGLISH}|{_OTHERS}|{_CHINESE}"
    polite = rf"(?:(?:{_POLITE}|[谢謝]{{2}})\ )*"
    return re.compile(rf"{polite}(?:(?:{phrases})\ {polite}){{1,3}}", re.VERBOSE)
