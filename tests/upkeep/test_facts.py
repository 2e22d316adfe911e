import pytest

from lifelog.domain.record import Filter, Kind, Outcome, Verdict
from lifelog.errors import LifelogError
from lifelog.llm.jobs import Job
from tests.support.home_life import fact

OLD, NEW = "The project deadline is 3 May.", "The project deadline is 10 May."


def heard(living, text, who="Ana", **later):
    living.say(f"{who}: {text}", facts=[fact(text)], **later)
    living.settle()


def test_a_change_supersedes_and_both_now_and_before_have_answers(living):
    living.verdicts["deadline"] = "change"
    heard(living, OLD), heard(living, NEW, days=2)
    old, new = living.fact("3 May"), living.fact("10 May")
    assert (old.status, old.replaced_by, old.held_until) == ("superseded", new.id, new.start)
    now = living.service.chat.ask("When is the project deadline?")
    assert now.answer.startswith(NEW) and f"Before that: “{OLD}”" in now.answer
    assert OLD in living.service.chat.ask("And what was it before?", now.conversation).answer
    assert living.service.records.history(new.id).earlier == (old,)


@pytest.mark.parametrize(
    ("repeats", "days", "expected"),
    [
        (1, 1, ("uncertain", "uncertain")),
        (3, 1, ("current", "superseded")),
        (3, 120, ("superseded", "current")),
    ],
    ids=["a close call", "evidence wins", "recency wins"],
)
def test_a_conflict_goes_to_the_vote(living, repeats, days, expected):
    living.verdicts["deadline"] = "conflict"
    for _ in range(repeats):
        heard(living, OLD)
    heard(living, NEW, days=days)
    assert (living.fact("3 May").status, living.fact("10 May").status) == expected
    assert len(living.service.facts.conflicts()) == ("uncertain" in expected)


def test_who_speaks_of_themselves_outweighs_hearsay(living):
    living.verdicts["born"] = "conflict"
    living.say("Ben: I was born in Pune.", facts=[fact("P1 was born in Pune.")])
    living.say(
        "Ben: Hm.", "Ana: Ben was born in Goa.", facts=[fact("P1 was born in Goa.", evidence=[2])]
    )
    living.settle()
    assert [living.fact(town).status for town in ("Pune", "Goa")] == ["current", "superseded"]


def test_the_owner_outweighs_all_and_is_asked_about_what_is_heard_later(living):
    living.verdicts["deadline"] = "change"
    for _ in range(3):
        heard(living, OLD)
    living.service.chat.remember(NEW)
    assert living.fact("3 May").status == "superseded"
    heard(living, "The project deadline is 20 May.")
    assert [living.fact(day).status for day in ("10 May", "20 May")] == ["current", "uncertain"]
    assert "may conflict with" in living.service.chat.ask("When is the project deadline?").answer


def test_the_same_in_other_words_is_joined_and_teaches_an_alias(living, vault):
    living.verdicts["shed"] = "same"
    for thing in ("bicycle", "pushbike"):
        words = f"The green {thing} stands in the garden shed."
        living.say(
            f"Ana: {words}",
            facts=[fact(words, "place", subject=thing, link="is in", object="garden shed")],
        )
    living.settle()
    assert sorted(living.facts().values()) == [("current", 2), ("joined", 1)]
    assert [r.text for r in living.service.search.records("pushbike", 5, Filter((Kind.FACT,)))] == [
        "The green bicycle stands in the garden shed."
    ]
    assert sorted(vault.graph.named_in("my pushbikes").values()) == ["bicycle", "pushbike"]


def test_no_judge_joins_two_sums_or_two_people(living):
    living.verdicts |= {"deadline": "same", "green bicycle": "same"}
    heard(living, OLD), heard(living, NEW)
    for who in ("Ana", "Ben"):
        living.say(f"{who}: I ride a green bicycle.", facts=[fact("P1 rides a green bicycle.")])
    living.settle()
    assert [state for state, _ in living.facts().values()] == ["uncertain", *["current"] * 3]


def test_a_plan_becomes_history_and_a_promise_stays_open_until_it_is_done(living, clock):
    plan, promise = "P1 will fly tomorrow.", "P1 will pay tomorrow."
    living.say(
        "Ana: I fly tomorrow, and pay.", facts=[fact(plan, "plan"), fact(promise, "promise")]
    )
    clock.advance(days=2)
    living.settle()
    assert [living.fact(verb).status for verb in ("fly", "pay")] == ["historical", "current"]
    (line,) = living.service.timeline.digest(clock().date()).promises
    assert line.text.count("3 March 2026") == 1
    assert living.service.facts.close(line.evidence[0], Outcome.DONE).outcome == "done"
    assert living.service.timeline.digest(clock().date()).promises == ()
    with pytest.raises(LifelogError, match="done already"):
        living.service.facts.close(line.evidence[0], Outcome.DONE)


