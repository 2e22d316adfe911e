"""The grammar of days and longer stretches: "3 March", "last week", "two days ago"."""

import calendar
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from lifelog.dates.modifiers import is_fragment, modified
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

MONTHS = "january february march april may june july august september october november december"
NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
STEPS = {"last": -1, "this": 0, "next": 1}

Reader = Callable[[Said, datetime, bool], Walls]


_MONTH = rf"(?P<month>{any_of(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WHICH_YEAR = rf"(?:,? ?(?:of |in )?(?:{_YEAR}|(?P<years>last|this|next) year))"
_WEEKDAY = rf"(?:(?:{any_of(WEEKDAYS)}),? )?"
_NAME = rf"(?P<name>{any_of(WEEKDAYS)})"
_WEEK = "(?P<week>last|this|next) week"
_UNIT = "(?P<unit>minute|hour|day|week|month|year)s?"


def _date(said: Said, now: datetime, ahead: bool) -> Walls:
    now = now.replace(tzinfo=None)
    month = said.get("month") or "1"
    day = said.get("day")
    named_year = now.year + STEPS[said["years"]] if said.get("years") else said.get("year")
    if step := said.get("step"):  # "Last June" is never this one, nor is "next June".
        first, after = whole("month", now)
        now, ahead = (first - DAY, False) if step == "last" else (after, True)
        named_year = first.year if step == "this" else None
    names = [name[:3] for name in MONTHS.split()]
    number = int(month) if month.isdigit() else names.index(month[:3]) + 1
    unit = "day" if day else "month" if "month" in said else "year"
    way = 1 if ahead else -1
    for year in [int(named_year)] if named_year else range(now.year, now.year + 5 * way, way):
        with suppress(ValueError):
            start, end = whole(unit, datetime(year, number, int(day or 1)))  # noqa: DTZ001
            if named_year or (end > now if ahead else start <= now):
                first_day = int(said.get("first") or start.day)
                if first_day > start.day:  # "28 to 2 March" begins in February.
                    start = start.replace(day=1) - DAY
                return start.replace(day=first_day), end
    raise ValueError


def _in_digits(said: Said, now: datetime, ahead: bool) -> Walls:
    """Read 25/02/2026 and 2/25/2026. Refuse 01/02/2026, which can be either of two days."""
    month, day = sorted((int(said["one"]), int(said["other"])))
    if month != day <= 12:
        raise ValueError
    return _date({"year": said["year"], "month": str(month), "day": str(day)}, now, ahead)


def _day_of_month(said: Said, now: datetime, ahead: bool) -> Walls:
    day = int(said["day"])
    step = 1 if ahead else -1
    passed = day < now.day if ahead else day > now.day
    month = later(now.replace(day=1), step if passed else 0, "month")
    if step_named := said.get("step"):
        month = later(now.replace(day=1), STEPS[step_named], "month")
    elif day > calendar.monthrange(month.year, month.month)[1]:  # February has no 30th.
        month = later(month, step, "month")
    return whole("day", month.replace(day=day))


def _near_day(said: Said, now: datetime, _: bool) -> Walls:
    return whole("day", now + NEAR_DAYS[said["word"]] * DAY)


def _day_part(said: Said, now: datetime, _: bool) -> Walls:
    day = midnight(now) - DAY if said["last"] else midnight(now)
    return part_of_day(day, _part_named(said))


def _part_named(said: Said) -> str:
    return said["part"] or said["yesterday"] or "night"


def _away(said: Said, now: datetime, _: bool) -> Walls:
    unit = said["unit"]
    when = later(now, count_of(said["count"]) * (-1 if "ago" in said else 1), unit)
    if name := said.get("name"):  # "Tuesday two weeks ago".
        return whole("day", when + (WEEKDAYS.split().index(name) - when.weekday()) * DAY)
    if unit not in ("minute", "hour"):
        return whole(unit, when)
    margin = max(abs(now - when) / 4, timedelta(minutes=2))
    return when - margin, when + margin


def _recent(said: Said, now: datetime, _: bool) -> Walls:
    return later(now, -count_of(said.get("count") or "1"), said["unit"]), now


def _stepped(said: Said, now: datetime, ahead: bool) -> Walls:
    unit = said["unit"]
    step = STEPS[said.get("step") or ("this" if ahead or now.weekday() > 4 else "last")]
    step *= 2 if said.get("twice") else 1
    return whole(unit, later(now, step, "week" if unit == "weekend" else unit))


def _weekday(said: Said, now: datetime, ahead: bool) -> Walls:
    days = WEEKDAYS.split().index(said["name"]) - now.weekday()
    step = said.get("step")
    if week := said.get("week"):
        days += 7 * STEPS[week]
    elif step == "next" or (ahead and step != "last"):
        days = days % 7 or (0 if step == "this" else 7)
    elif step != "this":
        days = -(-days % 7 or (7 if step else 0))
    if said.get("twice"):
        days += 7 * STEPS[said["step"]]
    return whole("day", now + days * DAY)


