"""Trains the shipped search policy on made-up households, and draws the probes from another.

    LIFELOG_PACK=tiny packaging/train_policy.py

Run it again after a change to the features, the signs or the moves.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.learning import FIXED_RULES, cases_of, imported
from benchmarks.support.bench import opened
from benchmarks.support.household import Household
from lifelog.dates.times import now
from lifelog.domain.record import Filter, Kind
from lifelog.learning.ranking_weights import Example
from lifelog.learning.search_policy import train
from lifelog.learning.validation import PROBES
from lifelog.recall.answer.moves import SHIPPED
from lifelog.recall.search.searcher import Searcher

TRAINING_SEEDS = (1, 2)
PROBE_SEED = 3
PASSES = 40
PROBE_QUESTIONS, PROBE_CONTENDERS = 36, 12


def lived(seed, count, use):
    household = Household(seed)
    with (
        tempfile.TemporaryDirectory() as scratch,
        opened(Path(scratch)) as (service, vault, models),
    ):
        file = household.write(Path(scratch, "talk.jsonl"))
        return use(vault, models, imported(service, file, household.questions[:count]))


def probes_of(vault, models, questions):
    searcher = Searcher(vault, models, now)
    turns = vault.records.find(Filter((Kind.SPEECH,)))
    searches = [(searcher.search(q, PROBE_CONTENDERS, Filter()), good) for q, good in questions]
    examples = filter(None, (Example.of(hits, dict.fromkeys(good, 1)) for hits, good in searches))
    numbers = {turn.id: str(n) for n, turn in enumerate(turns)}  # Ids differ from run to run.
    return {
        "retrieval": [
            {"features": np.round(e.features, 2).tolist(), "values": e.values.tolist()}
            for e in examples
        ],
        "search": [
            {
                "signs": np.round(case.signs, 3).tolist(),
                "first": [numbers[i] for i in case.first],
                "adds": {move: [numbers[i] for i in ids] for move, ids in case.adds.items()},
                "good": sorted(numbers[i] for i in case.good),
            }
            for case in cases_of(vault, models, questions)
        ],
        # Without names, which are the very words that an owner may well spell otherwise.
        "write": sorted({t.text for t in turns if t.text[1:].replace(" I ", " ").islower()}),
    }


def main():
    cases = [case for seed in TRAINING_SEEDS for case in lived(seed, None, cases_of)]
    rows = np.round(train(FIXED_RULES, PASSES, cases), 2).tolist()
    SHIPPED.write_text("[\n" + ",\n".join(f" {json.dumps(row)}" for row in rows) + "\n]\n")
    probes = lived(PROBE_SEED, PROBE_QUESTIONS, probes_of)
    PROBES.write_text(json.dumps(probes, separators=(",", ":")).replace(".0,", ",") + "\n")


if __name__ == "__main__":
    main()
