"""The grammar of times of day: "7:15 in the evening", "half past nine", "between 2 and 4pm"."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from lifelog.dates.stretches import DAY, DAY_PARTS, Stretch, midnight, part_of_day
from lifelog.text.numerals import SPELLED

AROUND = timedelta(minutes=30)  # Of an hour that is named alone.
LAST_EARLY_HOUR = 6  # In a sentence, "at 3:30" is in the afternoon, and "at 7:30" in the morning.
HALF_DAY = timedelta(hours=12)
MINUTES = {"half": 30, "quarter": 15, "five": 5, "ten": 10, "twenty": 20, "twenty-five": 25}

_HOUR_WORDS = "|".join(word for word, number in SPELLED.items() if 0 < number <= 12)
_READING = (
    rf"(?:(?P<word>noon|midday|midnight)"
    rf"|(?:(?:a )?(?P<lead>{'|'.join(MINUTES)}) (?P<way>past|to) )?"
    rf"(?P<hour>\d\d?|{_HOUR_WORDS})"
    r"(?:(?P<dot>[:.])(?P<minute>\d\d)(?::(?P<second>\d\d))?"
    r"| (?P<spelled>fifteen|thirty|forty-five))?"
    r"(?P<oclock> o['’]?clock)?(?: ?(?P<half>[ap])\.?m\b\.?)?)"
)
_UNNAMED = re.sub(r"\?P<\w+>", "?:", _READING)
_PARTS = "|".join(DAY_PARTS)
_ONE = re.compile(_READING, re.I)
_CLOCK = re.compile(
    rf"(?i)(?<![\w:./+])(?:(?:(?:between|from) |(?=[\d:]+ ?(?:[ap]m)?[-–]))"
    rf"(?P<first>{_UNNAMED})(?: in the (?P<part>{_PARTS}))?"
    r" ?(?:and|to|until|till|[-–]) ?"
    r"|(?P<opener>(?:at )?(?:around|about)|at|(?P<side>after|since|before|until)) )?"
    rf"(?P<last>{_UNNAMED})(?![\w/+]|[:.-]\d)"
)
_PART = re.compile(
    rf"(?i)\b(?:(?:in|during|on) the|at|the(?= \w+ of)) (?P<part>{_PARTS})\b(?: of\b)?"
)
_PART_AFTER_DAY = re.compile(rf"(?i) (?P<part>{_PARTS})\b")
_FILLER = re.compile(r"(?i),? ?(?:on )?")


@dataclass(frozen=True)
class _Reading:
    """One time of day, as it was written."""

    time: timedelta
    fixed: bool  # It says which half of the day it is in.
    clear: bool  # It cannot be any other number.
    worded: bool


def _reading(text: str) -> _Reading | None:
    found = _ONE.fullmatch(text.lower())
    if not found:
        return None
    if word := found["word"]:
        return _Reading(
            timedelta(hours=0 if word == "midnight" else 12), fixed=True, clear=True, worded=False
        )
    written, half = found["hour"], found["half"]
    hour = int(written) if written.isdigit() else SPELLED[written]
    minute = (
        sum(SPELLED[w] for w in found["spelled"].split("-"))
        if found["spelled"]
        else int(found["minute"] or 0)
    )
    second = int(found["second"] or 0)
    if hour > (12 if half else 23) or minute > 59 or second > 59:
        return None
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    if lead := found["lead"]:
        minute += MINUTES[lead] if found["way"] == "past" else -MINUTES[lead]
    fixed = bool(half) or hour > 12 or written.startswith("0")
    worded = bool(found["oclock"] or lead)
    time = timedelta(hours=hour, minutes=minute, seconds=second)
    return _Reading(time, fixed, bool(half) or found["dot"] == ":" or worded, worded)


def _within(reading: _Reading, part: str, literal: bool) -> timedelta:
    """Return the time since the day's midnight. The small hours of a night are the next day's."""
    time = reading.time
    if part in ("night", "evening"):
        if reading.fixed:
            return time + DAY if time < timedelta(hours=DAY_PARTS["night"][1]) - DAY else time
        small = time % HALF_DAY < timedelta(hours=6 if part == "night" else 1)
        return time % HALF_DAY + (DAY if small else HALF_DAY)
    if reading.fixed:
        return time
    if part:
        return time % HALF_DAY + (HALF_DAY if part == "afternoon" else timedelta())
    early = timedelta(minutes=30) <= time < timedelta(hours=LAST_EARLY_HOUR + 1)
    return time + HALF_DAY if early and not literal else time


@dataclass(frozen=True)
class TimeOfDay:
    """A time of day, a range of two, or all that lies on one side of one."""

    at: tuple[int, int]
    last: _Reading
    first: _Reading | None
    first_part: str
    side: str
    opened: bool  # A word such as "at" shows that it is a time.

    def fits(self, part: str, literal: bool) -> bool:
        """False for a number that is no time without its part of the day, as in "at 9"."""
        if literal:
            return not self.side and bool(part or (self.last.clear and not self.last.worded))
        clear = self.last.clear or bool(self.first and self.first.clear)
        return clear or bool(part and self.opened)

    def on(self, day: datetime, part: str, literal: bool) -> Stretch:
        last = day + _within(self.last, part, literal)
        if self.side in ("after", "since"):
            return Stretch(last, max(day + DAY, part_of_day(day, part or "morning")[1]), self.at)
        if self.side:
            return Stretch(day, last if last > day else day + DAY, self.at)
        if not self.first:
            return Stretch(last - AROUND, last + AROUND, self.at, moment=last)
        if self.first.fixed or self.first_part:
            first = day + _within(self.first, self.first_part or part, literal)
            step = DAY if self.last.fixed or part else HALF_DAY
            return Stretch(first, first + ((last - first) % step or step), self.at)
        # "Between 2 and 3 pm" begins at the last such hour before its end.
        back = (last - day - self.first.time) % HALF_DAY or HALF_DAY
        return Stretch(last - back, last, self.at)


def find_clocks(text: str) -> list[TimeOfDay]:
    clocks = []
    for found in _CLOCK.finditer(text):
        first = _reading(found["first"] or "")
        last = _reading(found["last"])
        if last and (first or not found["first"]):
            part, side = ((found[name] or "").lower() for name in ("part", "side"))
            clocks.append(
                TimeOfDay(found.span(), last, first, part, side, bool(first or found["opener"]))
            )
    return clocks


def _touches(text: str, one: tuple[int, int], other: tuple[int, int]) -> bool:
    (_, end), (start, _) = sorted((one, other))
    return end <= start and bool(_FILLER.fullmatch(text, end, start))


def _around(one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    return min(one[0], other[0]), max(one[1], other[1])


def with_time_of_day(text: str, day: Stretch, clocks: list[TimeOfDay], literal: bool) -> Stretch:
    """Narrow one day to the part of it, and the time, that stand directly beside it.

    `literal` is for options, where 4:30 is in the morning and "half past four" is unclear.
    """
    if day.start.tzinfo or day.end - day.start > 1.5 * DAY:
        return day
    at = day.at
    part = day.part
    clock = None
    if not part and (found := _PART_AFTER_DAY.match(text, at[1])):
        at = (at[0], found.end())
        part = found["part"].lower()
    parts = list(_PART.finditer(text))
    for _ in range(2):  # The part may stand beyond the time, or the time beyond the part.
        for found in (found for found in parts if _touches(text, at, found.span())):
            said = found["part"].lower()
            if clock and part == "night" and said == "morning":  # "Last night at 2 in the morning".
                clock = replace(clock, last=replace(clock.last, fixed=True))
            at = _around(at, found.span())
            part = part or said
        for beside in (one for one in clocks if not clock and _touches(text, at, one.at)):
            further = [p["part"].lower() for p in parts if _touches(text, beside.at, p.span())]
            if not clock and beside.fits(part or "".join(further[:1]), literal):
                at = _around(at, beside.at)
                clock = beside
    if clock:
        return replace(clock.on(midnight(day.start), part, literal), at=at, relative=day.relative)
    if part:
        return Stretch(*part_of_day(midnight(day.start), part), at, day.relative, part=part)
    return day


def apart_from_day(text: str, clock: TimeOfDay, day: Stretch, literal: bool) -> Stretch | None:
    """Read a time that stands on its own, with any part of the day beside it, on the given day."""
    beside = [p for p in _PART.finditer(text) if _touches(text, clock.at, p.span())][:1]
    part = day.part or "".join(found["part"].lower() for found in beside)
    if not clock.fits(part, literal) or not (clock.opened or literal):
        return None
    at = _around(clock.at, beside[0].span()) if beside else clock.at
    return replace(clock.on(midnight(day.start), part, literal), at=at)
