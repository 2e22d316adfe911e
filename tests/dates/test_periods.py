from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifelog.dates.absolute import as_vague_as, dated, how_long_ago, resolved
from lifelog.dates.periods import asked_period

NOW = datetime.fromisoformat("2026-04-01T15:00+02:00")  # A Wednesday. The clocks changed on Sunday.


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("today", "04-01 00:00", "04-02 00:00"),
        ("YESTERDAY", "03-31 00:00", "04-01 00:00"),
        ("the day before yesterday", "03-30 00:00", "03-31 00:00"),
        ("three days ago", "03-29 00:00", "03-30 00:00"),
        ("last night", "03-31 18:00", "04-01 06:00"),
        ("yesterday afternoon", "03-31 12:00", "03-31 18:00"),
        ("Tuesday at 3 pm", "03-31 14:30", "03-31 15:30"),
        ("yesterday between 2 and 4pm", "03-31 14:00", "03-31 16:00"),
        ("from 09:15 to 10:00", "04-01 09:15", "04-01 10:00"),
        ("at 18:00", "03-31 17:30", "03-31 18:30"),
        ("Wednesday", "04-01 00:00", "04-02 00:00"),
        ("last Wednesday", "03-25 00:00", "03-26 00:00"),
        ("next Monday", "04-06 00:00", "04-07 00:00"),
        ("Tuesday last week", "03-24 00:00", "03-25 00:00"),
        ("last week on Tuesday", "03-24 00:00", "03-25 00:00"),
        ("twenty-four minutes ago", "04-01 14:30", "04-01 14:42"),
        ("the last half hour", "04-01 14:30", "04-01 15:00"),
        ("last night at 1 am", "04-01 00:30", "04-01 01:30"),
        ("yesterday 15:00", "03-31 14:30", "03-31 15:30"),
        ("yesterday after 3pm", "03-31 15:00", "04-01 00:00"),
        ("3 to 5 March", "03-03 00:00", "03-06 00:00"),
        ("Monday to Friday", "03-23 00:00", "03-28 00:00"),
        ("over the weekend", "03-28 00:00", "03-30 00:00"),
        ("last week", "03-23 00:00", "03-30 00:00"),
        ("last weekend", "03-28 00:00", "03-30 00:00"),
        ("the last ten minutes", "04-01 14:50", "04-01 15:00"),
        ("last month", "03-01 00:00", "04-01 00:00"),
        ("the 3rd of March", "03-03 00:00", "03-04 00:00"),
        ("Mar. 3, 2026", "03-03 00:00", "03-04 00:00"),
        ("2026-03-03", "03-03 00:00", "03-04 00:00"),
        ("3 March to 5 March", "03-03 00:00", "03-06 00:00"),
        ("February 2026", "02-01 00:00", "03-01 00:00"),
        ("3 March at 6:45 in the evening", "03-03 18:15", "03-03 19:15"),
        ("at 6:45 in the evening on 3 March", "03-03 18:15", "03-03 19:15"),
        ("at 8 in the evening", "03-31 19:30", "03-31 20:30"),
        ("last night at 10:30", "03-31 22:00", "03-31 23:00"),
        ("at eleven last night", "03-31 22:30", "03-31 23:30"),
        ("last night at 2 in the morning", "04-01 01:30", "04-01 02:30"),
        ("this afternoon at 2", "04-01 13:30", "04-01 14:30"),
        ("Monday evening at half past seven", "03-30 19:00", "03-30 20:00"),
        ("Monday at a quarter to nine in the morning", "03-30 08:15", "03-30 09:15"),
        ("Monday at 3:30", "03-30 15:00", "03-30 16:00"),
        ("Monday between 8 and 10 in the evening", "03-30 20:00", "03-30 22:00"),
        ("on the evening of 3 March", "03-03 17:00", "03-04 00:00"),
        ("Monday 9am to Tuesday 5pm", "03-30 09:00", "03-31 17:00"),
        ("the last Friday in February", "02-27 00:00", "02-28 00:00"),
        ("the second Tuesday of last month", "03-10 00:00", "03-11 00:00"),
        ("the first weekend of March 2026", "03-07 00:00", "03-09 00:00"),
        ("the last week of February", "02-22 00:00", "03-01 00:00"),
        ("the first quarter of this year", "01-01 00:00", "04-01 00:00"),
        ("the end of March", "03-22 00:00", "04-01 00:00"),
        ("mid-February", "02-10 00:00", "02-20 00:00"),
        ("the 5th of last month", "03-05 00:00", "03-06 00:00"),
        ("Friday the 13th", "03-13 00:00", "03-14 00:00"),
        ("two days before 1 March", "02-27 00:00", "02-28 00:00"),
        ("the Friday after 10 March", "03-13 00:00", "03-14 00:00"),
        ("the day after the first Monday in March", "03-03 00:00", "03-04 00:00"),
        ("the week before last", "03-16 00:00", "03-23 00:00"),
        ("the week of 11 March", "03-09 00:00", "03-16 00:00"),
        ("Tuesday two weeks ago", "03-17 00:00", "03-18 00:00"),
        ("January to March 2026", "01-01 00:00", "04-01 00:00"),
        ("March 3-5, 2026", "03-03 00:00", "03-06 00:00"),
        ("last Thursday to Sunday", "03-26 00:00", "03-30 00:00"),
        ("a week ago yesterday", "03-24 00:00", "03-25 00:00"),
        ("last month on the 5th", "03-05 00:00", "03-06 00:00"),
        ("this year in February", "02-01 00:00", "03-01 00:00"),
        ("between 3 and 5 March", "03-03 00:00", "03-06 00:00"),
        ("Monday, 7pm-9pm", "03-30 19:00", "03-30 21:00"),
        ("since 6pm", "03-31 18:00", "04-02 00:00"),
        ("two and a half hours ago", "04-01 11:52", "04-01 13:07"),
        ("25/02/2026", "02-25 00:00", "02-26 00:00"),
    ],
)
def test_a_time_is_read_and_taken_out_of_the_question(words, start, end):
    period, rest = asked_period(f"Who called {words} ?", NOW)
    assert [f"{when:%Y-%m-%d %H:%M}" for when in (period.start, period.end)] == [
        f"2026-{start}",
        f"2026-{end}",
    ]
    assert rest == "Who called ?"


