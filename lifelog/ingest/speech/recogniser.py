"""Recognises speech: each turn becomes a record with its sound, its speaker and a voice print."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from lifelog.capture.clip import Clip
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import RULE, Format, Kind, Record, by_model
from lifelog.ingest.consent_filter import ConsentFilter
from lifelog.ingest.recogniser import Context, Draft, Job, new_record
from lifelog.ingest.reprint import reprints
from lifelog.ingest.speech.heard_names import heard_names
from lifelog.ingest.speech.hearing import MIN_UNCLEAR_PRINT_S, Heard, excerpt, hear, with_prints
from lifelog.ingest.speech.speakers import conversation_before, identify_speakers
from lifelog.ingest.speech.turns import Turn, quality_of
from lifelog.media.audio import from_opus, to_opus
from lifelog.vault.forget.pending import apply_pending
from lifelog.vault.records.backlog import Task
from lifelog.vault.rules import rules_of
from lifelog.vault.vocabulary import vocabulary
from lifelog_models.types import SAMPLE_RATE, Role, Vectors

COMPUTER = "computer"  # The category of speech that the computer played.


class Speech:
    """A clip's turns. `clip` has only the sound that may be kept."""

    def __init__(self, clip: Clip, turns: Sequence[Turn], context: Context) -> None:
        self.clip, self.turns = clip, turns
        self.records: list[Record] = []  # One for each turn, once they are stored.
        self._vault, self._models = context.vault, context.models
        has_prints = any(turn.print is not None for turn in turns)
        self._voices = context.identifier(Role.VOICES) if has_prints else None

    def store(self) -> list[Record]:
        vault = self._vault
        clip = self.clip
        transcriber = self._models.name(Role.SPEECH)
        # An unclear turn names the model that failed on it, so that only another one tries again.
        writer = by_model(transcriber) if transcriber else RULE
        entities = {computer: self._speakers(computer) for computer in (False, True)}
        for turn in self.turns:
            entity = entities[turn.computer].get(turn.speaker)
            record = replace(
                new_record(clip, Kind.SPEECH, turn.span, writer),
                text=turn.text,
                people=(entity,) if entity else (),
                category=COMPUTER if turn.computer else None,
            )
            self.records.append(record)
            sound = excerpt(clip.computer if turn.computer else clip.audio, turn.span)
            vault.media.add(record.id, Format.OPUS, to_opus(sound))
            if self._voices and entity and turn.print is not None:
                self._voices.learn(entity, turn.print, turn.quality, record.id)
            elif not self._models.name(Role.VOICES):
                vault.backlog.queue(Task.VOICES, record.id)
        vault.suggestions.add(list(heard_names(self.records)))
        return self.records

    def _speakers(self, computer: bool) -> dict[int | None, EntityId]:
        turns = [turn for turn in self.turns if turn.computer == computer]
        if not self._voices or not turns:
            return {}
        earlier = conversation_before(self.clip, COMPUTER if computer else None, self._vault)
        return identify_speakers(turns, earlier, self._voices)


class SpeechRecogniser:
    def extract(self, draft: Draft, context: Context) -> Speech:
        clip = draft.clip
        computer = draft.clip.computer_side()
        models = context.models
        known = vocabulary(context.vault, context.words)
        near, far = (hear(side, models, context.language, known) for side in (clip, computer))
        near = _with_consent(near.without_echo(far.words), clip, context.consent)
        far = _with_consent(far, computer, context.consent)
        spelled = rules_of(context.vault).spelled
        turns = [
            replace(turn, text=spelled(turn.text), computer=heard is far)
            for heard in (near, far)
            for turn in with_prints(heard.turns(), heard, models)
        ]
        kept = replace(clip, audio=near.audio, computer=far.audio)
        return Speech(kept, sorted(turns, key=lambda turn: turn.span), context)

    def catch_up(self, context: Context) -> Iterator[Job]:
        vault, models = context.vault, context.models
        if models.name(Role.VOICES):
            yield from reprints(context, Role.VOICES, partial(_print_of, context))
            for turn in vault.records.get(list(map(RecordId, vault.backlog.waiting(Task.VOICES)))):
                yield Job(Task.VOICES, turn.id, partial(_identify, context, turn))
        if transcriber := models.name(Role.SPEECH):
            for record in reversed(vault.records.untranscribed(by_model(transcriber))):
                yield Job(Task.WORDS, record, partial(_transcribe, context, record))


def _with_consent(heard: Heard, clip: Clip, consent: ConsentFilter) -> Heard:
    turns = heard.turns()
    kept = consent.turns(turns, clip)
    unwanted = [turn for turn in turns if turn not in kept]
    return heard.silenced(unwanted) if unwanted else heard


def _print_of(context: Context, opus: bytes) -> Vectors:
    (vector,) = context.models.embed_voices([from_opus(opus)])
    return cast(Vectors, vector)


def _identify(context: Context, turn: Record) -> None:
    vault = context.vault
    seconds = (turn.end - turn.start).total_seconds()
    if seconds >= MIN_UNCLEAR_PRINT_S:
        voices = context.identifier(Role.VOICES)
        vector = _print_of(context, vault.media.read(turn.id))
        with vault.transaction():
            vault.people.attribute(turn.id, entity := voices.identify(vector))
            voices.learn(entity, vector, quality_of(seconds), turn.id)
            vault.backlog.finish(Task.VOICES, turn.id)


def _transcribe(context: Context, record: RecordId) -> None:
    vault, models = context.vault, context.models
    audio = from_opus(vault.media.read(record))
    known = vocabulary(vault, context.words)
    words = models.transcribe(audio, context.language, known, [(0, len(audio) / SAMPLE_RATE)])
    text = rules_of(vault).spelled("".join(word.text for word in words).strip())
    with vault.transaction():
        vault.records.set_transcript(record, text, by_model(models.name(Role.SPEECH)))
        for turn in vault.records.get([record]):
            apply_pending(vault, models, str(turn.clip))
