"""Makes a fact's dates absolute, so that it still reads right next month."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta

from lifelog.memory.showing import day_name
from lifelog.periods import DAY, WEEKDAYS, Period, find_periods

AHEAD = ("promise", "plan")
FURTHEST = timedelta(days=3 * 365)


def dated(
    text: str, said: datetime, category: str | None, due: str = ""
) -> tuple[str, str | None, datetime | None]:
    """The text, the category, and when a promise or plan has run out.

    `due` is a model's reading, which counts where the text has no date in English.
    """
    periods = find_periods(text, said, ahead=category in AHEAD)
    coming = [p for p in periods if p.end > said]
    if not category and any(p.relative and p.start > said for p in periods):
        category = "plan"
    for period in reversed(periods):
        words = text[slice(*period.at)]
        # "On Tuesday" is one day in a plan, and every week in a rule.
        loose = category in AHEAD and (words.lower() in WEEKDAYS.split() or words.startswith("in "))
        if period.relative or loose:
            text = f"{text[: period.at[1]]} ({_named(period, words)}){text[period.at[1] :]}"
    if category not in AHEAD:
        return text, category, None
    if coming:
        return text, category, coming[-1].end
    with suppress(ValueError):
        end = datetime.combine(date.fromisoformat(due) + DAY, time(), said.tzinfo)
        if said < end < said + FURTHEST:
            return text, category, end
    return text, category, None


def _named(period: Period, words: str) -> str:
    days = (period.end - period.start) / DAY
    if days < 2 - 0.1:
        return day_name(period.start, weekday=not any(d in words.lower() for d in WEEKDAYS.split()))
    if period.start.day == period.end.day == 1:
        return f"{period.start:%B %Y}" if days < 32 else f"{period.start:%Y}"
    return f"{day_name(period.start, False)} to {day_name(period.end - timedelta(0, 1), False)}"
