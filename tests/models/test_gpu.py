"""The choices that follow from video memory, on made-up cards."""

import pytest

from lifelog_models.budget import MIB, Fit, Shape, fit, pack_mib, pack_to_install, pack_to_run
from lifelog_models.catalogue import catalogue
from lifelog_models.errors import BadInput, ModelError, Unavailable, WorkerDied
from lifelog_models.hardware import Card, find_card, gpu_load_percent
from lifelog_models.install import place
from lifelog_models.inventory import Inventory, Origin
from lifelog_models.models import Models
from lifelog_models.types import CPU, CUDA, Prompt, Role, Running

QWEN_4B = Shape(2_497_281_664 / MIB, 453_974_304 / MIB, 37, 144)
SMALL_RAM, RAM = 3900, 7700
HELLO = Prompt("", "Hello")


def card(free, total=8188):
    return Card("Made up", total, free, "580.1")


def install(folder, pack):
    for model in (Inventory(folder, pack, {}).choices(role)[0] for role in Role):
        names = [name.rpartition("/")[2] for source in model.ready for name in source.files]
        names = names or [
            pattern.replace("*", "x") for pattern in catalogue().files[model.role].values()
        ]
        place(folder / model.name, Origin.HUB, lambda at, n=names: [(at / f).touch() for f in n])


class Gpu:
    """Stands in for the card, and makes workers whose models use it."""

    def __init__(self, card):
        self.card, self.offers, self.fails = card, [], lambda call: None

    def worker(self):
        return FakeWorker(self)


class FakeWorker:
    def __init__(self, gpu):
        self.gpu, self.pid, self.loaded, self.running = gpu, None, set(), {}

    def restart(self):
        self.pid, self.loaded = None, set()

    def call(self, call, on_piece):
        self.pid, mib = 1, call.setup.video_mib
        if call.role not in self.loaded:
            self.gpu.offers.append(mib)
            self.running[call.role] = Running(CUDA if mib else CPU)
            if call.role is Role.LANGUAGE:
                chosen = fit(QWEN_4B, mib)
                provider = CUDA if chosen.layers else CPU
                self.running[call.role] = Running(provider, chosen.layers, 37, chosen.context)
            self.loaded.add(call.role)
        on_piece("Hi")
        if error := self.gpu.fails(call):
            raise error


@pytest.fixture
def gpu():
    return Gpu(card(7200))


@pytest.fixture
def models(tmp_path, gpu):
    install(tmp_path, "standard")
    return Models(Inventory(tmp_path, "standard", {}), True, None, lambda: gpu.card, gpu.worker)


def test_standard_fits_8_gb_and_large_12_gb_beside_a_desktop():
    assert pack_mib("standard") < 8188 - 1024
    assert pack_mib("large") < 12_282 - 1024


@pytest.mark.parametrize(
    ("found", "pack"),
    [
        (None, "tiny"),
        (card(6000, 6144), "tiny"),
        (card(7200), "standard"),
        (card(900), "standard"),
        (card(11_000, 12_282), "large"),
        (card(8000, 24_564), "standard"),
    ],
)
def test_the_pack_follows_the_free_memory(tmp_path, found, pack):
    assert (
        pack_to_install(tmp_path, found, SMALL_RAM)
        == pack_to_run(tmp_path, found, SMALL_RAM)
        == pack
    )


def test_an_installed_pack_stays_until_a_larger_one_is_installed(tmp_path):
    roomy, full = card(11_000, 12_282), card(500, 12_282)
    install(tmp_path, "tiny")
    assert (
        pack_to_run(tmp_path, roomy, SMALL_RAM),
        pack_to_install(tmp_path, roomy, SMALL_RAM),
    ) == ("tiny", "large")
    install(tmp_path, "large")
    assert (
        pack_to_run(tmp_path, full, SMALL_RAM)
        == pack_to_install(tmp_path, full, SMALL_RAM)
        == "large"
    )
    assert pack_to_run(tmp_path, None, SMALL_RAM) == "tiny"


def test_with_8_gb_and_no_usable_card_it_is_the_cpu_pack_and_tiny_stays_until_then(tmp_path):
    for found in (None, card(4000, 4096)):
        assert pack_to_install(tmp_path, found, RAM) == pack_to_run(tmp_path, found, RAM) == "cpu"
    install(tmp_path, "tiny")
    assert (pack_to_run(tmp_path, None, RAM), pack_to_install(tmp_path, None, RAM)) == (
        "tiny",
        "cpu",
    )
    assert Inventory(tmp_path, "cpu", {}).megabytes(Role, missing=True) == 1920
    install(tmp_path, "cpu")
    assert pack_to_run(tmp_path, None, RAM) == "cpu"


