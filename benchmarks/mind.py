"""What the language model makes of a household's talk: its facts, its answers and their cost.

    python -m benchmarks.mind [HOUSEHOLD]...
    python -m benchmarks.mind --recordings FILE...

The model comes from Lifelog's settings. A household is a file of benchmarks/households. Prompts and
thresholds are chosen on `tuning-*` alone, and figures are reported from `held-out`, the default.
Each has `talks`, patterns that `facts` should match, patterns that are `false`, and `questions`
with the patterns that the answer must match. One without any has to be declined. Of recordings,
it prints the facts and their cost.
"""

import argparse
import json
import re
import statistics
import tempfile
import tomllib
from collections import Counter
from datetime import datetime, time, timedelta
from pathlib import Path

from benchmarks.support.bench import opened, table
from lifelog.dates.times import now
from lifelog.domain.record import Filter, Kind

FOLDER = Path(__file__).with_name("households")
WORDS_A_MINUTE = 150


def has(pattern, text):
    return bool(re.search(pattern, text, re.IGNORECASE))


def write_transcript(talks, file):
    """Write the talks at the pace of speech, and return their minutes."""
    lines = []
    minutes = 0
    for talk in talks:
        day = now().date() - timedelta(talk["days_ago"])
        at = datetime.combine(day, time.fromisoformat(talk["at"])).astimezone()
        for line in talk["turns"].strip().splitlines():
            who, text = line.split(": ", 1)
            lines.append(json.dumps({"time": at.isoformat(), "speaker": who, "text": text}))
            length = len(text.split()) / WORDS_A_MINUTE
            at = at + timedelta(minutes=length, seconds=1)
            minutes = minutes + length + 1 / 60
    file.write_text("\n".join(lines))
    return minutes


def tokens(models, work):
    """Return the work's result, and the tokens that it read and wrote."""
    before = models.usage()
    result = work()
    after = models.usage()
    return result, after.read - before.read, after.written - before.written


def measure(name, folder, counts, costs):
    household = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    with opened(folder) as (service, _, models):
        minutes = write_transcript(household["talks"], file := folder / "talk.jsonl")
        _, read, written = tokens(
            models, lambda: (service.intake.import_files([file]), service.upkeep.run())
        )
        facts = service.records.find(Filter((Kind.FACT,)))
        for fact in facts:
            false = any(has(pattern, fact.text) for pattern in household["false"])
            print("!" if false else " ", fact.category, fact.outcome or fact.status, fact.text)
            counts.update(false=false, facts=1)
        for pattern in household["facts"]:
            if not (found := any(has(pattern, fact.text) for fact in facts)):
                print("- missed:", pattern)
            counts.update(wanted=1, found=found)
        counts.update(minutes=minutes, read=read, written=written)
        for question, patterns in household["questions"].items():
            answer, *cost = tokens(models, lambda question=question: service.chat.ask(question))
            costs.append(cost)
            if patterns:
                right = answer.answered and all(has(pattern, answer.answer) for pattern in patterns)
                counts.update(asked=1, right=right, wrong=answer.answered and not right)
            else:
                counts.update(unsaid=1, declined=(right := not answer.answered))
            print("+" if right else "-", question, " ".join(answer.answer.split()), flush=True)


def measure_recordings(files, folder):
    with opened(folder) as (service, _, models):
        _, *cost = tokens(
            models, lambda: (service.intake.import_files(files), service.upkeep.run())
        )
        for record in service.records.find(Filter((Kind.SPEECH, Kind.FACT, Kind.SUMMARY))):
            print(record.kind, record.who, record.text, sep=": ")
        turns = service.records.find(Filter((Kind.SPEECH,)))
    minutes = sum((turn.end - turn.start).total_seconds() for turn in turns) / 60
    read, written = (round(count / minutes) for count in cost)
    print(f"{minutes:.1f} minutes of speech. Each reads {read} tokens and writes {written}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("households", nargs="*", default=["held-out"])
    parser.add_argument("--recordings", nargs="+", type=Path)
    options = parser.parse_args()
    counts = Counter()
    costs = []
    if options.recordings:
        with tempfile.TemporaryDirectory() as scratch:
            measure_recordings(options.recordings, Path(scratch))
        return
    for name in options.households:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, Path(scratch), counts, costs)
    read, written = map(statistics.median, zip(*costs, strict=True))
    a_minute = (round(counts[name] / counts["minutes"]) for name in ("read", "written"))
    rows = [
        ("Facts found", "{found} of {wanted}"),
        ("Jokes, what-ifs and wrong people", "{false} of {facts} facts"),
        ("Answered rightly", "{right} of {asked}"),
        ("Answered wrongly", "{wrong} of {asked}"),
        ("Declined what was never said", "{declined} of {unsaid}"),
        ("Tokens read and written, for the median question", f"{read:g} and {written:g}"),
        ("Tokens read and written, for a minute of talk", "{} and {}".format(*a_minute)),
    ]
    table(("Measure", "Result"), [(name, form.format_map(counts)) for name, form in rows])


if __name__ == "__main__":
    main()
