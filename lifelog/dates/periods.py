"""Finds the periods that English text names, for questions, options and facts alike.

A date parser gives one moment for a whole string. Search needs the period, and its place in the
sentence. A date is read whole or not at all, since half of one points to the wrong time.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from lifelog.dates.clock import TimeOfDay, apart_from_day, find_clocks, with_time_of_day
from lifelog.dates.days import find_stretches
from lifelog.dates.stretches import DAY, EARLIEST, LATEST, Stretch, midnight

Span = tuple[int, int]
TICK = timedelta(seconds=1)
_JOINT = re.compile(r"(?i) ?(?:(?P<list>and|or)|to|until|till|through|[-–]) ?(?:on )?")
_WITHIN = re.compile(r"(?i),? (?:in|on) ")
_LEAD_IN = re.compile(r"(?i)\b(?:between|during|throughout) $")
_OPENS_RANGE = re.compile(r"(?i)\b(?:from|between) $")
_BEFORE_BARE = re.compile(r"(?i)\b(?:in|during|since|until|before|after|throughout) $")
_OPEN_END = re.compile(r"(?i)\b(since|after|before|until) $")
_AHEAD = re.compile(r"(?i)(?<!\bthe )(?<!\bmy )\b(will|going to|planned for|due)\b|['’]ll\b")
_PAST = re.compile(r"(?i)\b(did|was|were|said|came|went)\b")
# "What happens on 15 January?" looks ahead, and "Who is the man I met on Monday?" does not.
_PRESENT = re.compile(r"(?i)\b(happens|comes|is|are|do (i|we) have|(what|who)['’]s)\b")
_ANY_PAST = re.compile(
    r"(?i)\b(\w{3,}ed|met|saw|seen|heard|told|had|got|made|took|gave|left|bought|since|from)\b"
)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    at: Span  # Where the sentence names it.
    # "Yesterday" is one day for good. "Tuesday" and "3 March" may be any, or every one.
    relative: bool = False
    moment: datetime | None = None  # Where one is named, and the period is the time around it.

    def overlaps(self, start: datetime, end: datetime) -> bool:
        return start < self.end and end >= self.start


def day_bounds(day: date) -> tuple[datetime, datetime]:
    """Return the day's two midnights in the owner's zone."""
    start = datetime.combine(day, time())
    return start.astimezone(), (start + DAY).astimezone()


def _period(stretch: Stretch) -> Period | None:
    if not EARLIEST.year < stretch.start.year <= stretch.end.year < LATEST.year:
        return None
    start = stretch.start.astimezone()
    end = stretch.end.astimezone()
    moment = stretch.moment
    return Period(start, end, stretch.at, stretch.relative, moment and moment.astimezone())


def find_periods(text: str, now: datetime, ahead: bool = False) -> list[Period]:
    """Return the days and longer periods in the text, in its order, without times of day.

    "Friday" is the last one, or with `ahead` the coming one.
    """
    return list(filter(None, map(_period, _read(text, now, ahead, hours=False))))


def _read(
    text: str, now: datetime, ahead: bool, hours: bool = True, literal: bool = False
) -> list[Stretch]:
    days = list(find_stretches(text, now, ahead))
    clocks = _clocks_beside(text, days) if hours else []

    def timed(day: Stretch) -> Stretch:
        return with_time_of_day(text, day, clocks, literal) if hours else day

    found: list[Stretch] = []
    while days:
        day = days.pop(0)
        if days and (inner := _nested(text, day, days[0])):
            days[0] = inner
            continue
        stretch = timed(day)
        joint = days and _JOINT.fullmatch(
            text, stretch.at[1], max(stretch.at[1], timed(days[0]).at[0])
        )
        opened = _OPENS_RANGE.search(text, 0, stretch.at[0])
        # In a fact, "on Monday and Friday" are two dates. A question is about both.
        if joint and (hours or opened or not joint["list"]):
            first, last = map(timed, _in_order(day, days.pop(0), ahead))
            stretch = _joined(first, last, first.bare and last.bare and not opened)
        if not stretch.bare or _BEFORE_BARE.search(text, 0, stretch.at[0]):
            found.append(stretch)
    return found


def _nested(text: str, outer: Stretch, inner: Stretch) -> Stretch | None:
    """Read "last year in March" as one date."""
    if inner.reread and not outer.end.tzinfo and _WITHIN.fullmatch(text, outer.at[1], inner.at[0]):
        with suppress(ValueError, OverflowError, IndexError):
            start, end = inner.reread(outer.end - TICK, False)
            # "In March on a Monday" does not say which.
            earlier = inner.reread(start - TICK, False)[0]
            if earlier < outer.start <= start:
                at = outer.at[0], inner.at[1]
                return Stretch(start, end, at, outer.relative, bare=outer.bare)
    return None


def _clocks_beside(text: str, days: Sequence[Stretch]) -> list[TimeOfDay]:
    """Return the times of day in the text, where no date has taken their digits."""
    return find_clocks(_masked(text, [day.at for day in days]))


def _masked(text: str, spans: Sequence[Span]) -> str:
    for start, end in spans:
        text = text[:start] + "x" * (end - start) + text[end:]
    return text


def _in_order(first: Stretch, last: Stretch, ahead: bool) -> tuple[Stretch, Stretch]:
    """Put the end of a range that does not say its year or week next to the other end."""
    with suppress(ValueError, OverflowError, IndexError):
        if first.reread and not (ahead and last.reread):
            start, end = first.reread(last.end - TICK, False)
            return replace(first, start=start, end=end), last
        if last.reread:
            start, end = last.reread(first.start, True)
            return first, replace(last, start=start, end=end)
    return first, last


def _joined(first: Stretch, last: Stretch, bare: bool) -> Stretch:
    ends = [one.moment or end for one in (first, last) for end in (one.start, one.end)]
    start, *_, end = sorted(ends, key=datetime.timestamp)
    relative = first.relative and last.relative
    return Stretch(start, end, (first.at[0], last.at[1]), relative, bare=bare)


def _with_lone_time(
    text: str, stretch: Stretch | None, now: datetime, ahead: bool, literal: bool = False
) -> tuple[Stretch | None, list[Span]]:
    """Apply a time of day that stands apart from any day. Also return where both stand."""
    spans = [stretch.at] if stretch else []
    day = stretch or Stretch(midnight(now), midnight(now) + DAY, (0, 0))
    if day.start.tzinfo or day.end.tzinfo or not (day.part or day.end - day.start == DAY):
        return stretch, spans
    taken = [day.at, *(one.at for one in find_stretches(text, now, ahead))]
    for clock in find_clocks(_masked(text, taken)):
        if timed := apart_from_day(text, clock, day, literal):
            if not stretch and not clock.side:
                timed = _nearest(timed, now, ahead)
            elif not stretch and clock.side == "since" and timed.start.astimezone() > now:
                timed = replace(timed, start=timed.start - DAY)
            return replace(timed, at=day.at if stretch else timed.at), [*spans, timed.at]
    return stretch, spans


def _nearest(timed: Stretch, now: datetime, ahead: bool) -> Stretch:
    """Move a time of day to its latest occurrence, or with `ahead` to its next."""
    begins = timed.moment or timed.start
    shifts = [days * DAY for days in (-2, -1, 0, 1)]
    past = [shift for shift in shifts if (begins + shift).astimezone() <= now]
    shift = shifts[min(len(past), len(shifts) - 1)] if ahead else past[-1]
    moment = timed.moment and timed.moment + shift
    return replace(timed, start=timed.start + shift, end=timed.end + shift, moment=moment)


def asked_period(
    question: str, now: datetime, names: Sequence[Span] = (), ahead: bool = False
) -> tuple[Period | None, str]:
    """Return the one period that a question is about, and the question without its words.

    `names` are the places of people's names, so that Will and May are not taken for times.
    """
    now = now.astimezone()
    text = _masked(question, names)
    coming = _AHEAD.search(text) or (_PRESENT.search(text) and not _ANY_PAST.search(text))
    ahead = ahead or bool(coming and not _PAST.search(text))
    stretch, spans = _with_lone_time(text, next(iter(_read(text, now, ahead)), None), now, ahead)
    if not stretch or not (period := _period(stretch)):
        return None, " ".join(question.split())
    if side := _OPEN_END.search(text, 0, period.at[0]):
        first, last = EARLIEST.astimezone(), LATEST.astimezone()
        begins, ends = period.moment or period.start, period.moment or period.end
        start, end = {
            "since": (begins, last),
            "after": (ends, last),
            "before": (first, begins),
            "until": (first, ends),
        }[side[1].lower()]
        period = replace(period, start=start, end=end, moment=None)
        spans.append(side.span())
    elif lead_in := _LEAD_IN.search(text, 0, period.at[0]):  # Or it would be searched for.
        spans.append(lead_in.span())
    kept = (c for n, c in enumerate(question) if not any(a <= n < b for a, b in spans))
    return period, " ".join("".join(kept).split())


def whole_period(text: str, now: datetime, ahead: bool) -> Period | None:
    """Return the period that the text names, if it says nothing else. This is for options."""
    now = now.astimezone()
    phrase = f"on {text}"
    first = next(iter(_read(phrase, now, ahead, literal=True)), None)
    stretch, spans = _with_lone_time(phrase, first, now, ahead, literal=True)
    rest = "".join(c for n, c in enumerate(phrase) if not any(a <= n < b for a, b in spans))
    return _period(stretch) if stretch and rest.strip(" ,") in ("", "on") else None
