"""Learning which words are people's names, from how the whole corpus uses each."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from topiccli.text.languages.segmenters import PERSON
from topiccli.text.languages.spelling import cased, lowered, normalized
from topiccli.text.lazy import Lazy
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.wordlists import own_list

_TOKEN = Lazy(r"(?:O'(?=\p{Lu}))?[\p{L}\p{M}]++|\n[ \r]?\n|\S")
_ABBREVIATION = Lazy(
    r"\.(?<=\b(?:\p{Lu}|Mrs?|Ms|Dra?|Sra?|Prof|Rev|Sen|Rep|Gen|Gov|Col|Capt|Lt|Mme|MM|Sig)\.)"
)
_PATRONYMIC = Lazy("(?:ович|евич|овн|евн)(?:[аеуы]|ем|ой)?$")
_OFFICE = Lazy("(?:präsident|minister|kommissar|direktor|sekretär|vorsitzende)[a-z]{0,2}$")
_BEGINNINGS = frozenset(".!?:;\"'“‘«»„([—–-_*")
_MOSTLY = 0.75


@cache
def _cues(name: str) -> frozenset[str]:
    return frozenset(own_list(f"names/{name}"))


def find_names(texts: Iterable[str], tokenizer: Tokenizer) -> frozenset[str]:
    """Each in lower case, or with a capital if the word is a name only where it has one."""
    evidence = _Evidence(tokenizer)
    for text in texts:
        evidence.add(cased(text, tokenizer.language))
    return frozenset(name for name in evidence.names() if name not in tokenizer.user_words)


class _Evidence:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._language = tokenizer, tokenizer.language
        self._forms: Counter[str] = Counter()  # every token as it is written
        self._tagged: Counter[tuple[str, bool]] = Counter()  # by a segmenter, as a person or not
        # The uses of a word with a capital: in all, within a sentence, and by what they suggest.
        self._capital, self._inner = Counter[str](), Counter[str]()
        self._person, self._perhaps, self._thing = Counter[str](), Counter[str](), Counter[str]()

    def add(self, text: str) -> None:
        if not text.isascii():
            words = self._tokenizer.analyzer.words(text)
            self._tagged.update((word.form, word.tag == PERSON) for word in words)
        tokens = [".", ".", *_TOKEN.findall(_ABBREVIATION.sub(" ", text)), ".", "."]
        self._forms.update(tokens)
        last, expected, run = 0, 0, list[str]()  # `expected` counts the names that may yet follow
        for at in (at for at, token in enumerate(tokens) if token[0].isupper()):
            if at != last + 1 and not (at == last + 2 and tokens[at - 1] in _cues("particles")):
                expected, run = 0, []
            last, expected = at, self._see(tokens, at, expected, run)

    def _see(self, tokens: list[str], at: int, expected: int, run: list[str]) -> int:
        before, token, after = tokens[at - 1 : at + 2]
        word = lowered(token, self._language)
        if len(word) == 1:
            return 2 if word == "m" and self._language == "fr" else expected * (word != "i")
        self._capital[word] += 1
        is_inner = before not in _BEGINNINGS and before[0] != "\n"
        self._inner[word] += is_inner
        if word in _cues("honorifics"):
            self._person[word] += after[0].isupper()
            return 2
        if word in _cues("offices") or _OFFICE.search(word):
            return 2
        if word in _cues("things"):
            self._thing.update(run * 2)  # as in Victoria Street
            run.clear()
            return 0
        if word in self._tokenizer.stop_words or word in _cues("dates") or token.isupper():
            return 0
        run.append(word)
        speaks = after in _cues("verbs") or (
            (before in _cues("verbs") or before == "said") and tokens[at - 2] in _BEGINNINGS | {","}
            and not after[0].isalpha()
        )  # fmt: skip
        if expected or speaks or _PATRONYMIC.search(word):
            self._person[word] += 1
        elif before.lower() in _cues("places") or before.lower() in _cues("things"):
            self._thing[word] += 1
            return 0
        elif word in _cues("given"):
            (self._person if is_inner or after[0].isupper() else self._perhaps)[word] += 1
        return 1 if word in _cues("given") else max(0, expected - 1)

    def names(self) -> Iterable[str]:
        tagged = self._tagged
        yield from (form for form, _ in tagged if tagged[form, True] > tagged[form, False])
        found = [word for word in self._capital if self._is_name(word)]
        families = [
            family
            for word in found
            for family in (f"{word}s", f"{word}es")
            if len(word) > 3 and self._forms[family] < self._inner[family] <= self._capital[word]
        ]
        for word in found + families:
            is_always = self._inner[word] >= _MOSTLY * (self._inner[word] + self._forms[word])
            if is_always or normalized(word.capitalize(), self._language) != word:
                yield word
            else:
                yield word.capitalize()

    def _is_name(self, word: str) -> bool:
        capital, lower, person = self._capital[word], self._forms[word], self._person[word]
        if word in _cues("honorifics"):
            return person > capital / 2
        if lower > self._inner[word]:  # mostly a common word, which a headline may capitalize
            return person >= max(2, self._inner[word] / 3)
        person += self._perhaps[word]
        return person >= max(1, capital / 10, self._thing[word] / 2)
