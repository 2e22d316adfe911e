"""Decides which jobs the language model gets, by its exam and the owner's settings."""

from collections.abc import Sequence
from pathlib import Path

from lifelog.llm.jobs import Job
from lifelog.service.diagnostics.exam import Examiner
from lifelog.service.progress import Progress
from lifelog.settings.current import CurrentSettings
from lifelog_models.errors import Interrupted, ModelError, Unavailable
from lifelog_models.models import Models


class Trust:
    def __init__(self, models: Models, folder: Path, settings: CurrentSettings) -> None:
        self._models = models
        self._folder = folder
        self._settings = settings
        self.reset()

    def reset(self) -> None:
        """Drop the cached verdicts. Call this when the models or the `trust` setting change."""
        self.examiner = Examiner(self._models, self._folder, self._settings.value.trust)

    def allows(self, job: Job) -> bool:
        """Say whether the model has a background job.

        Raises `Unavailable` if the exam cannot run.
        """
        try:
            return bool(self.examiner.trusted(job))
        except (Interrupted, Unavailable):
            raise
        except ModelError as error:
            raise Unavailable(str(error)) from None

    def allowed(self, jobs: Sequence[Job], progress: Progress) -> set[Job]:
        """Return the jobs that the model has for a question: none if the exam cannot run."""
        try:
            return self.examiner.trusted(*jobs, progress=progress)
        except Interrupted:
            raise
        except ModelError:
            return set()
