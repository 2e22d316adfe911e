"""The choice of language where Whisper's detector is unsure, with the real model's trials."""

import pytest
from faster_whisper import WhisperModel

from lifelog_models.adapters import spoken_language
from lifelog_models.types import SAMPLE_RATE, Role


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ({"ar": 0.45, "en": 0.38, "fr": 0.17}, "en"),
        ({"sl": 0.3, "hu": 0.3, "ja": 0.3, "en": 0.1}, "en"),
        ({"de": 0.85, "en": 0.15}, "de"),
    ],
)
def test_an_unsure_detector_gives_way_to_the_language_whose_words_fit(
    inventory, conversation, monkeypatch, chances, expected
):
    model = WhisperModel(
        str(inventory.locate(Role.SPEECH).parts["model"].parent), compute_type="int8"
    )
    monkeypatch.setattr(spoken_language, "_chances", lambda *_: chances)
    assert spoken_language.language_of(model, conversation[: 5 * SAMPLE_RATE]) == expected