def test_the_day_on_which_the_clocks_change_is_whole():
    period, _ = asked_period("on Sunday", NOW)
    assert period.end - period.start == timedelta(hours=23)


def test_the_last_minutes_are_the_last_ones_in_the_repeated_hour_too():
    now = datetime.fromisoformat("2026-10-25T02:30+01:00")
    period, _ = asked_period("the last ten minutes", now)
    assert (period.start, period.end) == (now - timedelta(minutes=10), now)


@pytest.mark.parametrize(
    ("question", "day"),
    [
        ("What did Will say on Monday?", "2026-03-30"),
        ("What was due on the 3rd?", "2026-03-03"),
        ("Who came last April?", "2025-04-01"),
    ],
)
def test_the_past_tense_looks_back(question, day):
    assert str(asked_period(question, NOW)[0].start.date()) == day


def test_a_date_without_a_year_is_the_last_one_unless_the_question_looks_ahead():
    years = [
        asked_period(f"What {verb} on 5 June?", NOW)[0].start.year for verb in ("was", "will be")
    ]
    assert years == [2025, 2026]


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("from 7 March to 9 March 2024", "2024-03-07", "2024-03-09"),
        ("between 28 December and 2 January 2025", "2024-12-28", "2025-01-02"),
        ("from 30 December 2023 to 2 January", "2023-12-30", "2024-01-02"),
        ("from June to August", "2025-06-01", "2025-08-31"),
        ("from November to February", "2025-11-01", "2026-02-28"),
        ("on 3 March last year", "2025-03-03", "2025-03-03"),
        ("from 2023 to 2024", "2023-01-01", "2024-12-31"),
    ],
)
def test_both_ends_of_a_range_share_its_year(words, first, last):
    period, _ = asked_period(f"Who called {words}?", NOW)
    assert (str(period.start.date()), str((period.end - timedelta(0, 1)).date())) == (first, last)


def test_a_name_is_no_time():
    assert asked_period("Who sings with Will on 5 June?", NOW, [(15, 19)])[0].start.year == 2025
    assert asked_period("Who came after June left?", NOW, [(15, 19)])[0] is None


@pytest.mark.parametrize(
    "text",
    [
        "May I?",
        "on 31 June",
        "every Tuesday",
        "at 25:99",
        "room 2019",
        "look at 9",
        "on 01/02/2026",
        "the Saturday before the wedding",
        "the last Saturday of the holidays",
        "the fifth Monday in February",
        "the following Monday",
        "on Easter Monday",
        "a fortnight before 3 March",
        "a month and two days ago",
    ],
)
def test_what_is_no_time_or_cannot_be_read_whole_is_none(text):
    assert asked_period(text, NOW) == (None, text)


