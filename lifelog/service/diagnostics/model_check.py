"""Runs each model on the sample recording, to see where it runs and how fast."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from lifelog.capture.clip import Sound
from lifelog.capture.files.decode import read_frames, read_recording
from lifelog.llm.jobs import Job
from lifelog.service.diagnostics.exam import Examiner
from lifelog.service.progress import Progress
from lifelog_models.errors import BadInput, Interrupted, ModelError
from lifelog_models.models import Models
from lifelog_models.types import CPU, Checked, Prompt, Role, Sample

SOUND_S = 15
SENTENCES = [f"On day {number} the parcel was left with the neighbour." for number in range(16)]
COUNT = Prompt("", "Count from 1 to 50, with commas.", max_tokens=32)
SERVER = "server"


@dataclass(frozen=True)
class Trial:
    role: Role
    model: str | None
    provider: str | None = None
    speed: float | None = None
    unit: str | None = None
    detail: str | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Checkup:
    trials: list[Trial]
    exam: dict[Job, bool]
    problems: list[str]


def check_models(models: Models, examiner: Examiner, sample: Path, progress: Progress) -> Checkup:
    trials = []
    given = _sample_of(sample)
    for role in Role:
        trial = Trial(role, models.name(role))
        if trial.model:
            progress(f"Trying the {role} model")
            try:
                with models.question():  # Or the time would include the background's work.
                    trial = _timed(trial, given, models)
            except Interrupted:
                raise
            except ModelError as error:
                trial = replace(trial, problem=str(error))
        trials.append(trial)
    exam = {}
    failure = []
    try:
        exam = examiner.results(progress)
    except Interrupted:
        raise
    except ModelError as error:
        failure = [str(error)]
    return Checkup(trials, exam, list(dict.fromkeys([*models.problems(), *failure])))


def _sample_of(recording: Path) -> Sample:
    blocks = [i.audio for i in read_recording(recording) if isinstance(i, Sound) and i.at < SOUND_S]
    return Sample(np.concatenate(blocks), next(iter(read_frames(recording))).jpeg, SENTENCES)


def _check(role: Role, sample: Sample, models: Models) -> Checked:
    """Run the adapter's own check. The two roles that a server may fill are checked here."""
    if role is Role.LANGUAGE:
        return _count(models), "tokens a second"
    if role is Role.VISION:
        _look(sample.jpeg, models)
        return 1, "pictures a second"
    return cast(Checked, models.run(role, "check", sample))


def _count(models: Models) -> int:
    """Return how many tokens the model wrote. Each makes its text longer."""
    texts: set[str] = set()
    models.complete(COUNT, texts.add)
    return len(texts - {""})


def _look(jpeg: bytes, models: Models) -> None:
    with suppress(BadInput):  # The owner's server, with a model that has no eyes.
        models.complete(Prompt("", "What is this?", (jpeg,), max_tokens=1))


def _timed(trial: Trial, sample: Sample, models: Models) -> Trial:
    _check(trial.role, sample, models)  # It loads the model.
    began = time.perf_counter()
    amount, unit = _check(trial.role, sample, models)
    speed = round(amount / (time.perf_counter() - began), 1)
    running = models.running(trial.role)
    detail = None
    if running and running.context:
        detail = f"context of {running.context} tokens"
        if running.provider != CPU:
            detail = f"{running.gpu_layers} of {running.layers} layers on the GPU, {detail}"
    provider = running.provider if running else SERVER
    return replace(trial, provider=provider, speed=speed, unit=unit, detail=detail)