@pytest.mark.parametrize("trust", [set(Job) - {Job.JUDGE, Job.EXTRACT}])
class TestWithoutAJudge:
    def test_plain_repeats_are_joined_and_a_sign_or_a_point_is_not_plain(self, living):
        for text in ("Freeze at -5 degrees.", "freeze at -5 degrees", "Freeze at 5 degrees."):
            living.service.chat.remember(text)
        assert [weight for _, weight in living.facts().values()] == [2, 1]

    @pytest.mark.parametrize(
        ("verdict", "expected"),
        [
            (Verdict.KEEP, ["current", "superseded"]),
            (Verdict.REPLACE, ["superseded", "current"]),
            (Verdict.BOTH, ["current", "current"]),
            (Verdict.SAME, ["joined", "current"]),
        ],
    )
    def test_likeness_only_marks_and_the_owner_settles(self, living, clock, verdict, expected):
        for text in (OLD, "I like tea.", NEW):
            clock.advance(days=1)
            living.service.chat.remember(text)
        marked, (conflict,) = living.facts(), living.service.facts.conflicts()
        assert [state for state, _ in marked.values()] == ["uncertain", "current", "current"]
        living.service.facts.settle(conflict.fact.id, verdict)
        living.settle()
        assert [living.facts()[text][0] for text in (OLD, NEW)] == expected
        living.service.edits.undo()
        assert living.facts() == marked


def test_an_edited_fact_still_follows_its_person_and_keeps_its_history(living):
    living.say("Ana: I like jazz.", facts=[fact("P1 likes jazz.")])
    edited = living.service.records.edit(living.fact("jazz").id.upper(), "Ana loves swing.")
    living.service.people.rename("Ana", "Anna")
    history = living.service.records.history(edited.id)
    assert (history.record.text, history.record.written_by) == ("Anna loves swing.", "owner")
    assert [version.text for version in history.versions] == ["Anna likes jazz."]
    with pytest.raises(LifelogError, match="Only facts, speech and"):
        living.service.records.edit(living.of(Kind.EPISODE)[0].id, "Nothing happened.")


@pytest.mark.parametrize("verdict", ["change", "conflict"])
def test_news_that_keeps_coming_overcomes_a_well_attested_fact(living, verdict):
    living.verdicts["deadline"] = verdict
    for text in [OLD] * 5 + [NEW] * (2 if verdict == "change" else 4):
        living.say(f"Ana: {text}", facts=[fact(text)])
        if text is NEW:
            living.settle()
    assert living.facts()[NEW] == (("current", 2) if verdict == "change" else ("uncertain", 4))


def test_two_who_say_the_same_make_one_fact(living):
    heard(living, OLD), heard(living, OLD, "Ben")
    assert living.facts() == {OLD: ("current", 2)}


def test_an_undone_edit_takes_its_consequences_along(living):
    living.verdicts["deadline"] = "change"
    heard(living, OLD), heard(living, "The cat is black.")
    before = living.facts()
    living.service.records.edit(living.fact("cat").id, NEW)
    living.settle()
    assert living.facts()[OLD][0] == "superseded"
    living.service.edits.undo()
    assert living.facts() == before


def test_dismissing_a_superseded_fact_revives_no_older_one(living):
    living.verdicts["deadline"] = "change"
    for day in (3, 10, 20):
        heard(living, f"The project deadline is {day} May.")
    living.service.facts.close(living.fact("10 May").id, Outcome.DISMISSED)
    assert [state for state, _ in living.facts().values()] == ["superseded", "dismissed", "current"]


def test_a_promise_is_found_as_one_and_stays_done_through_edits(living, clock):
    service, pay = living.service, fact("P1 will pay tomorrow.", "promise")
    (turn,) = living.say("Ana: I'll pay tomorrow.", facts=[pay])
    clock.advance(days=1)
    assert "Ana will pay" in service.chat.ask("What did Ana promise yesterday?").answer
    service.facts.close(living.fact("pay").id, Outcome.DONE)
    service.records.edit(turn.id, "Yes, I'll pay tomorrow.")
    living.settle()
    edited = service.records.edit(living.fact("pay").id, "Ana will pay on 20 March.")
    assert (edited.outcome, edited.due.day) == ("done", 21)


def test_two_facts_of_one_turn_stand_together(living):
    living.verdicts["plumber"] = "change"
    told = [fact("Ana called the plumber."), fact("The plumber comes at nine.")]
    living.say("Ana: I called the plumber. The plumber comes at nine.", facts=told)
    living.settle()
    assert [state for state, _ in living.facts().values()] == ["current", "current"]


def test_a_thing_is_not_named_after_a_person(living, vault):
    told = fact("Ana's cello is in the hall.", subject="Ana's cello", link="is in", object="hall")
    living.say("Ana: My cello is in the hall.", facts=[told])
    assert list(vault.graph.named_in("the cello").values()) == ["cello"]
