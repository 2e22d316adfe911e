"""Works out when a photo or a recording was made: from its tags, or else from its name."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from pathlib import Path

from lifelog.dates.times import DEVICE_YEARS

FOLDERS_READ = 2  # Zoom keeps each speaker's sound in a folder within the dated one.
LATEST = timedelta(days=1)  # A date further ahead than this is a deadline, or another number.
STOP_TOLERANCE_S = 5
ZONE_STEP_S = 900  # Every zone's offset is a multiple of this.

DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")
TIME_OF_DAY = re.compile(r"[T ]\d\d:?\d\d")  # A date alone is mostly a song's release.
# Year first alone: 01-02-2026 can be either of two days.
DATE_IN_NAME = re.compile(
    r"""(?ix) (?P<utc>GMT|PXL_)?  # Zoom's cloud and Pixel phones write UTC.
    (?<!\d) (?P<year>(?:19|20)\d\d) (?P<dash>[-_.]?) (?P<month>[01]\d) (?P=dash) (?P<day>[0-3]\d)
    (?: (?:[-_\ T]{0,3} | \ [^\W\d]{1,3}(?:\ las?)?\ )
        (?P<hour>[0-2]\d | \d(?=[.:_-])) (?P<dot>[-_.:h]?) (?P<minute>[0-5]\d)
        (?: (?:(?P=dot)|m) (?P<second>[0-5]\d) (?:\d{3})? )? (?!\d)
        (?: \s? (?P<half>[ap])\.?m\b )?
        (?: (?P<zulu>Z)\b
        | \ ?(?P<zone>GMT|UTC) (?:(?P<hours>[-+]\d\d?) (?:[:_]?(?P<minutes>\d\d))?)? )?
    | (?!\d) )"""
)


def changed_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).astimezone()


def named_date(path: Path) -> datetime | None:
    """Return the time in the name of the file or its folder. A day alone counts from noon."""
    names = [path.stem, *(folder.name for folder in path.absolute().parents[:FOLDERS_READ])]
    found = [date for name in names for date in _dates_in(name)]
    if not found:
        return None
    day = found[0][0].date()
    exact = [when for when, has_time in found if has_time and when.date() == day]
    if exact:
        return exact[0]
    return changed_at(path) if changed_at(path).date() == day else found[0][0]


def _dates_in(name: str) -> Iterator[tuple[datetime, bool]]:
    """Yield each date with whether it has a time of day."""
    for found in DATE_IN_NAME.finditer(name):
        with suppress(ValueError):
            day = datetime.fromisoformat(f"{found['year']}-{found['month']}-{found['day']}")
            clock = _clock(found)
            zone = _zone(found) if clock else None
            when = datetime.combine(day, clock or time(12), zone).astimezone()
            if when.year in DEVICE_YEARS and when < datetime.now(UTC) + LATEST:
                yield when, bool(clock)


def _clock(found: re.Match[str]) -> time | None:
    # Four digits after a date, as in IMG_20260214_0003, are more often a counter.
    if not found["hour"] or int(found["hour"]) > 23 or not (found["dot"] or found["second"]):
        return None
    hour = int(found["hour"])
    if half := found["half"]:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    return time(hour, int(found["minute"]), int(found["second"] or 0))


def _zone(found: re.Match[str]) -> tzinfo | None:
    if hours := found["hours"]:
        offset = timedelta(hours=abs(int(hours)), minutes=int(found["minutes"] or 0))
        return timezone(-offset if hours.startswith("-") else offset)
    return UTC if found["utc"] or found["zulu"] or found["zone"] else None


def tagged_start(path: Path, tags: Mapping[str, str], seconds: float) -> datetime | None:
    """Return when a recording of this length began, by its tags, whose names are in lower case."""
    stamps = {tag: tags.get(tag, "") for tag in DATE_TAGS}
    # A field recorder's Broadcast WAV has the day in one tag, and the time in another.
    stamps["both"] = f"{tags.get('date', '').replace(':', '-')} {tags.get('creation_time', '')}"
    for tag, stamp in stamps.items():
        with suppress(ValueError):
            when = datetime.fromisoformat(stamp)
            if TIME_OF_DAY.search(stamp) and when.year in DEVICE_YEARS:
                when = when if when.utcoffset() else when.astimezone()
                stopped = tag == "creation_time" and _is_stop_time(path, tags, when, seconds)
                return when - timedelta(seconds=seconds) if stopped else when
    return None


def _is_stop_time(path: Path, tags: Mapping[str, str], when: datetime, seconds: float) -> bool:
    """True where the tag was written as recording stopped, as Android does.

    A time in the name is the start, in an unknown zone, and so tells it for any device.
    """

    def agrees(named: datetime, start: datetime) -> bool:
        apart = abs((start - named).total_seconds())
        off = min(apart % ZONE_STEP_S, -apart % ZONE_STEP_S)
        return off <= STOP_TOLERANCE_S and apart < LATEST.total_seconds()

    for named, has_time in _dates_in(path.stem):
        as_stop = agrees(named, when - timedelta(seconds=seconds))
        as_start = agrees(named, when)
        if has_time and as_stop != as_start:
            return as_stop
    return any(name.startswith("com.android.") for name in tags)
