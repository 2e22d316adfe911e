"""Leaves people out of a clip: the excluded or, in the stricter mode, all but the approved.

The excluded have no media from which to make new prints, so each is looked for with the encoder
that made their prints, even after the role has gone to another model.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lifelog.capture.clip import Clip, Frame
from lifelog.capture.segment.gate import LOOK_EVERY_S, spaced
from lifelog.domain.ids import EntityId
from lifelog.domain.people import Standing
from lifelog.errors import ConsentUnknown
from lifelog.ingest.speech.hearing import excerpt
from lifelog.ingest.speech.turns import Turn
from lifelog.vault.forget.select import FRAGMENT_GAP_S
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Role, Vectors, unit
from lifelog_models.vad import amplified


@dataclass(frozen=True)
class _KnownPrints:
    """Some people's prints, with the encoder that made them."""

    encoder: Models
    prints: Vectors
    threshold: float

    def match(self, vector: Vectors) -> bool:
        return bool(len(self.prints) and (self.prints @ vector).max() >= self.threshold)


@dataclass(frozen=True)
class ConsentFilter:
    vault: Vault
    models: Models
    approved_only: bool = False

    def clip(self, clip: Clip) -> Clip:
        """Return the clip without their lines, and without any frame if one shows them.

        All frames go, since a face that turns away is missed.
        """
        labels = {(line.speaker, line.after) for line in clip.lines}
        welcome = {pair for pair in labels if self._may_speak(*pair, clip.family)}
        lines = tuple(
            one for one in clip.lines if one.written or (one.speaker, one.after) in welcome
        )
        if clip.frames and not self._may_show(clip.frames):
            return replace(clip, lines=lines, frames=(), follows=None)
        return replace(clip, lines=lines)

    @property
    def leaves_out_anyone(self) -> bool:
        directory = self.vault.people.directory
        return self.approved_only or Standing.EXCLUDED in map(directory.standing, directory.people)

    def turns(self, turns: list[Turn], clip: Clip) -> list[Turn]:
        unwanted: set[int] = set()
        for excluded in self._excluded(Role.VOICES) if turns else ():
            alone, together = _voices(turns, clip, excluded.encoder)
            unwanted |= {
                n for n in alone if excluded.match(alone[n]) or excluded.match(together[n])
            }
        if turns and self.approved_only:
            if not (approved := self._approved(Role.VOICES)):
                return []
            _, together = _voices(turns, clip, self.models)
            unwanted |= {n for n in together if not approved.match(together[n])}
        speakers = {turns[n].speaker for n in unwanted} - {None}
        theirs = [t for n, t in enumerate(turns) if n in unwanted or t.speaker in speakers]

        def may_be_theirs(turn: Turn) -> bool:
            gaps = (max(t.span[0] - turn.span[1], turn.span[0] - t.span[1]) for t in theirs)
            return turn.speaker is None and any(gap <= FRAGMENT_GAP_S for gap in gaps)

        return [t for t in turns if not any(t is one for one in theirs) and not may_be_theirs(t)]

    def _may_speak(self, speaker: str | None, after: str | None, file: str) -> bool:
        """False for a line that is an excluded person's, or that may continue one of theirs."""
        people = self.vault.people
        directory = self.vault.people.directory
        label = speaker or after
        called = people.called_in_transcripts(label, file) if label else []
        suspects = [*called, *people.named_within(label)] if label else []
        if any(directory.standing(person) is Standing.EXCLUDED for person in suspects):
            return False
        return not self.approved_only or bool(speaker and any(map(directory.is_approved, called)))

    def _may_show(self, frames: Sequence[Frame]) -> bool:
        looks = dict.fromkeys(
            [*spaced(frames, LOOK_EVERY_S), *(frame for frame in frames if frame.key)]
        )

        def faces(encoder: Models) -> Iterator[Vectors]:
            return (face.print for frame in looks for face in encoder.find_faces(frame.jpeg))

        if any(any(map(one.match, faces(one.encoder))) for one in self._excluded(Role.FACES)):
            return False
        if not self.approved_only:
            return True
        approved = self._approved(Role.FACES)
        return bool(approved and all(map(approved.match, faces(self.models))))

    def _excluded(self, role: Role) -> Iterator[_KnownPrints]:
        vault = self.vault
        directory = self.vault.people.directory
        excluded = {e for e in directory.entities if directory.standing(e) is Standing.EXCLUDED}
        for model in (
            (m for r, m in vault.prints.models_of(excluded) if r is role) if excluded else ()
        ):
            choice = vault.state.encoders.get().get(model, model)
            encoder = (
                self.models if self.models.name(role) == model else self.models.former(role, choice)
            )
            if encoder.name(role) != model:
                raise ConsentUnknown(
                    f"Clips wait, since only the {role} model {choice} knows whom to leave out. "
                    "Put it back."
                )
            thresholds = encoder.thresholds(role)  # In doubt, they are left out.
            yield _KnownPrints(
                encoder, self._prints(role, model, excluded), thresholds.same - thresholds.doubt
            )

    def _approved(self, role: Role) -> _KnownPrints | None:
        """Return the approved people's prints, or None if the role has no model."""
        if not (model := self.models.name(role)):
            return None
        directory = self.vault.people.directory
        prints = self._prints(role, model, set(filter(directory.is_approved, directory.entities)))
        return _KnownPrints(self.models, prints, self.models.thresholds(role).same)

    def _prints(self, role: Role, model: str, entities: set[EntityId]) -> Vectors:
        likenesses = self.vault.prints.likenesses(role, model)
        return np.array([likenesses[entity].mean for entity in entities & likenesses.keys()])


def _voices(
    turns: Sequence[Turn], clip: Clip, encoder: Models
) -> tuple[dict[int, Vectors], dict[int, Vectors]]:
    """Return, by each turn's index, its own print and the print of all its speaker's turns."""
    audio = amplified(clip.audio)
    alone = dict(enumerate(encoder.embed_voices([excerpt(audio, turn.span) for turn in turns])))

    def together(n: int) -> Vectors:
        speaker = turns[n].speaker
        own = [k for k in alone if k == n or (speaker is not None and turns[k].speaker == speaker)]
        return unit(np.sum([alone[k] * max(turns[k].quality, 0.01) for k in own], axis=0))

    return alone, {n: together(n) for n in alone}
