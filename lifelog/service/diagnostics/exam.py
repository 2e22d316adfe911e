"""The exam that decides which jobs a model is trusted with, and where its results are kept."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from lifelog.llm.calls import Nonsense
from lifelog.llm.jobs import Job
from lifelog.service.diagnostics.papers import Paper, papers
from lifelog.service.progress import Progress
from lifelog_models.catalogue import catalogue
from lifelog_models.models import Models
from lifelog_models.types import Role

PASS_MARK = 0.7
SHIPPED = Path(__file__).with_name("exam_results.json")  # packaging/sit_exam.py writes it.


@dataclass(frozen=True)
class Score:
    right: int
    asked: int
    paper: str  # The digest of its items and prompts.

    @property
    def passed(self) -> bool:
        return self.right >= PASS_MARK * self.asked


Scores = dict[str, dict[Job, Score]]  # By `model_key`.
SCORES = TypeAdapter(Scores)


def model_key(model: str) -> str:
    """Return a model's id and, for one of the catalogue's, a digest of its pinned files."""
    if listed := catalogue().find(Role.LANGUAGE, model):
        files = repr((listed.ready, listed.build)).encode()
        return f"{model} {hashlib.sha256(files).hexdigest()[:12]}"
    return model


def sit(paper: Paper, models: Models, whole: bool = False) -> Score:
    """Mark a paper's items until the outcome is certain or, with `whole`, all of them."""
    right = asked = 0
    needed = PASS_MARK * len(paper.items)
    with models.keeping():
        for mark, entry in paper.items:
            with suppress(Nonsense):
                right += mark(entry, models)
            asked += 1
            if not whole and (right >= needed or right + len(paper.items) - asked < needed):
                break
    return Score(right, asked, paper.digest)


def known_scores(folder: Path, name: Callable[[Role], str | None]) -> dict[Job, Score]:
    """Return the scores of the models that `name` gives. This machine's own come before others."""
    found = {}
    for scores in map(read_scores, (SHIPPED, _own_file(folder))):
        for job, paper in papers().items():
            model = name(paper.role)
            score = scores.get(model_key(model), {}).get(job) if model else None
            if score and score.paper == paper.digest:
                found[job] = score
    return found


def read_scores(file: Path) -> Scores:
    try:
        return SCORES.validate_json(file.read_bytes())
    except (OSError, ValidationError):
        return {}


def save_score(file: Path, model: str, job: Job, score: Score) -> None:
    scores = read_scores(file)
    scores.setdefault(model_key(model), {})[job] = score
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(SCORES.dump_json(scores, indent=1) + b"\n")


def _own_file(folder: Path) -> Path:
    """Results are about a model and not about a vault, so they stay in the models folder."""
    return folder / "exams.json"


class Examiner:
    def __init__(self, models: Models, folder: Path, overruled: Mapping[Job, bool]) -> None:
        self._models = models
        self._folder = folder
        self._overruled = overruled
        self._scores: dict[Job, Score] = {}
        self._lock = threading.Lock()

    def trusted(self, *jobs: Job, progress: Progress = lambda _: None) -> set[Job]:
        """Return those of the jobs that the models may do. A paper is sat when first needed."""
        possible = self._possible(jobs)
        if unknown := [job for job in possible if self.verdict(job) is None]:
            with self._lock:
                self._sit((job for job in unknown if self.verdict(job) is None), progress)
        return {job for job in possible if self.verdict(job)}

    def verdict(self, job: Job) -> bool | None:
        """Return what is known without sitting a paper, or waiting for one."""
        if job in self._overruled:
            return self._overruled[job]
        score = self.scores(job).get(job)
        return score.passed if score else None

    def scores(self, *wanted: Job) -> dict[Job, Score]:
        if not self._scores.keys() >= {*(wanted or Job)}:
            self._scores = known_scores(self._folder, self._models.name) | self._scores
        return self._scores

    def results(self, progress: Progress, again: bool = False) -> dict[Job, bool]:
        """Return every paper's outcome, whether or not the owner has overruled it."""
        jobs = self._possible(Job)
        with self._lock:
            self._sit([job for job in jobs if again or job not in self.scores()], progress, again)
        return {job: self._scores[job].passed for job in jobs}

    def _possible(self, jobs: Iterable[Job]) -> list[Job]:
        return [job for job in jobs if self._models.name(papers()[job].role)]

    def _sit(self, jobs: Iterable[Job], progress: Progress, whole: bool = False) -> None:
        for job in jobs:
            progress(f"Checking, this once, whether the model can {job}")
            paper = papers()[job]
            model = str(self._models.name(paper.role))
            score = sit(paper, self._models, whole)
            self._scores = self._scores | {job: score}
            with suppress(OSError):  # The folder may be shared, and read-only.
                save_score(_own_file(self._folder), model, job, score)
