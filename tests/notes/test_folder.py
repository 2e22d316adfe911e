import pytest
from hypothesis import given, strategies
from markdown_it import MarkdownIt

from lifelog.domain.record import Filter, Kind
from lifelog.notes.files import MARK
from lifelog.text.markdown import escaped
from lifelog.vault.forget.select import Selection
from tests.support.home_life import fact
from tests.support.making import files_holding, transcript

DAY = "Days/2026-03-02.md"


@pytest.fixture
def notes(service, living, tmp_path):
    service.config.change({"notes_folder": str(tmp_path / "notes")})
    drill = fact("Ana will bring the drill tomorrow.", "promise")
    living.say("Ana: I will bring the drill tomorrow.", "Ben: The code is quokka.", facts=[drill])
    living.settle()
    return tmp_path / "notes"


def listing(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def append(path, text):
    path.write_text(path.read_text() + text)


def test_a_day_and_its_people_have_pages_with_links_and_tasks(notes, living):
    assert listing(notes) == [DAY, "People/Ana.md", "People/Ben.md"]
    day, ana = (notes / DAY).read_text(), (notes / "People/Ana.md").read_text()
    assert day.startswith("---\ndate: 2026-03-02\n") and "Ben: The code is quokka." in day
    assert "[Ana](../People/Ana.md)" in day and f"(../{DAY})" in ana
    assert "- [ ] Ana will bring the drill" in ana and "📅 2026-03-03" in ana
    changed = [path.stat().st_ino for path in notes.rglob("*.md")]
    living.say("Cy: Another day.", days=1)
    living.settle()
    assert (notes / DAY).stat().st_ino in changed and len(listing(notes)) == 5


def test_corrections_and_forgetting_reach_it_before_they_return(notes, service, living):
    append(notes / "People/Ana.md", "My own thoughts.\n")
    service.people.rename("Ana", "Anna/Maria")
    assert (notes / "People/Anna Maria.md").read_text().endswith(f"{MARK}\nMy own thoughts.\n")
    assert not files_holding(notes, b"Ana")
    service.records.edit(living.of(Kind.SPEECH)[1].id, "The code is wombat.")
    assert not files_holding(notes, b"quokka") and files_holding(notes, b"wombat")
    service.forgetting.forget(Selection(person="Anna/Maria"))
    assert not files_holding(notes, b"Anna", b"drill")
    assert (notes / "People/Your notes.md").read_text() == "My own thoughts.\n"
    service.forgetting.forget(Selection(everything=True))
    assert listing(notes) == ["People/Your notes.md"]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_moved_copied_and_resaved_pages_are_reached_and_lose_no_additions(notes, service, ending):
    page = (notes / DAY).read_text()
    (notes / DAY).write_text(page.replace(MARK, "Mine, in place of the line."))
    (notes / "Archive").mkdir()
    resaved = (page + "Mine too.").replace("\n", ending).encode("utf-8-sig")
    (notes / "Archive/copy.md").write_bytes(resaved)
    (notes / "Days/cut.md.part").write_text(page)
    service.forgetting.forget(Selection(matching="quokka"))
    assert not files_holding(notes, b"quokka")
    assert files_holding(notes, b"Mine, in place") == files_holding(notes, b"Mine too.") != []


def test_a_file_of_the_owners_is_never_touched(notes, service, living):
    (own := notes / "People/Cy.md").write_text("All mine.")
    living.say("Cy: Hello there.")
    living.settle()
    assert "(../People/Cy%20%28Lifelog%29.md)" in (notes / DAY).read_text()
    service.config.change({"notes_folder": None})
    service.upkeep.run()
    assert (listing(notes), own.read_text()) == (["People/Cy.md"], "All mine.")


def test_while_the_folder_is_away_a_forgetting_is_pending(notes, service):
    away = notes.rename(notes.with_name("away"))
    service.forgetting.forget(Selection(matching="quokka"))
    (problem,) = service.forgetting.finish_erasure()
    assert "may still hold what you forgot" in problem.cause and not notes.exists()
    assert problem in service.status.read().problems
    away.rename(notes)
    assert service.upkeep.run().problems == () and not files_holding(notes, b"quokka")


def test_a_dropped_file_reaches_the_notes_and_stays_forgotten(notes, service, home, stored):
    service.config.change({"import_folders": [str(notes)]})
    file = transcript(notes / "call.jsonl", ("Cy", "The numbat is asleep."), ("Cy", "Bye."))
    service.upkeep.run()
    assert files_holding(notes / "Days", b"numbat")
    service.forgetting.forget(Selection(matching="numbat"))
    transcript(file, ("Cy", "The numbat is asleep."), ("Cy", "Bye."), ("Cy", "One more thing."))
    service.upkeep.run()
    assert files_holding(notes, b"numbat") == ["call.jsonl"] and "numbat" not in stored()
    assert files_holding(notes / "Days", b"One more thing")
    assert not service.records.find(Filter((Kind.WRITING,)))  # No page was taken for a note.


@given(strategies.text("ab1 \n\\`*_[]()<>!#-+.:/&;=~|w@$", max_size=30))
def test_remembered_text_stays_text(text):
    tokens = (
        MarkdownIt("commonmark").enable(["strikethrough", "table"]).parse(f"- {escaped(text)}x")
    )
    (inline,) = (token for token in tokens if token.type == "inline")
    assert len(tokens) == 7 and {child.type for child in inline.children} == {"text"}
    assert "".join(c.content for c in inline.children) == text.replace("\n", " ").strip() + "x"
