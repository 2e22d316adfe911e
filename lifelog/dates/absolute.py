"""Makes a fact's dates absolute, so that it still reads right next month."""

import re
from calendar import SATURDAY
from datetime import datetime, timedelta

from lifelog.dates.periods import Period, asked_period, find_periods
from lifelog.dates.stretches import DAY, WEEKDAYS
from lifelog.domain.categories import AHEAD, FactType
from lifelog.text.format import day_name

ONCE = (*AHEAD, FactType.DECISION)  # "On Tuesday" is one day in these, and every week in a rule.
DATE_NOTE = re.compile(r" \([\w ]*\d{4}\)")
# A verb in the past, with nothing between it and the date that turns towards the future.
PAST = re.compile(
    r"(?i)\b(\w+ed|said|was|were|did|got|took|lent|bought|made|met|gave)\b"
    r"(?:(?!\b(?:to|will|by|for|is|until)\b)[^,.;])*$"
)
PREPOSITION = re.compile(r"(?i)\b(by|until|before|since|after|for|from|of|on|in) $")
WEEKLY = re.compile(r"(?i) (morning|afternoon|evening|night)s\b")
WEEK_OF = re.compile(r"(the week(?:end)? of) (\d+ \w+ \d{4})")
DANGLING = re.compile(r"(?i)( \b(on|at|by|until|before))* ?(?=[.!]?$)")
DEADLINE = re.compile(r"(?i)\b(by|until|before) $")


def dated(
    text: str, said: datetime, category: str | None
) -> tuple[str, str | None, datetime | None]:
    """Return the text with its dates noted, the category, and when a promise or plan runs out."""
    periods = [
        period
        for period in find_periods(text, said, ahead=category in ONCE)
        if not DATE_NOTE.match(text, period.at[1]) and not WEEKLY.match(text, period.at[1])
        if period.relative or not PAST.search(text[: period.at[0]])
    ]
    if not category and any(period.relative and period.start > said for period in periods):
        category = FactType.PLAN
    end = _end([p for p in periods if p.end > said], text) if category in AHEAD else None
    timed = asked_period(text, said, ahead=True)[0] if category in AHEAD else None
    if timed and timed.moment and said < timed.moment <= (end or said + DAY):
        end = timed.moment
    for period in reversed(periods):
        words = text[slice(*period.at)]
        loose = words.lower() in WEEKDAYS.split() or words.startswith(
            ("in ", "the ", "at the ", "over the ")
        )
        if period.relative or (loose and category in ONCE):
            text = f"{text[: period.at[1]]} ({_named(period, words)}){text[period.at[1] :]}"
    return text, category, end


def part_of_day(text: str, said: datetime) -> Period | None:
    """Return the morning, evening or the like that a promise or plan names without an hour."""
    period = asked_period(DATE_NOTE.sub("", text), said, ahead=True)[0]
    return (
        period if period and not period.moment and period.end - period.start < DAY * 0.9 else None
    )


def without_times(text: str, said: datetime) -> str:
    """Return a promise or plan without the day and the hour that it names."""
    bare = DATE_NOTE.sub("", text)
    timeless = asked_period(bare, said, ahead=True)[1]
    if timeless == " ".join(bare.split()):
        return bare
    return DANGLING.sub("", timeless).replace(" .", ".").strip(" ,") or text


def resolved(text: str, said: datetime) -> str:
    """Replace "yesterday" and "last week" by their dates, which a small model cannot work out."""
    for period in reversed(find_periods(text, said)):
        start, end = period.at
        if period.relative and not DATE_NOTE.match(text, end):
            lead, name = _told(period)
            lead = "" if PREPOSITION.search(text[:start]) else f"{lead} "
            text = f"{text[:start]}{lead}{name}{text[end:]}"
    return text


def as_vague_as(evidence: str, answer: str) -> str:
    """Put back "the week of" where an answer has kept only the week's first day."""
    for vague, day in set(WEEK_OF.findall(evidence)):
        if vague not in answer.lower() and not re.search(rf"(?<!of )\b{day}", evidence):
            answer = re.sub(rf"(?:\b[Oo]n )?\b{day}", f"{vague} {day}", answer)
            answer = answer[:1].upper() + answer[1:]
    return answer


def how_long_ago(date: str, now: datetime) -> str | None:
    """Return the time since a date, in a unit that is no finer than the date."""
    if len(periods := find_periods(f"in {date}", now)) != 1:
        return None
    start = periods[0].start
    length = (periods[0].end - periods[0].start) / DAY
    days = (now.astimezone().date() - start.date()).days
    months = 12 * (now.year - start.year) + now.month - start.month
    if length > 300 or months >= 24:
        count = months // 12
        unit = "year"
    elif length > 20 or months >= 3:
        count = months
        unit = "month"
    else:
        count, unit = (days // 7, "week") if length > 2 or days >= 14 else (days, "day")
    about = "" if unit == "day" else "about "
    units = f"{unit}s" if count > 1 else unit
    return f"{about}{count} {units} ago" if count > 0 else None


def _told(period: Period) -> tuple[str, str]:
    """Return a preposition and a name. "From 23 to 29 March" would say that it took all week."""
    days = round((period.end - period.start) / DAY)
    first = day_name(period.start, weekday=False)
    if days == 7:
        return "in", f"the week of {first}"
    if days == 2 and period.start.weekday() == SATURDAY:
        return "on", f"the weekend of {first}"
    name = _named(period, "", weekday=False)
    return "from" if " to " in name else "on" if days < 2 else "in", name


def _end(coming: list[Period], text: str) -> datetime | None:
    named = [period for period in coming if DEADLINE.search(text[: period.at[0]])]
    if not coming:
        return None
    period = (named or coming)[0]
    midnight = period.end.replace(hour=0, minute=0)
    # "Tonight" reaches into the small hours, but is due on its own day.
    return midnight if period.start < midnight and period.end - period.start < DAY else period.end


def _named(period: Period, words: str, weekday: bool = True) -> str:
    days = (period.end - period.start) / DAY
    if days < 2 - 0.1:
        has_weekday = any(day in words.lower() for day in WEEKDAYS.split())
        return day_name(period.start, weekday and not has_weekday)
    if period.start.day == period.end.day == 1:
        return f"{period.start:%B %Y}" if days < 32 else f"{period.start:%Y}"
    last = period.end - timedelta(seconds=1)
    first = (
        period.start.day
        if period.start.month == last.month
        else day_name(period.start, weekday=False)
    )
    return f"{first} to {day_name(last, weekday=False)}"
