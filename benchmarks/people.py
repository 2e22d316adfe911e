"""How well the tiny pack tells people apart, in clean recordings and in poor ones.

    python -m benchmarks.people DATA [faces] [voices] [mixed] [real] [links] [--encoder NAME]

DATA has the folders faces, voices, talking, conversations and meeting. Each has a manifest.json
that lists {"file", "identity"} or, for the last two, {"file", "turns": [[start, end, speaker]]}.
People are sorted by identity and dealt into two halves. `--half 0` is for choosing thresholds.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.support.conditions import across_the_room, conversation_of, small_and_dark
from lifelog.capture.clip import Clip, Frame, Sound
from lifelog.capture.files.decode import read_recording
from lifelog.capture.segment.cutter import Cutter
from lifelog.capture.segment.gate import Gate
from lifelog.dates.times import now
from lifelog.domain.ids import new_id
from lifelog.domain.record import Filter, Kind
from lifelog.home import Home
from lifelog.ingest.memorizer import Memorizer
from lifelog.media.images import read_photo
from lifelog.people.regroup import regroup
from lifelog.vault.vault import Vault, create_vault
from lifelog_models.inventory import Inventory
from lifelog_models.models import Models
from lifelog_models.types import SAMPLE_RATE, Role
from lifelog_models.vad import find_speech

START = now()
STEP_S = 0.1


class Measured(Models):
    """Runs only the roles that decide who is who. The transcriber has little say in that."""

    def name(self, role):
        return super().name(role) if role in (Role.FACES, Role.VOICES, Role.TURNS) else None


def load(folder, half=None):
    rows = json.loads((folder / "manifest.json").read_bytes())
    if half is not None:
        chosen = sorted({row["identity"] for row in rows})[half::2]
        rows = [row for row in rows if row["identity"] in chosen]
    random.Random(1).shuffle(rows)
    for row in rows:
        path = folder / row["file"]
        items = [Frame(0, read_photo(path)[0])] if path.suffix == ".jpg" else read_recording(path)
        row["frames"], blocks = [], [np.zeros(0, np.float32)]
        for item in items:
            if isinstance(item, Frame):
                row["frames"].append(item)
            else:
                blocks.append(item.audio)
        row["audio"] = np.concatenate(blocks)
    return rows


def poorer(rows):
    return [
        row
        | {"audio": across_the_room(row["audio"], n) if len(row["audio"]) else row["audio"]}
        | {"frames": [replace(f, jpeg=small_and_dark(f.jpeg, n)) for f in row["frames"]]}
        for n, row in enumerate(rows)
    ]


def clips_of(row):
    name = new_id()
    audio = row["audio"]
    if not len(audio):
        frames = (replace(row["frames"][0], key=True),)
        return [Clip(id=f"{name}-0", source=name, start=START, frames=frames, import_id=name)]
    cutter = Cutter(name, name, START, find_speech)
    gate = Gate(find_speech)
    cut = [clip for item in (*row["frames"], Sound(0, audio)) for clip in cutter.add(item)]
    admitted = filter(None, map(gate.admit, [*cut, *cutter.flush()]))
    return [replace(clip, import_id=name) for clip in admitted]


@contextmanager
def memory_of(rows, models):
    """Yield the vault, and a function that gives a row's records of one kind."""
    with tempfile.TemporaryDirectory() as folder:
        home = replace(Home.from_environment(), folder=Path(folder))
        with closing(Vault(home, create_vault(home, "benchmark"))) as vault:
            memorizer = Memorizer(vault, models, None)
            for row in rows:
                row["clips"] = clips_of(row)
                for clip in row["clips"]:
                    memorizer.memorize(clip)
            regroup(vault, models, vault.prints.grown_since(None))

            def records(row, kind):
                wanted = (Filter((kind,), clip=clip.id) for clip in row["clips"])
                return [record for where in wanted for record in vault.records.find(where)]

            yield vault, records


def main_person(records):
    """Return the most central face, or the speaker of the longest turn."""

    def prominence(record):
        if record.box:
            return -np.abs(np.add(record.box[:2], np.divide(record.box[2:], 2)) - 0.5).sum()
        return (record.end - record.start).total_seconds()

    known = [record for record in records if record.people]
    return max(known, key=prominence).people[0] if known else None


def clusters(rows, kind, models):
    with memory_of(rows, models) as (_, records):
        found = np.array([main_person(records(row, kind)) or row["file"] for row in rows])
    true = np.array([row["identity"] for row in rows])
    same_found, same_true = found[:, None] == found, true[:, None] == true
    purity, completeness = (
        ((same_found & same_true).sum(1) / s.sum(1)).mean() for s in (same_found, same_true)
    )
    counts = f"{len(set(true))} people as {len(set(found))}"
    return f"{counts}, purity {purity:.3f}, completeness {completeness:.3f}"


