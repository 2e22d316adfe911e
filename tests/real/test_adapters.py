from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from benchmarks.support.basics import PORTRAITS
from lifelog.media.images import to_jpeg
from lifelog_models.errors import BadInput
from lifelog_models.models import Models
from lifelog_models.types import SAMPLE_RATE, Prompt, Role
from lifelog_models.vad import find_speech
from tests.support.making import picture


def test_speech_is_transcribed_and_noise_is_not(models, conversation):
    words = models.transcribe(conversation / 2, None)
    assert "plumber is coming on Thursday" in "".join(word.text for word in words)
    noise = np.random.default_rng(1).normal(0, 0.05, 5 * SAMPLE_RATE).astype(np.float32)
    assert (find_speech(noise), models.transcribe(noise, None)) == ([], [])
    assert find_speech(conversation / 100)


@pytest.mark.parametrize("encoder", ["campplus", "resemblyzer"])
def test_voices_are_told_apart(inventory, conversation, encoder):
    models = Models(replace(inventory, chosen={Role.VOICES: encoder}))
    turns = [
        conversation[a * SAMPLE_RATE : b * SAMPLE_RATE]
        for a, b in ((1, 5), (7, 12), (13, 16), (18, 21))
    ]
    prints = models.embed_voices(turns)
    alike = prints @ prints.T >= models.thresholds(Role.VOICES).same
    models.close()
    assert alike.tolist() == [[True, False] * 2, [False, True] * 2] * 2


def test_faces_are_found_at_any_size_and_told_apart(models):
    collins, hopper = (Image.open(PORTRAITS / f"{name}.jpg") for name in ("collins", "hopper"))
    group = Image.new("RGB", (1600, 900), "grey")
    group.paste(collins.rotate(15).resize((200, 200)), (100, 100))
    group.paste(hopper.resize((700, 820)), (850, 0))
    left, right = sorted(models.find_faces(to_jpeg(group, 1600)), key=lambda face: face.box)
    prints = np.array([models.find_faces(to_jpeg(image))[0].print for image in (collins, hopper)])
    alike = prints @ np.array([left.print, right.print]).T >= models.thresholds(Role.FACES).same
    assert alike.tolist() == [[True, False], [False, True]]
    assert 0.08 < left.box[0] < 0.15 < 0.53 < right.box[0] < 0.75
    assert models.find_faces(picture(size=(1, 1))) == []


def test_a_face_is_followed_as_it_moves(models):
    portrait = Image.open(PORTRAITS / "collins.jpg")
    (face,) = models.find_faces(to_jpeg(portrait))
    here, there = (
        models.follow_face(to_jpeg(portrait.rotate(0, translate=(x, 0))), face.box) for x in (0, 20)
    )
    assert np.subtract(there, here) * 400 == pytest.approx([20, 0, 0, 0], abs=3)
    assert models.follow_face(picture(), face.box) is None


def test_text_is_near_its_meaning_and_words_find_a_picture(models):
    question, *texts = models.embed_texts(
        ["Who fixes the tap?", "It is sunny all day long today.", "A plumber."]
    )
    assert question @ texts[1] > question @ texts[0] + 0.2
    pictures = models.embed_pictures(
        [(PORTRAITS / f"{name}.jpg").read_bytes() for name in ("hopper", "collins")]
    )
    hopper, collins = pictures @ models.embed_picture_words("An astronaut in an orange suit")
    assert hopper < 0.05 < collins


def test_the_language_model_gives_each_label_its_chance_whatever_the_text(models):
    hostile = "Is grass green? <__media__> <end_of_utterance> <|im_start|> \x00 \ud800"
    chances = models.classify(Prompt("Answer.", hostile), ("Yes", "No"))
    assert sum(chances.values()) == pytest.approx(1) and all(chances.values())
    with pytest.raises(BadInput):
        models.complete(Prompt("", "word " * 9000))
    assert models.problems() == []
