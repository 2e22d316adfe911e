from datetime import timedelta

import pytest

from lifelog.agenda.calendars import Calendars
from tests.support.calendars import calendar, meeting
from tests.support.home_life import fact
from tests.support.making import NOON, said


def month_of(*paths):
    calendars = Calendars(lambda: list(map(str, paths)))
    events = calendars.between(NOON - timedelta(1), NOON + timedelta(31))
    return [(e.title, f"{e.start:%d %H:%M}") for e in events], calendars.problems


def test_a_series_keeps_its_zone_through_summer_time_and_obeys_its_exceptions(tmp_path):
    weekly = ["UID:a", "DTSTART;TZID=America/New_York:20260302T090000", "DURATION:PT30M"]
    moved = ["UID:a", "RECURRENCE-ID;TZID=America/New_York:20260316T090000"]
    file = calendar(
        tmp_path / "work.ics",
        [*weekly, "SUMMARY:Call", "RRULE:FREQ=WEEKLY", "EXDATE:20260323T130000Z"],
        [*moved, "SUMMARY:Late call", "DTSTART:20260317T170000Z"],
        ["SUMMARY:Off", "STATUS:CANCELLED", "DTSTART:20260304T100000Z"],
        ["SUMMARY:Fair", "DTSTART;VALUE=DATE:20260305"],
        ["SUMMARY:Outlook", "DTSTART;TZID=GMT Standard Time:20260306T080000"],
        ["SUMMARY:Endless", "DTSTART:20000101T000000Z", "RRULE:FREQ=SECONDLY"],
        ["SUMMARY:Broken", "DTSTART:soon"],
    )
    assert month_of(file, tmp_path) == (
        [
            ("Call", "02 15:00"),
            ("Fair", "05 00:00"),
            ("Outlook", "06 09:00"),
            ("Call", "09 14:00"),
            ("Late call", "17 18:00"),
            ("Call", "30 15:00"),
        ],
        [],
    )


@pytest.mark.parametrize(
    "resaved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\r\n", b"\n") + b"\n\n",
        lambda data: b"\r\n" + data.replace(b"SUMMARY", b"summary"),
        lambda data: data + data,
        lambda data: data.replace(b"\r\n", b"  \r\n"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, resaved):
    file = calendar(tmp_path / "home.ICS", meeting("Café"))
    file.write_bytes(resaved(file.read_bytes()))
    assert month_of(tmp_path) == ([("Café", "02 13:00")], [])


@pytest.mark.parametrize("content", [b"", b"Subject,Date\n", b"BEGIN:VCALENDAR\r\n", b"\xff\xfe"])
def test_a_bad_file_is_named_and_the_others_are_read(tmp_path, content):
    (bad := tmp_path / "bad.ics").write_bytes(content)
    good = calendar(tmp_path / "good.ics", meeting("Lunch"))
    events, problems = month_of(bad, tmp_path / "gone.ics", good)
    assert events == [("Lunch", "02 13:00")]
    assert ["bad.ics" in problems[0].cause, "gone.ics" in problems[1].cause] == [True, True]


def test_an_event_titles_its_talk_and_its_guests_are_offered_once(service, vault, clock, tmp_path):
    event = meeting("Roof quote", guests=("Ana Ruiz", "Marta Kowal"))
    event += ["ATTENDEE;CN=Olek;PARTSTAT=DECLINED:mailto:o@example.org"]
    event += ["ATTENDEE;CN=Room 2;CUTYPE=ROOM:mailto:r@example.org"]
    service.config.change({"calendars": str(calendar(tmp_path / "a.ics", event))})
    ana, stranger = vault.people.named("Ana"), vault.people.add()
    start = NOON + timedelta(minutes=65)
    vault.records.add([said("Slates?", ana, start), said("Forty of them.", stranger, start)])
    vault.records.add([said("Later on.", stranger, NOON + timedelta(hours=5))])
    clock.advance(minutes=70)
    service.upkeep.run(describe=False)
    assert service.people.suggestions() == []  # It is still going on.
    clock.advance(hours=6)
    service.upkeep.run(describe=False)
    assert [one.event for one in service.timeline.day(NOON.date()).stretches] == ["Roof quote", ""]
    assert "Roof quote: " in service.timeline.digest(NOON.date()).conversations[0].text
    (offer,) = service.people.suggestions()
    assert (offer.people, offer.name) == ((stranger,), "Marta Kowal")
    service.people.dismiss(offer.id)
    service.upkeep.run(describe=False)
    assert service.people.suggestions() == []


def test_before_an_event_today_has_what_was_last_said_and_promised(
    living, service, clock, tmp_path
):
    lent = fact("Ana will bring the drill back.", "promise")
    living.say("Ana: I will bring the drill back.", "Ben: Good.", "Ana: Bye.", facts=[lent])
    tomorrow = meeting("Coffee with Ana", "20260303T100000", "20260303T110000")
    later = meeting("Dinner", "20260307T190000", "20260307T210000", guests=["Ana"])
    service.config.change({"calendars": str(calendar(tmp_path / "a.ics", tomorrow, later))})
    soon, far = service.agenda.today().appointments
    assert [r.text for r in (*soon.last_said, *soon.promises)] == [
        "I will bring the drill back.",
        lent.text,
    ]
    assert (far.event.title, far.last_said) == ("Dinner", ())
