"""Derives memory from stored evidence: episodes, facts, summaries, embeddings and policies."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import count, islice

from lifelog.dates.times import Clock
from lifelog.domain.categories import TIME_SCOPES
from lifelog.ingest.describe.describer import Describer
from lifelog.ingest.facts.extractor import Extractor
from lifelog.learning.learner import Learner
from lifelog.llm.jobs import Job
from lifelog.recall.answer.loop import Loop
from lifelog.recall.search.searcher import Searcher
from lifelog.service.diagnostics.trust import Trust
from lifelog.service.progress import Progress, quiet
from lifelog.settings.current import CurrentSettings
from lifelog.upkeep import gist, summaries
from lifelog.upkeep.facts import Reviser, end_plans
from lifelog.vault.index.embed import embed_missing
from lifelog.vault.records.overview import ONE_TALK
from lifelog.vault.vault import Vault
from lifelog_models.errors import Unavailable
from lifelog_models.models import Models

WORTH_LEARNING = 5  # New signals. Learning repeats up to a hundred searches.
# Limits for one background round, so that a year's backlog does not block other work for long.
WINDOWS = 20
GISTS = 20
LONGEST_WAIT = timedelta(hours=2)  # For a lull in which to summarize.


class MemoryWork:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        searcher: Searcher,
        reviser: Reviser,
        trust: Trust,
        settings: CurrentSettings,
        clock: Clock,
    ) -> None:
        self._vault = vault
        self._models = models
        self._searcher = searcher
        self._reviser = reviser
        self._trust = trust
        self._settings = settings
        self._clock = clock
        self._describer = Describer(vault, models, partial(trust.allows, Job.DESCRIBE))
        self.extractor = Extractor(vault, models, clock, partial(trust.allows, Job.EXTRACT))

    def describe(self, progress: Progress, clips: Collection[str] | None = None) -> None:
        """Write the episodes and facts of these clips, or else of all that wait."""
        self._describer.drain(progress, clips)
        self.extractor.drain(progress, clips)

    def run_round(self, go_on: Callable[[], bool]) -> bool:
        """Do a limited amount of work while `go_on` allows it. Return True if more waits."""
        self._describer.drain(quiet, go_on=go_on)
        windows = count()
        self.extractor.drain(quiet, None, lambda: next(windows) < WINDOWS and go_on(), live=True)
        for _ in self._upkeep_steps(
            describe=True, lull=self._is_lull(), new_signals=WORTH_LEARNING, most_gists=GISTS
        ):
            self._models.await_turn()
            if not go_on():
                break
        return next(windows) > WINDOWS

    def finish(self, describe: bool, progress: Progress) -> None:
        """Do all the work that waits."""
        if describe:
            self.describe(progress)
        for step in self._upkeep_steps(describe, lull=True, new_signals=1):
            progress(step)

    def _upkeep_steps(
        self, describe: bool, lull: bool, new_signals: int, most_gists: int | None = None
    ) -> Iterator[str]:
        """Yield the steps of upkeep.

        Each step is a transaction, and finds its work in the vault, so any can be the last.
        """
        vault, models = self._vault, self._models
        may_word = partial(self._trust.allows, Job.WORD)
        embed_missing(vault, models)
        with suppress(Unavailable):  # A server that is down. The work waits for it.
            yield from self._reviser.steps() if describe else ()
        end_plans(vault, self._clock())
        if lull:
            yield from summaries.steps(vault)
            with suppress(Unavailable):
                for scope in TIME_SCOPES if describe else ():
                    wording = gist.steps(vault, models, scope, may_word, self._clock())
                    yield from islice(wording, most_gists)
                    yield from summaries.steps(vault)
        embed_missing(vault, models)
        if lull:
            loop = Loop(vault, models, self._searcher, self._settings.value.rounds)
            yield from Learner(vault, self._searcher, loop).steps(new_signals)

    def _is_lull(self) -> bool:
        span = self._vault.queues.unsummarized_span()
        now = self._clock()
        return not span or now - span[1] > ONE_TALK or now - span[0] > LONGEST_WAIT
