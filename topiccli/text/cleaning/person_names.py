"""Learning which words are people's names, from how the whole corpus uses each.

The cues are the lists in `text/names/`: honorifics and offices stand before a name, verbs of speech
beside one, and `places` (such as `in`) and `things` (such as `Street`) speak against one.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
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
_SENTENCE_STARTS = frozenset(".!?:;\"'“‘«»„([—–-_*")
_CLAUSE_STARTS = _SENTENCE_STARTS | {","}
_NAMES_AFTER_TITLE = 2
_MOSTLY = 0.75


@cache
def _cues(name: str) -> frozenset[str]:
    return frozenset(own_list(f"names/{name}"))


def find_names(texts: Iterable[str], tokenizer: Tokenizer) -> frozenset[str]:
    """Return the names in lower case; with a capital, one that is a name only where it has that."""
    evidence = _NameEvidence(tokenizer)
    for text in texts:
        evidence.add(cased(text, tokenizer.language))
    return frozenset(name for name in evidence.names() if name not in tokenizer.user_words)


class _NameEvidence:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._language = tokenizer.language
        self._as_written: Counter[str] = Counter()  # every token
        self._tagged: Counter[tuple[str, bool]] = Counter()  # by a segmenter, as a person or not
        # The uses of each word with a capital: all, those within a sentence, and by their cues.
        self._capitalized: Counter[str] = Counter()
        self._mid_sentence: Counter[str] = Counter()
        self._as_person: Counter[str] = Counter()
        self._as_given_name: Counter[str] = Counter()  # alone, at the start of a sentence
        self._as_thing: Counter[str] = Counter()

    def add(self, text: str) -> None:
        """Count the cues in one text."""
        if not text.isascii():
            words = self._tokenizer.analyzer.words(text)
            self._tagged.update((word.form, word.tag == PERSON) for word in words)
        tokens = [".", ".", *_TOKEN.findall(_ABBREVIATION.sub(" ", text)), ".", "."]
        self._as_written.update(tokens)
        run: list[str] = []  # the capitalized words just before, which may be one name
        expected = 0  # the names that may yet follow a title or a given name
        last = 0
        for at in (at for at, token in enumerate(tokens) if token[0].isupper()):
            goes_on = at == last + 1 or (at == last + 2 and tokens[at - 1] in _cues("particles"))
            if not goes_on:
                run.clear()
                expected = 0
            expected = self._count_use(tokens, at, expected, run)
            last = at

    def _count_use(self, tokens: list[str], at: int, expected: int, run: list[str]) -> int:
        """Count the capitalized token at `at`, and return how many names are expected after it."""
        before, token, after = tokens[at - 1 : at + 2]
        word = lowered(token, self._language)
        if len(word) == 1:  # an initial, the pronoun I, or M. for monsieur
            if word == "m" and self._language == "fr":
                return _NAMES_AFTER_TITLE
            return 0 if word == "i" else expected
        self._capitalized[word] += 1
        is_mid_sentence = before not in _SENTENCE_STARTS and before[0] != "\n"
        if is_mid_sentence:
            self._mid_sentence[word] += 1
        if word in _cues("honorifics"):
            if after[0].isupper():
                self._as_person[word] += 1
            return _NAMES_AFTER_TITLE
        if word in _cues("offices") or _OFFICE.search(word):
            return _NAMES_AFTER_TITLE
        if word in _cues("things"):  # `Victoria Street` counts twice against Victoria.
            self._as_thing.update(run * 2)
            run.clear()
            return 0
        if word in self._tokenizer.stop_words or word in _cues("dates") or token.isupper():
            return 0
        run.append(word)
        is_given = word in _cues("given")
        if expected or _speaks(tokens, at) or _PATRONYMIC.search(word):
            self._as_person[word] += 1
        elif before.lower() in _cues("places") or before.lower() in _cues("things"):
            self._as_thing[word] += 1
            return 0
        elif is_given and (is_mid_sentence or after[0].isupper()):
            self._as_person[word] += 1
        elif is_given:
            self._as_given_name[word] += 1
        return 1 if is_given else max(0, expected - 1)

    def names(self) -> Iterator[str]:
        """Yield the names, spelled as `find_names` says."""
        tagged = self._tagged
        yield from (form for form, _ in tagged if tagged[form, True] > tagged[form, False])
        found = [word for word in self._capitalized if self._is_name(word)]
        families = [family for word in found for family in self._family_names(word)]
        for word in found + families:
            capitals = self._mid_sentence[word]
            is_always = capitals >= _MOSTLY * (capitals + self._as_written[word])
            if is_always or normalized(word.capitalize(), self._language) != word:
                yield word
            else:
                yield word.capitalize()

    def _family_names(self, name: str) -> Iterator[str]:
        """Yield a name's plural, as in `the Bennets`, if the corpus has it mostly so."""
        for plural in (f"{name}s", f"{name}es"):
            capitals = self._mid_sentence[plural]
            if len(name) > 3 and self._as_written[plural] < capitals <= self._capitalized[name]:
                yield plural

    def _is_name(self, word: str) -> bool:
        capitals = self._capitalized[word]
        as_person = self._as_person[word]
        if word in _cues("honorifics"):
            return as_person > capitals / 2
        if self._as_written[word] > self._mid_sentence[word]:
            # It is mostly a common word, which a headline may capitalize.
            return as_person >= max(2, self._mid_sentence[word] / 3)
        as_person += self._as_given_name[word]
        return as_person >= max(1, capitals / 10, self._as_thing[word] / 2)


def _speaks(tokens: list[str], at: int) -> bool:
    """Return whether the token at `at` stands as in `Ann asked` or `, said Ann.`"""
    second_before, before, _, after = tokens[at - 2 : at + 2]
    if after in _cues("verbs"):
        return True
    follows_verb = before in _cues("verbs") or before == "said"
    return follows_verb and second_before in _CLAUSE_STARTS and not after[0].isalpha()
