"""What being always on costs, with the tiny pack. Linux only.

    python -m benchmarks.capture DATA [still] [heard] [hours] [files] [day] [words] [echo]

DATA has the folders voices and talking, each with a manifest.json that lists {"file", "identity",
"transcript"}. `still` and `heard` need PulseAudio. `day` lives a quarter of an hour, and scales
that up.
"""

import io
import json
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import timedelta
from itertools import count, cycle
from pathlib import Path
from subprocess import DEVNULL, PIPE
from threading import Thread

import av
import numpy as np
import psutil
from PIL import Image

from benchmarks.support.basics import PASSPHRASE, PORTRAITS, eventually
from benchmarks.support.command import Command
from benchmarks.support.filming import write_video
from benchmarks.support.rooms import echo_of
from benchmarks.support.servers import virtual_microphone
from lifelog.capture.clip import Frame, Sound
from lifelog.capture.files.decode import read_frames, read_recording
from lifelog.capture.segment.echo import without_echo
from lifelog.capture.spool_writer import SpoolWriter
from lifelog.dates.times import now
from lifelog.domain.record import LIVE, Filter, Kind, Record
from lifelog.home import Home
from lifelog.media.images import to_jpeg
from lifelog.service.rekey import spool_of
from lifelog.service.service import Service
from lifelog.settings.schema import Settings
from lifelog.vault.vault import Vault, create_vault
from lifelog_models.inventory import Inventory
from lifelog_models.models import Models
from lifelog_models.types import SAMPLE_RATE, Role, unit
from lifelog_models.vad import amplified, find_speech

MB = 1e6
VIEW_PX = (960, 540)
BLOCK = SAMPLE_RATE // 10
DAY_SHARE = 1 / 32
NAMES = ["Siobhán", "Okonkwo", "Ana Lima", "Ben", "Priya", "Jürgen", "Mei Ling", "Tomasz"]
RANDOM = np.random.default_rng(0)
SHELF = Inventory(Home.from_environment().models, "tiny", {})


@contextmanager
def new_home():
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, "home"), SHELF.folder)
        create_vault(home, PASSPHRASE)
        yield home


