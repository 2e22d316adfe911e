from pathlib import Path

from benchmarks.support.basics import PASSPHRASE
from lifelog.cli.commands.demo import SAMPLE
from lifelog.home import Home
from lifelog.llm.jobs import Job
from lifelog.service.diagnostics.doctor import anonymous, diagnose
from lifelog.service.diagnostics.exam import Examiner
from lifelog.service.diagnostics.model_check import check_models
from lifelog.service.ipc.host import Access, Host
from lifelog.service.progress import quiet
from lifelog_models.errors import WorkerDied
from lifelog_models.types import CUDA, Role, Running


def test_with_no_vault_and_no_model_it_reports_and_makes_nothing(bare, tmp_path):
    report = bare("doctor")
    assert (report["vault_sound"], report["exam"], report["keyring"]["works"]) == (None, {}, False)
    assert [(t["role"], t["model"]) for t in report["models"]] == [(role, None) for role in Role]
    assert all("lifelog models install" in problem for problem in report["problems"])
    assert not list(tmp_path.rglob("keys.json"))


def test_a_vault_that_does_not_open_is_a_fault_and_the_rest_is_reported(home):
    report = diagnose(home, Access("wrong"), SAMPLE, quiet)
    assert (report.vault_sound, len(report.models)) == (False, len(Role))
    assert "passphrase is wrong" in report.faults[0]


def test_it_goes_through_a_running_app_and_names_no_folder(home):
    home.settings.write_text(f"models.text = '{home.folder}'")
    host = Host(home, Access(PASSPHRASE), "app")
    home.folder.chmod(0o755)
    try:
        report = diagnose(home, Access(), SAMPLE, quiet)
    finally:
        host.close()
    assert report.faults == ["Other accounts can look into $LIFELOG_HOME. Run chmod 700 on it."]
    assert "*.onnx in $LIFELOG_HOME" in str(report.problems)
    assert str(home.folder.parent) not in repr(report)


def test_one_model_that_fails_leaves_the_others_their_figures(models, tmp_path):
    models.words, models.fallback = [WorkerDied("The speech model crashed.")], "A red circle."
    models.running = lambda role: Running(CUDA, *(20, 37, 8192) * (role is Role.LANGUAGE))
    checkup = check_models(models, Examiner(models, tmp_path, {Job.WORD: True}), SAMPLE, quiet)
    language, _, speech, *rest = checkup.trials
    assert language.detail == "20 of 37 layers on the GPU, context of 8192 tokens"
    assert (speech.provider, speech.problem) == (None, "The speech model crashed.")
    assert all(trial.provider == CUDA and trial.speed for trial in rest)
    assert checkup.exam == dict.fromkeys(Job, False)


def test_the_account_is_not_named():
    home = Home(Path.home() / "log", Path("/mnt/models"))
    text = f"{Path.home()}/logs/a.gguf, /media/ana/b.onnx, Ana's AirPods, a banana, /mnt/models/c"
    assert anonymous(text, home, "ana") == (
        "~/logs/a.gguf, /media/USER/b.onnx, USER's AirPods, a banana, $LIFELOG_MODELS/c"
    )
