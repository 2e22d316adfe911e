"""The one name matcher: whether two names are the same, and where a text names someone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Generic, TypeVar

from lifelog.domain.folding import HANGUL, LETTER, UNSPACED, fold

Who = TypeVar("Who", bound=str)  # What a person is known by: an id, or a label.


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TITLES = _words("dr doctor prof professor mr mrs ms miss mx sir dame herr frau aunt uncle")
MONTHS = _words(
    "january february march april may june july august september october november december"
)
# Capitalised after a given name, these are still no surname.
NO_SURNAMES = MONTHS | _words("i im ill ive id monday tuesday wednesday thursday friday saturday")
NO_SURNAMES |= _words("sunday today yesterday tomorrow")
# Names that are also everyday English words, for which capitals and context decide.
ALSO_WORDS = MONTHS | _words(
    """a amber an art ash autumn baker basil bear bell bill black bob brook brown buck can carol
    chase cherry chip chuck clay cliff cook crystal daisy dawn dean do don drew earl faith fern
    frank gene ginger grace grant gray green guest guy hall harmony hazel he heather hill holly
    honey hope host hunter iris ivy jack jade jasmine jay joy king lance lane lily long love major
    man mark mason mat max me melody mike miles min my nick norm olive owner page park pat patience
    pearl penny pepper poppy rain ray reed rich river rob robin rocky rod rose ruby rusty sage sand
    sandy sky so son spring star stone storm sue summer sun sunny the user van victor violet wade
    ward white will willow winter wolf wood you young"""
)
DETERMINERS = _words("a an the my your his her our their its this every which what no")
# After "Will" or "Mark" at the start of a sentence, these show that it is a verb.
AFTER_VERBS = DETERMINERS | _words(
    """i you he she it we they me him us them that these those there anyone anybody someone
    somebody everyone do be not"""
)
# After a word, these show that it is the subject of its sentence.
AFTER_SUBJECTS = re.compile(
    r"is|was|has|had|does|did|will|would|can|could|said|says?|told|left|came|went|got|\w{3,}ed"
)
BEFORE_PEOPLE = _words("did does ask asked tell told")
# Before a month's name, these show that the month is meant.
BEFORE_MONTHS = _words("in during since until till by before after last next this early late mid")
FEWEST_SOUNDS = 3  # With two, Tim would be a spelling of Tom.

_WORD = re.compile(rf"{LETTER}+(?:['’ʼ](?![sS]\b|ll\b|d\b){LETTER}+)*")
_NO_SPACES = re.compile(f"[{UNSPACED}{HANGUL}]")
_NO_SPACE_RUN = re.compile(f"[{UNSPACED}{HANGUL}]+")
_WITHIN_NAME = re.compile(r"\.? ?|-|, | ?\(")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n“\"])\W*$")
_ASIDE = re.compile(r"\s*[(\[].*")


class Part(Enum):
    """How much of a name a text has."""

    WHOLE = auto()  # A name or an alias.
    GIVEN = auto()
    SURNAME = auto()


@dataclass(frozen=True)
class Mention(Generic[Who]):
    start: int
    end: int
    people: tuple[Who, ...]  # Everyone whom the words fit.
    part: Part
    likely: bool = True  # False where the words may well be a common word, or a stranger's name.

    @property
    def person(self) -> Who | None:
        """The one person who is clearly meant, if any."""
        return self.people[0] if self.likely and len(self.people) == 1 else None


@dataclass(frozen=True)
class _Word:
    key: str
    written: str
    start: int
    end: int

    @property
    def capitalised(self) -> bool:
        return self.written[0].isupper()


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Return what a name is compared by: "Søren O'Brien" and "soren obrien" have the same key."""
    return " ".join(word.key for word in _split(name)) or fold(name.strip())


def name_contains(name: str, typed: str) -> bool:
    """True if the letters typed so far occur in the name."""
    return name_key(typed) in name_key(name)


def _split(text: str) -> list[_Word]:
    # Blanked, so that a Latin name in a Chinese sentence is a word, and offsets stay.
    spaced = _NO_SPACES.sub(" ", text)
    found = sorted((*_WORD.finditer(spaced), *_NO_SPACE_RUN.finditer(text)), key=re.Match.start)
    return [_Word(fold(word[0]).replace("'", ""), word[0], *word.span()) for word in found]