def diarization(rows, models):
    """The error rate has no collar, and counts overlapping speech once for each speaker."""
    sums = Counter()
    people = []
    for row in rows:
        with memory_of([row], models) as (_, records):
            ours = [
                (*((when - START).total_seconds() for when in (r.start, r.end)), r.people[:1])
                for r in records(row, Kind.SPEECH)
            ]
        steps = []
        shared = Counter()
        for at in np.arange(0, len(row["audio"]) / SAMPLE_RATE, STEP_S):
            true = {who for start, end, who, *_ in row["turns"] if start <= at < end}
            found = [who for start, end, who in ours if start <= at < end][:1]
            steps.append((true, found))
            shared.update((one, who) for one in true for who in found if who)
        paired = {}  # Each speaker is paired with one person at most.
        for (one, who), _ in shared.most_common():
            if who not in paired and one not in paired.values():
                paired[who] = one
        for true, found in steps:
            right = any(paired.get(who) in true for who in found)
            sums.update(speech=bool(true), kept=bool(true and found), spoken=len(true))
            sums.update(errors=max(len(true), len(found)) - right)
            sums.update(alone=len(true) == 1, right=len(true) == 1 and right)
        people.append(f"{len({t[2] for t in row['turns']})}:{len({t[2] for t in ours if t[2]})}")
    return (
        f"speech kept {sums['kept'] / sums['speech']:.3f}, "
        f"single-speaker time right {sums['right'] / sums['alone']:.3f}, "
        f"error rate {sums['errors'] / sums['spoken']:.3f}, speakers:people {' '.join(people)}"
    )


def by_identity(rows):
    own = defaultdict(list)
    for row in rows:
        own[row["identity"]].append(row)
    return own


def mixed(rows):
    """Three conversations of 90 s, between two, three and four of the readers."""

    def speech_in(audio):
        return [audio[int(a * SAMPLE_RATE) : int(b * SAMPLE_RATE)] for a, b in find_speech(audio)]

    speech = [
        (who, np.concatenate([part for row in own for part in speech_in(row["audio"])]))
        for who, own in sorted(by_identity(rows).items())
    ]
    mixes = (conversation_of(dict(speech[:count]), 90, count) for count in (2, 3, 4))
    return [{"audio": audio, "turns": turns, "frames": []} for audio, turns in mixes]


def links(rows, models, dubbed):
    """Of those with over five seconds on film. Dubbed, each has the next one's voice."""
    talkers = [
        own
        for _, own in sorted(by_identity(rows).items())
        if sum(len(row["audio"]) for row in own) > 5 * SAMPLE_RATE
    ]
    if dubbed:
        talkers = [
            [
                row | {"audio": np.resize(sound["audio"], len(row["audio"]))}
                for row, sound in zip(own, cycle(other))
            ]
            for own, other in zip(talkers, talkers[1:] + talkers[:1], strict=True)
        ]
    with memory_of([row for own in talkers for row in own], models) as (vault, records):
        questions = [set(one.people) for one in vault.suggestions.open()]
        outcomes = Counter()
        for own in talkers:
            heard, seen = (
                {person for row in own for record in records(row, kind) for person in record.people}
                for kind in (Kind.SPEECH, Kind.SIGHTING)
            )
            asked = any(people & heard and people & seen for people in questions)
            outcomes.update(linked=bool(heard & seen), asked=asked and not heard & seen)
    return f"of {len(talkers)}, {outcomes['linked']} linked and {outcomes['asked']} asked about"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*")
    parser.add_argument("--encoder", default="campplus")
    parser.add_argument("--half", type=int, default=1, choices=(0, 1))
    options = parser.parse_args()
    data, half = options.data, options.half
    inventory = Inventory(Home.from_environment().models, "tiny", {Role.VOICES: options.encoder})
    models = Measured(inventory)
    measures = {
        "faces": (
            lambda: load(data / "faces", half),
            lambda rows: clusters(rows, Kind.SIGHTING, models),
        ),
        "voices": (
            lambda: load(data / "voices", half),
            lambda rows: clusters(rows, Kind.SPEECH, models),
        ),
        "mixed": (
            lambda: mixed(load(data / "voices", half)),
            lambda rows: diarization(rows, models),
        ),
        "real": (
            lambda: load(data / "conversations") + load(data / "meeting"),
            lambda rows: diarization(rows, models),
        ),
        "links": (
            lambda: load(data / "talking"),
            lambda rows: (
                f"{links(rows, models, dubbed=False)}; dubbed, {links(rows, models, dubbed=True)}"
            ),
        ),
    }
    with closing(models):
        for name in options.measures or measures:
            source, measure = measures[name]
            rows = source()
            print(f"{name}, as recorded: {measure(rows)}", flush=True)
            print(f"{name}, made poorer: {measure(poorer(rows))}", flush=True)


if __name__ == "__main__":
    main()
