"""A note that is held up in a video, with the real reader and detector."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.support.basics import PORTRAITS
from lifelog.media.images import to_jpeg
from tests.support.making import recording


def test_a_note_in_a_video_is_read_asked_about_and_forgotten(lifelog, tmp_path):
    wall = Image.fromarray(np.random.default_rng(0).integers(70, 90, (480, 800, 3), np.uint8))
    note = Image.new("RGBA", (400, 170), "#f2eedd")
    words = "Boiler service\nCall 0161 4960 217"
    ImageDraw.Draw(note).text((24, 30), words, "#222", ImageFont.load_default(36), spacing=14)
    shown, tilted = wall.copy(), note.rotate(6, Image.Resampling.BICUBIC, expand=True)
    shown.paste(tilted, (190, 140), tilted)
    lifelog(
        "import",
        recording(tmp_path / "hall.mkv", None, [wall] * 15 + [shown] * 10 + [wall] * 10),
        "--no-describe",
    )
    answer = lifelog("ask", "What is the number for the boiler service?")
    assert [(r["kind"], r["text"]) for r in answer["citations"][:1]] == [("writing", words)]
    assert not lifelog("ask", "Where did I last see the teapot?")["answered"]
    assert lifelog("forget", "--matching", "4960", "--yes")["media"] == 1


def test_the_detector_finds_a_face_where_it_is_and_no_bicycle(models):
    wall = Image.new("RGB", (800, 480), "grey")
    wall.paste(Image.open(min(PORTRAITS.glob("*.jpg"))).resize((240, 240)), (520, 120))
    regions = models.find_things(to_jpeg(wall))
    face, bicycle = map(regions.logits, models.embed_thing_words(["human face", "bicycle"]))
    x, _, width, _ = regions.boxes[face.argmax()]
    assert 0.65 < x + width / 2 < 0.95
    assert face.max() > bicycle.max() + 2
