import os
import signal
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from lifelog_models.errors import Unavailable, WorkerDied
from lifelog_models.models import Models
from lifelog_models.process import Worker
from lifelog_models.values import Prompt, Role
from lifelog_models.worker import NICENESS, Call
from tests.support.making import eventually

COUNT = Prompt(
    "", "Count.", (), {"type": "array", "items": {"const": 1}, "minItems": 60, "maxItems": 60}
)


def call(shelf, role, method, *arguments):
    return Call(role, shelf.locate(role).parts, False, method, arguments)


def test_a_worker_has_no_passphrase_and_ends_when_idle(shelf, monkeypatch):
    monkeypatch.setenv("LIFELOG_PASSPHRASE", "marzipan")
    worker, environments = Worker(idle_s=0.2), []

    def look(_):
        environments.append(Path(f"/proc/{worker.pid}/environ").read_bytes())

    worker.call(call(shelf, Role.LANGUAGE, "generate", COUNT), look)
    (environment,) = environments
    assert b"marzipan" not in environment
    assert b"ORT_DISABLE_TELEMETRY=1" in environment
    eventually(lambda: worker.pid is None)


@pytest.mark.parametrize("mishap", [signal.SIGSEGV, signal.SIGSTOP], ids=["crash", "hang"])
def test_a_crash_or_a_hang_costs_one_call(shelf, mishap):
    worker = Worker(stall_s=10)
    with pytest.raises(WorkerDied):
        worker.call(
            call(shelf, Role.LANGUAGE, "generate", COUNT), lambda _: os.kill(worker.pid, mishap)
        )
    assert worker.call(call(shelf, Role.TEXT, "embed", ["again"])).shape == (1, 384)
    worker.close()


def test_a_model_that_does_not_load_is_switched_off_and_the_rest_go_on(tmp_path, shelf):
    (tmp_path / "voices.onnx").write_text("not a model")
    models = Models(replace(shelf, chosen={Role.VOICES: str(tmp_path / "voices.onnx")}))
    with pytest.raises(Unavailable):
        models.thresholds(Role.VOICES)
    (problem,) = models.problems()
    assert problem.startswith("The voices model does not load")
    assert (models.name(Role.VOICES), len(models.embed_texts(["on"]))) == (None, 1)
    models.close()


def test_a_question_goes_ahead_of_a_description(models):
    finished = []
    background = threading.Thread(target=lambda: finished.append(models.complete(COUNT)))
    background.start()
    eventually(lambda: Role.LANGUAGE in models._language.devices)
    with models.question():
        finished.append(models.complete(Prompt("", "Yes?", (), {"const": "question"})))
    background.join()
    assert (finished[0], finished[1].count("1")) == ('"question"', 60)


def test_a_provider_that_fails_on_the_gpu_falls_back_visibly(models):
    class Clashing(Worker):
        def call(self, call, on_piece):
            if call.gpu:
                raise WorkerDied("The text model crashed.")
            return super().call(call, on_piece)

    models._senses = Clashing()
    assert models.embed_texts(["still works"]).shape == (1, 384)
    assert "The text model fell back to the CPU after a failure." in models.problems()
    assert os.getpriority(os.PRIO_PROCESS, models._senses.pid) >= NICENESS
