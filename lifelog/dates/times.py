"""Reads the times in options and settings, and writes times for the owner."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from lifelog.errors import LifelogError

Clock = Callable[[], datetime]

YEARS = range(1900, 2200)
DEVICE_YEARS = range(1971, 2200)  # A device without a clock writes 1904 or 1970.
UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = (
    r"(\d{1,6}(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)\s*"
)
_TIME_OF_DAY = r"([01]?\d|2[0-3]|24(?=.00))[:.]([0-5]\d)"
_HOUR_ALONE = re.compile(r"(?i)(?:at )?(?:noon|midday|midnight|[\d:.]+ ?[ap]\.?m\.?|\d\d?:[\d:]+)")
_ORDINAL = re.compile(r"^(\d\d?(?:st|nd|rd|th))(?=$| at | \d)")
_WITHIN_A_DAY = re.compile(r"(?i)now|hour|min|sec|\d[hms]\b")
# The parser passes over the first in silence, and picks one meaning of the second.
_VAGUE_HOUR = re.compile(
    r"(?i)morning|afternoon|evening|\b(to)?night|(^|(day|ago|at),? )\d\d?(\.\d\d)?$"
)
_AMBIGUOUS_ZONE = re.compile(r"(?i)\b(IST|CST|BST|AST)\b")


@dataclass(frozen=True)
class Hours:
    """A part of every day, by the local clock. It may run over midnight."""

    start: time
    end: time

    def __contains__(self, when: datetime) -> bool:
        after, before = when.time() >= self.start, when.time() < self.end
        return (after and before) if self.start < self.end else (after or before)


def now() -> datetime:
    return datetime.now().astimezone()


def parse_time(text: str, today: datetime | None = None, ahead: bool = False) -> datetime:
    """Read ISO 8601, local where it has no offset, or words, which are relative to `today`.

    "3pm" and "Friday" are the latest ones, today included. With `ahead` they are the coming ones,
    and a day without an hour lasts to its end.
    """
    text = " ".join(text.split())
    try:
        when = datetime.fromisoformat(text.upper())
        day_alone = len(text) <= len("2026-03-02")
    except ValueError:
        relative = _parse_relative(text, today.astimezone(), ahead) if today else None
        when = relative or _parse_words(text, today, ahead)
        day_alone = not relative and when.time() == time() and not _WITHIN_A_DAY.search(text)
    if ahead and day_alone and not re.search(r":|\d[ap]m|midnight", text.lower()):
        when += timedelta(1)
    if when.year not in YEARS:
        raise LifelogError(f"The year of “{text}” is not from {YEARS[0]} to {YEARS[-1]}.")
    return when if when.tzinfo else when.astimezone()


def parse_period(
    since: str | None, until: str | None, today: datetime
) -> tuple[datetime | None, datetime | None]:
    """Read the two ends of a period. An end that is only an hour is the first after the start."""
    start = None if since is None else parse_time(since, today)
    if until is None:
        return start, None
    if start and _HOUR_ALONE.fullmatch(until.strip()):
        return start, parse_time(until, start, ahead=True)
    return start, parse_time(until, today)


def _parse_relative(text: str, today: datetime, ahead: bool) -> datetime | None:
    """Read it by the grammar of questions. Returns None for forms that only dateparser knows."""
    # Imported late, since its patterns are slow to compile.
    from lifelog.dates.periods import whole_period
    from lifelog.dates.stretches import WEEKDAYS

    def spelled_out(word: re.Match[str]) -> str:
        return next((name for name in WEEKDAYS.split() if name.startswith(word[1])), word[0])

    words = re.sub(r"\b([a-z]{3,5})\b\.?", spelled_out, text.lower().removeprefix("on "))
    words = re.sub(r"\b(\d\d?(?:st|nd|rd|th)) (?=\d|noon|midnight)", r"\1 at ", words)
    if not (period := whole_period(_ORDINAL.sub(r"the \1", words), today, ahead)):
        if _HOUR_ALONE.fullmatch(text):
            raise LifelogError(f"“{text}” is not a time. Write it as 2026-03-02 15:00.")
        return None
    if period.moment or ahead:
        return period.moment or period.end
    return period.start if period.start.time() == time() or period.end == today else None


def _parse_words(text: str, today: datetime | None, ahead: bool) -> datetime:
    from dateparser.date import DateDataParser

    def read(order: str) -> datetime | None:
        settings: dict[str, object] = {"DATE_ORDER": order, "RETURN_TIME_AS_PERIOD": True}
        if today:
            settings["RELATIVE_BASE"] = today.astimezone().replace(tzinfo=None)
            settings["PREFER_DATES_FROM"] = "future" if ahead else "past"
            settings["PREFER_DAY_OF_MONTH"] = "first"
            if re.fullmatch(r"\d{4}", text):  # Any other text without a month means this month.
                settings["PREFER_MONTH_OF_YEAR"] = "first"
        else:
            settings |= {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        found = DateDataParser(["en"], settings=settings).get_date_data(text)
        when: datetime | None = found.date_obj
        if not when or found.period == "time" or _WITHIN_A_DAY.search(text):
            return when
        # "Yesterday" means from its beginning, and not from this hour of it.
        return when.replace(hour=0, minute=0, second=0, microsecond=0)

    if (_VAGUE_HOUR.search(text) and (today or not text.isdigit())) or _AMBIGUOUS_ZONE.search(text):
        raise LifelogError(f"The hour of “{text}” is unclear. Write it as 15:00 or 15:00+05:30.")
    orders = ("YMD",) if re.match(r"\d{4}\D", text) else ("DMY", "MDY")
    readings = {when for order in orders if (when := read(order))}
    if len(readings) > 1:
        raise LifelogError(f"“{text}” can be day-month or month-day. Write it as 2026-03-02 15:00.")
    if not readings:
        raise LifelogError(f"“{text}” is not a time. Write it as 2026-03-02 15:00.")
    return readings.pop()


def parse_duration(text: str) -> timedelta:
    words = text.strip().lower()
    amounts = re.findall(_AMOUNT, words) if re.fullmatch(f"(?:{_AMOUNT})+", words) else []
    seconds = sum(float(number) * UNIT_SECONDS[unit[0]] for number, unit in amounts)
    if not seconds:
        raise LifelogError(f"“{text}” is not a duration. Write it as 30m, 2h or 1h30m.")
    return timedelta(seconds=seconds)


def parse_hours(text: str) -> Hours:
    found = re.fullmatch(rf"(?i)\s*{_TIME_OF_DAY}\s*(?:-|–|—|to)\s*{_TIME_OF_DAY}\s*", text)
    numbers = [int(number) for number in found.groups()] if found else []
    times = [time(h % 24, m) for h, m in zip(numbers[::2], numbers[1::2], strict=True)]
    if len(set(times)) < 2:
        raise LifelogError(f"“{text}” is not a part of the day. Write it as 22:00-07:00.")
    return Hours(*times)


def spoken(when: datetime) -> str:
    return f"{when:%A} {when.day} {when:%B %Y, %H:%M}"


def minutes_and_seconds(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def spoken_period(since: datetime | None, until: datetime | None) -> str:
    start = spoken(since.astimezone()) if since else "the beginning"
    end = spoken(until.astimezone()) if until else "now"
    return f"From {start} until {end}."