_TWICE = "(?P<twice>before|after) (?P<step>last|next)(?! [a-z]*(?:day|week|month|year|night))"
_TO = "(?:st|nd|rd|th)? ?(?:and|to|until|till|through|[-–]) ?(?:the )?"
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th)"
# Where two overlap, the earlier in this list wins. The flag is `Stretch.relative`.
_FORMS: list[tuple[str, Reader, bool]] = [
    (rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)", _date, False),
    (rf"(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.]{_YEAR}", _in_digits, False),
    (
        rf"(?<![:.])(?:the )?(?P<first>\d\d?){_TO}{_DAY} (?:of )?{_MONTH}{_WHICH_YEAR}?",
        _date,
        False,
    ),
    (rf"(?<![:.]){_WEEKDAY}(?:the )?{_DAY} (?:of )?{_MONTH}{_WHICH_YEAR}?", _date, False),
    (rf"{_MONTH} (?P<first>\d\d?){_TO}{_DAY}(?!:| ?[ap]\.?m){_WHICH_YEAR}?", _date, False),
    (rf"{_WEEKDAY}{_MONTH} (?:the )?{_DAY}{_WHICH_YEAR}?", _date, False),
    (rf"{_MONTH}{_WHICH_YEAR}", _date, False),
    (rf"(?P<step>last|this|next) {_MONTH}", _date, False),
    (rf"(?P<word>{'|'.join(NEAR_DAYS)})", _near_day, True),
    (
        r"this (?P<part>morning|afternoon|evening)|tonight"
        r"|(?<!the )(?P<last>last (?:night|(?P<yesterday>evening)))",
        _day_part,
        True,
    ),
    (rf"the {_ORDINAL} (?:of )?(?P<step>last|this|next) month", _day_of_month, True),
    (rf"(?:{any_of(WEEKDAYS)}),? (?:the )?{_ORDINAL}", _day_of_month, False),
    (
        rf"(?:(?<=on )|(?<=since )|(?<=from )|(?<=until )|(?<=to ))the {_ORDINAL}"
        r"(?! (?!at\b|in the|to the|until the|around\b|about\b)[a-z])",
        _day_of_month,
        False,
    ),
    (rf"{_NAME},? (?:of )?{_WEEK}", _weekday, True),
    (rf"{_WEEK},? (?:on )?{_NAME}", _weekday, True),
    (rf"{_NAME},? {COUNT} (?P<unit>week)s? (?P<ago>ago)", _away, True),
    (rf"{COUNT} (?P<unit>week)s? (?P<ago>ago),? (?:on )?{_NAME}", _away, True),
    (rf"(?:the )?{_NAME} {_TWICE}", _weekday, True),
    (rf"(?:the )?(?P<unit>day|weekend|week|month|year) {_TWICE}", _stepped, True),
    (r"(?:over|at|on) the (?P<unit>weekend)(?! of| before| after)", _stepped, False),
    (rf"{COUNT} {_UNIT} (?P<ago>ago)", _away, True),
    (rf"{COUNT} {_UNIT} from now", _away, True),
    (rf"(?:the )?(?:last|past) {COUNT} {_UNIT}(?! of)", _recent, True),
    (
        rf"(?:the (?:last|past)|past|last(?= hour| minute)) {_UNIT}(?! of| in [a-z]+\b)",
        _recent,
        True,
    ),
    (r"(?<!the )(?P<step>last|this|next) (?P<unit>weekend|week|month|year)", _stepped, True),
    (rf"(?P<step>last|this|next) {_NAME}", _weekday, True),
    (rf"{_NAME}", _weekday, False),
    (rf"in {COUNT} (?P<unit>day|week|month)s?", _away, False),
]
# Every form has one of these, and most turns have none.
_HINT = re.compile(
    r"(?i)\d|day|week|month|year|night|morning|noon|evening|tomorrow|minute|hour"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_BARE_FORMS = (_MONTH, rf"(?<![-/.:]){_YEAR}(?![-/.:]\d)")


def _compiled(form: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{form})(?!\w)", re.I | re.A)


_PATTERNS = [(_compiled(form), read, relative, False) for form, read, relative in _FORMS]
_PATTERNS += [(_compiled(form), _date, False, True) for form in _BARE_FORMS]


def _simple(text: str, now: datetime, ahead: bool) -> list[Stretch]:
    """Return what the forms find, in the order of the text."""
    found: list[Stretch] = []
    taken: list[tuple[int, int]] = []
    for pattern, read, relative, bare in _PATTERNS:
        for match in pattern.finditer(text):
            if any(match.start() < end and match.end() > start for start, end in taken):
                continue
            taken.append(match.span())  # Also for 31 June, which is no time and does not mean June.
            said = said_in(match)
            fixed = relative or any(said.get(name) for name in ("year", "years", "step"))
            with suppress(ValueError, OverflowError):
                start, end = read(said, now, ahead)
                is_moment = read is _away and start.tzinfo
                found.append(
                    Stretch(
                        start,
                        end,
                        match.span(),
                        relative=relative or bool(said.get("years")),
                        reread=None if fixed else partial(read, said),
                        bare=bare,
                        part=_part_named(said) if read is _day_part else "",
                        moment=start + (end - start) / 2 if is_moment else None,
                    )
                )
    return sorted(found, key=lambda stretch: stretch.at)


def find_stretches(text: str, now: datetime, ahead: bool) -> Iterator[Stretch]:
    """Yield them in the order of the text. One that is a part of a longer date is left out."""
    found: list[Stretch] = []
    for simple in _simple(text, now, ahead) if _HINT.search(text) else ():
        stretch = modified(text, simple)
        found = [earlier for earlier in found if earlier.at[1] <= stretch.at[0]]
        found.append(stretch)
    return (stretch for stretch in found if not is_fragment(text, stretch))
