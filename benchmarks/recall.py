"""How well search finds the evidence for a question, and what each of its steps earns.

    python -m benchmarks.recall FILE... [--dialogues N] [--homes FOLDER]

A file is in the format of LoCoMo (Maharana et al., 2024) or REALTALK (Lee et al., 2025). Each
dialogue goes into a vault of its own. Questions of categories 1 to 4 are asked. To test declining
on LoCoMo, so are single-hop questions of the other dialogues, with the speakers' names exchanged.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.support.bench import opened, table
from lifelog.dates.times import now
from lifelog.domain.record import Filter, Kind
from lifelog.recall.answer.context import Callbacks, Inquiry
from lifelog.recall.answer.loop import Loop
from lifelog.recall.search.ranking import WEIGHTS, score
from lifelog.recall.search.searcher import Searcher

TOP = 10
FOREIGN_EACH = 10
STEPS = {
    "Score fusion": ("words", "meaning"),
    "+ how much of the question, and how near": ("own_words", "distance"),
    "+ neighbouring turns": ("nearby_words", "coverage", "reply", "same_speaker"),
    "+ the occasion": ("occasion",),
    "+ the person named": ("person", "speaker", "own_life"),
    "+ the time named": ("in_time", "soon_after", "event", "dated"),
    "+ how much the turn tells": ("short", "only_asks"),
    "+ the reranker": ("reranked",),
}


def time_of(talk, key, number):
    if own := talk[key][number].get("date_time"):
        return datetime.strptime(f"{own} Z", "%d.%m.%Y, %H:%M:%S %z")
    start = datetime.strptime(f"{talk[f'{key}_date_time']} Z", "%I:%M %p on %d %B, %Y %z")
    return start + timedelta(seconds=20 * number)


def turns(dialogue):
    talk = dialogue.get("conversation", dialogue)
    for key in filter(re.compile(r"session_\d+").fullmatch, talk):
        for n, turn in enumerate(talk[key]):
            photo = f" [shares {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            when = time_of(talk, key, n).replace(tzinfo=None).isoformat()
            text = turn.get("text", turn.get("clean_text")) + photo
            yield {"time": when, "speaker": turn["speaker"], "text": text, "id": turn["dia_id"]}


def questions(dialogue):
    refs = {turn["id"] for turn in turns(dialogue)}
    for qa in dialogue["qa"]:
        evidence = refs.intersection(re.findall(r"D\d+:\d+", " ".join(qa["evidence"])))
        if evidence and qa["category"] != 5:
            yield qa["question"], evidence


def foreign_questions(dialogue, dialogues):
    for other in (other for other in dialogues if other is not dialogue and "sample_id" in other):
        simple = [qa["question"] for qa in other["qa"] if qa["category"] == 4]
        for question in random.Random(dialogue["sample_id"]).sample(simple, FOREIGN_EACH):
            for key in ("speaker_a", "speaker_b"):
                question = question.replace(
                    other["conversation"][key], dialogue["conversation"][key]
                )
            yield question


def rankings(hits):
    def by(names):
        weights = {name: WEIGHTS[name] for name in names}
        return sorted(hits, key=lambda hit: -score(hit.features, weights))

    paths = {"Words alone": by(["words"]), "Meaning alone": by(["meaning"])}
    fused = defaultdict(float)
    for path in paths.values():
        for rank, hit in enumerate(path[:100], 1):
            fused[hit.record.id] += 1 / (60 + rank)
    yield from paths.items()
    yield "Rank fusion, k = 60", sorted(hits, key=lambda hit: -fused[hit.record.id])
    used = []
    for step, names in STEPS.items():
        yield step, by(used := [*used, *names])
    yield "As shipped", hits


def measure(dialogue, dialogues, home, found, answers, seconds):
    with opened(home, remembering=True) as (service, vault, models):
        file = home / "dialogue.jsonl"
        file.write_text("".join(json.dumps(turn) + "\n" for turn in turns(dialogue)))
        service.intake.import_files([file], describe=False)
        searcher = Searcher(vault, models, now)
        quiet = Callbacks(lambda _: None, lambda _: None)
        searcher.search("Warming up", 1, Filter())

        def ask(question, rounds):
            inquiry = Inquiry(question, now())
            loop = Loop(vault, models, searcher, rounds, by_policy=True)
            return loop.run(inquiry, (), quiet), len(inquiry.rounds)

        for question, evidence in questions(dialogue):
            began = time.perf_counter()
            hits = searcher.search(question, None, Filter((Kind.SPEECH,)))
            seconds.append(time.perf_counter() - began)
            for step, ranked in rankings(hits):
                top = {hit.record.ref for hit in ranked[:TOP]}
                found[step].append(len(evidence & top) / len(evidence))
            for rounds in (1, 5):
                reply, used = ask(question, rounds)
                cited = {record.ref for record in reply.citations if reply.answered}
                answers[rounds, "An answer cites right evidence"].append(bool(evidence & cited))
                answers[rounds, "Evidence cited"].append(len(evidence & cited) / len(evidence))
                answers[rounds, "Rounds used"].append(used)
        for question in foreign_questions(dialogue, dialogues):
            declined = not ask(question, 1)[0].answered  # The first round decides that.
            for rounds in (1, 5):
                answers[rounds, "Foreign questions declined"].append(declined)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--dialogues", type=int, help="Use only the first few.")
    parser.add_argument("--homes", type=Path, help="Keep the vaults here, for the next run.")
    arguments = parser.parse_args()
    loaded = (json.loads(file.read_bytes()) for file in arguments.files)
    dialogues = [one for some in loaded for one in (some if isinstance(some, list) else [some])]
    found = defaultdict(list)
    answers = defaultdict(list)
    seconds = []
    with tempfile.TemporaryDirectory() as scratch:
        for number, dialogue in enumerate(dialogues[: arguments.dialogues]):
            home = Path(arguments.homes or scratch, str(number))
            measure(dialogue, dialogues, home, found, answers, seconds)
    mean = statistics.fmean
    table(
        [f"{len(seconds)} questions", f"Evidence in the top {TOP}"],
        [[s, mean(v)] for s, v in found.items()],
    )
    measures = dict.fromkeys(name for _, name in answers)
    table(
        ["Without a language model", "One round", "Up to five"],
        [[m, mean(answers[1, m]), mean(answers[5, m])] for m in measures],
    )
    print(f"A warm search takes {statistics.median(seconds):.2f} s (median).")


if __name__ == "__main__":
    main()
