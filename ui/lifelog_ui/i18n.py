"""Translation, and dates and sizes as the owner's locale writes them."""

import gettext
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path

from PySide6.QtCore import QDate, QLocale


@cache
def catalogue() -> gettext.NullTranslations:
    return gettext.translation("lifelog", Path(__file__).with_name("locale"), fallback=True)


def tr(text: str, **values: object) -> str:
    return catalogue().gettext(text).format(**values)


def trn(one: str, several: str, count: int, **values: object) -> str:
    return catalogue().ngettext(one, several, count).format(n=f"{count:,}", **values)


def qdate(day: date) -> QDate:
    return QDate(day.year, day.month, day.day)


def long_day(day: date) -> str:
    return QLocale().toString(qdate(day), tr("dddd d MMMM yyyy"))


def short_day(day: date, today: date) -> str:
    if (ago := (today - day).days) in (-1, 0, 1):
        return (tr("Today"), tr("Yesterday"), tr("Tomorrow"))[ago]
    pattern = tr("ddd d MMM") if day.year == today.year or abs(ago) < 30 else tr("d MMM yyyy")
    return QLocale().toString(qdate(day), pattern)


def hour(when: datetime) -> str:
    return f"{when.astimezone():%H:%M}"


def moment(when: datetime, today: date) -> str:
    return f"{short_day(when.astimezone().date(), today)}, {hour(when)}"


def due_words(due: datetime, today: date) -> str:
    """Word a due time. What runs out at midnight is due on the day before."""
    if due.time() == time():
        return tr("Due: {when}", when=short_day(due.date() - timedelta(1), today))
    return tr("Due: {when}", when=moment(due, today))


def period(since: datetime | None, until: datetime | None) -> str:
    def in_full(when: datetime) -> str:
        return f"{long_day(when.astimezone().date())}, {hour(when)}"

    start = in_full(since) if since else tr("the beginning")
    return tr("From {start} until {end}", start=start, end=in_full(until) if until else tr("now"))


def length(span: timedelta) -> str:
    hours, minutes = divmod(round(span.total_seconds() / 60), 60)
    parts = tr("{n} h", n=hours) if hours else "", tr("{n} min", n=minutes) if minutes else ""
    return " ".join(parts).strip() or tr("under a minute")


def size(count: int) -> str:
    digits = int(len(str(count)) % 3 != 0)  # 7.4 MB, but 829 MB.
    return QLocale().formattedDataSize(count, digits, QLocale.DataSizeFormat.DataSizeSIFormat)


def dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))
