"""Has an installed pack's models sit the whole exam, and writes the results that ship.

    python packaging/sit_exam.py PACK [JOB]...

Run it for each pack that you can, after a change to a prompt, an item or a model's files.
"""

import sys
from contextlib import closing

from lifelog.home import Home
from lifelog.llm.jobs import Job
from lifelog.service.diagnostics.exam import SHIPPED, save_score, sit
from lifelog.service.diagnostics.papers import papers
from lifelog_models.inventory import Inventory
from lifelog_models.models import Models


def main(pack, *jobs):
    with closing(Models(Inventory(Home.from_environment().models, pack, {}))) as models:
        for job in map(Job, jobs or Job):
            paper = papers()[job]
            score = sit(paper, models, whole=True)
            model = models.name(paper.role)
            print(f"{model} {job}: {score.right} of {score.asked}", flush=True)
            save_score(SHIPPED, model, job, score)


if __name__ == "__main__":
    main(*sys.argv[1:])
