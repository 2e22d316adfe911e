"""People, the week, zooming and search."""

from datetime import timedelta

from PySide6.QtCore import QDate
from PySide6.QtTest import QTest

from lifelog.domain.people import Standing
from lifelog.domain.record import Filter, Kind
from lifelog.text.terms import matching_spans
from lifelog_ui.kit.rows import Rows
from tests.support.making import NOON, face, film
from tests.support.user import LEFT, PLAIN


def test_a_person_opens_on_their_conversations_and_can_be_me_or_hidden(user, living, service):
    living.say("Ana: The shelf is crooked.", "Ben: I see.")
    living.settle()
    user.press("People")
    user.pick("People", "Ben")
    user.menu("More about them", "This is me")
    user.sees("Marked as you.")
    assert [p.name for p in service.people.all() if p.standing is Standing.OWNER] == ["Ben"]
    user.press("All people")
    user.pick("People", "Ana")
    user.sees("Your conversations", "The shelf is crooked.")
    user.menu("More about them", "Hide from this list")
    user.press("All people")
    user.until(lambda: len(user.listed("People")) == 1)
    user.press("Show the hidden")
    user.pick("People", "Ana, Hidden")
    user.pick("Conversations")
    user.sees("Ben, I see.")


def test_a_portrait_is_chosen_and_goes_with_its_picture(user, service, models):
    for day in (0, 1):
        clip = film(models, [face("ana")], id=f"film-{day}", start=NOON - timedelta(day))
        service.scheduler._memorizer.memorize(clip)
    older, newer = service.records.find(Filter((Kind.SIGHTING,)))
    assert list(service.people.portraits().values()) == [newer.id]
    user.press("People")
    user.pick("People")
    user.tab("Faces")
    user.pick("Faces", nth=1)
    user.press("Use as portrait")
    user.until(lambda: list(service.people.portraits().values()) == [older.id])
    service.people.split(older.people[0], [older.id])
    assert service.people.portraits()[newer.people[0]] == newer.id


def test_a_line_is_given_to_a_chosen_person(user, living):
    living.say("Ana: The shelf is crooked.", "Ben: I see.", "Ana: I will fix it.")
    user.press("Timeline")
    user.pick("Conversations", "Ana")
    user.pick("Transcript", "fix it")
    user.press("Give to…")
    user.pick("The right person", "Ben")
    user.press("Give it to them")
    user.sees("Ben, I will fix it.")
    user.press("Undo")
    user.sees("Ana, I will fix it.")


def test_the_week_leads_to_a_conversation_and_the_day_zooms(user, living):
    living.say("Ana: Monday's news.")
    living.say("Ben: Wednesday's news.", days=2)
    user.press("Timeline")
    user.rests()
    user.press("Week")
    grid = user.find("The week at a glance")
    blocks = user.until(lambda: list(grid.blocks()))
    assert [stretch.names for _, stretch in blocks] == [("Ana",), ("Ben",)]
    QTest.mouseClick(grid, LEFT, PLAIN, blocks[0][0].center().toPoint())
    user.sees("Ana, Monday's news.")
    strip, talk = user.find("The day at a glance"), NOON + timedelta(hours=1)

    def minute_px():
        return strip.x_of(talk + timedelta(minutes=1)) - strip.x_of(talk)

    whole = minute_px()
    user.press("Zoom in")
    user.press("Zoom in")
    assert round(minute_px() / whole) == 4
    for _ in range(3):
        user.press("Zoom out")
    assert minute_px() == whole


def test_search_marks_sorts_takes_a_range_and_stops_where_the_hits_do(user, living):
    living.say("Ana: The fences are painted.", "Ben: Lovely weather.")
    living.say("Ana: A fence fell over in the night.", days=3)
    user.press("Timeline")
    user.type("Search all days", "fence")
    user.choose("Kind", "Speech")
    for order, first in (("Newest first", "fell over"), ("Oldest first", "painted")):
        user.choose("Order", order)
        user.until(
            lambda first=first: user.shows("2 results") and first in user.listed("Results")[0]
        )
    shown = user.find("Results", Rows).rows[0]
    assert [shown.text[a:b] for a, b in matching_spans(shown.text, shown.marks)] == ["fences"]
    assert not user.window.grab().isNull()
    user.choose("Time", "Between…")
    user.find("From").setDate(QDate(2026, 3, 4))
    user.find("Until").setDate(QDate(2026, 3, 9))
    user.sees("1 result", "fell over")
    user.type("Search all days", "zeppelin")
    user.sees("Nothing found")
