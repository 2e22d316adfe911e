import os
import pickle
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.support.basics import eventually
from lifelog_models.budget import CONTEXT_TOKENS, model_mib
from lifelog_models.errors import Unavailable, WorkerDied
from lifelog_models.hardware import Card, find_card
from lifelog_models.models import Models
from lifelog_models.process import Worker
from lifelog_models.types import CPU, Prompt, Role, Setup
from lifelog_models.worker import NICENESS, Call

COUNT = Prompt("", "Count from 1 to 100.", max_tokens=60, opening="1, 2, 3, 4, 5, 6,")


def call(inventory, role, method, *arguments):
    return Call(role, Setup(inventory.locate(role).parts), method, arguments)


def test_a_worker_has_no_passphrase_and_ends_when_idle(inventory, monkeypatch):
    monkeypatch.setenv("LIFELOG_PASSPHRASE", "marzipan")
    worker, environments = Worker(idle_s=0.2), []

    def look(_):
        environments.append(Path(f"/proc/{worker.pid}/environ").read_bytes())

    worker.call(call(inventory, Role.LANGUAGE, "generate", COUNT), look)
    (environment,) = environments
    assert b"marzipan" not in environment
    assert b"ORT_DISABLE_TELEMETRY=1" in environment
    eventually(lambda: worker.pid is None)


def test_a_call_for_other_files_is_never_answered_by_the_model_that_is_loaded(inventory, tmp_path):
    worker, usual = Worker(), call(inventory, Role.TEXT, "embed", ["Hello."])
    worker.call(usual)
    missing = Setup(dict.fromkeys(usual.setup.parts, tmp_path / "none"))
    with pytest.raises(Unavailable):
        worker.call(replace(usual, setup=missing))
    worker.close()


@pytest.mark.parametrize("mishap", [signal.SIGSEGV, signal.SIGSTOP], ids=["crash", "hang"])
def test_a_crash_or_a_hang_costs_one_call(inventory, mishap):
    worker = Worker(stall_s=10)
    with pytest.raises(WorkerDied):
        worker.call(
            call(inventory, Role.LANGUAGE, "generate", COUNT), lambda _: os.kill(worker.pid, mishap)
        )
    assert worker.call(call(inventory, Role.TEXT, "embed", ["again"])).shape == (1, 384)
    worker.close()


def test_a_model_that_does_not_load_is_switched_off_and_the_rest_go_on(tmp_path, inventory):
    (tmp_path / "voices.onnx").write_text("not a model")
    models = Models(replace(inventory, chosen={Role.VOICES: str(tmp_path / "voices.onnx")}))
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
    eventually(lambda: models.running(Role.LANGUAGE))
    with models.question():
        finished.append(models.classify(Prompt("", "Yes?"), ["Yes"]))
    background.join()
    assert finished == [{"Yes": 1}, models.complete(COUNT)]


def test_with_a_card_that_the_runtimes_cannot_use_they_run_on_the_cpu_and_say_so(inventory):
    if find_card():
        pytest.skip("This machine's runtimes may well use its GPU.")
    models = Models(inventory, find_card=lambda: Card("Made up", 8188, 8000, "580.1"))
    assert models.embed_texts(["still works"]).shape == (1, 384)
    assert models.complete(Prompt("", "Yes?", max_tokens=2))
    assert [models.running(role).provider for role in (Role.TEXT, Role.LANGUAGE)] == [CPU, CPU]
    (problem,) = models.problems()
    assert "libraries are missing or do not start: language, text." in problem
    assert os.getpriority(os.PRIO_PROCESS, models._senses.pid) >= NICENESS
    models.close()


def test_the_shape_that_a_file_gives_is_the_catalogues(inventory):
    script = (
        "import pickle, sys; from lifelog_models.adapters.language import shape_of; "
        "pickle.dump(shape_of(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)"
    )
    parts = pickle.dumps(inventory.locate(Role.LANGUAGE).parts)
    shape = pickle.loads(subprocess.check_output([sys.executable, "-c", script], input=parts))
    (listed,) = inventory.choices(Role.LANGUAGE)
    assert (shape.layers, shape.cache_kib) == (31, listed.cache_kib)
    assert shape.need_mib(CONTEXT_TOKENS) == pytest.approx(model_mib(listed), abs=20)
