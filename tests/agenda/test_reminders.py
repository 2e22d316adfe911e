from datetime import timedelta

import icalendar
import pytest

from lifelog.dates.times import parse_time
from lifelog.domain.record import Outcome
from lifelog.errors import LifelogError
from lifelog.vault.forget.select import Selection
from tests.support.calendars import calendar, meeting
from tests.support.home_life import fact
from tests.support.making import NOON


def at(words):
    return parse_time(words, NOON, ahead=True)


def due_now(service):
    notice = service.agenda.take_due()
    return [one.text for one in notice.facts] if notice else []


def lists(service):
    today = service.agenda.today()
    names = ("overdue", "due", "coming", "undated", "promised")
    return {n: [one.fact.text for one in getattr(today, n)] for n in names if getattr(today, n)}


@pytest.mark.parametrize("day", ["tomorrow", "Tuesday", "2026-03-03", "3 March", "3. March 2026"])
def test_a_day_without_an_hour_lasts_to_its_end(day):
    assert at(day) == NOON.replace(day=4, hour=0)


@pytest.mark.parametrize("midnight", ["2026-03-04 00:00", "4 March 2026 00:00", "2026-03-04T00"])
def test_midnight_is_not_moved_to_the_end_of_its_day(midnight):
    assert at(midnight) == NOON.replace(day=4, hour=0)


def test_each_notifies_once_at_its_time_and_a_day_in_its_morning(service, clock):
    service.agenda.add("Call the vet", at("3pm"))
    service.agenda.add("Pay the rent", at("tomorrow"))
    service.agenda.add("Water the fern", at("today"))  # Its morning is over.
    assert due_now(service) == []
    clock.advance(hours=3)
    assert (due_now(service), due_now(service)) == (["Call the vet"], [])
    clock.advance(hours=17, minutes=59)
    assert due_now(service) == []
    clock.advance(minutes=1)
    assert due_now(service) == ["Pay the rent"]


def test_tonight_is_due_today_and_notifies_in_the_evening(service, clock):
    service.agenda.add("Take the bins out tonight.")
    (reminder,) = service.agenda.today().due
    assert reminder.notifies_at == NOON.replace(hour=20)


def test_a_plan_that_passed_during_sleep_comes_once_on_waking(service, clock):
    service.chat.remember("The sweep comes tomorrow at 9am.")
    clock.advance(days=2)
    service.upkeep.run(describe=False)
    assert len(due_now(service)) == 1 and due_now(service) == []


def test_a_snooze_notifies_again_and_can_be_undone(service, clock):
    vet = service.agenda.add("Call the vet", at("1pm"))
    clock.advance(hours=1)
    assert due_now(service)
    service.agenda.snooze(vet.id, timedelta(minutes=10))
    service.agenda.snooze(vet.id, timedelta(hours=5))
    assert service.edits.undo() == "snooze"
    clock.advance(minutes=9)
    assert not due_now(service)
    clock.advance(minutes=1)
    assert due_now(service) == ["Call the vet"]


def test_another_date_takes_the_former_out_of_the_words(service, clock):
    call = service.agenda.add("Call Ana on Friday at 3 pm.")
    assert call.due == at("Friday 3pm")
    moved = service.agenda.change(call.id, None, at("tomorrow 9:30"))
    assert (moved.text, moved.due) == ("Call Ana", at("tomorrow 9:30"))
    service.edits.undo()
    assert service.records.get([call.id]) == [call]
    service.facts.close(call.id, Outcome.DONE)
    clock.advance(days=9)
    assert not due_now(service)
    with pytest.raises(LifelogError, match="not an open promise"):
        service.agenda.snooze(call.id, timedelta(1))


def test_what_was_overheard_is_listed_and_notifies_only_once_accepted(living, service, clock):
    tap = fact("Ben will fix the tap tomorrow.", "promise")
    key = fact("Ana will return the key tomorrow.", "promise")
    living.say(
        "Ben: I will fix the tap tomorrow.",
        "Ana: I will return the key tomorrow.",
        facts=[tap, key],
    )
    service.people.mark_owner("Ben")
    assert {name: len(texts) for name, texts in lists(service).items()} == {
        "coming": 1,
        "promised": 1,
    }
    service.agenda.accept(living.fact("key").id)
    clock.advance(days=2)
    assert [text[:8] for text in due_now(service)] == ["Ana will"]
    assert lists(service)["overdue"][0].startswith("Ben will fix")


def test_forgetting_a_reminder_leaves_nothing_of_it(service, stored):
    vet = service.agenda.add("Call the vet", at("3pm"))
    service.agenda.snooze(vet.id, timedelta(1))
    service.forgetting.forget(Selection(matching="vet"))
    assert vet.id not in stored() and not service.agenda.reminders()


@pytest.mark.parametrize("trust", [set()])
def test_a_question_is_answered_from_the_same_list(service, clock, tmp_path):
    dentist = meeting("Dentist", "20260303T080000", "20260303T090000")
    service.config.change({"calendars": str(calendar(tmp_path / "a.ics", dentist))})
    only_events = service.chat.ask("What is on my calendar tomorrow?")
    assert only_events.answered and "Dentist" in only_events.answer
    assert service.chat.conversation(only_events.conversation, 1)[0].answer.answered
    for text, when in (("Post it", "1pm"), ("Call Jo", "tomorrow 10:00"), ("Pack", "Friday")):
        service.agenda.add(text, at(when))
    clock.advance(hours=2)
    answer = service.chat.ask("What do I have to do tomorrow?")
    assert answer.answer.splitlines() == [
        "In your calendar: Dentist, Tuesday 3 March 2026 at 08:00.",
        "Call Jo. Due Tuesday 3 March 2026 at 10:00.",
    ]
    assert [record.text for record in answer.citations] == ["Call Jo"]
    assert service.chat.ask("Is anything overdue?").answer.startswith("Post it.")
    assert lists(service) == {"overdue": ["Post it"], "coming": ["Call Jo", "Pack"]}


@pytest.mark.parametrize("trust", [set()])
def test_only_questions_that_have_an_answer_are_suggested(living, service):
    assert service.chat.starters() == []
    living.say("Ana: The fence is done.")
    living.settle()
    service.agenda.add("Pay Ana", at("tomorrow"))
    assert len(starters := service.chat.starters()) == 3
    assert all(service.chat.ask(question).answered for question in starters)


def test_promises_are_exported_with_their_words_as_text(service, tmp_path):
    service.agenda.add("Buy eggs; milk,\nEND:VEVENT", at("tomorrow"))
    service.agenda.add("Call Jo", at("3pm"))
    service.agenda.add("Tidy the shed")
    file = tmp_path / "promises.ics"
    assert service.agenda.export(file) == 3
    entries = icalendar.Calendar.from_ical(file.read_bytes()).subcomponents
    assert [(e.name, e["SUMMARY"], e.get("DTSTART") and e["DTSTART"].dt) for e in entries] == [
        ("VEVENT", "Call Jo", at("3pm")),
        ("VEVENT", "Buy eggs; milk, END:VEVENT", NOON.date() + timedelta(1)),
        ("VTODO", "Tidy the shed", None),
    ]
    with pytest.raises(LifelogError, match="exists already"):
        service.agenda.export(file)