WORDS = """since last 999 years ago 29 feb 1900 at 12 pm to in next the week of before from night
    and 9:30 end"""


@given(st.lists(st.sampled_from(WORDS.split())))
def test_no_words_make_it_fail_or_run_backwards(words):
    period, _ = asked_period(" ".join(words), NOW)
    assert period is None or period.start <= period.end


@pytest.mark.parametrize(
    ("text", "category", "expected", "due"),
    [
        ("I fly tomorrow.", None, "I fly tomorrow (Thursday 2 April 2026).", "2026-04-03"),
        ("Pay on Friday.", "promise", "Pay on Friday (3 April 2026).", "2026-04-04"),
        (
            "Return what she borrowed on Monday.",
            "promise",
            "Return what she borrowed on Monday.",
            None,
        ),
        (
            "For 20 June, pay by Friday.",
            "promise",
            "For 20 June, pay by Friday (3 April 2026).",
            "2026-04-04",
        ),
        (
            "Fly on Tuesday next week.",
            "plan",
            "Fly on Tuesday next week (7 April 2026).",
            "2026-04-08",
        ),
        ("Go today (2 April 2026).", "plan", "Go today (2 April 2026).", "2026-04-03"),
        ("It is due Friday.", "decision", "It is due Friday (3 April 2026).", None),
        ("Choir is on Friday evenings.", "plan", "Choir is on Friday evenings.", None),
        ("Bins go out on Friday.", "rule", "Bins go out on Friday.", None),
        ("We moved last month.", None, "We moved last month (March 2026).", None),
        ("It is on the 14th.", "plan", "It is on the 14th (Tuesday 14 April 2026).", "2026-04-15"),
    ],
)
def test_a_facts_dates_become_absolute(text, category, expected, due):
    written, _, by = dated(text, NOW, category)
    assert (written, by and str(by.date())) == (expected, due)


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("Call Ana on Friday at 3 pm.", "2026-04-03 15:00"),
        ("Call Ana tomorrow at 9:30.", "2026-04-02 09:30"),
        ("Call Ana at 11 pm.", "2026-04-01 23:00"),
    ],
)
def test_a_promise_is_due_at_the_hour_that_it_names(text, due):
    assert f"{dated(text, NOW, 'promise')[2]:%Y-%m-%d %H:%M}" == due


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I ran yesterday.", "I ran on 31 March 2026."),
        ("We met last week.", "We met in the week of 23 March 2026."),
        ("I fell last weekend.", "I fell on the weekend of 28 March 2026."),
        ("It is due by next month, or on Friday.", "It is due by May 2026, or on Friday."),
    ],
)
def test_a_turns_relative_dates_are_replaced(text, expected):
    assert resolved(text, NOW) == expected


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("2016", "about 10 years ago"),
        ("In 2025", "about 1 year ago"),
        ("September 2025", "about 7 months ago"),
        ("the week of 9 March 2026", "about 3 weeks ago"),
        ("29 March 2026", "3 days ago"),
        ("March 2027", None),
        ("Ten minutes", None),
    ],
)
def test_the_time_since_a_date_is_no_finer_than_the_date(date, expected):
    assert how_long_ago(date, NOW) == expected


@pytest.mark.parametrize(
    ("question", "year"),
    [
        ("What happens on 15 January?", 2027),
        ("What’s on on 15 January?", 2027),
        ("What happened on 15 January?", 2026),
        ("Who is the man I met on 15 January?", 2026),
    ],
)
def test_a_question_in_the_present_tense_looks_ahead(question, year):
    assert asked_period(question, NOW)[0].start.year == year


@pytest.mark.parametrize(
    ("evidence", "answer", "expected"),
    [
        ("We met in the week of 2 March 2026.", "On 2 March 2026.", "The week of 2 March 2026."),
        ("We met in the week of 2 March 2026.", "The week of 2 March 2026.", None),
        ("We met in the week of 2 March 2026.", "12 March 2026.", None),
        ("In the week of 2 March 2026. I fell on 2 March 2026.", "2 March 2026.", None),
    ],
)
def test_a_week_does_not_become_its_first_day(evidence, answer, expected):
    assert as_vague_as(evidence, answer) == (expected or answer)
