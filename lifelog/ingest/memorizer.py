"""Runs the recognisers on each clip, and commits what they find in one transaction."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from lifelog.capture.clip import Clip
from lifelog.capture.spool import Spool
from lifelog.dates.times import Clock, now
from lifelog.domain.record import Record
from lifelog.errors import TRANSIENT_ERRORS, LifelogError, Unreadable
from lifelog.ingest.consent_filter import ConsentFilter
from lifelog.ingest.kept_frames import FrameKeeper
from lifelog.ingest.recogniser import Context, Draft, Recogniser
from lifelog.ingest.speech.recogniser import SpeechRecogniser
from lifelog.ingest.transcript_lines import LineRecogniser
from lifelog.ingest.vision.active_speaker import SpeakerRecogniser
from lifelog.ingest.vision.recogniser import FaceRecogniser
from lifelog.ingest.vision.things import ThingRecogniser
from lifelog.ingest.writing.recogniser import WritingRecogniser
from lifelog.logs import log_failure
from lifelog.vault.forget.pending import apply_pending
from lifelog.vault.index.embed import embed
from lifelog.vault.records.backlog import Task
from lifelog.vault.vault import Vault
from lifelog_models.errors import Interrupted, ModelError, Unavailable
from lifelog_models.models import Models

TELLING_VOICE_S = 1.5
# Each may build on the findings of those before it.
RECOGNISERS: Sequence[Recogniser] = (
    LineRecogniser(),
    SpeechRecogniser(),
    FaceRecogniser(),
    SpeakerRecogniser(),
    WritingRecogniser(),
    ThingRecogniser(),
    FrameKeeper(),
)


class Memorizer:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        language: str | None,
        clock: Clock = now,
        words: Sequence[str] = (),
        approved_only: bool = False,
        recognisers: Sequence[Recogniser] = RECOGNISERS,
        reads_writing: bool = True,
    ) -> None:
        """`words` are the owner's own additions to the vocabulary."""
        consent = ConsentFilter(vault, models, approved_only)
        self._vault, self._recognisers = vault, recognisers
        self._context = Context(vault, models, clock, consent, language, words, reads_writing)
        self._welcome: Callable[[Clip], bool] | None = None
        self.lock = threading.RLock()  # Whoever holds it knows that no clip is under way.

    def follow(
        self, language: str | None, words: Sequence[str], approved_only: bool, reads_writing: bool
    ) -> None:
        """Take changed settings, which hold from the next clip on."""
        consent = replace(self._context.consent, approved_only=approved_only)
        self._context = replace(
            self._context,
            consent=consent,
            language=language,
            words=words,
            reads_writing=reads_writing,
        )

    @contextmanager
    def welcoming(self, welcome: Callable[[Clip], bool]) -> Iterator[None]:
        """Let these clips past `approved_only`: they are of someone who is being approved."""
        self._welcome = welcome
        try:
            yield
        finally:
            self._welcome = None

    def drain(self, spool: Spool) -> None:
        """Memorize the clips that wait in the spool."""
        backlog = self._vault.backlog
        for waiting in spool.waiting():
            if waiting in backlog.set_aside(Task.MEMORIZE):
                continue
            try:
                if self.memorize(spool.get(waiting)):
                    spool.remove(waiting)
            except FileNotFoundError:
                continue  # Another thread got there first.
            except Unreadable:
                backlog.fail(Task.MEMORIZE, waiting)

    def memorize(self, clip: Clip) -> bool:
        """Store a clip once. Return False if it has failed so often that it is set aside."""
        backlog = self._vault.backlog
        with self.lock:
            while not backlog.has_clip(clip.id):
                if clip.id in backlog.set_aside(Task.MEMORIZE):
                    return False
                try:
                    self._memorize(clip)
                except TRANSIENT_ERRORS:
                    raise
                except Unavailable:
                    continue  # Its role is now switched off, and the clip goes on without it.
                except Exception as error:
                    log_failure("memorizing a clip", error)
                    backlog.fail(Task.MEMORIZE, clip.id)
        return True

    def _memorize(self, clip: Clip) -> None:
        context = self._context
        if self._welcome and self._welcome(clip):
            context = replace(context, consent=replace(context.consent, approved_only=False))
        draft = Draft(context.consent.clip(clip))
        for recogniser in self._recognisers:
            draft.findings.append(recogniser.extract(draft, context))
        embed(self._vault, context.models, self.commit(draft))

    def overhear(self, clip: Clip) -> list[str]:
        """Return the words of each turn that would be kept, and store nothing."""
        context = self._context
        turns = SpeechRecogniser().extract(Draft(clip), context).turns
        if context.consent.leaves_out_anyone:  # Alone, a short turn does not tell whose it is.
            turns = [turn for turn in turns if turn.seconds >= TELLING_VOICE_S]
        return [turn.text for turn in turns if turn.text]

    def commit(self, draft: Draft) -> list[Record]:
        vault, clip = self._vault, draft.clip
        with vault.transaction():
            records = [record for finding in draft.findings for record in finding.store()]
            vault.records.add(records)
            vault.backlog.add_clip(clip.id, clip.import_id, clip.start, clip.end)
            vault.backlog.finish(Task.MEMORIZE, clip.id)
            if records:
                vault.backlog.queue(Task.DESCRIBE, clip.id)
            apply_pending(vault, self._context.models, clip.id, clip.import_id)
        return records

    def catch_up(self, limit_s: float | None = None) -> None:
        """Bring stored records up to the present models. The rest waits for the next call."""
        backlog = self._vault.backlog
        began = time.monotonic()
        set_aside = cache(lambda task: set(backlog.set_aside(task)))
        for recogniser in self._recognisers:
            for job in recogniser.catch_up(self._context):
                if limit_s is not None and time.monotonic() - began > limit_s:
                    return
                try:
                    if job.record not in set_aside(job.task):
                        with self.lock:
                            job.run()
                        backlog.finish(job.task, job.record)
                except Interrupted:
                    raise
                except Unavailable:
                    break
                except (ModelError, LifelogError) as error:
                    log_failure(f"catching up on {job.task}", error)
                    if self._vault.records.get([job.record]):  # Or it was forgotten meanwhile.
                        backlog.fail(job.task, job.record)
