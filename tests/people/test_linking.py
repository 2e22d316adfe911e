from dataclasses import replace
from datetime import timedelta
from itertools import count

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.support.basics import PORTRAITS
from lifelog.capture.clip import Frame
from lifelog.media.images import to_jpeg
from lifelog_models.types import SAMPLE_RATE, Face
from tests.support.making import NOON, face, talk
from tests.support.scripted import blend, direction

BOX = (0.345, 0.12, 0.19, 0.225)  # Of the portrait's face.
FRAMES_PER_S = 12.5


def syllables(seed, times):
    """How open a mouth is, from 0 to 1, at about five syllables a second."""
    return np.interp(times, np.arange(200) / 10, np.random.default_rng(seed).random(200))


@pytest.fixture
def turn(life, models):
    """A voice, and a swaying face whose mouth keeps time with it, says something else, or rests."""
    portrait, seeds = Image.open(PORTRAITS / "collins.jpg"), count()

    def turn(hertz, who, talks, sways=True, seconds=3, dubbed=False, lag_s=0):
        frames, seed = [], next(seeds)
        noise = np.random.default_rng(seed)
        for at in np.arange(0, seconds, 1 / FRAMES_PER_S):
            image = portrait.copy()
            if talks:
                height = 1 + 10 * syllables(seed + 1000 * dubbed, at + lag_s)
                ImageDraw.Draw(image).ellipse((163, 114, 187, 114 + height), "#401010")
            image = image.rotate(0, translate=(3 * np.sin(5 * at) * sways, 0))
            grainy = (np.asarray(image) + noise.normal(0, 3, (400, 400, 1))).clip(0, 255)
            frames.append(Frame(at, to_jpeg(Image.fromarray(grainy.astype(np.uint8)))))
            models.faces[frames[-1].jpeg] = [Face(BOX, 0.9, direction(who))]
        clip = talk(models, (hertz, "Some words."), frames=tuple(frames), id=f"turn{seed}-0")
        loudness = 0.1 + syllables(seed, np.arange(len(clip.audio)) / SAMPLE_RATE)
        start = NOON + timedelta(hours=1, minutes=seed)
        records = life.memorize(replace(clip, audio=np.float32(clip.audio * loudness), start=start))
        life.settle()
        return sorted(records, key=lambda record: life.vault.records.one(record).kind, reverse=True)

    return turn


def linked(life, records):
    speaker, seen = life.who(*records)
    return speaker == seen


def test_one_turn_in_time_with_a_mouth_links_them(life, turn):
    assert linked(life, turn(600, "ana", talks=True))
    life.service.people.rename("Person 1", "Ana")
    assert life.who(*life.hear((600, "Off camera."))) == ["Ana"]


def test_a_camera_that_lags_behind_the_microphone_still_links(life, turn):
    turn(600, "ana", talks=True, lag_s=-0.6)
    assert linked(life, turn(600, "ana", talks=True, lag_s=-0.6))


def test_talking_along_with_another_voice_links_nothing_and_asks_nothing(life, turn):
    assert not any(linked(life, turn(600, "owner", talks=True, dubbed=True)) for _ in range(4))
    assert life.asked() == []


def test_the_owner_listening_at_the_desk_is_not_the_one_speaking(life, turn):
    assert not any(linked(life, turn(800, "owner", talks=False)) for _ in range(2))


def test_two_voices_too_unlike_to_join_are_joined_by_one_mouth(life, turn):
    records = [*turn(600, "ana", talks=True), *turn(700, "ana", talks=True)]
    assert life.who(*records) == ["Person 1"] * 4


@pytest.fixture
def cast(life):
    """Store a turn and a sighting for each face, with the given evidence that it spoke."""

    def cast(hertz, **odds):
        (speech,) = life.hear((hertz, "Words."))
        seen = [life.see(face(life.models.subjects.get(who, who)))[0] for who in odds]
        for sighting, log_odds in zip(seen, odds.values(), strict=True):
            life.vault.people.stats.add_vote(speech, sighting, 3, log_odds)
        life.settle()
        return [speech, *seen]

    return cast


@pytest.mark.parametrize("accepted", [True, False])
def test_good_but_unsure_evidence_is_asked_about_with_the_seconds_to_play(life, cast, accepted):
    cast(600, ana=0.5)
    records = cast(600, ana=3)
    (question,) = life.service.people.suggestions()
    assert (question.kind, list(question.evidence)) == ("merge", records)
    assert question.text == "Does the voice of Person 1 belong to the face of Person 2?"
    (life.service.people.accept if accepted else life.service.people.dismiss)(question.id)
    cast(600, ana=-12 if accepted else 12)
    assert (linked(life, records), life.asked()) == (accepted, [])


def test_two_mouths_that_fit_equally_link_neither(life, cast):
    assert len(set(life.who(*cast(600, ana=8, ben=7)))) == 3
    assert len(life.asked()) == 2


def test_one_voice_joins_two_views_of_a_face_only_if_they_are_alike(life, cast, models):
    models.subjects = {"front": blend(ana=1, front=1), "side": blend(ana=1, side=1)}
    assert life.who(*cast(600, front=12, side=11)) == ["Person 1"] * 3
    cast(800, ben=12)
    assert life.who(*cast(800, ben=12, cleo=7)) == ["Person 4", "Person 4", "Person 6"]


def test_one_stray_vote_merges_nobody(life, cast):
    for _ in range(2):
        ana, ben = cast(600, ana=10), cast(800, ben=10)
    cast(600, ben=10)
    assert life.who(*ana, *ben) == ["Person 1", "Person 1", "Person 3", "Person 3"]


@pytest.mark.parametrize("confirmed", [False, True])
def test_later_votes_undo_a_link_unless_the_owner_made_it(life, cast, confirmed):
    first = cast(600, ana=2)
    if confirmed:
        life.service.people.merge("Person 1", "Person 2")
    cast(600, ana=5)
    assert linked(life, first)
    cast(600, ana=-2)
    assert linked(life, first) == confirmed


def test_a_photo_on_the_wall_is_no_visitor(life, turn):
    assert life.who(*turn(300, "grandmother", talks=False, sways=False)) == ["Person 1"]
    assert [person.faces for person in life.service.people.all()] == [0]


@pytest.fixture
def two_linked(life, cast, models):
    """Ana and Ben, each a face and a linked voice, with their names on the faces."""
    models.voices = {300: blend(family=1, ana=1), 500: blend(family=1, ben=1)}
    for who in ("ana", "ben"):
        life.service.people.rename(life.who(*life.see(face(who)))[0], who.title())
    turns = [cast(hertz, **{who: 4}) for hertz, who in ((300, "ana"), (500, "ben")) * 2]
    return [speech for speech, _ in turns[:2]]


def test_voices_of_two_named_faces_are_never_joined(life, models, two_linked):
    models.voices[500] = blend(family=1, ana=0.55, ben=0.8)
    for _ in range(3):
        life.hear((500, "More."))
    life.settle()
    assert life.who(*two_linked) == ["Ana", "Ben"]


def test_the_television_stays_so_when_its_link_would_be_undone(life, cast, two_linked):
    life.service.people.mark_television("Ana")
    for _ in range(2):
        cast(300, ana=-2)
    assert life.who(two_linked[0]) == ["Ana (television)"]


def test_two_speakers_of_one_clip_do_not_share_a_face(life, cast):
    records = life.hear((300, "Question?"), (500, "Answer."))
    for hertz in (300, 300, 300, 500, 500):
        _, seen = cast(hertz, ana=7)
    assert life.who(*records, seen) == ["Person 1", "Person 2", "Person 1"]