def _parts(name: str) -> Iterator[tuple[str, Part]]:
    """Yield the keys by which someone of this full name is also called."""
    bare = _ASIDE.sub("", name)
    surname, comma, given = bare.partition(",")
    words = [name_key(word) for word in (f"{given} {surname}" if comma else bare).split()]
    words = [word for word in words if word]
    if not words or any(word.isdigit() for word in words) or words[0] in DETERMINERS:
        return
    titled = len(words) > 1 and words[0] in TITLES
    if titled:
        words = words[1:]
    yield " ".join(words), Part.WHOLE
    if len(words) > 2:
        yield f"{words[0]} {words[-1]}", Part.WHOLE
    if len(words) > 1:
        yield words[0], Part.GIVEN
        yield words[-1], Part.SURNAME
    if comma and " " in surname.strip():  # "Ana Ruiz, Acme" has the shape of "García Ruiz, Ana".
        yield name_key(surname), Part.WHOLE
        yield name_key(surname.split()[0]), Part.GIVEN


class NameMatcher(Generic[Who]):
    """Finds people by their names and aliases, whatever the case, accents or apostrophes."""

    def __init__(self, names: Mapping[Who, Iterable[str]]) -> None:
        """`names` maps each person to all that they are called."""
        self._names = {person: tuple(own) for person, own in names.items()}
        self._keys: dict[str, dict[Who, Part]] = defaultdict(dict)
        for person, own in self._names.items():
            for name in own:
                for key, part in _parts(name):
                    self._keys[key].setdefault(person, part)
                self._keys[name_key(name)][person] = Part.WHOLE
        self._first_words = {key.partition(" ")[0] for key in self._keys}
        self._longest = max((key.count(" ") + 1 for key in self._keys), default=0)
        self._unspaced = [key for key in self._keys if len(key) > 1 and _NO_SPACES.match(key)]

    def called(self, name: str) -> list[Who]:
        """Return the people with this whole name. Of José and Jose, the exact spelling wins."""
        fitting = self._keys.get(name_key(name), {})
        whole = [person for person, part in fitting.items() if part is Part.WHOLE]
        typed = name.casefold().split()
        exact = [p for p in whole if any(own.casefold().split() == typed for own in self._names[p])]
        return exact or whole

    def mentions(self, text: str) -> list[Mention[Who]]:
        """Return where the text names people, in order. The longest name at each place wins."""
        if not self._keys:
            return []
        words = _split(text)
        found = list[Mention[Who]]()
        place = 0
        while place < len(words):
            count = self._name_length(text, words, place)
            if count and (mention := self._mention(text, words, place, count)):
                found.append(mention)
            place += count or 1
        for key in sorted(self._unspaced, key=len, reverse=True):
            for match in re.finditer(re.escape(key).replace(r"\ ", " ?"), text):
                if all(match.end() <= m.start or match.start() >= m.end for m in found):
                    parts = self._keys[key]
                    found.append(Mention(*match.span(), tuple(parts), _fullest(parts)))
        return sorted(found, key=lambda mention: mention.start)

    def namesakes(self, text: str) -> set[Who]:
        """Return the people whose given name stands in the text, whoever it means there."""
        words = _split(text)
        return {
            person
            for place, word in enumerate(words)
            for person, part in self._keys.get(word.key, {}).items()
            if part is Part.GIVEN and _Context(text, words, place).is_name()
        }

    def respellings(self, text: str) -> list[Mention[Who]]:
        """Return the capitalised words that are no known name, but have the consonants of one."""
        found = []
        for word in _split(text):
            sound = _sound(word.key)
            if word.capitalised and word.key not in self._keys and len(sound) >= FEWEST_SOUNDS:
                alike = {
                    person
                    for key, parts in self._keys.items()
                    for person, part in parts.items()
                    if part is not Part.SURNAME and _sound(key) == sound
                }
                if len(alike) == 1:
                    found.append(Mention(word.start, word.end, tuple(alike), Part.GIVEN))
        return found

    def _name_length(self, text: str, words: Sequence[_Word], place: int) -> int:
        """Return how many words from `place` on make a known name, or 0."""
        if words[place].key not in self._first_words:
            return 0
        best, key = 0, ""
        for count, word in enumerate(words[place : place + self._longest], 1):
            before = words[place + count - 2]
            if count > 1 and not _WITHIN_NAME.fullmatch(text, before.end, word.start):
                break
            key = f"{key} {word.key}".lstrip()
            if key in self._keys:
                best = count
        return best

    def _mention(
        self, text: str, words: Sequence[_Word], place: int, count: int
    ) -> Mention[Who] | None:
        own = words[place : place + count]
        parts = self._keys[" ".join(word.key for word in own)]
        part = _fullest(parts)
        # "Sam" fits both Sam and Sam Jones, but someone's surname only if it fits nobody else.
        people = [p for p in parts if parts[p] is not Part.SURNAME or part is Part.SURNAME]
        likely: bool | None = True
        if count == 1:
            context = _Context(text, words, place)
            likely = context.is_name()
            if likely is not None and context.continues_as_name():
                # "Sam Jones" is not Sam Miller, but may be someone known only as Sam.
                people = [p for p in people if parts[p] is Part.WHOLE]
                likely = False
            if part is Part.SURNAME and context.follows_name():
                return None
            if part is Part.SURNAME and not (own[0].capitalised and context.before in TITLES):
                likely = False if own[0].capitalised and likely else None
        if likely is None or not people:
            return None
        return Mention(own[0].start, own[-1].end, tuple(people), part, likely)