def size_of(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def cpu_s(process):
    """With its children, living or not."""
    return sum(sum(p.cpu_times()[:4]) for p in (process, *process.children()))


def room(face=None):
    """A webcam's view, with its sensor's noise."""
    view = Image.open(PORTRAITS / "collins.jpg").convert("RGB")
    view = view.crop((0, view.height * 2 // 3, view.width, view.height)).resize(VIEW_PX)
    if face:
        view.paste(face.resize((400, 400)), (280, 100))
    noisy = np.asarray(view) + RANDOM.normal(0, 2, (*VIEW_PX[::-1], 3))
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8))


def hiss(seconds):
    return RANDOM.normal(0, 1e-3, round(seconds * SAMPLE_RATE)).astype(np.float32)


def sound_of(path):
    return np.concatenate([item.audio for item in read_recording(path) if isinstance(item, Sound)])


def rows_of(folder):
    rows = json.loads((folder / "manifest.json").read_bytes())
    return [row | {"path": folder / row["file"]} for row in rows]


class Life:
    """Feeds a service as its devices would, as fast as it goes."""

    def __init__(self, home, models=None):
        vault = Vault(home, PASSPHRASE)
        self.now = now()
        self.service = Service(
            home, vault, Settings(), models or Models(SHELF), clock=lambda: self.now
        )
        spool = spool_of(vault)
        self._spooled = []
        self._spool_writer = SpoolWriter(spool, LIVE, find_speech, self._spooled.append, print)

    def live(self, audio, frames, memorize=True):
        for number, start in enumerate(range(0, len(audio) - BLOCK + 1, BLOCK)):
            self.now += timedelta(seconds=BLOCK / SAMPLE_RATE)
            self._spool_writer.add(self.now, audio[start : start + BLOCK].copy())
            if number % 2:
                self._spool_writer.add(self.now, bytes(bytearray(next(frames))))
            if memorize and self._spooled:
                self._spooled.clear()
                self.service.upkeep.finish_clips(describe=False, progress=print)

    def end(self):
        self._spool_writer.end_run()
        self.service.upkeep.finish_clips(describe=False, progress=print)


def fill_week(home):
    """Made-up records of seven days with three hours of talk, with their vectors and prints."""
    vault = Vault(home, PASSPHRASE)
    models = Models(SHELF)
    people = [vault.people.add(f"Name {number}") for number in range(20)]
    terms = [os.urandom(3).hex() for _ in range(5000)]
    for hour in range(21):
        records = []
        begins = now() - timedelta(hours=8 * (21 - hour))
        for number in range(120):
            at = begins + timedelta(seconds=30 * number)
            common = {
                "start": at,
                "end": at,
                "source": LIVE,
                "clip": f"{hour}-{number}",
                "written_by": "model:made-up",
            }
            for kind in (*[Kind.SPEECH] * 5, Kind.FACT, Kind.EPISODE):
                cited = () if kind is Kind.SPEECH else (records[-3].id,)
                said = {"text": " ".join(random.choices(terms, k=14)), "evidence": cited}
                records.append(Record(kind=kind, people=(random.choice(people),), **said, **common))
        vault.records.add(records)
        vectors = unit(RANDOM.normal(size=(len(records), 384)))
        vault.vectors.add(Role.TEXT, models.name(Role.TEXT), [r.id for r in records], vectors)
        prints = [
            {"id": r.id, "entity_id": r.people[0], "role": Role.VOICES, "record_id": r.id}
            | {"model": models.name(Role.VOICES), "vector": os.urandom(192), "quality": 1}
            | {"exemplar": hour == 0, "added_at": r.start}
            for r in records
            if r.kind is Kind.SPEECH
        ]
        vault._db.insert("prints", prints)  # `Prints.add` would take minutes for these.
    vault.close()
    return 21 * len(records)


def still(_):
    """The command itself, in real time, on a virtual microphone and a file for a camera."""
    with new_home() as home:
        empty = size_of(home.folder)
        records = fill_week(home)
        print(f"A week of {records} records: {(size_of(home.folder) - empty) / MB:.1f} MB of vault")
        command = Command(home.folder, home.models)
        camera = home.folder.parent / "room.mkv"
        write_video(camera, (Frame(n / 5, to_jpeg(room())) for n in range(50)), VIEW_PX)
        with virtual_microphone(command.env, home.folder.parent):
            started = command.start(
                "record", "--microphone", "pulse", "--camera", camera, "--no-describe"
            )
            process = psutil.Process(started.pid)
            eventually(lambda: command("log", "--kind", "frame"), 120)
            eventually(lambda: not process.children(), 300)  # The models have been unloaded.
            before = cpu_s(process)
            seconds = 90
            time.sleep(seconds)
            share = (cpu_s(process) - before) / seconds
            resident = process.memory_info().rss
            print(f"Still room: {share:.1%} of a core, {resident / MB:.0f} MB resident")
            command.close()


def heard(data):
    """How long after each utterance `lifelog heard` prints it, while the same talk is memorized."""
    sounds = (sound_of(row["path"]) for row in rows_of(data / "voices")[::5])
    utterances = [sound[: int(find_speech(sound)[-1][1] * SAMPLE_RATE)] for sound in sounds]
    with new_home() as home:
        command = Command(home.folder, home.models)
        delays = []
        printed = []
        with virtual_microphone(command.env, home.folder.parent) as play:
            command.start("record", "--microphone", "pulse", "--camera", "none", "--no-describe")
            eventually(lambda: command("status")["state"] == "recording", 60)
            lines = command.start("heard", stdout=PIPE).stdout
            Thread(
                target=lambda: [printed.append(time.monotonic()) for _ in lines], daemon=True
            ).start()
            time.sleep(2)
            for sound in utterances[:6]:
                play(sound)
                ended = time.monotonic()
                eventually(lambda ended=ended: printed and printed[-1] > ended, 60)
                time.sleep(4)  # A pause within it may have ended an earlier line.
                delays.append(printed[-1] - ended)
            command.close()
    print("Printed after", ", ".join(f"{delay:.1f}" for delay in delays), "s")


def hours(data):
    """A still room; then talk, while the worker stalls."""
    frames = cycle([to_jpeg(room()) for _ in range(10)])
    process = psutil.Process()
    voice = np.resize(sound_of(rows_of(data / "voices")[0]["path"]), 60 * SAMPLE_RATE)
    with new_home() as home:
        life = Life(home)
        quiet = hiss(60)
        for what, audio, first in (("Still", quiet, 12), ("Stalled", voice, 6)):
            stored = size_of(home.folder)
            for minute in range(1, 10 * first + 1):
                life.live(audio, frames, memorize=audio is quiet)
                if minute in (first, 10 * first):
                    grown = (size_of(home.folder) - stored) / MB
                    resident = process.memory_info().rss / MB
                    print(
                        f"{what}, {minute} min: {resident:.0f} MB resident, {grown:.2f} MB stored"
                    )
        life.service.close()


def long_video(path, minutes, voice):
    """A still room, in which something is said every two minutes."""
    view = av.VideoFrame.from_image(room().resize((320, 180)))
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", 5, width=view.width, height=view.height)
        sound = container.add_stream("flac", SAMPLE_RATE, layout="mono")
        for second, number in zip(range(int(60 * minutes)), count(0, 5), strict=False):
            said = voice[second % 120 * SAMPLE_RATE :][:SAMPLE_RATE]
            audio = hiss(1) + np.pad(said, (0, SAMPLE_RATE - len(said)))
            block = av.AudioFrame.from_ndarray(audio[None], "flt", "mono")
            block.sample_rate = SAMPLE_RATE
            block.pts = second * SAMPLE_RATE
            container.mux(sound.encode(block))
            for view.pts in range(number, number + 5):
                container.mux(video.encode(view))
        container.mux([*sound.encode(None), *video.encode(None)])
    return path


def files(data):
    voice = sound_of(rows_of(data / "voices")[0]["path"])
    # Only from the second clip of speech on does the transcriber run beside all other models.
    for minutes in (2.5, 20):
        with new_home() as home:
            path = long_video(home.folder.parent / "long.mkv", minutes, voice)
            command = Command(home.folder, home.models)
            started = command.start("import", path, "--no-describe", stdout=DEVNULL, stderr=DEVNULL)
            process = psutil.Process(started.pid)
            peaks = defaultdict(int)
            while started.poll() is None:
                for own in (process, *process.children()):
                    status = Path(f"/proc/{own.pid}/status")
                    peak = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
                    if peak:
                        peaks[own.pid] = int(peak[1]) * 1024
                time.sleep(0.2)
            assert started.returncode == 0
            own = peaks.pop(started.pid)
            workers = max(peaks.values())
            print(
                f"A video of {minutes} min: owner {own / MB:.0f} MB, worker {workers / MB:.0f} MB"
            )


def word_errors(reference, guess):
    reference, guess = (re.findall(r"[\w']+", text.lower()) for text in (reference, guess))
    row = list(range(len(guess) + 1))
    for i, word in enumerate(reference, 1):
        above = row
        row = [i]
        for j, other in enumerate(guess, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (word != other)))
    return row[-1] / len(reference)


