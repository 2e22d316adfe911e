"""Stores the lines of an imported transcript as speech, and those of a note as writing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from lifelog.capture.clip import Clip
from lifelog.domain.record import IMPORT, NOTE, Kind, Record
from lifelog.ingest.recogniser import Context, Draft, Job, new_record
from lifelog.vault.vault import Vault


@dataclass(frozen=True)
class Lines:
    clip: Clip
    vault: Vault

    def store(self) -> list[Record]:
        if self.clip.lines and self.clip.lines[0].written:
            return list(self._paragraphs())
        speakers = dict.fromkeys(line.speaker for line in self.clip.lines if line.speaker)
        people = {
            speaker: self.vault.people.named(speaker, self.clip.family) for speaker in speakers
        }
        return [
            replace(
                new_record(self.clip, Kind.SPEECH, (0, 0), IMPORT),
                start=line.start,
                end=line.end,
                text=line.text,
                people=(people[line.speaker],) if line.speaker else (),
                ref=line.ref,
            )
            for line in self.clip.lines
        ]

    def _paragraphs(self) -> Iterator[Record]:
        for _, sentences in groupby(self.clip.lines, lambda line: line.ref):
            text = "\n".join(sentence.text for sentence in sentences)
            yield replace(
                new_record(self.clip, Kind.WRITING, (0, 0), IMPORT), text=text, category=NOTE
            )


class LineRecogniser:
    def extract(self, draft: Draft, context: Context) -> Lines:
        return Lines(draft.clip, context.vault)

    def catch_up(self, context: Context) -> Iterable[Job]:
        return ()
