"""Gives a clip's speakers their people, in the light of the conversation so far."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from lifelog.capture.clip import Clip, run_of
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import Filter, Kind
from lifelog.ingest.speech.turns import FULL_QUALITY_S, Turn
from lifelog.people.match import Identifier
from lifelog.people.similarity import corrected_cosine
from lifelog.vault.people.prints import Likeness, likeness_of
from lifelog.vault.vault import Vault
from lifelog_models.types import Thresholds

CONVERSATION = timedelta(minutes=10)  # Whoever has spoken within this is still taking part.
# A speaker of less than this is often a stray part of another,
BRIEF_S = 3
DOUBT_SHARE = 0.8  # and so makes no new person if they fit one by this share of `nearby`.


def conversation_before(clip: Clip, category: str | None, vault: Vault) -> list[RecordId]:
    """Return the latest turns of the same recording, from the same side of a call."""
    recent = vault.records.find(Filter((Kind.SPEECH,), clip.start - CONVERSATION, clip.end))
    run = run_of(clip.id)
    return [r.id for r in recent if run_of(r.clip or "") == run and r.category == category]


def identify_speakers(
    turns: Sequence[Turn], earlier: Sequence[RecordId], voices: Identifier
) -> dict[int | None, EntityId]:
    """Return the entity of each speaker whose prints tell who they are, or that they are new.

    The `earlier` turns were heard in the same room by the same microphone, and few people come
    into question. So matching one of their speakers takes less than matching anyone ever heard.
    """
    own = defaultdict(list)
    for turn in turns:
        if turn.print is not None:
            own[turn.speaker].append((turn.print, turn.quality))
    speakers = {speaker: likeness_of(prints) for speaker, prints in own.items()}
    longest_first = sorted(speakers, key=lambda speaker: -speakers[speaker].weight)
    thresholds = voices.thresholds
    present = list(voices.heard_in(earlier).items())
    # In clear sound one voice is very like itself, and so a middling fit is someone else.
    needed = max([thresholds.nearby, *(turn.same_from for turn in turns)])

    entities: dict[int | None, EntityId] = {}
    for speaker in longest_first:
        if entity := voices.recognise(speakers[speaker].mean, entities.values()):
            entities[speaker] = entity
    fits = [
        (_fit(likeness, theirs, thresholds), speaker, entity)
        for entity, theirs in present
        for speaker, likeness in speakers.items()
    ]
    for fit, speaker, entity in sorted(fits, key=lambda fit: -fit[0]):
        free = speaker not in entities and not voices.is_among(entity, entities.values())
        if free and fit >= needed:
            entities[speaker] = entity
    brief = {s for s in speakers if speakers[s].weight * FULL_QUALITY_S < BRIEF_S}
    for speaker in sorted((s for s in speakers if s not in entities), key=brief.__contains__):
        likeness = speakers[speaker]
        everyone = [*present, *((entity, speakers[other]) for other, entity in entities.items())]
        fit, entity = max(
            ((_fit(likeness, theirs, thresholds), entity) for entity, theirs in everyone),
            default=(0, EntityId("")),
        )
        if speaker not in brief or fit < DOUBT_SHARE * thresholds.nearby:
            entities[speaker] = voices.stranger()
        elif fit >= needed:
            entities[speaker] = entity
    return entities


def _fit(a: Likeness, b: Likeness, thresholds: Thresholds) -> float:
    a_s, b_s = a.weight * FULL_QUALITY_S, b.weight * FULL_QUALITY_S
    return float(corrected_cosine(a.mean @ b.mean, a_s, b_s, thresholds))