def day(data):
    """Someone is at the desk throughout, and three eighths of the time are unbroken talk."""
    talk_s, quiet_s = (round(hours * 3600 * DAY_SHARE) for hours in (3, 5))
    film = max(rows_of(data / "talking"), key=lambda row: row["path"].stat().st_size)["path"]
    views = [to_jpeg(room(Image.open(io.BytesIO(frame.jpeg)))) for frame in read_frames(film)]
    frames = cycle([*views, *reversed(views)])
    rows = rows_of(data / "voices")
    random.Random(1).shuffle(rows)
    sounds, texts = [], []
    for row in cycle(rows):
        if sum(map(len, sounds)) < talk_s * SAMPLE_RATE:
            sounds.append(sound_of(row["path"]))
            texts.append(row["transcript"])
        else:
            break
    talk = np.concatenate(sounds)
    with new_home() as home:
        life = Life(home)
        process = psutil.Process()
        for what, audio in (("Silent at the desk", hiss(quiet_s)), ("Talk", talk)):
            began = time.monotonic()
            before = cpu_s(process)
            seconds = len(audio) / SAMPLE_RATE
            life.live(audio, frames)
            if audio is talk:
                life.end()
            wall = (time.monotonic() - began) / seconds
            cpu = (cpu_s(process) - before) / seconds
            print(f"{what}, {seconds:.0f} s: {wall:.2f} of real time, {cpu:.2f} CPU s a second")
        records = life.service.records.find(Filter())
        life.service.close()
        heard = " ".join(record.text for record in records if record.kind is Kind.SPEECH)
        print(f"Word errors, across all cuts: {word_errors(' '.join(texts), heard):.3f}")
        print("Records:", dict(Counter(str(record.kind) for record in records)))
        media = size_of(home.media) / MB
        print(f"Media: {media:.2f} MB, or {media / DAY_SHARE:.0f} MB a day")


