import pytest

from benchmarks.support.basics import eventually
from lifelog.domain.record import Filter, Kind
from lifelog.vault.records.backlog import Task
from lifelog_models.types import Word
from tests.support.making import NOON, transcript
from tests.support.scripted import tone


def episodes(service):
    return service.records.find(Filter((Kind.EPISODE,)))


@pytest.mark.parametrize(
    ("state", "reason"),
    [("unplugged", "the machine is on battery"), ("gaming", "the GPU is busy")],
)
def test_descriptions_wait_for_their_time_and_speech_does_not(
    service, machine, models, microphone, state, reason
):
    setattr(machine, state, True)
    service.scheduler.start()
    models.words = [[Word("First.", 0, 3)], [Word("Second.", 0, 3)]]
    microphone.hear(tone(300, 3))
    service.recording.flush()
    eventually(lambda: service.status.read().deferred == reason)
    assert [record.text for record in service.records.find(Filter())] == ["First."]
    assert service.status.read().state == "recording"
    setattr(machine, state, False)
    microphone.hear(tone(300, 3))
    service.recording.flush()
    eventually(lambda: len(episodes(service)) == 2)
    assert service.status.read().deferred is None


def test_descriptions_wait_while_speech_is_behind(tmp_path, service, models, microphone):
    service.intake.import_files([transcript(tmp_path / "a.jsonl", ("Ana", "Old."))], describe=False)
    models.words = [OSError()]
    microphone.hear(tone(300, 3))
    service.recording.flush()
    service.scheduler.start()
    eventually(lambda: service.status.read().deferred == "speech goes first")
    assert not episodes(service)


def test_upkeep_describes_even_on_battery(tmp_path, service, machine):
    machine.unplugged = True
    service.intake.import_files([transcript(tmp_path / "a.jsonl", ("Ana", "Old."))], describe=False)
    assert (service.upkeep.run().backlog, len(episodes(service))) == (0, 1)


def test_only_the_oldest_live_descriptions_are_shed(vault):
    for clip, file in (("file-0", "file"), ("live-0", None), ("live-1", None), ("live-2", None)):
        vault.backlog.add_clip(clip, file, NOON, NOON)
        vault.backlog.queue(Task.DESCRIBE, clip)
    vault.backlog.shed_descriptions(2)
    assert vault.backlog.waiting(Task.DESCRIBE) == ["file-0", "live-1", "live-2"]


@pytest.mark.parametrize("chosen", [{"vocabulary": ["kubectl", "Ana"]}])
def test_the_transcriber_is_told_the_owners_words(service, models, microphone):
    models.words = [[]]
    microphone.hear(tone(300, 3))
    service.recording.flush()
    service.upkeep.run(describe=False)
    assert models.vocabulary == ["kubectl", "Ana"]
