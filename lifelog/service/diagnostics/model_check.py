"""Runs each model on the sample recording, to see where it runs and how fast."""

import time
from collections.abc import Callable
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
from lifelog_models.types import CPU, SAMPLE_RATE, Prompt, Role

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


@dataclass(frozen=True)
class _Task:
    run: Callable[[], object]
    amount: float | None  # None where `run` returns it.
    unit: str


def check_models(models: Models, examiner: Examiner, sample: Path, progress: Progress) -> Checkup:
    trials = []
    for role, task in _tasks(models, sample).items():
        trial = Trial(role, models.name(role))
        if trial.model:
            progress(f"Trying the {role} model")
            try:
                with models.question():  # Or the time would include the background's work.
                    trial = _timed(trial, task, models)
            except Interrupted:
                raise
            except ModelError as error:
                trial = replace(trial, problem=str(error))
        trials.append(trial)
    exam, failure = {}, []
    try:
        exam = examiner.results(progress)
    except Interrupted:
        raise
    except ModelError as error:
        failure = [str(error)]
    return Checkup(trials, exam, list(dict.fromkeys([*models.problems(), *failure])))


def _tasks(models: Models, sample: Path) -> dict[Role, _Task]:
    blocks = [i.audio for i in read_recording(sample) if isinstance(i, Sound) and i.at < SOUND_S]
    audio, jpeg = np.concatenate(blocks), next(iter(read_frames(sample))).jpeg
    seconds, lines, realtime = len(audio) / SAMPLE_RATE, len(SENTENCES), "times real time"
    return {
        Role.LANGUAGE: _Task(lambda: _count(models), None, "tokens a second"),
        Role.VISION: _Task(lambda: _look(jpeg, models), 1, "pictures a second"),
        Role.SPEECH: _Task(lambda: models.transcribe(audio, "en"), seconds, realtime),
        Role.FACES: _Task(lambda: models.find_faces(jpeg), 1, "frames a second"),
        Role.VOICES: _Task(lambda: models.embed_voices([audio]), seconds, realtime),
        Role.TURNS: _Task(lambda: models.segment(audio), seconds, realtime),
        Role.TEXT: _Task(lambda: models.embed_texts(SENTENCES), lines, "sentences a second"),
        Role.PICTURES: _Task(lambda: models.embed_pictures([jpeg]), 1, "pictures a second"),
        Role.RERANKER: _Task(
            lambda: models.rerank("Where?", SENTENCES), lines, "passages a second"
        ),
        Role.WRITING: _Task(lambda: models.read_writing(jpeg), 1, "pictures a second"),
        Role.THINGS: _Task(lambda: models.find_things(jpeg), 1, "pictures a second"),
    }


def _count(models: Models) -> int:
    """Return how many tokens the model wrote. Each makes its text longer."""
    texts: set[str] = set()
    models.complete(COUNT, texts.add)
    return len(texts - {""})


def _look(jpeg: bytes, models: Models) -> None:
    with suppress(BadInput):  # The owner's server, with a model that has no eyes.
        models.complete(Prompt("", "What is this?", (jpeg,), max_tokens=1))


def _timed(trial: Trial, task: _Task, models: Models) -> Trial:
    task.run()  # It loads the model.
    began = time.perf_counter()
    result = task.run()
    amount = task.amount or cast(int, result)
    speed = round(amount / (time.perf_counter() - began), 1)
    running, detail = models.running(trial.role), None
    if running and running.context:
        detail = f"context of {running.context} tokens"
        if running.provider != CPU:
            detail = f"{running.gpu_layers} of {running.layers} layers on the GPU, {detail}"
    provider = running.provider if running else SERVER
    return replace(trial, provider=provider, speed=speed, unit=task.unit, detail=detail)
