import random
from datetime import timedelta

import pytest

from benchmarks.support.basics import PASSPHRASE
from lifelog.dates.times import now
from lifelog.domain.record import Filter, Kind
from lifelog.errors import LifelogError
from lifelog.ingest.memorizer import Memorizer
from lifelog.llm.jobs import Job
from lifelog.service.service import Service
from lifelog.settings.schema import Retention, Settings
from lifelog.vault.forget.select import Selection
from lifelog.vault.storage.database import Database
from lifelog.vault.storage.keys import KeyFile
from lifelog.vault.vault import Vault
from tests.support.devices import Machine
from tests.support.home_life import HomeLife, fact
from tests.support.making import NOON, talk
from tests.support.scripted import find_tones

SECRET = "The shed code is Marzipan."


def test_a_phrase_leaves_every_table_and_index(living, stored):
    service = living.service
    told = fact(SECRET, subject="shed code", link="is", object="Marzipan")
    (turn,) = living.say(f"Ana: {SECRET}", facts=[told])
    (misheard,) = living.say("Ben: I baked marzipan.")
    living.say("Ben: The bins go out on Tuesday.")
    service.records.edit(misheard.id, "I baked a cake.")
    service.records.edit(service.chat.remember("MARZIPAN opens it.").id, "A word opens it.")
    living.settle()
    service.learning.rate(service.chat.ask("What is the shed code?").id, True)
    service.learning.feedback("marzipan sweets", [living.of(Kind.SPEECH)[-1].id], [])
    selection, before = Selection(matching="marzipán"), stored()
    preview = service.forgetting.preview(selection)
    assert stored() == before and turn in preview.shown
    assert preview.receipt.kinds.keys() == {"speech", "message", "episode", "fact", "summary"}
    assert service.forgetting.forget(selection) == preview.receipt
    assert service.status.read().erasure_pending and "marzipan" not in stored().lower()
    with pytest.raises(LifelogError, match="cannot be undone"):
        service.edits.undo()
    living.settle()
    assert (
        "marzipan" not in f"{stored()} {service.search.records('marzipan', 50, Filter())}".lower()
    )
    assert "bins" in living.summary("day")[0]
    assert (service.status.read().erasure_pending, service.storage.verify()) == (False, [])


def test_the_current_keys_do_not_open_the_earlier_file(home, living, empty_vault, tmp_path):
    living.say(f"Ana: {SECRET}")
    (earlier := tmp_path / "earlier").write_bytes((home.folder / "vault-1.duckdb").read_bytes())
    for text in ("shed", "code"):
        living.service.forgetting.forget(Selection(matching=text))
    living.service.forgetting.finish_erasure()
    assert [file.name for file in home.folder.glob("vault-*.duckdb")] == ["vault-2.duckdb"]
    keys = KeyFile.read(home.keys)
    assert keys.database_key(PASSPHRASE) == keys.database_key(empty_vault[1])
    with pytest.raises(LifelogError, match="does not open"):
        Database(earlier, keys.database_key(PASSPHRASE), [])


def test_a_fact_with_other_evidence_is_rebuilt_from_that_alone(living):
    living.verdicts |= {"keeps": "same", "rent": "change"}
    said = {
        "likes jazz": "likes jazz",
        "keeps a wolf dog": "keeps a dog",
        "pays 9 rent": "pays 7 rent",
    }
    first = [
        living.say(f"Ana: One {text}, I say.", facts=[fact(f"P1 {text}.")])[0] for text in said
    ]
    second = [
        living.say(f"Ana: One {text}.", facts=[fact(f"P1 {text}.")])[0] for text in said.values()
    ]
    living.settle()
    assert (
        living.service.forgetting.forget(
            Selection(ids=(first[0].id, first[1].id, second[2].id))
        ).rebuilt
        == 1
    )
    living.settle()
    living.service.people.rename("Ana", "Anna")
    assert living.facts() == dict.fromkeys(
        ("Anna likes jazz.", "Anna keeps a dog.", "Anna pays 9 rent."), ("current", 1)
    )
    assert living.service.storage.verify() == []


def test_a_fact_takes_its_evidence_along_and_the_rest_of_the_clip_is_described_again(living):
    living.say(f"Ana: {SECRET}", "Ben: Good morning.", facts=[fact(SECRET)])
    living.service.forgetting.forget(Selection(ids=(living.fact("shed").id,)))
    living.settle()
    assert [r.text for r in living.of(Kind.EPISODE)] == ["Ben said: “Good morning.”"]
    assert [person.name for person in living.service.people.all()] == ["Ben"]


def test_an_answer_that_quoted_a_summary_goes_even_after_that_has_changed(living, vault, stored):
    (turn,) = living.say(f"Ana: {SECRET}")
    living.settle()
    (episode,) = living.of(Kind.EPISODE)
    quoting = {"kind": Kind.MESSAGE, "text": SECRET, "id": "a", "evidence": (episode.id,)}
    vault.records.add([type(turn)(**vars(turn) | quoting | {"people": ()})])
    vault.removal.withdraw([episode.id])
    living.service.forgetting.forget(Selection(ids=(turn.id,)))
    assert "Marzipan" not in stored()


def test_what_is_being_described_does_not_come_back(living, models, stored):
    def forget_meanwhile(_):
        living.service.forgetting.forget(Selection(matching="marzipan"))
        return f"Fact: {SECRET}"

    models.replies = ["Fact", forget_meanwhile]
    living.say(f"Ana: {SECRET}", "Ben: I know.")
    assert "marzipan" not in stored().lower() and not living.facts()


