"""A stretch of time that a text names, and the calendar arithmetic that the grammars share.

Days are counted on the wall clock and minutes as they pass, so both are right when clocks change.
"""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from lifelog.text.numerals import SPELLED

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
DAY_PARTS = {"morning": (4, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 30)}
DAY = timedelta(days=1)
EARLIEST, LATEST = datetime(1971, 1, 2), datetime(2200, 1, 1)  # noqa: DTZ001
_SPELLED = f"(?:{'|'.join(SPELLED)})"
COUNT = (
    rf"(?<![.,])(?P<count>(?:\d\d?|{_SPELLED}) and a half|\d{{1,3}}(?:\.\d+)?|half(?: an?)?"
    rf"|a couple of|an?|{_SPELLED}(?:[ -]{_SPELLED})?)"
)

Said = dict[str, str]  # A pattern's groups, in lower case.
Walls = tuple[datetime, datetime]  # Naive on the wall clock, or else aware.


@dataclass(frozen=True)
class Stretch:
    start: datetime
    end: datetime
    at: tuple[int, int]
    relative: bool = False
    # Reads it again from another day, where it does not say which year or week it is in.
    reread: Callable[[datetime, bool], Walls] | None = None
    bare: bool = False  # A month or a year alone, which is a time only after the right word.
    part: str = ""  # Of the day.
    moment: datetime | None = None  # Where one is named, and the stretch is the time around it.


def midnight(when: datetime) -> datetime:
    return datetime.combine(when.date(), time())


def any_of(words: str) -> str:
    return "|".join(words.split())


def count_of(words: str) -> float:
    if words.startswith("half"):
        return 0.5
    if "couple" in words:
        return 2
    if words.endswith(" and a half"):
        return count_of(words.removesuffix(" and a half")) + 0.5
    if words[0].isdigit():
        return float(words)
    return sum(SPELLED.get(word, 1) for word in re.split("[ -]", words))


def later(when: datetime, count: float, unit: str) -> datetime:
    if unit not in ("month", "year"):
        return when + timedelta(**{f"{unit}s": count})
    months = int(count * (12 if unit == "year" else 1))
    year, month = divmod(12 * when.year + when.month - 1 + months, 12)
    return when.replace(year, month + 1, min(when.day, calendar.monthrange(year, month + 1)[1]))


def whole(unit: str, when: datetime) -> Walls:
    """Return the day, week, weekend, month or year that holds the moment, or ends its week."""
    start = midnight(when)
    if unit == "weekend":
        end = whole("week", when)[1]
        return end - 2 * DAY, end
    if unit == "week":
        start -= start.weekday() * DAY
    elif unit != "day":
        start = start.replace(day=1, month=1 if unit == "year" else start.month)
    return start, later(start, 1, unit)


def part_of_day(day: datetime, part: str) -> Walls:
    first, last = DAY_PARTS[part]
    return day + timedelta(hours=first), day + timedelta(hours=last)


def said_in(match: re.Match[str]) -> Said:
    return {name: (part or "").lower() for name, part in match.groupdict().items()}
