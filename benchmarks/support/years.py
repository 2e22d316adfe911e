"""Fills a vault with made-up days at home, in the shape that the pipeline and upkeep leave.

A day has about 2,700 records. Each text joins two real sentences, and its vector is a blend of
theirs with noise of the same covariance. Media has its rows and no files.
"""

import random
from dataclasses import replace
from datetime import timedelta

import numpy as np

from lifelog.domain.ids import id_at, lasting_id
from lifelog.domain.record import Kind, Record, reference
from lifelog.vault.index.vectors import pack
from lifelog_models.types import Role, unit

DAY_RECORDS = 2700
TALKS, CLIPS, TURNS = 12, 30, 6  # In a day, in a conversation, in a clip.
HOUSEHOLD = ("Ana", "Ben", "Cleo", "Dev", "Edith", "Femi", "Greta", "Hugo")
SENTENCE_WORDS = 12
WIDTHS = {Role.VOICES: 192, Role.FACES: 128, Role.PICTURES: 768}


class Days:
    def __init__(self, vault, models, sentences, vectors):
        self.vault = vault
        self.names = {role: models.name(role) for role in Role}
        self.sentences, self.vectors = sentences, vectors
        self.random = random.Random(1)
        self.numbers = np.random.default_rng(1)
        self.spread = np.linalg.cholesky(np.cov(vectors.T) + 1e-7 * np.eye(vectors.shape[1])).T
        self.known = [vault.people.add(name) for name in HOUSEHOLD]
        self.last = 0
        self.looks = {}
        self.facts = []

    def fill(self, size, until):
        days = -(-size // DAY_RECORDS)
        for back in range(days, 0, -1):
            self.day(until.replace(hour=8) - timedelta(back), recent=back <= 30)
        self.vault.prints.choose_again(self.vault.people.with_records())
        self.vault.db.run("UPDATE records SET summarized = true, judged = true")
        self.vault.db.run("CHECKPOINT")

    def day(self, morning, recent):
        self.records = []
        self.blends = {}
        self.rows = {table: [] for table in ("clips", "prints", "votes", "beside", "media")}
        stranger = self.vault.people.add()
        titles = []
        for n in range(TALKS):
            guest = stranger if n == 3 else self.random.choice(self.known[1:][: 1 + n])
            titles.append(self.talk(morning + timedelta(hours=n), (self.known[0], guest)))
        self.add(Kind.SUMMARY, morning + timedelta(hours=13), category="day", evidence=titles)
        if not recent:
            self.rows["prints"] = [p for p in self.rows["prints"] if p["entity_id"] != stranger]
        vault = self.vault
        frames = [r.id for r in self.records if r.kind is Kind.FRAME]
        with vault.transaction():
            vault.records.add(self.records)
            for table, rows in self.rows.items():
                vault.db.insert(table, rows)
            vault.vectors.add(Role.TEXT, self.names[Role.TEXT], list(self.blends), self.blended())
            pictures = unit(self.numbers.normal(size=(len(frames), WIDTHS[Role.PICTURES])))
            vault.vectors.add(Role.PICTURES, self.names[Role.PICTURES], frames, pictures)
            self.revisit()

    def revisit(self):
        """Old facts are heard again, and a profile is rewritten: new rows that hold old ids."""
        vault = self.vault
        latest = self.records[-1]
        self.facts += [record.id for record in self.records if record.kind is Kind.FACT]
        turn = next(record for record in self.records if record.kind is Kind.SPEECH)
        vault.versions.cite(self.random.choice(self.facts), turn.id, present=True)
        cited = tuple(self.random.sample(self.facts, 20))
        profile = replace(latest, id=lasting_id("profile"), category="profile", evidence=cited)
        known = vault.records.get([profile.id])
        if known:
            vault.records.rewrite(profile)
        else:
            vault.records.add([profile])

    def talk(self, start, people):
        seen = {p: self.sensed(Kind.SIGHTING, start, p, f"{id_at(start)}-0") for p in people}
        self.rows["beside"].append(dict(zip("ab", seen.values(), strict=True)))
        turns = []
        for n in range(CLIPS):
            at = start + timedelta(seconds=30 * n)
            clip = f"{id_at(start)}-{n}"
            end = at + timedelta(seconds=30)
            self.rows["clips"].append({"id": clip, "start_at": at, "end_at": end})
            for turn in range(TURNS):
                who = people[turn % 2]
                when = at + timedelta(seconds=5 * turn)
                turns.append(self.sensed(Kind.SPEECH, when, who, clip))
                vote = {"speech_id": turns[-1], "sighting_id": seen[who], "seconds": 3.0}
                self.rows["votes"].append(vote | {"log_odds": 5.0})
            frames = [self.sensed(Kind.FRAME, at, None, clip)] if n % 4 == 0 else []
            self.add(Kind.EPISODE, at, clip=clip, evidence=[*turns[-TURNS:], *frames])
            if n % 5 == 0:
                self.add(Kind.FACT, at, clip=clip, category="preference", evidence=turns[-1:])
        return self.add(Kind.SUMMARY, start, category="conversation", evidence=turns)

    def sensed(self, kind, at, who, clip):
        record = self.add(kind, at, clip=clip, people=(who,) if who else ())
        form = "opus" if kind is Kind.SPEECH else "jpeg"
        key = self.random.randbytes(32)
        self.rows["media"].append({"record_id": record, "format": form, "key": key, "bytes": 9000})
        if who:
            role = Role.VOICES if kind is Kind.SPEECH else Role.FACES
            row = {"id": record, "entity_id": who, "role": role, "model": self.names[role]}
            row |= {"vector": pack(self.print_of(who, role)), "quality": self.random.random()}
            self.rows["prints"].append(
                row | {"exemplar": False, "record_id": record, "added_at": at}
            )
        return record

    def print_of(self, who, role):
        own, noise = unit(self.numbers.normal(size=(2, WIDTHS[role])))
        return unit(self.looks.setdefault((who, role), own) + 0.6 * noise)

    def add(self, kind, at, evidence=(), **fields):
        self.last = max(self.last + 1, int(id_at(at), 16))
        record = Record(
            id=f"{self.last:016x}",
            kind=kind,
            start=at,
            end=at + timedelta(seconds=4),
            source="live",
            evidence=tuple(evidence),
            written_by="model:made-up",
            **fields,
        )
        if kind not in (Kind.SIGHTING, Kind.FRAME):
            pair = self.blends[record.id] = self.random.choices(range(len(self.sentences)), k=2)
            words = [self.sentences[n].split()[:SENTENCE_WORDS] for n in pair]
            about = [reference(evidence[0])] if evidence and kind is not Kind.SUMMARY else []
            record = replace(record, text=" ".join([*about, *words[0], *words[1][:4]]))
        self.records.append(record)
        return record.id

    def blended(self):
        first, second = np.array(list(self.blends.values())).T
        noise = self.numbers.normal(size=(len(first), len(self.spread))) @ self.spread
        return unit(self.vectors[first] + 0.6 * self.vectors[second] + 0.5 * noise)