def test_a_time_takes_media_and_prints_and_a_file_comes_back_only_when_asked_for(
    home, living, vault, models, tmp_path
):
    Memorizer(vault, models, None).memorize(
        talk(models, (300, "Hello."), start=NOON + timedelta(1))
    )
    living.say("Ana: Early.")
    living.say("Ana: Late.", hours=5)
    receipt = living.service.forgetting.forget(Selection(since=NOON + timedelta(hours=3)))
    assert (receipt.media, list(home.media.glob("*/*")), vault.db.run("FROM prints")) == (1, [], [])
    for again in (False, True):
        outcomes = living.service.intake.import_files(sorted(tmp_path.glob("talk-*")), again=again)
        assert [bool(outcome.skipped) for outcome in outcomes] == [True, not again]


def test_everything_leaves_no_row_of_memory(living, vault):
    living.say(f"Ana: {SECRET}", facts=[fact(SECRET, subject="shed", link="has", object="code")])
    living.service.people.rename("Ana", "Anna")
    living.service.learning.rate(living.service.chat.ask("What is the shed code?").id, True)
    living.settle()
    living.service.forgetting.forget(Selection(everything=True))
    left = {table for table in vault.db.column("SHOW TABLES") if vault.db.run(f"FROM {table}")}
    assert left == {"migrations", "state", "edits", "removed"}


@pytest.mark.parametrize(
    "selection",
    [
        Selection(),
        Selection(matching=" ?! "),
        Selection(person=""),
        Selection(ids=("nothing",)),
        Selection(until=NOON),
        Selection(since=NOON, until=NOON),
        Selection(matching="a", everything=True),
    ],
)
def test_an_unclear_request_forgets_nothing(living, selection):
    turns = living.say("Ana: Hello.")
    with pytest.raises(LifelogError):
        living.service.forgetting.forget(selection)
    assert living.of(Kind.SPEECH) == turns


@pytest.mark.parametrize("seed", range(2))
def test_any_history_leaves_a_sound_vault_whose_indexes_equal_it(
    seed, home, empty_vault, models, clock, tmp_path
):
    def opened():
        vault, settings = Vault(home, empty_vault[1]), Settings(trust=dict.fromkeys(Job, True))
        return Service(home, vault, settings, models, find_tones, clock, Machine())

    def views():
        return [
            [(r.id, r.text) for r in service.search.records(word, 500, Filter())] for word in words
        ]

    dice, words, service = random.Random(seed), ("apple", "brick", "cloud"), opened()
    life = HomeLife(service, models, clock, tmp_path)
    life.verdicts = {"apple": "same", "brick": "change", "cloud": "conflict"}

    def any_id(*kinds):
        return dice.choice(
            [record.id for record in service.records.find(Filter(kinds))] or ["none"]
        )

    def text():
        return f"The {dice.choice(words)} is very {dice.choice(('big', 'large'))}."

    def talk_of(line):
        life.say(f"{dice.choice(('Ana', 'Ben', 'Cy'))}: {line}", facts=[fact(line)], hours=9)

    actions = [
        *[lambda: talk_of(text())] * 3,
        *[life.settle] * 2,
        lambda: service.chat.remember(text()),
        lambda: service.chat.ask(text()),
        lambda: service.records.edit(any_id(Kind.FACT, Kind.SPEECH), text()),
        lambda: service.people.merge(*dice.sample(("Ana", "Ben", "Cy"), 2)),
        lambda: service.forgetting.forget(Selection(ids=(any_id(),))),
        lambda: service.forgetting.forget(Selection(person=dice.choice(("Ana", "Ben")))),
        lambda: service.edits.undo(),
    ]
    try:
        for _ in range(3):
            for _ in range(14):
                try:
                    dice.choice(actions)()
                except LifelogError as refusal:
                    assert "vault" not in str(refusal)
            assert service.storage.verify() == []
            before = [set(view) for view in views()]
            service.close()
            life.service = service = opened()
            assert [set(view) for view in views()] == before
    finally:
        service.close()


@pytest.mark.parametrize("trust", [set()])
@pytest.mark.parametrize(
    "asked", ["Forget that the shed code is Marzipan", "Forget all about Zelda"]
)
def test_a_request_in_chat_goes_with_what_it_names(living, stored, asked):
    living.say(f"Zelda: {SECRET}")
    living.service.chat.remember("Zelda sings.")
    living.service.forgetting.forget(living.service.chat.send(asked).forget)
    assert "Marzipan" not in stored() and ("sings" in stored()) == ("shed" in asked)


def test_words_match_a_fact_as_it_is_shown_and_a_lost_files_name_does_not_stay(living, stored):
    for line in ("Zelda: I like jazz.", "Zelda: Oh, I like jazz."):
        turns = living.say(line, facts=[fact("P1 likes jazz.")])
    living.service.forgetting.forget(Selection(matching="talk-0"))
    assert "talk-0" not in stored() and living.of(Kind.SPEECH) == turns
    assert (
        living.service.forgetting.forget(Selection(matching="Zelda likes jazz")).kinds["fact"] == 1
    )


def test_retention_spares_a_pinned_fact_that_took_words_from_an_expiring_turn(living, clock):
    lines = [*["Ana: Well."] * 15, "Ana: I met Greta.", "Ana: She keeps bees."]
    living.say(*lines, facts=[fact("Greta keeps bees.")])
    living.service.records.pin(living.fact("bees").id)
    living.service.config.apply(
        living.service.settings.model_copy(update={"retention": Retention(text_days=1)})
    )
    clock.now = now() + timedelta(2)
    living.settle()
    assert (list(living.facts()), len(living.of(Kind.SPEECH))) == (["Greta keeps bees."], 1)
    assert living.service.storage.verify() == []
