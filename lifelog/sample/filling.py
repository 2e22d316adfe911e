"""Writes the sample day into a vault: day.toml, its media, and what a model noted from it."""

import json
import tomllib
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lifelog.dates.absolute import dated
from lifelog.domain.categories import Scope
from lifelog.domain.gaps import Gap
from lifelog.domain.ids import EntityId, new_id, new_record_id
from lifelog.domain.people import Standing
from lifelog.domain.record import (
    IMPORT,
    LIVE,
    Filter,
    Format,
    GapReason,
    Kind,
    Outcome,
    Record,
    Status,
    with_references,
)
from lifelog.domain.summaries import Gist
from lifelog.ingest.speech.heard_names import heard_names
from lifelog.media.audio import from_opus
from lifelog.upkeep.gist import put_gist
from lifelog.upkeep.summaries import consolidate
from lifelog.vault.facts import lifecycle
from lifelog.vault.vault import Vault
from lifelog_models.types import SAMPLE_RATE

FOLDER = Path(__file__).parent
NOTED = FOLDER / "noted.json"
BETWEEN_TURNS = timedelta(seconds=50)


def fill(vault: Vault, day: date) -> None:
    noted = json.loads(NOTED.read_bytes())
    with vault.transaction():
        add_talk(vault, day)
        turns = vault.records.find(Filter((Kind.SPEECH,)))
        _add_facts(vault, noted["facts"], turns, noted["written_by"])
        vault.queues.set_read([turn.id for turn in turns])
        consolidate(vault, day)
        talks = vault.records.find(Filter((Kind.SUMMARY,), category=Scope.CONVERSATION))
        for talk, lines in zip(talks, noted["gists"], strict=True):
            put_gist(vault, talk, Gist(*lines) if lines else None, noted["written_by"])
        consolidate(vault, day)


def add_talk(vault: Vault, day: date) -> None:
    script = tomllib.loads((FOLDER / "day.toml").read_text(encoding="utf-8"))

    def at(hour: str) -> datetime:
        return datetime.combine(day, time.fromisoformat(hour)).astimezone()

    with ZipFile(FOLDER / "media.zip") as media, vault.transaction():
        names = dict.fromkeys(who for talk in script["talks"] for who, _ in talk["lines"])
        people = {n: vault.people.add(None if n in script["unnamed"] else n) for n in names}
        vault.people.set_marks(people[script["owner"]], script["owner"], Standing.OWNER)
        for number, talk in enumerate(script["talks"]):
            _talk(vault, talk, number, at(talk["at"]), people, media)
        for gap in script["gaps"]:
            vault.records.add(
                [Gap(at(gap["from"]), at(gap["to"]), GapReason(gap["reason"])).record()]
            )
        vault.state.recorded_until.set(at("23:59"))


def _talk(
    vault: Vault,
    talk: dict[str, Any],
    number: int,
    start: datetime,
    people: dict[str, EntityId],
    media: ZipFile,
) -> None:
    frame = Record(
        kind=Kind.FRAME, start=start, end=start, source=LIVE, written_by=IMPORT, clip=new_id()
    )
    vault.media.add(frame.id, Format.JPEG, media.read(f"{talk['scene']}.jpg"))
    seen = []
    turns = []
    leaves = start + timedelta(minutes=talk["minutes"])
    for who in dict(talk["lines"]):
        whose = (people[who],)
        seen.append(
            replace(frame, id=new_record_id(), kind=Kind.SIGHTING, end=leaves, people=whose)
        )
        vault.media.add(seen[-1].id, Format.JPEG, media.read(f"{who}-{talk['scene']}.jpg"))
    for line, (who, text) in enumerate(talk["lines"]):
        opus = media.read(f"{number}-{line}.opus")
        begins = start + BETWEEN_TURNS * (line + 1)
        ends = begins + timedelta(seconds=len(from_opus(opus)) / SAMPLE_RATE)
        turn = replace(
            frame, id=new_record_id(), kind=Kind.SPEECH, start=begins, end=ends, text=text
        )
        turns.append(replace(turn, people=(people[who],)))
        vault.media.add(turn.id, Format.OPUS, opus)
    vault.records.add([frame, *seen, *turns])
    vault.suggestions.add(list(heard_names(turns)))


def _add_facts(vault: Vault, noted: list[Any], turns: list[Record], writer: str) -> None:
    facts = []
    with vault.edits.applying() as edit:
        for one in noted:
            cited = [turns[place] for place in one["turns"]]
            talk = [turn for turn in turns if turn.clip == cited[0].clip]
            anchors = {turn.who: turn.id for turn in (*talk, *cited[::-1])}
            text, category, due = dated(one["text"], cited[0].start, one["type"])
            fact = replace(
                cited[0],
                id=new_id(),
                kind=Kind.FACT,
                text=with_references(text, anchors),
                people=(),
                evidence=tuple(turn.id for turn in cited),
                category=category,
                due=due,
                written_by=writer,
            )
            edge = [with_references(part, anchors) for part in one["edge"] or ()]
            lifecycle.state(vault, edit, fact, lifecycle.Relation(*edge) if edge else None)
            vault.queues.set_judged(fact.id)
            facts.append(fact)
        for one, fact in zip(noted, facts, strict=True):
            if one["state"] == Outcome.JOINED:
                lifecycle.join(vault, edit, fact, facts[one["rival"]])
            elif one["state"] == Status.SUPERSEDED:
                lifecycle.supersede(edit, fact, facts[one["rival"]])
            elif one["state"] == Status.UNCERTAIN:
                lifecycle.doubt(edit, fact, facts[one["rival"]])
