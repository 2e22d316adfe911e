"""The timeline and the memory, and what holds for every view."""

import threading
from datetime import timedelta

import pytest
from PySide6.QtCore import QDate, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QCalendarWidget,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
)

from lifelog.domain.record import FactList, Filter, Kind
from lifelog.errors import LifelogError
from lifelog.sample.filling import fill
from lifelog.vault.forget.select import Selection
from lifelog_ui import i18n
from lifelog_ui.kit.rows import Rows
from lifelog_ui.timeline.strip import Strip
from tests.support.making import NOON
from tests.support.user import LEFT, PLAIN

YESTERDAY = NOON - timedelta(1)
MARKUP = "<b>Zed</b><img src=x>"


@pytest.fixture
def sample(vault):
    fill(vault, YESTERDAY.date())


def tour(user):
    """Yields at each place in the window, once that has loaded."""
    for view, steps in {
        "Chat": [],
        "Today": [],
        "Timeline": [
            lambda: user.pick("Conversations", "", 1),
            lambda: user.press("Week"),
            lambda: (user.type("Search all days", "plumber"), user.find("Results")),
        ],
        "People": [lambda: user.pick("People", "", 2), lambda: user.tab("Voice")],
        "Memory": [lambda: user.tab("In doubt")],
        "Things": [],
        "Settings": [
            lambda t=t: user.tab(t) for t in ("Folders", "Storage", "Models", "Privacy", "Learning")
        ],
    }.items():
        for step in (lambda view=view: user.press(view), *steps):
            step()
            user.rests()
            yield view


def test_every_view_is_plain_named_narrow_and_leaves_the_vault_to_other_threads(
    sample, user, service, vault, monkeypatch
):
    service.people.rename("Ines", MARKUP)
    threads, run, marked = set(), vault.db.run, set()
    monkeypatch.setattr(
        vault.db, "run", lambda *a: (threads.add(threading.get_ident()), run(*a))[1]
    )
    user.window.resize(user.window.minimumSize())
    user.say("Who plays the cello?")
    for view in tour(user):
        marked |= {view} if user.shows(MARKUP) else set()
        labels = [label for label in user.all(QLabel) if label.text()]
        assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
        assert not any(MARKUP in widget.toolTip() for widget in user.all())
        reached = [w for w in user.all() if w.focusPolicy().value & Qt.FocusPolicy.TabFocus.value]
        assert all(w.accessibleName() for w in reached if not w.focusProxy()), view
        assert all(s.widget().width() <= s.width() for s in user.all(QScrollArea)), view
        assert user.window.layout().minimumSize().width() <= user.window.width(), view
    assert marked >= {"Chat", "Timeline", "People"}
    assert threads and threading.get_ident() not in threads


def test_what_a_command_forgets_leaves_every_view_also_those_out_of_sight(sample, user, service):
    def held():
        labels = [w.text() for kind in (QLabel, QLineEdit) for w in user.window.findChildren(kind)]
        rows = [row.spoken for view in user.window.findChildren(Rows) for row in view.rows]
        return [text for text in (*labels, *rows) if "plumber" in text]

    user.say("When is the plumber coming?")
    for view in tour(user):
        if view == "Memory":
            break
    assert len(held()) > 3
    service.forgetting.forget(Selection(matching="plumber"))
    user.until(lambda: not held())


def test_every_button_and_heading_goes_through_translation(service, launch, monkeypatch):
    class Bracketing:
        def gettext(self, text):
            return f"[{text}]"

        def ngettext(self, one, several, count):
            return f"[{several}]"

    monkeypatch.setattr(i18n, "catalogue", Bracketing)
    user = launch()
    for place in ("timeline", "people", "memory"):
        user.window.go(place)
    for page in ("recording", "storage", "models", "privacy", "learning"):
        user.window.go("settings", page)
    user.rests()
    names = {w.accessibleName() for w in user.window.findChildren(QPushButton)}
    names |= {w.text() for w in user.window.findChildren(QLabel) if w.property("look") == "section"}
    assert len(names) > 40 and [name for name in names if name and "[" not in name] == []


def test_the_look_follows_the_system(qapp, user):
    def lightness():
        return user.window.grab().toImage().pixelColor(600, 5).lightness()

    qapp.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    user.until(lambda: lightness() < 60)
    qapp.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Light)
    user.until(lambda: lightness() > 200)


