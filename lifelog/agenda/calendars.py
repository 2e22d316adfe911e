"""Reads the owner's .ics files. Events are never stored, so they follow the files."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from lifelog.domain.problems import Problem
from lifelog.text.format import shortened

MAX_BYTES = 50_000_000
TOO_OFTEN = {"SECONDLY", "MINUTELY"}  # Expanding such a series would never end.
TITLE_CHARACTERS = 200
# Not before a line that continues this one, where a space is a part of the value.
TRAILING_SPACE = re.compile(r"(?m)(?<![ \t])[ \t]++$(?!\n[ \t])")


@dataclass(frozen=True)
class Event:
    title: str
    start: datetime
    end: datetime
    all_day: bool
    place: str
    guests: tuple[str, ...]  # The organiser too, but nobody who has declined.
    calendar: str  # The file's name.


Events = Callable[[datetime, datetime], list[Event]]


def no_events(_since: datetime, _until: datetime) -> list[Event]:
    return []


class Calendars:
    def __init__(self, chosen: Callable[[], Sequence[str]]) -> None:
        """`chosen` returns the files, and the folders of files, that the settings name."""
        self._chosen = chosen
        self._lock = threading.Lock()
        self._read: dict[tuple[Path, int, int], Any] = {}  # By path, size and time of change.
        self.problems: list[Problem] = []  # Of the latest reading.

    def between(self, since: datetime, until: datetime) -> list[Event]:
        """Return the events that overlap the time, the earliest first."""
        found: dict[tuple[str, datetime], Event] = {}  # Two calendars may have one invitation.
        with self._lock:
            for name, query in self._queries():
                for entry in query.between(since.astimezone(), until.astimezone()):
                    if str(entry.get("STATUS", "")).upper() != "CANCELLED":
                        event = _event(entry, name)
                        found.setdefault((event.title, event.start), event)
        within = (
            e for e in found.values() if e.start < until and (e.end > since or e.start >= since)
        )
        return sorted(within, key=lambda event: (event.start, event.title))

    def _queries(self) -> list[tuple[str, Any]]:
        earlier = self._read
        self._read = {}
        queries = []
        problems = []
        for file in self._files():
            try:
                status = file.stat()
                key = file, status.st_size, status.st_mtime_ns
                result = self._read[key] = earlier.get(key) or _parsed(file, status.st_size)
            except OSError as error:
                result = str(error.strerror).lower()
            if isinstance(result, str):
                problems.append(Problem(f"The calendar {file} cannot be read: {result}."))
            else:
                queries += [(file.name, query) for query in result]
        self.problems = problems
        return queries

    def _files(self) -> Iterator[Path]:
        for path in map(Path, self._chosen()):
            if path.is_dir():
                yield from sorted(f for f in path.rglob("*") if f.suffix.lower() == ".ics")
            else:
                yield path


def during(events: Sequence[Event], start: datetime, end: datetime) -> Event | None:
    """Return the event in which most of a conversation was held. An all-day one tells nothing."""

    def shared_s(event: Event) -> float:
        return (min(end, event.end) - max(start, event.start)).total_seconds()

    def fits(event: Event) -> bool:
        shorter = min(end - start, event.end - event.start).total_seconds()
        return not event.all_day and start < event.end and 2 * shared_s(event) >= shorter

    return max(filter(fits, events), key=lambda e: (shared_s(e), e.start - e.end), default=None)


def _parsed(file: Path, size: int) -> list[Any] | str:
    """Return a query for each calendar in the file, or the reason why there is none."""
    import icalendar
    import recurring_ical_events

    if size > MAX_BYTES:
        return f"it is over the limit of {MAX_BYTES // 10**6} MB"
    try:
        text = TRAILING_SPACE.sub("", file.read_text(encoding="utf-8-sig"))
        calendars = icalendar.Calendar.from_ical(text.strip().encode(), multiple=True)
        for calendar in calendars:
            calendar.subcomponents[:] = filter(_is_usable, calendar.subcomponents)
        queries = [recurring_ical_events.of(one, skip_bad_series=True) for one in calendars]
    except UnicodeDecodeError:
        return "it is not UTF-8 text"
    except (ValueError, TypeError, KeyError):
        queries = []
    return queries or "it is not an iCalendar file, or is cut off"


def _is_usable(part: Any) -> bool:
    if part.name != "VEVENT":
        return True
    rules = (rule for rule in _listed(part.get("RRULE")) if isinstance(rule, dict))
    frequencies = {str(one).upper() for rule in rules for one in rule.get("FREQ", ())}
    broken = {name for name, _ in part.errors} & {"DTSTART", "DTEND", "DURATION", "RRULE"}
    return "DTSTART" in part and not broken and not frequencies & TOO_OFTEN


def _event(entry: Any, calendar: str) -> Event:
    start, end = entry["DTSTART"].dt, entry["DTEND"].dt
    invited = [*_listed(entry.get("ORGANIZER")), *_listed(entry.get("ATTENDEE"))]
    names = (shortened(str(one.params.get("CN", ""))) for one in invited if _comes(one.params))
    return Event(
        title=shortened(str(entry.get("SUMMARY", "")), TITLE_CHARACTERS) or "Untitled event",
        start=_local(start),
        end=_local(end),
        all_day=not isinstance(start, datetime),
        place=shortened(str(entry.get("LOCATION", "")), TITLE_CHARACTERS),
        guests=tuple(dict.fromkeys(name for name in names if name and "@" not in name)),
        calendar=calendar,
    )


def _comes(parameters: Any) -> bool:
    is_person = str(parameters.get("CUTYPE", "INDIVIDUAL")).upper() == "INDIVIDUAL"
    return is_person and str(parameters.get("PARTSTAT", "")).upper() != "DECLINED"


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _local(when: date) -> datetime:
    """Convert to local time. A time without a zone, and a day, are taken to be local."""
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    return moment.astimezone(UTC).astimezone()
