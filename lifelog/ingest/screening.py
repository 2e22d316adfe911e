"""Leaves excluded people out of a clip.

They have no media from which to make new prints, so each is looked for with the encoder that made
their prints, even after the role has gone to another model.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lifelog.capture.clip import Clip
from lifelog.errors import LifelogError
from lifelog.ingest.hearing import Turn, excerpt
from lifelog.memory.directory import Standing
from lifelog.memory.vault import Vault
from lifelog_models.activity import amplified
from lifelog_models.models import Models
from lifelog_models.values import Role, Vectors


def without_excluded_faces(clip: Clip, vault: Vault, models: Models) -> Clip:
    for encoder, wanted in _watch_lists(Role.FACES, vault, models) if clip.frames else ():
        frames = (
            frame
            for frame in clip.frames
            if not any(
                _matches(face.print, wanted, encoder, Role.FACES)
                for face in encoder.find_faces(frame.jpeg)
            )
        )
        clip = replace(clip, frames=tuple(frames))
    return clip


def without_excluded_voices(
    turns: list[Turn], clip: Clip, vault: Vault, models: Models
) -> list[Turn]:
    for encoder, wanted in _watch_lists(Role.VOICES, vault, models) if turns else ():
        prints = encoder.embed_voices([excerpt(amplified(clip.audio), turn.span) for turn in turns])
        heard = [_matches(vector, wanted, encoder, Role.VOICES) for vector in prints]
        speakers = {turn.speaker for turn, match in zip(turns, heard, strict=True) if match}
        turns = [turn for turn in turns if turn.speaker not in speakers]
        if not turns:
            break
    return turns


def _matches(vector: Vectors, wanted: Vectors, encoder: Models, role: Role) -> bool:
    thresholds = encoder.thresholds(role)
    return bool(
        (wanted @ vector).max() >= thresholds.same - thresholds.doubt
    )  # In doubt, leave out.


def _watch_lists(role: Role, vault: Vault, models: Models) -> Iterator[tuple[Models, Vectors]]:
    directory = vault.people.directory
    excluded = {e for e in directory.entities if directory.standing(e) is Standing.EXCLUDED}
    for model in (m for r, m in vault.prints.models_of(excluded) if r is role) if excluded else ():
        choice = (vault.state.get("encoders") or {}).get(model, model)
        encoder = models if models.name(role) == model else models.former(role, choice)
        if encoder.name(role) != model:
            raise LifelogError(
                f"Clips wait, since only the {role} model {choice} knows whom to leave out. "
                "Put it back."
            )
        likenesses = vault.prints.likenesses(role, model)
        yield (
            encoder,
            np.array([likenesses[entity].mean for entity in excluded & likenesses.keys()]),
        )
