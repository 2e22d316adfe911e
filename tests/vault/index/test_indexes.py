import random
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from lifelog.domain.ids import id_at, lasting_id, new_id
from lifelog.domain.record import Filter, Kind, Status, reference
from lifelog.people import corrections
from lifelog.text.terms import searchable, terms
from lifelog.vault.forget import erasure
from lifelog.vault.forget.select import Selection
from lifelog.vault.index import nearest, saved
from lifelog.vault.people.stats import PeopleStats
from lifelog_models.types import Role, unit
from tests.support.making import NOON, said

WORDS = ("kettle", "Plumber", "bicycles", "café", "東京", "garden")
HOUR = timedelta(hours=1)


def embed(vault, records, seed=0):
    directions = unit(np.random.default_rng(seed).normal(size=(len(records), 100)))
    vault.vectors.add(Role.TEXT, "m", [record.id for record in records], directions)
    return directions


def hours(vault, count):
    records = [said(f"Kettle {n}", at=NOON + n * HOUR) for n in range(count)]
    vault.records.add(records)
    return records


def test_ids_grow_and_lasting_ones_lie_beside_their_time():
    ids = [new_id() for _ in range(1000)]
    assert ids == sorted(set(ids)) and {len(one) for one in ids} == {16}
    noon = lasting_id("a", id_at(NOON))
    assert noon == lasting_id("a", id_at(NOON)) != lasting_id("b", id_at(NOON))
    assert id_at(NOON - HOUR) < noon < id_at(NOON + HOUR)
    assert len(id_at(NOON.replace(year=1950))) == 16


@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_the_indexes_say_what_the_vault_does(vault, small_blocks, seed):
    chance, people = random.Random(seed), [vault.people.add(name) for name in ("Ana", "Ben", None)]

    def some(kind):
        return chance.choice(vault.records.find(Filter((kind,))))

    def add():
        text, at = " ".join(chance.sample(WORDS, 2)), NOON + chance.randrange(10) * HOUR
        turn = said(text, chance.choice(people), at, clip=new_id())
        # An id from the past, as a summary has.
        early = lasting_id(new_id(), some(Kind.SPEECH).id) if len(added) > 20 else new_id()
        fact = replace(turn, id=early, kind=Kind.FACT, people=(), evidence=(turn.id,))
        fact = replace(fact, text=f"{reference(turn.id)} has {chance.choice(WORDS)}")
        vault.records.add([turn, fact])
        embed(vault, [turn, fact], len(added))
        added.append(turn)

    def fail():
        with pytest.raises(ZeroDivisionError), vault.transaction():
            add()
            vault.people.all()
            raise ZeroDivisionError

    changes = [
        add,
        fail,
        lambda: erasure.forget(vault, Selection(ids=(some(Kind.SPEECH).id,))),
        lambda: vault.versions.amend(some(Kind.FACT).id, {"status": Status.SUPERSEDED}),
        lambda: vault.versions.amend(some(Kind.FACT).id, {"outcome": "dismissed"}),
        lambda: vault.records.prolong(some(Kind.SPEECH).id, NOON + 9 * HOUR),
        lambda: vault.people.attribute(some(Kind.SPEECH).id, chance.choice(people)),
        lambda: corrections.rename(vault, people[2], f"Cleo{len(added)}"),
        lambda: vault.people.set_marks(people[1], "Ben", "television"),
        lambda: vault.records.set_transcript(some(Kind.SPEECH).id, "garden kettle", "rule"),
    ]
    added, query = [], unit(np.ones(100))
    for _ in range(20):
        add()
    for change in chance.sample(changes * 2, 2 * len(changes)):
        where = Filter(
            kinds=chance.choice([(), (Kind.FACT,), (Kind.SPEECH,)]),
            since=chance.choice([None, NOON + 5 * HOUR]),
            person=chance.choice([None, *people]),
            statuses=chance.choice([(), (Status.CURRENT,)]),
            counting=True,
        )
        vault.indexes.words(["kettl"], 5, where)
        change()
        expected = vault.records.find(where)
        name = vault.people.directory.label(people[2])
        if chance.random() < 0.4:  # As after a start, they have only what was saved.
            vault.changes.drop(vault.indexes)
        for term in terms(f"{chance.choice(WORDS)} {name}"):
            having = {r.id for r in expected if term in terms(searchable(r))}
            assert sorted(vault.indexes.words([term], 999, where)) == sorted(having)
            assert len(vault.indexes.words([term], 2, where)) == min(2, len(having))
        stored = vault.vectors.of(Role.TEXT, "m", [record.id for record in expected])
        found = vault.indexes.nearest(Role.TEXT, "m", query, 999, where)
        assert found == pytest.approx({r: float(v @ query) for r, v in stored.items()}, abs=0.01)
        assert sorted(vault.people.stats.days()) == sorted(PeopleStats(vault.db).days())
    assert vault.segments.listed()