def words(data):
    """Word errors with no vocabulary, with strangers' names, and with the missed words."""
    rows = rows_of(data / "voices")[1::6]
    models = Models(SHELF)
    sounds = [sound_of(row["path"]) for row in rows]
    said = " ".join(r["transcript"] for r in rows)

    def heard(what, vocabulary):
        found = (models.transcribe(amplified(sound), None, vocabulary) for sound in sounds)
        text = "".join(word.text for some in found for word in some)
        print(f"{len(said.split())} words, {what}: {word_errors(said, text):.3f} wrong")
        return text.lower()

    plain = heard("no vocabulary", [])
    heard(f"{len(NAMES)} names that do not occur", NAMES)
    missed = sorted({word for word in said.split() if len(word) > 5 and word not in plain})
    helped = heard(f"the {len(missed)} long words that were missed", missed)
    print(f"Of those, {sum(word in helped for word in missed)} are now right")
    models.close()


def echo(data):
    """Half-minutes of a call, in simulated rooms. Shares are of the sound's energy."""
    by_person = defaultdict(list)
    seconds = np.arange(30 * SAMPLE_RATE) / SAMPLE_RATE
    for row in rows_of(data / "voices"):
        by_person[row["identity"]].append(sound_of(row["path"]))
    voices = [np.resize(np.concatenate(own), len(seconds)) for own in by_person.values()]
    choose = random.Random(2)
    their_turn = seconds % 15 < 8
    cases = {
        "In turns": (their_turn, (seconds % 15 > 10.5) & (seconds % 15 < 13.5), True),
        "Both at once": (seconds >= 0, seconds >= 0, True),
        "Both at once, with headphones": (seconds >= 0, seconds >= 0, False),
    }
    for what, (they_talk, we_talk, aloud) in cases.items():
        kept, left = [], []
        for seed in range(20):
            a, b = (voice * 0.05 / voice.std() for voice in choose.sample(voices, 2))
            played, own = a * they_talk, b * we_talk
            room = (choose.uniform(-1, 1.5), choose.uniform(0.05, 1), choose.uniform(0.2, 0.6))
            echoed = echo_of(played, *room, seed=seed) if aloud else hiss(30)
            passed = without_echo(own + echoed, played) != 0
            kept.append(np.square(own[passed]).sum() / np.square(own).sum())
            left.append(np.square(echoed[passed]).sum() / np.square(echoed).sum())
        rest = f"; echo left {np.mean(left):.3f}" if aloud else ""
        print(f"{what}: own voice kept {np.mean(kept):.3f} (at worst {min(kept):.3f}){rest}")


def main(data, *wanted):
    for part in (still, heard, hours, files, day, words, echo):
        if not wanted or part.__name__ in wanted:
            part(Path(data))


if __name__ == "__main__":
    main(*sys.argv[1:])
