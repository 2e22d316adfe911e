"""A large vault for the window's benchmark, from the sample day's lines and media."""

import random
import tomllib
from dataclasses import replace
from datetime import timedelta
from zipfile import ZipFile

from lifelog.dates.periods import day_bounds
from lifelog.dates.times import now
from lifelog.domain.ids import new_id
from lifelog.domain.people import Standing
from lifelog.domain.record import IMPORT, LIVE, Filter, Format, Kind, Record, reference
from lifelog.home import Home
from lifelog.sample.filling import FOLDER
from lifelog.upkeep.summaries import consolidate
from lifelog.vault.vault import Vault, create_vault, vault_exists

PASSPHRASE = "benchmark"
PEOPLE, NAMED, TALKS, TURNS, FACTS, FRAMES = 200, 30, 10, 88, 6, 4  # 1,000 records a day.
DAYS_WITH_MEDIA = 2


def crowded_vault(folder, records):
    """Returns how many records it has."""
    home = Home(folder, folder / "no-models")
    if new := not vault_exists(home):
        create_vault(home, PASSPHRASE)
    vault = Vault(home, PASSPHRASE)
    try:
        if new:
            _fill(vault, records // 1000)
        return len(vault.records.ids(Filter()))
    finally:
        vault.close()


def _fill(vault, days):
    dice = random.Random(0)
    media = ZipFile(FOLDER / "media.zip")
    talks = tomllib.loads((FOLDER / "day.toml").read_text())["talks"]
    lines = [text for talk in talks for _, text in talk["lines"]]
    files = {Kind.SPEECH: "0-0.opus", Kind.FRAME: "desk.jpg", Kind.SIGHTING: "Tom-desk.jpg"}
    people = [vault.people.add(f"Friend {n}" if n < NAMED else None) for n in range(PEOPLE)]
    vault.people.set_marks(people[0], "Owner", Standing.OWNER)
    vault.state.setup.set(["ready"])
    for ago in range(days, 0, -1):
        day = now().date() - timedelta(ago)
        with vault.transaction():
            starts = (day_bounds(day)[0] + timedelta(hours=8 + n) for n in range(TALKS))
            others = (dice.choice(dice.choice((people[1:NAMED], people[1:]))) for _ in range(TALKS))
            records = [
                record
                for start, other in zip(starts, others, strict=True)
                for record in _talk(start, (people[0], other), lines, dice)
            ]
            for record in records if ago <= DAYS_WITH_MEDIA else ():
                if name := files.get(record.kind):
                    kind = Format.OPUS if record.kind is Kind.SPEECH else Format.JPEG
                    vault.media.add(record.id, kind, media.read(name))
            vault.records.add(records)
            for fact in (record for record in records if record.kind is Kind.FACT):
                vault.queues.set_judged(fact.id)
        consolidate(vault, day)


def _talk(start, pair, lines, dice):
    def made(kind, step, **fields):
        at = start + timedelta(seconds=20 * step)
        fields = {"end": at + timedelta(seconds=4), "clip": f"{at:%s}"[:-1]} | fields
        return Record(kind=kind, start=at, source=LIVE, written_by=IMPORT, **fields)

    turns = [
        made(Kind.SPEECH, n, text=" ".join(dice.sample(lines, 1 + n % 3)), people=(pair[n % 2],))
        for n in range(TURNS)
    ]
    yield from turns
    yield from (made(Kind.SIGHTING, 0, end=turns[-1].end, people=(who,)) for who in pair)
    yield from (made(Kind.FRAME, n * TURNS // FRAMES) for n in range(FRAMES))
    for turn in dice.sample(turns, FACTS):
        text = f"{reference(turn.id)} said: {turn.text[:90]}"
        category = dice.choice(("trait", "place", "plan", "relation") * 8 + ("promise", "decision"))
        fields = {"text": text, "people": (), "evidence": (turn.id,), "category": category}
        yield replace(turn, id=new_id(), kind=Kind.FACT, **fields)