def test_the_calendar_marks_days_and_leads_to_them(sample, user):
    user.press("Timeline")
    user.sees("Digest")
    user.press("The day before")
    user.sees("Nothing was recorded on this day")
    user.press("Saturday 28 February 2026")
    month = user.window.findChild(QCalendarWidget)
    user.until(lambda: month.busy == {YESTERDAY.date()})
    month.activated.emit(QDate(2026, 3, 1))
    user.pick("Conversations", "Person 3")
    user.press("Play all")
    user.until(lambda: len(user.played) == 6)


def test_search_follows_the_typing_and_the_filters_and_opens_the_day(sample, user):
    QTest.keySequence(user.window, "Ctrl+F")
    user.type("Search all days", "deadline")
    user.sees("No longer holds")
    user.choose("Kind", "Speech")
    user.choose("Person", "Tom")
    user.until(lambda: all(text.startswith("Tom, ") for text in user.listed("Results")))
    user.pick("Results", "nineteenth")
    user.sees("A whole week more!")
    user.type("Search all days", "deadlines")
    user.choose("Time", "Today")
    user.sees("Nothing found")


def test_a_stretch_is_dragged_over_and_forgotten(sample, user, service):
    user.press("Timeline")
    user.sees("Digest")
    strip = user.all(Strip)[0]
    left, right = (QPoint(round(strip.x_of(YESTERDAY.replace(hour=h))), 30) for h in (15, 16))
    QTest.mousePress(strip, LEFT, PLAIN, right)
    QTest.mouseMove(strip, left)
    QTest.mouseRelease(strip, LEFT, PLAIN, left)
    user.press("Forget this stretch…")
    user.sees("Could I borrow a ladder?")
    user.press("Forget for good")
    user.until(lambda: user.shows("Forgotten") and len(user.listed("Conversations")) == 4)
    assert {turn.start.hour for turn in service.records.find(Filter((Kind.SPEECH,)))} == {8, 10, 18}


def test_a_suggested_name_is_confirmed(sample, user):
    user.press("People")
    user.press("To confirm (1)")
    user.sees("Is Person 3 called Ruth?", "my name is Ruth")
    user.press("Yes")
    user.pick("People", "Ruth")
    user.sees("Ruth will bring the ladder back")
    assert "Ruth promised Tom" in user.find("Relations and things").accessibleDescription()
    assert not user.shows("To confirm")


def test_a_fact_is_settled_edited_pinned_and_the_last_of_that_undone(user, service, clock):
    def texts(which):
        return [fact.text for fact in service.facts.page(which, "bins", 9).records]

    for day in ("Tuesday", "Wednesday"):
        clock.advance(days=1)
        service.chat.remember(f"The bins go out on {day} evening.")
    user.press("Memory")
    user.tab("In doubt (1)")
    user.press("This one is right")
    user.sees("Nothing to settle")
    assert texts(FactList.PAST) == ["The bins go out on Wednesday evening."]
    user.tab("Current")
    user.type("Find a fact", "BINS")
    user.sees("History")
    user.press("Edit…")
    user.type("The fact", "The bins go out on Tuesday at six.")
    user.press("Save")
    user.sees("Its words until", "The bins go out on Tuesday evening.")
    user.press("Pin")
    user.find("Unpin")
    assert texts(FactList.PINNED) == ["The bins go out on Tuesday at six."]
    user.press("Undo the last change")
    user.find("Pin")
    assert texts(FactList.PINNED) == []


def test_a_view_that_fails_to_load_says_why_and_tries_again(user, service, monkeypatch):
    def fail(*_):
        raise LifelogError("The disk is unplugged.")

    with monkeypatch.context() as patch:
        patch.setattr(service.facts, "page", fail)
        user.press("Memory")
        user.sees("The disk is unplugged.")
    user.press("Try again")
    user.sees("No facts yet")


def test_tab_goes_through_a_view_in_reading_order(sample, user):
    user.press("Memory")
    user.find("Pin")
    user.find("Find a fact").setFocus()
    names = []
    for _ in range(7):
        QTest.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
        names.append(user.window.focusWidget().accessibleName())
    assert names == [
        "Undo the last change",
        "Lists",
        "Facts",
        "Edit…",
        "Pin",
        "More about this",
        "Play",
    ]
