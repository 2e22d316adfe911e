"""Ranks what the retrievers have gathered, by its features."""

import math
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import compress, pairwise

import numpy as np

from lifelog.dates.times import Clock
from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import DERIVED, SEARCHED
from lifelog.domain.record import OWNER, Filter, Kind, Record, Status
from lifelog.recall.search.features import Column, Pool, closing_question
from lifelog.recall.search.query import Query, read_query
from lifelog.recall.search.ranking import Hit, Weights, score, weights_of
from lifelog.recall.search.retrievers import Retrievers, attempt
from lifelog.text.terms import typed
from lifelog.vault.index.vectors import EMBEDDED
from lifelog.vault.rules import life_of
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Role

# Of each retriever's list. Reading the candidates takes most of a large vault's search.
DEPTH = 100
PICTURES = 20
SEEDS = 25  # Of each list, those whose neighbours are candidates too.
RERANKED = 16  # Most of a search's time, and more gain little.
LOGIT_FLOOR = -11.5
# SigLIP's cosines for an unrelated picture and for a matching one: against words, and a picture.
PICTURE_RANGE, LIKENESS_RANGE = (0.02, 0.10), (0.6, 0.9)


class Searcher:
    def __init__(self, vault: Vault, models: Models, clock: Clock) -> None:
        self._vault = vault
        self._models = models
        self._clock = clock

    def read(self, text: str) -> Query:
        return read_query(text, self._vault, self._clock())

    def prepare(self) -> Iterator[None]:
        """Load the indexes ahead of any search, a step each time that it is resumed."""
        models = {role: model for role in EMBEDDED if (model := self._models.name(role))}
        return self._vault.indexes.load(models, Filter(SEARCHED, counting=True))

    def search(
        self,
        text: str,
        count: int | None,
        where: Filter,
        image: bytes | None = None,
        seen: Collection[RecordId] = (),
        answering: bool = False,
    ) -> list[Hit]:
        """Return the best hits in order or, with no count, every candidate.

        What was `seen` is left out before the cut, so that it costs no place. When
        `answering`, so is what concerns other people than those whom the text names.
        """
        query = self.read(text)
        where = replace(where, kinds=where.kinds or SEARCHED, counting=True)
        depths = max(DEPTH, count or 0), max(PICTURES, count or 0)
        retrievers = Retrievers(self._vault, self._models, query, where, *depths, seen)
        hits, previous = self._candidates(retrievers, image, answering)
        weights = weights_of(self._vault)
        hits = _ranked(hits, weights)
        if weights["reranked"] and _is_latin(query.text):
            hits = _ranked(self._reranked(query, hits, previous), weights)
        return hits[:count]

    def _candidates(
        self, retrievers: Retrievers, image: bytes | None, answering: bool
    ) -> tuple[list[Hit], dict[RecordId, Record]]:
        """Return the unranked hits, and for each turn the one before it."""
        vault = self._vault
        query = retrievers.query
        nearest = retrievers.by_meaning()
        lists = [*retrievers.by_words(), *map(list, nearest)]
        cosines = {record: cosine for near in nearest for record, cosine in near.items()}
        runs = vault.indexes.neighbours(sorted({i for ids in lists for i in ids[:SEEDS]}), 2)
        previous = {after: before for run in runs.values() for before, after in pairwise(run)}
        worded = {*previous, *previous.values()}.union(*lists, retrievers.by_time())
        with ThreadPoolExecutor(1) as reader:  # It reads while the picture model's worker runs.
            reading = reader.submit(vault.records.get, sorted(worded))
            pictures = retrievers.by_picture()
            likenesses = retrievers.by_likeness(image)
        cosines |= retrievers.cosines_of(worded - cosines.keys())
        ids = worded.union(pictures, likenesses)
        if not (records := reading.result() + vault.records.get(sorted(ids - worded))):
            return [], {}
        among = vault.indexes.matching(retrievers.where, ids).difference(retrievers.seen)
        rarities = vault.indexes.rarities(query.topics)
        pool = Pool(query, records, previous, cosines, rarities, vault.people.directory)
        if answering:
            among &= {record.id for record in compress(records, pool.can_answer())}
        columns = pool.columns()
        columns["picture"] = _scaled([pictures.get(r.id, 0) for r in records], PICTURE_RANGE)
        columns["likeness"] = _scaled([likenesses.get(r.id, 0) for r in records], LIKENESS_RANGE)
        matches = [
            columns["words"] / 2 + columns["meaning"] / 2,
            columns["picture"],
            columns["likeness"],
        ]
        columns["age"] = pool.ages(np.max(matches, axis=0))
        standing = self._standing(records)
        hits = [
            Hit(
                record,
                {name: float(column[n]) for name, column in columns.items()} | standing[n],
                cosine=cosines.get(record.id, 0) if cosines else None,
                picture_cosine=pictures.get(record.id, 0),
                own_coverage=float(columns["own_words"][n]),
            )
            for n, record in enumerate(records)
            if record.id in among
        ]
        by_id = {record.id: record for record in records}
        return hits, {after: by_id[before] for after, before in previous.items() if before in by_id}

    def _standing(self, records: list[Record]) -> list[dict[str, float]]:
        """Return the features that do not depend on the query."""
        vault = self._vault
        ids = [record.id for record in records]
        derived = [record.id for record in records if record.kind in DERIVED]
        faded = vault.queues.fading(derived, self._clock(), life_of(vault)) if derived else {}
        overruled = vault.records.overruled(ids)
        owner = vault.people.directory.owner
        return [
            {
                "attested": math.log(max(record.weight, 1)),
                "outdated": _outdated(record, record.id in overruled),
                "faded": faded.get(record.id, 0),
                "owner": record.written_by == OWNER or record.people[:1] == (owner,),
            }
            | ({record.kind: 1} if record.kind in DERIVED else {})
            for record in records
        ]

    def _reranked(
        self, query: Query, hits: list[Hit], previous: Mapping[RecordId, Record]
    ) -> list[Hit]:
        def passage(record: Record) -> str:
            if record.kind is not Kind.SPEECH:
                return typed(record)
            before = previous.get(record.id)  # "In May" says little without its question.
            return f"{closing_question(before.text) if before else ''} {record.who}: {record.text}"

        best = [hit.record for hit in hits if hit.record.text][:RERANKED]
        passages = [passage(record).strip() for record in best]
        rerank = partial(self._models.rerank, query.text, passages)
        logits = attempt(self._models, Role.RERANKER, rerank) if best else None
        by_id = {record.id: logit for record, logit in zip(best, logits or (), strict=False)}
        return [
            hit
            if (logit := by_id.get(hit.record.id)) is None
            else replace(
                hit,
                features={**hit.features, "reranked": max(0, logit - LOGIT_FLOOR) / 10},
                logit=logit,
            )
            for hit in hits
        ]


def _outdated(record: Record, overruled: bool) -> float:
    if overruled:
        return 1
    return 0 if record.status is Status.CURRENT else 0.3


def _ranked(hits: list[Hit], weights: Weights) -> list[Hit]:
    scored = (replace(hit, score=score(hit.features, weights)) for hit in hits)
    return sorted(
        scored,
        key=lambda hit: (
            -hit.score,
            -hit.picture_cosine,
            -hit.record.start.timestamp(),
            hit.record.text,
        ),
    )


def _scaled(cosines: list[float], between: tuple[float, float]) -> Column:
    """0 at the lower end and 1 at the upper. Beyond that it still grows a little."""
    shares = np.maximum(0, (np.array(cosines) - between[0]) / (between[1] - between[0]))
    return np.asarray(np.minimum(shares, 0.9 + shares / 10))


def _is_latin(text: str) -> bool:
    """True if most letters are Latin. The reranker's tokenizer reads little of other scripts."""
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter < "\u0250" for letter in letters) > len(letters)