def test_one_model_in_both_roles_is_loaded_once(models, gpu):
    models.complete(HELLO)
    models.complete(Prompt("", "What is this?", (b"jpeg",)))
    assert len(gpu.offers) == 1 and models.running(Role.VISION).provider == CUDA


def test_without_its_card_the_only_installed_pack_runs_on_the_cpu(tmp_path):
    install(tmp_path, "standard")
    assert pack_to_run(tmp_path, None, SMALL_RAM) == "standard"


def test_context_goes_first_and_then_layers():
    fits = [fit(QWEN_4B, mib) for mib in (9000, 5000, 3500, 1500)]
    assert fits == [Fit(37, 16_384), Fit(37, 8192), Fit(22, 8192), Fit(0, 8192)]


def test_on_8_gb_the_language_model_is_whole_and_leaves_room_for_the_rest(models, gpu):
    models.complete(HELLO)
    assert models.running(Role.LANGUAGE) == Running(CUDA, 37, 37, 8192)
    gpu.card = card(7200 - round(QWEN_4B.need_mib(8192)))
    models.transcribe([], None)
    models.embed_texts(["int8 stays on the CPU"])
    assert [models.running(role).provider for role in (Role.SPEECH, Role.TEXT)] == [CUDA, CPU]
    assert models.problems() == []


def test_no_room_is_kept_for_a_model_that_has_taken_its_share(models, gpu):
    models.transcribe([], None)
    gpu.card = card(7200 - gpu.offers[0])
    models.complete(HELLO)
    assert models.running(Role.LANGUAGE).gpu_layers == 37


def test_a_full_card_is_told_of_until_there_is_room_again(models, gpu):
    gpu.card = card(5500)
    models.complete(HELLO)
    gpu.card = card(300)
    models.transcribe([], None)
    assert [problem.partition(" Close")[0] for problem in models.problems()] == [
        "Models partly on the CPU, for want of free video memory: language.",
        "Models on the CPU, for want of free video memory: speech.",
    ]
    gpu.card = card(7200)
    for worker in (models._senses, models._language):
        worker.restart()
    models.complete(HELLO)
    models.transcribe([], None)
    assert models.problems() == []


@pytest.mark.parametrize("error", [WorkerDied(), ModelError(), Unavailable()], ids=repr)
@pytest.mark.parametrize(
    ("most", "steps", "where"), [(4000, 2, "Models partly on"), (0, 3, "Models on the")]
)
def test_running_out_of_memory_steps_down_and_stays_there(models, gpu, error, most, steps, where):
    gpu.fails = lambda call: error if call.setup.video_mib > most else None
    assert [models.complete(HELLO), models.complete(HELLO)] == ["Hi", "Hi"]
    assert len(gpu.offers) == steps and gpu.offers == sorted(gpu.offers, reverse=True)
    (problem,) = models.problems()
    assert problem.startswith(where) and "after a failure on the GPU" in problem


@pytest.mark.parametrize(("error", "loads"), [(BadInput, 1), (ModelError, 3)])
def test_an_input_that_fails_anywhere_does_not_cost_the_gpu(models, gpu, error, loads):
    gpu.fails = lambda _: error()
    with pytest.raises(error):
        models.find_faces(b"not a picture")
    gpu.fails = lambda _: None
    models.find_faces(b"a picture")
    assert (models.running(Role.FACES).provider, models.problems()) == (CUDA, [])
    assert len(gpu.offers) == loads


def test_on_apple_silicon_only_the_language_model_is_offered_the_gpu(models, gpu):
    gpu.card = Card("Apple silicon", 8192, 8192)
    models.transcribe([], None)
    models.complete(HELLO)
    assert (gpu.offers, models.problems()) == ([0, 8192], [])


def test_the_setting_keeps_every_model_off_the_gpu(tmp_path, gpu):
    install(tmp_path, "standard")
    models = Models(Inventory(tmp_path, "standard", {}), False, None, lambda: gpu.card, gpu.worker)
    models.complete(HELLO)
    assert (gpu.offers, models.problems()) == ([0], [])


@pytest.mark.parametrize(
    ("visible", "answer", "found"),
    [
        ("1,0", "RTX 4060, 8188, 7300, 580.65", Card("RTX 4060", 8188, 7300, "580.65")),
        ("1", "NVIDIA-SMI has failed", None),
        ("1", "GB10, [N/A], [N/A], 580.65", None),
        ("", "RTX 4060, 8188, 7300, 580.65", None),
    ],
)
def test_the_card_is_the_first_that_cuda_may_use(tmp_path, monkeypatch, visible, answer, found):
    (tmp_path / "nvidia-smi").write_text(
        f'#!/bin/sh\ncase "$*" in *utilization*) echo 42;; --id=1*) echo "{answer}";; esac\n'
    )
    (tmp_path / "nvidia-smi").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert (find_card(), gpu_load_percent()) == (found, 42 if visible else 0)
