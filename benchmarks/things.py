"""Whether "Where did I last see it?" shows the thing, and admits what was never seen.

    python -m benchmarks.things DATA [--half tuning]

DATA/things has photos of rooms, and a manifest.json that lists the things in each. Thresholds were
chosen on every second photo, from the first on. The others are the default.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.support.bench import opened, table

# The manifest's labels, as one would say them.
NAMES = {
    "backpack": "backpack",
    "book": "book",
    "bottle": "bottle",
    "bowl": "bowl",
    "cup": "cup",
    "doll": "doll",
    "pictureframe": "picture frame",
    "pillow": "pillow",
    "pottedplant": "houseplant",
    "remote": "remote",
    "tincan": "can",
    "vase": "vase",
    "wastecontainer": "waste bin",
}
# No label says that these are absent, but none is common in an office or a furniture shop.
ABSENT = """accordion, axe, cat, crutch, drum, football, hammer, helmet, kite, passport, pineapple,
pram, rabbit, rolling pin, ski, suitcase, teddy bear, tennis racket, trumpet, wallet"""


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=("tuning", "held-out"), default="held-out")
    options = parser.parse_args()
    counts = Counter()
    rows = json.loads((options.data / "things/manifest.json").read_text())
    rows = rows[options.half != "tuning" :: 2]
    with tempfile.TemporaryDirectory() as scratch, opened(Path(scratch)) as (service, _, _):
        files = [Path(shutil.copy(options.data / "things" / row["file"], scratch)) for row in rows]
        for hour, file in enumerate(files):
            os.utime(file, (1.7e9 + 3600 * hour,) * 2)
        service.intake.import_files(files, describe=False)
        for label, name in (NAMES | {name: name.strip() for name in ABSENT.split(",")}).items():
            having = [row["file"] for row in rows if label in row["things"]]
            answer = service.chat.ask(f"Where did I last see the {name}?")
            shown = answer.citations[0].source if answer.answered else None
            right = shown in having if having else not shown
            print("+" if right else "-", name, shown, answer.answer)
            if having:
                counts.update(seen=1, right=right, last=shown in having[-2:], missed=not shown)
            else:
                counts.update(unseen=1, declined=right, sure=answer.answer.startswith("I last saw"))
    rows = [
        ("The picture has the thing", "{right} of {seen}"),
        ("And is one of its last two", "{last} of {seen}"),
        ("Not found", "{missed} of {seen}"),
        ("Never seen, and said so", "{declined} of {unseen}"),
        ("Never seen, yet shown without a doubt", "{sure} of {unseen}"),
    ]
    table(("Measure", "Result"), [(name, form.format_map(counts)) for name, form in rows])


if __name__ == "__main__":
    main()
