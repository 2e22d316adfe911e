import pytest

from benchmarks.support.basics import eventually
from lifelog.domain.record import Filter, Kind
from lifelog.service.progress import quiet
from lifelog.vault.forget.select import Selection
from tests.support.home_life import fact
from tests.support.making import transcript


@pytest.fixture
def inbox(service, tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    service.config.change({"import_folders": str(folder)})
    waited = [0]
    service.watcher.timer, service.watcher.wait = lambda: sum(waited), waited.append
    return folder


def texts(service, kind=Kind.WRITING):
    return [record.text for record in service.records.find(Filter((kind,)))]


def test_a_file_is_taken_once_it_has_stopped_changing(service, inbox):
    watcher = service.watcher
    for lines in ([("Ana", "One.")], [("Ana", "One."), ("Ana", "Two.")]):
        transcript(inbox / "call.jsonl", *lines)
        assert watcher.import_settled(quiet) == []
        watcher.wait(60)
    assert watcher.import_settled(quiet) and texts(service, Kind.SPEECH) == ["One.", "Two."]


def test_the_app_imports_by_itself(service, inbox):
    (inbox / "idea.txt").write_text("Paint the gate.")
    service.scheduler.start(describe=False)

    def arrived():
        service.watcher.wait(60)
        service.scheduler.watching.wake()
        return texts(service)

    assert eventually(arrived) == ["Paint the gate."]


def test_a_bad_file_is_reported_once_and_tried_again_when_it_changes(service, inbox):
    (inbox / "call.jsonl").write_text("{")
    for ignored in (".hidden.txt", "memo.m4a.part", "a.pdf"):
        (inbox / ignored).write_text("{")
    (problem,) = service.upkeep.run().problems
    assert "call.jsonl was not imported: line 1" in problem.cause
    assert service.upkeep.run().problems == ()
    transcript(inbox / "call.jsonl", ("Ana", "Whole now."))
    service.upkeep.run()
    assert texts(service, Kind.SPEECH) == ["Whole now."]


def test_nothing_comes_back_after_everything_is_forgotten(service, inbox):
    (note := inbox / "diary.txt").write_text("A secret that is long enough to be known again.")
    service.upkeep.run()
    service.forgetting.forget(Selection(everything=True))
    note.rename(moved := inbox / "moved.txt")
    service.upkeep.run()
    moved.write_text(moved.read_text() + " A new day.")
    service.upkeep.run()
    assert texts(service) == ["A new day."]


def test_an_export_and_the_vault_are_not_taken_in(service, living, tmp_path, inbox):
    living.say("Ana: Hello.")
    service.storage.export(inbox / "export", None)
    service.config.change({"import_folders": str(tmp_path)})
    assert service.upkeep.run().problems == () and len(texts(service, Kind.SPEECH)) == 1
    (outcome,) = service.intake.import_files([inbox / "export/days"])
    assert outcome.skipped == "Lifelog wrote it" and not texts(service)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_markdown_note_gives_its_paragraphs_and_then_only_what_is_new(service, inbox, newline):
    page = "---\ndate: 2026-02-10\n---\n# Garden\n\nSow **beans** by the [wall](http://x.y).\n\n"
    note = inbox / "Garden.MD"
    note.write_text(page + "- Buy twine\n- Gate code: 4471. Oil it.\n", newline=newline)
    service.upkeep.run()
    assert texts(service) == [
        "Garden\nSow beans by the wall.",
        "Buy twine",
        "Gate code: 4471.\nOil it.",
    ]
    assert {str(r.start.date()) for r in service.records.find(Filter((Kind.WRITING,)))} == {
        "2026-02-10"
    }
    service.forgetting.forget(Selection(matching="4471"))
    resaved = page + "- Shed code: 12\n- Buy twine\n- Gate code: 4471. Oil it. Paint it.\n"
    note.write_bytes(resaved.replace("\n", "\r\n").encode("utf-8-sig"))
    service.upkeep.run()
    assert texts(service)[2:] == ["Shed code: 12", "Paint it."]


@pytest.mark.parametrize("trust", [set()])
def test_an_answer_quotes_a_note(service, inbox):
    (inbox / "wifi.txt").write_text("The wifi password is tulip42.")
    service.upkeep.run()
    assert service.chat.ask("What is the wifi password?").answer.startswith("A note says “The wifi")


def test_a_fact_stands_on_writing_and_follows_its_correction(service, living, inbox):
    living.notes["The boiler service costs 90 euros."] = [
        fact("The boiler service costs 90 euros.")
    ]
    (inbox / "boiler.txt").write_text("The boiler service costs 90 euros.")
    living.settle()
    (writing,) = living.of(Kind.WRITING)
    assert living.fact("boiler").evidence == (writing.id,)
    service.records.edit(writing.id, "It costs nothing.")
    assert not living.facts()
