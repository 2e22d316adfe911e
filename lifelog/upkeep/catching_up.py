"""Transcribes speech that was kept as sound alone, while there was no speech model."""

from collections.abc import Sequence

from lifelog.capture.sound import from_opus
from lifelog.errors import LifelogError
from lifelog.logs import tolerating
from lifelog.memory.record import by_model
from lifelog.memory.vault import Vault
from lifelog.memory.vocabulary import vocabulary
from lifelog_models.models import Models
from lifelog_models.values import Role


def transcribe_kept_speech(
    vault: Vault, models: Models, language: str | None, words: Sequence[str] = ()
) -> None:
    if model := models.name(Role.SPEECH):
        for record in vault.records.untranscribed():
            heard = None
            with tolerating("transcribing kept speech", LifelogError):
                audio = from_opus(vault.media.read(record))
                heard = models.transcribe(audio, language, vocabulary(vault, words))
            if heard is not None:
                text = "".join(word.text for word in heard).strip()
                vault.records.set_transcript(record, text, by_model(model))