def _sound(key: str) -> str:
    """Drop inner vowels and doubled letters. The ends stay, which tell Daniela from Daniel."""
    return re.sub(r"(.)\1+", r"\1", re.sub(r"(?<=.)[aeiou]+(?=.)", "", key))


def _fullest(parts: Mapping[Who, Part]) -> Part:
    return min(parts.values(), key=lambda part: part.value)


class _Context:
    """One word of a text, with the words that stand directly beside it."""

    def __init__(self, text: str, words: Sequence[_Word], place: int) -> None:
        self._text = text
        self._words = words
        self._place = place
        self._word = words[place]
        self._previous, self._next = self._beside(-1), self._beside(1)
        self.before = self._previous.key if self._previous else ""
        self.after = self._next.key if self._next else ""

    def _beside(self, step: int) -> _Word | None:
        if not 0 <= self._place + step < len(self._words):
            return None
        other = self._words[self._place + step]
        first, second = (self._word, other) if step > 0 else (other, self._word)
        between = self._text[first.end : second.start]
        adjacent = between in (" ", "-") or (between == ". " and first.key in TITLES)
        return other if adjacent else None

    def _opens_sentence(self, word: _Word) -> bool:
        return bool(_SENTENCE_START.search(self._text[max(0, word.start - 8) : word.start]))

    def is_name(self) -> bool | None:
        """True if the word is used as a name, False if that is open, and None if it is not."""
        word = self._word
        if word.key not in ALSO_WORDS and len(word.key) > 1:
            return True
        possessive = self._text[word.end : word.end + 2] in ("'s", "’s")
        subject = possessive or bool(AFTER_SUBJECTS.fullmatch(self.after))
        if not word.capitalised:
            opens = self._opens_sentence(word) and self.after not in AFTER_VERBS
            if (opens and (subject or len(self._words) == 1)) or self._follows_verb():
                return True
            return False if subject and self.before not in DETERMINERS else None
        if word.key in MONTHS and not possessive and self._is_in_date(subject):
            return None
        if subject or not self._next or not self._opens_sentence(word):
            return True
        if self.after in AFTER_VERBS or self._next.capitalised or len(word.key) == 1:
            return None
        return True

    def _follows_verb(self) -> bool:
        """True for the name in "what did will say", and not for the article in "did the"."""
        small = self._word.key in DETERMINERS | AFTER_VERBS
        return self.before in BEFORE_PEOPLE and not small

    def _is_in_date(self, subject: bool) -> bool:
        if self.before[:1].isdigit() or self.after[:1].isdigit():
            return True
        around = [word.key for word in self._words[max(0, self._place - 2) : self._place + 3]]
        if self.before == "of" and around[0] not in ("picture", "photo", "think"):
            return not subject
        # "From March to May" is a time, and "May and June" may be two people.
        if any(key in MONTHS and key != self._word.key for key in around):
            earlier = {word.key for word in self._words[max(0, self._place - 3) : self._place]}
            if earlier & {"from", "between", "in"}:
                return True
        return self.before in BEFORE_MONTHS and not subject

    def continues_as_name(self) -> bool:
        """True if a capitalised word follows, as a surname would."""
        following = self._next
        if not following or not following.written.istitle() or following.key in NO_SURNAMES:
            return False
        return self._word.capitalised

    def follows_name(self) -> bool:
        """True if a capitalised word comes before, as a given name would."""
        previous = self._previous
        return bool(previous and previous.capitalised and previous.key not in TITLES)
