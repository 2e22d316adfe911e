from datetime import timedelta

import pytest

from lifelog.domain.record import Filter, Kind
from lifelog.ingest.memorizer import Memorizer
from lifelog.media.images import read_photo
from lifelog_models.errors import WorkerDied
from lifelog_models.types import Role
from tests.support.making import NOON, face, film, picture, recording, talk, transcript
from tests.support.scripted import tone


def best(service, query, **where):
    return service.search.records(query, 3, Filter(**where))[0]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("CAFE", "café"),
        ("what's at 10:30?", "10:30"),
        ("beekeepers", "beekeeper"),
        ("東京", "東京"),
    ],
)
def test_words_alone_find_it_however_it_is_typed(service, models, query, expected):
    del models.names[Role.TEXT]
    assert expected in best(service, query).text


def test_meaning_alone_finds_it(service, models):
    embed = models.embed_texts
    models.embed_texts = lambda _: embed(["beekeeper"])
    assert "beekeeper" in best(service, "apiarist", kinds=(Kind.SPEECH,)).text


def test_words_and_pictures_find_a_picture(tmp_path, service):
    assert "photo.jpg" in [
        record.source for record in service.search.records("bicycle", 2, Filter())
    ]
    assert service.search.records("", 5, Filter(), tmp_path / "photo.jpg")[0].source == "photo.jpg"


def test_a_filter_applies_before_the_cut(service):
    assert [r.who for r in service.search.records("sister", 3, Filter(person="ben"))] == ["Ben"] * 3


def test_what_is_added_after_the_first_search_is_found(service):
    best(service, "bins")
    fact = service.chat.remember("The bins go out on Tuesday.")
    assert best(service, "bins") == fact
    assert service.records.evidence(fact).grounds[0].record.kind is Kind.MESSAGE


def test_a_new_text_model_gets_vectors_of_its_own(service, vault, models):
    models.names[Role.TEXT] = "another"
    assert len(vault.vectors.missing(Role.TEXT, "another")) == 17
    service.upkeep.run(describe=False)
    assert vault.vectors.missing(Role.TEXT, "another") == []


def told(service, tmp_path, *lines, start=NOON):
    file = transcript(tmp_path / f"{start.timestamp()}.jsonl", *lines, start=start)
    service.intake.import_files([file], describe=False)


def test_a_reply_is_found_by_the_words_of_its_question(service, tmp_path):
    lines = ("Ana", "When does the ferry leave?"), ("Ben", "At nine."), ("Ana", "Good.")
    told(service, tmp_path, *lines, start=NOON - timedelta(9))
    found = [r.text for r in service.search.records("ferry", 3, Filter())]
    assert found.index("At nine.") < found.index("Good.")


def test_a_name_or_an_alias_in_any_spelling_favours_its_bearer(service, tmp_path):
    for day, who in enumerate(("Zoë", "Ben", "Ana")):
        told(service, tmp_path, (who, "I bought a kayak."), start=NOON - timedelta(9 - day))
    service.people.add_alias("Ben", "the Captain")
    asked = {"ZOE'S kayak": "Zoë", "What kayak has the captain?": "Ben"}
    assert {query: best(service, query).who for query in asked} == asked


def test_a_day_in_the_query_finds_what_was_said_on_it_or_of_it(service, tmp_path):
    said = {
        "boiler yesterday": (1, "The boiler leaks."),
        "boiler on 20 February": (9, "The boiler was serviced yesterday."),
        "boiler three weeks ago": (21, "The boiler ticks."),
    }
    for days, text in said.values():
        told(service, tmp_path, ("Ana", text), start=NOON - timedelta(days))
    assert [best(service, query).text for query in said] == [text for _, text in said.values()]


def test_a_clip_comes_with_the_turns_next_to_it(service):
    (moment,) = service.search.clips("call 11", 1, Filter())
    assert [r.text[-8:] for r in moment.records] == [" call 9.", "call 10.", "call 11."]
    assert moment.records[0].clip != moment.clip == moment.best.clip


def test_people_are_found_by_words_by_a_photo_and_by_a_voice(tmp_path, service, vault, models):
    memorizer = Memorizer(vault, models, None)
    memorizer.memorize(talk(models, (300, "Hello there."), (500, "I keep goats.")))
    memorizer.memorize(film(models, [face("guest")]))
    (photo := tmp_path / "guest.jpg").write_bytes(picture("blue"))
    models.faces[read_photo(photo)[0]] = [face("guest")]
    voice = recording(tmp_path / "voice.wav", tone(500, 2))
    (seen,), (heard,) = service.search.people("", photo), service.search.people("", None, voice)
    assert (seen.faces, heard) == (1, service.search.people("who has goats")[0])
    assert seen.id in [p for r in service.search.records("", 2, Filter(), photo) for p in r.people]
    assert [person.name for person in service.search.people("BEN")] == ["Ben"]


def test_a_failing_reranker_costs_nothing_but_its_own_share(service, models):
    def die(*_):
        raise WorkerDied

    models.rerank = die
    assert "beekeeper" in best(service, "beekeeper").text


def test_words_are_found_in_any_script_and_spelling(service, models, tmp_path):
    del models.names[Role.TEXT]
    said = {
        "ตลาด": "พรุ่งนี้ไปตลาดกับแม่",
        "열쇠": "열쇠를 잃어버렸어요.",
        "차": "차가 고장났어요.",
        "犬": "隣の犬がうるさい。",
        "email": "Send an e-mail.",
        "wi-fi": "The wifi is down.",
        "obrien": "O’Brien rang.",
        "12500": "It cost 12,500.",
        "Lodz": "We flew to Łódź.",
    }
    for day, text in enumerate(said.values()):
        told(service, tmp_path, ("Cy", text), start=NOON - timedelta(30 - day))
    assert {query: best(service, query, kinds=(Kind.SPEECH,)).text for query in said} == said


@pytest.mark.parametrize("trust", [set()])
def test_a_name_in_another_spelling_is_that_person_and_the_answer_says_so(service, living):
    living.say("Kristof: I keep bees on the roof.", "Daniel: I keep hens in the yard.")
    answer = service.chat.ask("What does Kristoff keep?")
    assert answer.citations[0].who == "Kristof" and "“Kristoff” may be Kristof." in answer.answer
    assert not service._searcher.read("What does Daniela keep?").people
    living.say("Daniel: My cousin Kristoff keeps goats.")
    assert not service._searcher.read("What does Kristoff keep?").people


def test_whoever_brings_a_matter_up_ranks_above_the_turns_that_repeat_it(service, living):
    living.say("Ana: We hired a canoe at Loch Tay.", "Ben: A canoe at Loch Tay!", "Ben: A canoe?")
    found = service.search.records("canoe", 3, Filter((Kind.SPEECH,)))
    assert [record.who for record in found] == ["Ana", "Ben", "Ben"]
