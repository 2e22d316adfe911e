"""The CPU that a mixed hour costs, beside that of the same models run M3-Agent's way. Linux only.

    python -m benchmarks.hour DATA [--minutes 60] [--shown 1]

DATA is laid out as for benchmarks.capture. The hour is a row of visits, each in three equal parts:
the host talks with a guest; the host sits in silence; the room is empty, but for someone who looks
in for four seconds.

M3-Agent's way is to cut every 30 s, look for faces in all 5 frames of each second, transcribe,
make a print of each utterance, describe the clip and embed the description. M3-Agent shows its
model the whole video. Here the model is shown only `--shown` frames of a clip, nothing is stored,
and no picture is embedded, all of which favours that side.
"""

import argparse
import io
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from benchmarks.capture import (
    SHELF,
    Life,
    cpu_s,
    hiss,
    new_home,
    room,
    rows_of,
    sound_of,
    word_errors,
)
from benchmarks.support.bench import table
from lifelog.capture.files.decode import read_frames
from lifelog.capture.segment.frame_rate import FRAMES_PER_S
from lifelog.domain.record import Filter, Kind
from lifelog.ingest.describe.episode import CAPTION
from lifelog.ingest.speech.hearing import excerpt
from lifelog.llm.jobs import Job
from lifelog.media.images import to_jpeg
from lifelog.service.diagnostics.exam import Examiner
from lifelog_models.models import Models
from lifelog_models.process import Worker
from lifelog_models.types import SAMPLE_RATE, Prompt, Role
from lifelog_models.vad import amplified, find_speech

VISIT_MINUTES = 12
CLIP_S = 30
GLIMPSE_S = 4
FACE_PX = 320
PAUSE_S = 0.6


@dataclass(frozen=True)
class Part:
    audio: np.ndarray
    frames: list[bytes]
    words: str
    people: int  # Who come into view.


@dataclass(frozen=True)
class Outcome:
    seconds: Counter  # Of CPU, for each role and in "all".
    words: str
    people: int  # Told apart by face.
    seen: list[int]  # How many of them in each part.


def views(*films):
    """A loop of the room with these faces side by side, there and back."""
    shots = []
    for faces in zip(*films, strict=False):
        canvas = room()
        for place, face in enumerate(faces):
            canvas.paste(face, (100 + 440 * place, 140))
        shots.append(to_jpeg(canvas))
    return cycle([*shots, *reversed(shots)])


def films_of(data):
    longest = {row["identity"]: row for row in sorted(rows_of(data), key=lambda r: r["seconds"])}
    for row in sorted(longest.values(), key=lambda row: -row["seconds"]):
        frames = (Image.open(io.BytesIO(frame.jpeg)) for frame in read_frames(row["path"]))
        yield [frame.resize((FACE_PX, FACE_PX)) for frame in frames]


def talk(seconds, *speakers):
    sounds, texts = [], []
    for speaker in cycle(speakers):
        row = next(speaker)
        sound = np.pad(sound_of(row["path"]), (0, int(PAUSE_S * SAMPLE_RATE)))
        if sum(map(len, sounds)) + len(sound) > seconds * SAMPLE_RATE:
            break
        sounds.append(sound)
        texts.append(row["transcript"])
    said = np.concatenate([hiss(0), *sounds])
    return hiss(seconds) + np.pad(said, (0, seconds * SAMPLE_RATE - len(said))), " ".join(texts)


