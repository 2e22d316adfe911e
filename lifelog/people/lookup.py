"""Finds people by a photo of their face or a sample of their voice."""

from collections.abc import Iterable

from lifelog.domain.ids import EntityId
from lifelog.domain.people import Standing
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Audio, Role, Vectors
from lifelog_models.vad import amplified


def people_in_photo(vault: Vault, models: Models, jpeg: bytes) -> dict[EntityId, float]:
    """Person ids with their cosines, the best first."""
    faces = models.find_faces(jpeg) if models.name(Role.FACES) else []
    return _matches(vault, models, Role.FACES, [face.print for face in faces])


def people_in_sound(vault: Vault, models: Models, audio: Audio) -> dict[EntityId, float]:
    return _matches(vault, models, Role.VOICES, list(models.embed_voices([amplified(audio)])))


def _matches(
    vault: Vault, models: Models, role: Role, prints: Iterable[Vectors]
) -> dict[EntityId, float]:
    cosines = [
        (float(likeness.mean @ vector), entity)
        for vector in prints
        for entity, likeness in vault.prints.likenesses(role, str(models.name(role))).items()
    ]
    directory = vault.people.directory
    found = dict[EntityId, float]()
    same = models.thresholds(role).same if cosines else 1
    for cosine, entity in sorted(cosines, reverse=True):
        # An excluded person's prints serve to leave them out, and nothing else.
        if cosine >= same and directory.standing(entity) is not Standing.EXCLUDED:
            found.setdefault(directory.person(entity), cosine)
    return found