def test_the_first_pass_keeps_the_nearest_and_heeds_the_filter(vault, monkeypatch):
    monkeypatch.setattr(nearest, "RESCORED", 100)
    records = hours(vault, 2000)
    directions, later = embed(vault, records), Filter(since=NOON + 1000 * HOUR)
    for n in (3, 1500, 1999):
        query = unit(directions[n] + 0.5 * directions[n - 1])
        assert (
            next(iter(vault.indexes.nearest(Role.TEXT, "m", query, 5, Filter()))) == records[n].id
        )
        found = vault.indexes.nearest(Role.TEXT, "m", query, 5, later, [records[n].id])
        assert len(found) == 5 and records[n].id not in found
        assert all(record.start >= later.since for record in vault.records.get(list(found)))


def test_a_search_of_the_last_hours_reads_no_earlier_block(vault, small_blocks):
    records = hours(vault, 40)
    found = vault.indexes.words(["kettl"], 99, Filter(since=NOON + 38 * HOUR))
    assert sorted(found) == [record.id for record in records[38:]]
    assert vault.indexes._words.read.tolist() == [False] * 31 + [True] * 9
    assert not vault.indexes._vectors


def test_loading_goes_from_the_latest_back_and_says_how_far_it_is(vault, small_blocks):
    embed(vault, hours(vault, 40))
    reached = [vault.indexes.whole_since for _ in vault.indexes.load({Role.TEXT: "m"}, Filter())]
    assert [since and (since - NOON) // HOUR for since in reached] == [30, 14, None]


def test_neighbours_follow_time_and_source_and_not_the_order_of_storing(vault):
    minute = timedelta(minutes=1)
    turns = {n: said(str(n), at=NOON + n * minute) for n in (3, 0, 2, 30, 1)}
    other = replace(said("elsewhere", at=NOON + minute), source="call.wav")
    vault.records.add([*turns.values(), other])

    def around(n):
        run = vault.indexes.neighbours([turns[n].id], 1)[turns[n].id]
        return [record.text for record in vault.records.get(run)]

    assert (around(1), around(3), around(30)) == (["0", "1", "2"], ["2", "3"], ["30"])
    erasure.forget(vault, Selection(ids=(turns[2].id,)))
    assert around(1) == ["0", "1", "3"]


def test_a_vector_is_missed_until_it_is_there_and_again_once_it_is_gone(vault):
    assert vault.vectors.missing(Role.TEXT, "m") == []
    first, second = hours(vault, 2)
    for _ in range(2):
        assert vault.vectors.missing(Role.TEXT, "m") == [second.id, first.id]
    embed(vault, [first, second])
    assert vault.vectors.missing(Role.TEXT, "m") == []
    vault.versions.amend(first.id, {"text": "Other words"})
    assert vault.vectors.missing(Role.TEXT, "m") == [first.id]


def test_comparing_facts_loads_no_other_vector(vault, monkeypatch):
    monkeypatch.setattr(saved, "BLOCK", 256)
    turns = hours(vault, 600)
    fact = replace(turns[0], id=new_id(), kind=Kind.FACT, evidence=(turns[0].id,))
    vault.records.add([fact])
    query = embed(vault, [*turns, fact])[0]
    assert list(vault.indexes.nearest(Role.TEXT, "m", query, 5, Filter((Kind.FACT,)))) == [fact.id]
    assert vault.indexes._vectors[Role.TEXT, "m"].read.sum() == 1
    assert list(vault.indexes.nearest(Role.TEXT, "m", query, 1, Filter())) == [turns[0].id]


def test_a_fact_of_the_televisions_is_found_once_someone_else_has_said_it(vault):
    voice = vault.people.add("TV")
    first, second = (said("Broken.", voice, NOON + n * HOUR, clip=str(n)) for n in (0, 1))
    fact = replace(first, id=new_id(), kind=Kind.FACT, people=(), evidence=(first.id,))
    vault.records.add([first, second, fact])
    vault.versions.cite(fact.id, second.id, True)
    corrections.mark_television(vault, voice)
    assert vault.indexes.words(["broken"], 5, Filter((Kind.FACT,))) == []
    corrections.deny(vault, voice, [second.id])
    assert vault.indexes.words(["broken"], 5, Filter((Kind.FACT,))) == [fact.id]


def test_shedding_the_cache_leaves_the_database_room_for_a_rewrite(vault):
    vault.db.shed_cache()
    assert vault.db.value("SELECT len(list(n)) FROM range(25000000) numbers(n)") == 25_000_000
