"""Lays out a day and its digest, and finds the days that have records."""

from collections.abc import Sequence
from datetime import date, timedelta

from lifelog.agenda.calendars import Events
from lifelog.dates.periods import day_bounds
from lifelog.dates.times import Clock
from lifelog.recall.views.day import Day, lay_out
from lifelog.settings.current import CurrentSettings
from lifelog.upkeep.digest import Digest, digest
from lifelog.upkeep.summaries import consolidate
from lifelog.vault.records import browse
from lifelog.vault.vault import Vault


class Timeline:
    def __init__(
        self, vault: Vault, events: Events, settings: CurrentSettings, clock: Clock
    ) -> None:
        self._vault = vault
        self._events = events
        self._settings = settings
        self._clock = clock

    def day(self, day: date) -> Day:
        return lay_out(self._vault, day, self._events)

    def week(self, day: date) -> list[Day]:
        """Return the days of this day's week, from its Monday."""
        return [self.day(day + timedelta(n - day.weekday())) for n in range(7)]

    def digest(self, day: date) -> Digest:
        consolidate(self._vault, day)
        return digest(self._vault, day, self._events)

    def busy_days(self, first: date, last: date) -> list[date]:
        return browse.busy_days(self._vault, day_bounds(first)[0], day_bounds(last)[1])

    def last_busy_day(self, before: date) -> date | None:
        return browse.last_busy_day(self._vault, day_bounds(before)[0])

    def day_of_import(self, imports: Sequence[str]) -> date | None:
        """Return the day on which the latest of these imports starts."""
        starts = browse.import_starts(self._vault, imports)
        return max(starts).date() if starts else None

    def digest_due(self) -> date | None:
        """Return today if the evening digest is due. It does so only once a day."""
        now = self._clock()
        hour = self._settings.value.evening_digest
        if hour is None or now.time() < hour.replace(tzinfo=None):
            return None
        today = now.date()
        if self._vault.state.digest_shown.get() == today:
            return None
        self._vault.state.digest_shown.set(today)
        return today if self.last_busy_day(today + timedelta(1)) == today else None
