import pytest

from lifelog.errors import LifelogError
from lifelog.times import parse_duration, parse_time
from tests.support.making import NOON


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026-07-01T09:15:04+09:00", "2026-07-01T09:15:04+09:00"),
        ("2026-07-01 09:15", "2026-07-01T09:15:00+02:00"),
        ("Yesterday 15:00", "2026-03-01T15:00:00+01:00"),
        ("yesterday", "2026-03-01T00:00:00+01:00"),
        ("10 minutes ago", "2026-03-02T11:50:00+01:00"),
        ("January 2026", "2026-01-01T00:00:00+01:00"),
        ("friday", "2026-02-27T00:00:00+01:00"),
        ("25/02/2026 3pm", "2026-02-25T15:00:00+01:00"),
        ("2026/02/03", "2026-02-03T00:00:00+01:00"),
    ],
)
def test_times(typed, meant):
    assert parse_time(typed, NOON).isoformat() == meant


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "soonish",
        "01/02/2026",
        "0001-01-01",
        "2026-13-45",
        "yesterday at 9",
        "today 9.30",
        "yesterday evening",
        "9:15 IST",
    ],
)
def test_what_is_no_time_or_two(typed):
    with pytest.raises(LifelogError):
        parse_time(typed, NOON)


@pytest.mark.parametrize(
    ("typed", "seconds"), [("30m", 1800), ("1H 30 min", 5400), ("1.5 hours", 5400)]
)
def test_durations(typed, seconds):
    assert parse_duration(typed).total_seconds() == seconds


@pytest.mark.parametrize("typed", ["30", "0m", "-5m", "2 months"])
def test_what_is_no_duration(typed):
    with pytest.raises(LifelogError):
        parse_duration(typed)
