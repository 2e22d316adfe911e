"""What the search policy earns on questions that it never saw, and what bad feedback costs."""

import random
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.support.bench import opened, table
from benchmarks.support.household import Household
from lifelog.dates.times import now
from lifelog.domain.record import Filter, Kind
from lifelog.learning.search_policy import Case
from lifelog.recall.answer.loop import Loop
from lifelog.recall.answer.moves import SIGNS, Move, moves_of
from lifelog.recall.search.searcher import Searcher

UNSEEN_SEED = 100
RANDOM_OWNERS = 3
RANDOM_QUESTIONS = 30


def by_hand(**rows):
    return np.array([[rows.get(move, {}).get(sign, 0.0) for sign in SIGNS] for move in Move])


ONE_PASS = by_hand(stop={"always": 1})
# Open what surrounds a question, and follow a name where the best hit is not the whole answer.
FIXED_RULES = by_hand(stop={"always": 1}, widen={"asks": 2}, follow={"names": 2.4, "covered": -2})


def imported(service, file, questions):
    """The questions, with record ids in place of their lines' own."""
    service.intake.import_files([file], describe=False)
    ids = {record.ref: record.id for record in service.records.find(Filter((Kind.SPEECH,)))}
    return [(question, [ids[ref] for ref in refs]) for question, refs in questions]


def cases_of(vault, models, questions):
    loop = Loop(vault, models, Searcher(vault, models, now), 5)
    leads = ((loop.lead(question), good) for question, good in questions)
    return [Case.of(lead, loop.tools, good) for lead, good in leads if lead]


def top_ten(service, questions):
    tops = (
        {r.id for r in service.search.records(q, 10, Filter((Kind.SPEECH,)))} for q, _ in questions
    )
    return fmean(
        len(top & {*good}) / len(good) for top, (_, good) in zip(tops, questions, strict=True)
    )


def after_random_feedback(service, questions, seed):
    dice = random.Random(seed)
    service.learning.reset()
    for question, _ in questions[:RANDOM_QUESTIONS]:
        good, bad = dice.sample(service.search.records(question, 10, Filter((Kind.SPEECH,))), 2)
        service.learning.feedback(question, [good.id], [bad.id])
    service.upkeep.run(describe=False)
    return service.learning.policy().version > 0, top_ten(service, questions[RANDOM_QUESTIONS:])


def measure(folder, household):
    with opened(folder, remembering=True) as (service, vault, models):
        questions = imported(service, household.write(folder / "talk.jsonl"), household.questions)
        cases = cases_of(vault, models, questions)
        rows = []
        for way, weights in (
            ("One pass", ONE_PASS),
            ("Fixed rules", FIXED_RULES),
            ("Trained policy", moves_of(vault)),
        ):
            runs = [(case, case.run(weights)[0]) for case in cases]
            rows.append(
                [
                    way,
                    fmean(c.found(made) for c, made in runs),
                    fmean(1.0 + len(made) for _, made in runs),
                ]
            )
        table([f"{len(cases)} questions", "Evidence cited", "Rounds"], rows)
        before = top_ten(service, questions[RANDOM_QUESTIONS:])
        adopted, after = zip(
            *(after_random_feedback(service, questions, seed) for seed in range(RANDOM_OWNERS)),
            strict=True,
        )
        print(f"Evidence in the top ten: {before:.3f}; after random feedback, {min(after):.3f}")
        print(f"at worst. A version was adopted for {sum(adopted)} of {RANDOM_OWNERS} owners.\n")


def main():
    household = Household(UNSEEN_SEED)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), household)


if __name__ == "__main__":
    main()
