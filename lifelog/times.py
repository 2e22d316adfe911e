"""Times as the owner types and reads them."""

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
_WITHIN_A_DAY = re.compile(r"(?i)now|hour|min|sec|\d[hms]\b")
# The parser passes over the first in silence, and picks one meaning of the second.
_VAGUE_HOUR = re.compile(
    r"(?i)morning|afternoon|evening|\b(to)?night|(day|ago|at),? \d\d?(\.\d\d)?$"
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


def parse_time(text: str, today: datetime | None = None) -> datetime:
    """ISO 8601, local where it has no offset; or words, which are read relative to `today`."""
    text = " ".join(text.split())
    try:
        when = datetime.fromisoformat(text.upper())
    except ValueError:
        when = _parse_words(text, today)
    if when.year not in YEARS:
        raise LifelogError(f"The year of “{text}” is not from {YEARS[0]} to {YEARS[-1]}.")
    return when if when.tzinfo else when.astimezone()


def _parse_words(text: str, today: datetime | None) -> datetime:
    from dateparser.date import DateDataParser

    def read(order: str) -> datetime | None:
        settings: dict[str, object] = {"DATE_ORDER": order, "RETURN_TIME_AS_PERIOD": True}
        if today:
            settings |= {"RELATIVE_BASE": today.replace(tzinfo=None), "PREFER_DATES_FROM": "past"}
            settings |= {"PREFER_DAY_OF_MONTH": "first", "PREFER_MONTH_OF_YEAR": "first"}
        else:
            settings |= {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        found = DateDataParser(["en"], settings=settings).get_date_data(text)
        when: datetime | None = found.date_obj
        if not when or found.period == "time" or _WITHIN_A_DAY.search(text):
            return when
        # "Yesterday" means from its beginning, and not from this hour of it.
        return when.replace(hour=0, minute=0, second=0, microsecond=0)

    if _VAGUE_HOUR.search(text) or _AMBIGUOUS_ZONE.search(text):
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
