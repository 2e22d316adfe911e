"""Forgets records, and the clips that still wait in the spool."""

from contextlib import suppress
from dataclasses import replace

from lifelog.capture.spool import Spool
from lifelog.dates.times import Clock
from lifelog.domain.problems import Problem
from lifelog.errors import ConsentUnknown, Unreadable
from lifelog.ingest.memorizer import Memorizer
from lifelog.notes.folder import NotesFolder
from lifelog.service.progress import Progress, quiet
from lifelog.service.recording.controller import Recording
from lifelog.service.scheduler.safekeeping import Safekeeping
from lifelog.vault.forget import erasure, pending
from lifelog.vault.forget.plan import Preview, Receipt, preview
from lifelog.vault.forget.select import Selection
from lifelog.vault.records.backlog import Task
from lifelog.vault.vault import Vault


class Forgetting:
    def __init__(
        self,
        vault: Vault,
        spool: Spool,
        memorizer: Memorizer,
        recording: Recording,
        safekeeping: Safekeeping,
        notes: NotesFolder,
        clock: Clock,
    ) -> None:
        self._vault = vault
        self._spool = spool
        self._memorizer = memorizer
        self._recording = recording
        self._safekeeping = safekeeping
        self._notes = notes
        self._clock = clock

    @property
    def erasures(self) -> int:
        """A counter that grows when records are erased. Reading it never waits."""
        return self._vault.erasures

    def preview(self, selection: Selection, progress: Progress = quiet) -> Preview:
        dropped, unread = self._sort_spool(selection, progress)
        with self._vault.transaction():
            shown = preview(self._vault, selection)
            later = pending.still_to_come(self._vault, selection, unread)
        receipt = replace(shown.receipt, clips=len(dropped), unchecked=len(later))
        return replace(shown, receipt=receipt)

    def forget(self, selection: Selection, progress: Progress = quiet) -> Receipt:
        """Delete the selection now. `finish_erasure` then removes its bytes from the file."""
        vault = self._vault
        now = self._clock()
        with self._memorizer.lock, self._safekeeping.forgetting:
            dropped, unread = self._sort_spool(selection, progress)
            with vault.transaction():
                later = pending.still_to_come(vault, selection, unread)
                pending.defer(vault, selection, later, now)
                receipt = erasure.forget(vault, selection)
                vault.outdate_copies()
                for clip in dropped:  # As if memorized, so that no crash or thread brings it back.
                    vault.backlog.finish(Task.MEMORIZE, clip)
                    if not vault.backlog.has_clip(clip):
                        vault.backlog.add_clip(clip, None, now, now)
                pending.drop_finished(vault)
            for clip in dropped:
                self._spool.remove(clip)
        self._notes.correct()
        return replace(receipt, clips=len(dropped), unchecked=len(later))

    def exclude(self, person: str, progress: Progress = quiet) -> Receipt:
        return self.forget(Selection(person=person, excluding=True), progress)

    def finish_erasure(self, progress: Progress = quiet) -> list[Problem]:
        """Rewrite the vault and replace the scheduled backup. Return what is still pending."""
        self._safekeeping.finish(progress)
        backups = self._safekeeping.problems() + self._safekeeping.out_of_reach()
        return backups + self._notes.problems()

    def _sort_spool(self, selection: Selection, progress: Progress) -> tuple[list[str], list[str]]:
        """Memorize the spooled clips that the selection may cover in part, to look into them.

        Return the clips to drop whole, and those that stay because no model can read them now.
        """
        selection.check()
        if selection.person is not None:
            self._vault.people.find(selection.person)
        if selection.ids:
            return [], []
        self._recording.flush()
        dropped, unread = list[str](), list[str]()
        since, until = selection.since, selection.until
        queue = self._spool.waiting()
        for done, waiting in enumerate(queue):
            try:
                clip = self._spool.get(waiting)
            except FileNotFoundError:
                continue
            except Unreadable:
                dropped.append(waiting)
                continue
            if since and (clip.end < since or (until and clip.start >= until)):
                continue
            within = since and clip.start >= since and (not until or clip.end <= until)
            if not (within or selection.everything):
                progress(f"Memorizing clips, to see what is in them: {len(queue) - done} to go")
                with suppress(ConsentUnknown):
                    if self._memorizer.memorize(clip):
                        self._spool.remove(waiting)
                        continue
            # A clip that overlaps the time has some of it. Words and people may not be there.
            (dropped if since or selection.everything else unread).append(waiting)
        return dropped, unread
