"""The words around a date that narrow or move it: "late", "the Friday before", "every"."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from lifelog.dates.stretches import (
    COUNT,
    DAY,
    WEEKDAYS,
    Said,
    Stretch,
    Walls,
    any_of,
    count_of,
    later,
    midnight,
    part_of_day,
    said_in,
    whole,
)

PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1, "final": -1}
PLACES |= {"1st": 0, "2nd": 1, "3rd": 2, "4th": 3, "5th": 4}
THIRDS = {"start": 0, "beginning": 0, "early": 0, "middle": 1, "mid": 1, "end": 2, "late": 2}
LOOK_BACK = 48  # Characters before a date in which words that modify it are looked for.


def _share(said: Said, outer: Walls) -> Walls:
    """Return the part of a longer stretch that "the second Friday of" or "late" names."""
    start, end = outer
    days = (end - start).days
    if days < 7:
        raise ValueError
    if third := said.get("third"):
        first, last = (round(days * (THIRDS[third] + n) / 3) for n in (0, 1))
        return start + first * DAY, start + last * DAY
    place = PLACES[said["place"]]
    unit = said["unit"]
    count = count_of(said["count"] or "1")
    if unit in ("half", "quarter"):
        parts = 2 if unit == "half" else 4
        number = range(parts)[place]
        if days > 360:
            return later(start, 12 // parts * number, "month"), later(
                start, 12 // parts * (number + 1), "month"
            )
        return start + days * number // parts * DAY, start + days * (number + 1) // parts * DAY
    if unit in ("day", "week", "month"):
        if place < 0:
            return later(end, -count, unit), end
        return later(start, place * count, unit), min(end, later(start, (place + 1) * count, unit))
    weekday = WEEKDAYS.split().index("saturday" if unit == "weekend" else unit)
    day = [start + n * DAY for n in range(days) if (start + n * DAY).weekday() == weekday][place]
    return day, day + (2 * DAY if unit == "weekend" else DAY)


def _shifted(said: Said, anchor: Walls) -> Walls:
    """Return what "two days after" or "the Friday before" makes of a stretch."""
    unit = said["unit"]
    way = -1 if said["way"] in ("before", "ago") else 1
    day = midnight(anchor[0] if way < 0 or said["way"] == "of" else anchor[1] - timedelta(0, 1))
    if said["way"] == "of":
        if unit not in ("week", "weekend") or anchor[1] - anchor[0] > 3 * DAY:
            raise ValueError
        return whole(unit, day)
    if unit == "night":
        return part_of_day(day + way * DAY, "night")
    if unit not in ("day", "week", "month", "year"):
        weekday = WEEKDAYS.split().index("sunday" if unit == "weekend" else unit)
        first = 2 if unit == "weekend" and way > 0 else 1
        near = (day + way * n * DAY for n in range(first, first + 7))
        return whole(
            "weekend" if unit == "weekend" else "day",
            next(d for d in near if d.weekday() == weekday),
        )
    moved = later(day, way * count_of(said["count"] or "1"), unit)
    if unit == "week" and not said["count"]:  # "The week before" is the seven days before.
        return (moved, day) if way < 0 else (day + DAY, moved + DAY)
    return whole("day" if said["way"] in ("from", "ago") else unit, moved)


_PLACE = f"(?P<place>{'|'.join(PLACES)})"
_UNITS = f"weekend|day|week|month|{any_of(WEEKDAYS)}"
_MODIFIERS = [
    (re.compile(rf"(?i)\b(?:{form})$"), read)
    for form, read in (
        (rf"(?:the )?{_PLACE} (?:{COUNT} )?(?P<unit>{_UNITS}|half|quarter)s? (?:of|in) ", _share),
        (r"(?:the )?(?P<third>start|beginning|middle|end) of ", _share),
        (r"(?P<third>early|mid|late)(?: in |[ -])", _share),
        (rf"{COUNT} (?P<unit>week|month|year)s? (?P<way>ago) ", _shifted),  # "A year ago today".
        (
            rf"(?:the|{COUNT}) (?P<unit>{_UNITS}|year|night)s? (?P<way>before|after|from|of) ",
            _shifted,
        ),
    )
]
# What is left of a date that the grammar does not know. The part that it knows would mislead.
_WHICH_WEEKDAY = re.compile(
    rf"(?i)\b(?:other|previous|following|easter|good|black|ash|palm|the (?:{'|'.join(PLACES)})) $"
)
_UNREAD_BEFORE = re.compile(
    rf"(?i)\b(?:every|each|(?:{_UNITS}|half|quarter)s? (?:of|in)"
    r"|(?:days?|weeks?|fortnights?|months?|years?) (?:before|after|from|prior to)"
    r"|(?:an?|\w+(?<!last)(?<!this)(?<!next)(?<!the)) (?:hours?|weeks?|months?|years?) and"
    r"|(?:second|next)[ -]to)[ -]$"
)
_UNREAD_AFTER = re.compile(
    r"(?i) (?:of|in|before|after|following|when)\b(?! the (?:morn|aftern|even))"
)
_NAMES_WEEKDAY = re.compile(rf"(?i)(?:(?:last|next) )?(?:{any_of(WEEKDAYS)})")


def modified(text: str, stretch: Stretch) -> Stretch:
    """Apply the words before a stretch that narrow or move it, as often as there are some."""
    begin = stretch.at[0]
    for pattern, read in _MODIFIERS if not stretch.start.tzinfo else ():
        if match := pattern.search(text, max(0, begin - LOOK_BACK), begin):
            said = said_in(match)
            inner = stretch.reread
            with suppress(ValueError, OverflowError, IndexError):
                wider = Stretch(
                    *read(said, (stretch.start, stretch.end)),
                    at=(match.start(), stretch.at[1]),
                    relative=stretch.relative,
                    reread=partial(_reread_modified, read, said, inner) if inner else None,
                    part="night" if said.get("unit") == "night" else "",
                )
                return modified(text, wider)
    return stretch


def _reread_modified(
    read: Callable[[Said, Walls], Walls],
    said: Said,
    inner: Callable[[datetime, bool], Walls],
    now: datetime,
    ahead: bool,
) -> Walls:
    return read(said, inner(now, ahead))


def is_fragment(text: str, stretch: Stretch) -> bool:
    """True for the "Saturday" of "the Saturday after the wedding", and for "every Monday"."""
    begin, end = stretch.at
    before = max(0, begin - LOOK_BACK)
    if _UNREAD_BEFORE.search(text, before, begin):
        return True
    if not _NAMES_WEEKDAY.fullmatch(text, begin, end):
        return False
    definite = text[before:begin].lower().endswith("the ") and _UNREAD_AFTER.match(text, end)
    return bool(definite or _WHICH_WEEKDAY.search(text, before, begin))
