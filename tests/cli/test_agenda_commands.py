"""today, reminders and popup, through a running host."""

import pytest

from lifelog.errors import LifelogError


def test_a_reminder_is_added_moved_snoozed_and_ticked_off(lifelog):
    assert "Nothing is open" in lifelog("reminders", plain=True)
    added = lifelog("reminders", "add", "Call the vet", "--due", "tomorrow 3pm")
    assert "Coming\n  Call the vet (due " in lifelog("today", plain=True)
    assert lifelog("reminders", "due") == []
    assert lifelog("reminders", "snooze", added["id"], "2h")["id"] == added["id"]
    assert "snoozed until" in lifelog("reminders", plain=True)
    moved = lifelog("reminders", "move", added["id"], "none")
    assert [one["fact"]["text"] for one in lifelog("today")["undated"]] == ["Call the vet"]
    lifelog("done", moved["id"])
    assert lifelog("reminders") == []


def test_a_time_that_has_already_passed_is_overdue_and_does_not_notify(lifelog):
    lifelog("reminders", "add", "Pay the rent", "--due", "2020-03-02 09:00")
    assert [one["fact"]["text"] for one in lifelog("today")["overdue"]] == ["Pay the rent"]
    assert lifelog("reminders", "due") == []


def test_promises_are_exported_as_a_calendar(lifelog, tmp_path):
    lifelog("reminders", "add", "Return the drill", "--due", "tomorrow 9am")
    assert lifelog("reminders", "export", tmp_path / "out.ics") == {"exported": 1}
    assert "SUMMARY:Return the drill" in (tmp_path / "out.ics").read_text()


def test_the_popup_says_when_there_is_no_window_to_open(lifelog):
    lifelog.host.close()
    with pytest.raises(LifelogError, match="not running"):
        lifelog("popup", plain=True)
