"""Takes every kind in the table through every way of forgetting, retention and export."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from lifelog.dates.times import now
from lifelog.domain.kinds import CITING, CONTENTLESS, DERIVED, SEARCHED, TRAITS
from lifelog.domain.record import Filter, Format, Kind, Record
from lifelog.vault.forget import expire
from lifelog.vault.forget.select import Selection
from tests.support.making import NOON, picture, said

MINUTE = timedelta(minutes=1)
SELECTIONS = {
    "id": lambda records: Selection(ids=tuple(record.id for record in records)),
    "person": lambda _: Selection(person="Ana"),
    "time": lambda _: Selection(since=NOON - MINUTE, until=NOON + MINUTE),
    "words": lambda _: Selection(matching="walrus"),
    "everything": lambda _: Selection(everything=True),
}


@pytest.fixture
def records(vault):
    """One record of each kind, with the same person, time and word, and a picture."""
    ana, ground = vault.people.add("Ana"), said("Hello.")
    made = [
        Record(
            kind=kind,
            start=NOON,
            end=NOON,
            text="A walrus.",
            people=(ana,),
            source="live",
            evidence=(ground.id,) if kind in DERIVED else (),
        )
        for kind in Kind
    ]
    vault.records.add([ground, *made])
    for record in made:
        vault.media.add(record.id, Format.JPEG, picture())
    return made


def kinds_left(vault, records):
    return {record.kind for record in vault.records.get([record.id for record in records])}


def test_every_kind_has_a_row():
    assert TRAITS.keys() == set(Kind)


@pytest.mark.parametrize("way", SELECTIONS)
def test_forgetting_takes_every_kind(service, vault, home, records, way):
    service.forgetting.forget(SELECTIONS[way](records))
    stay = set(CONTENTLESS) if way in ("time", "words") else set()
    assert kinds_left(vault, records) == stay
    assert len(list(home.media.glob("*/*"))) == len(stay)


def test_the_kinds_that_cite_keep_their_evidence(vault):
    ground = said("Hello.")
    citing = [replace(said("So."), kind=kind, evidence=(ground.id,)) for kind in CITING]
    vault.records.add([ground, *citing])
    assert {r.evidence for r in vault.records.get([r.id for r in citing])} == {(ground.id,)}


def test_retention_takes_every_kind(vault, records):
    expire.expire_media(vault, Format.JPEG, now() + MINUTE)
    assert all(record.expired for record in vault.records.get([r.id for r in records]))
    expire.expire_text(vault, now() + MINUTE)
    assert kinds_left(vault, records) == set()


def test_export_writes_every_kind(service, records, tmp_path):
    service.storage.export(tmp_path / "out")
    rows = map(json.loads, (tmp_path / "out" / "records.jsonl").read_text().splitlines())
    assert {row["kind"] for row in rows if row["file"]} == set(Kind)


def test_search_finds_the_kinds_that_the_table_says(service, records):
    found = service.search.records("walrus", 20, Filter())
    assert {record.kind for record in found if "walrus" in record.text} == set(SEARCHED)
