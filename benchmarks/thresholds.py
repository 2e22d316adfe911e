"""Whether the thresholds for face and voice prints carry over from one half of the people.

    python -m benchmarks.thresholds DATA [--encoder NAME]

DATA is laid out as for benchmarks.people. Each photo and each recording gives one print, as
recorded and made poorer. The first half shows how low a threshold may lie without joining two
people, and the second what the shipped one does.
"""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.people import load, poorer
from benchmarks.support.bench import table
from lifelog.home import Home
from lifelog_models.inventory import Inventory
from lifelog_models.models import Models
from lifelog_models.types import SAMPLE_RATE, Role, unit

TURN_S = 8


def print_of(row, models):
    """Return the print of the recording's start or of the most central face, if there is one."""
    if len(row["audio"]):
        return models.embed_voices([row["audio"][: TURN_S * SAMPLE_RATE]])[0]

    def off_centre(face):
        return np.abs(np.add(face.box[:2], np.divide(face.box[2:], 2)) - 0.5).sum()

    faces = models.find_faces(row["frames"][0].jpeg)
    return min(faces, key=off_centre).print if faces else None


def cosines(rows, models):
    """Return those of one person's prints, of two people's prints, and of two people's means."""
    found = [(row["identity"], print_of(row, models)) for row in rows]
    who, prints = map(np.array, zip(*(one for one in found if one[1] is not None), strict=True))
    a, b = np.triu_indices(len(who), 1)
    pairs = (prints @ prints.T)[a, b]
    same = who[a] == who[b]
    means = unit(np.array([prints[who == one].mean(axis=0) for one in set(who)]))
    return pairs[same], pairs[~same], (means @ means.T)[np.triu_indices(len(means), 1)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", default="campplus")
    options = parser.parse_args()
    results = []
    inventory = Inventory(Home.from_environment().models, "tiny", {Role.VOICES: options.encoder})
    with closing(Models(inventory)) as models:
        for role in (Role.FACES, Role.VOICES):
            halves = [load(options.data / role, n) for n in (0, 1)]
            limit = models.thresholds(role)
            for condition, change in (("as recorded", list), ("poorer", poorer)):
                (_, others, means), (own, *held_out) = (cosines(change(h), models) for h in halves)
                results.append(
                    (
                        f"{role}, {condition}",
                        f"{others.max():.2f}; {means.max():.2f}",
                        f"{limit.same}; {limit.settled}",
                        "; ".join(f"{some.max():.2f}" for some in held_out),
                        float(np.mean(own >= limit.same)),
                    )
                )
    closest = "Closest two people of the {} half: prints; means"
    heading = (closest.format("first"), "Thresholds", closest.format("second"), "Own pairs above")
    table(("Prints", *heading), results)


if __name__ == "__main__":
    main()