def mix(data, minutes):
    visits = max(1, round(minutes / VISIT_MINUTES))
    seconds = max(1, round(minutes * 60 / visits / 3 / CLIP_S)) * CLIP_S
    by_voice = defaultdict(list)
    for row in rows_of(data / "voices"):
        by_voice[row["identity"]].append(row)
    host_voice, *voices = map(cycle, by_voice.values())
    films = films_of(data / "talking")
    frames = seconds * FRAMES_PER_S
    host = next(films)
    empty = cycle([to_jpeg(room()) for _ in range(10)])
    for voice in islice(cycle(voices), visits):
        audio, words = talk(seconds, host_voice, voice)
        yield Part(audio, list(islice(views(host, next(films)), frames)), words, 2)
        yield Part(hiss(seconds), list(islice(views(host), frames)), "", 1)
        nobody = list(islice(empty, frames))
        glimpse = GLIMPSE_S * FRAMES_PER_S
        nobody[frames // 3 : frames // 3 + glimpse] = islice(views(next(films)), glimpse)
        yield Part(hiss(seconds), nobody, "", 1)


def metered(seconds):
    """Models that add the CPU of each call, loading included, to its role."""

    class Metered(Worker):
        def spent(self):
            return sum(psutil.Process(self.pid).cpu_times()[:2]) if self.pid else 0

        def call(self, call, on_piece):
            before = self.spent()
            result = super().call(call, on_piece)
            seconds[call.role] += self.spent() - before
            return result

    return Models(SHELF, gpu=False, new_worker=Metered)


def as_lifelog(parts):
    seconds = Counter()
    spans = []
    with new_home() as home:
        before = cpu_s(psutil.Process())
        life = Life(home, metered(seconds))
        for part in parts:
            began = life.now
            life.live(part.audio, iter(part.frames))
            spans.append((began, life.now))
        life.end()
        life.service.upkeep.finish_clips(describe=True, progress=lambda _: None)
        assert not life.service.status.read().backlog
        seconds["all"] = cpu_s(psutil.Process()) - before
        records = life.service.records.find(Filter())
        life.service.close()
    sightings = [record for record in records if record.kind is Kind.SIGHTING]
    seen = [
        # A sighting's ends are exact to a second or two.
        {s.people[0] for s in sightings if (min(s.end, b) - max(s.start, a)).total_seconds() > 1}
        for a, b in spans
    ]
    words = " ".join(record.text for record in records if record.kind is Kind.SPEECH)
    return Outcome(seconds, words, len({s.people[0] for s in sightings}), list(map(len, seen)))


def as_m3_agent(parts, shown):
    seconds = Counter()
    said = []
    people = []
    seen = []
    before = cpu_s(psutil.Process())
    with closing(metered(seconds)) as models:
        same = models.thresholds(Role.FACES).same

        def identify(face):
            scores = [known @ face.print / np.linalg.norm(known) for known in people]
            if max(scores, default=0) < same:
                people.append(face.print)
                return len(people) - 1
            best = int(np.argmax(scores))
            people[best] = people[best] + face.print
            return best

        for part in parts:
            here = set()
            count = len(part.audio) // (CLIP_S * SAMPLE_RATE)
            for number, audio in enumerate(np.split(part.audio, count)):
                frames = part.frames[number * CLIP_S * FRAMES_PER_S :][: CLIP_S * FRAMES_PER_S]
                here |= {identify(face) for frame in frames for face in models.find_faces(frame)}
                words = models.transcribe(amplified(audio), None)
                if words:
                    models.embed_voices([excerpt(audio, span) for span in find_speech(audio)])
                said.append(heard := "".join(word.text for word in words).strip())
                pictures = tuple(frames[len(frames) // shown // 2 :: len(frames) // shown][:shown])
                text = f"What is said: {heard}\n{CAPTION}" if heard else CAPTION
                models.embed_texts([models.complete(Prompt("", text, pictures, max_tokens=60))])
            seen.append(len(here))
        seconds["all"] = cpu_s(psutil.Process()) - before
    return Outcome(seconds, " ".join(said), len(people), seen)


def further_frame_s(part):
    """The CPU that a description takes for each more frame that it is shown."""
    seconds = Counter()
    spent = []
    with closing(metered(seconds)) as models:
        for count in (1, 1, 3):  # The first loads the model.
            models.complete(Prompt("", CAPTION, tuple(part.frames[:count]), max_tokens=1))
            spent.append(seconds.pop(Role.VISION))
    return (spent[2] - spent[1]) / 2


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--shown", type=int, default=1, choices=range(1, 61), metavar="1..60")
    options = parser.parse_args()
    parts = list(mix(options.data, options.minutes))
    with closing(Models(SHELF)) as models:  # A model sits the exam once, and not every hour.
        Examiner(models, SHELF.folder, {}).trusted(Job.DESCRIBE, Job.EXTRACT)
    ours, theirs = sides = as_lifelog(parts), as_m3_agent(parts, options.shown)
    minutes = sum(len(part.audio) for part in parts) / SAMPLE_RATE / 60
    words = " ".join(part.words for part in parts)
    present = [part.people for part in parts]
    for side in sides:
        side.seconds["the rest"] = 2 * side.seconds["all"] - side.seconds.total()
    rows = [
        (f"CPU seconds: {what}", *(round(side.seconds[what]) for side in sides))
        for what in (*Role, "the rest", "all")
        if any(side.seconds[what] for side in sides)
    ]
    rows += [
        (f"Word errors, in {len(words.split())}", *(word_errors(words, s.words) for s in sides)),
        (f"People told apart, of {1 + 2 * len(parts) // 3}", *(side.people for side in sides)),
        (f"People seen in each part, of {present}", *(side.seen for side in sides)),
    ]
    table((f"{minutes:g} minutes", "Lifelog", "M3-Agent's way"), rows)
    print(f"Share of the CPU: {ours.seconds['all'] / theirs.seconds['all']:.3f}")
    each_s = further_frame_s(parts[0])
    print(f"Each further frame shown costs {each_s:.1f} s. Projected from that, the share is")
    for shown in (2, 3, CLIP_S * FRAMES_PER_S):
        more_s = (shown - options.shown) * each_s * minutes * 60 / CLIP_S
        print(f"  {ours.seconds['all'] / (theirs.seconds['all'] + more_s):.3f} with {shown} a clip")
    print(f"Words in which the two differ: {word_errors(theirs.words, ours.words):.3f}")


if __name__ == "__main__":
    main()
