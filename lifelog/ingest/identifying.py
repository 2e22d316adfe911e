"""Whose a print is."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from lifelog.memory.people import People
from lifelog_models.values import Role, Thresholds, Vectors

PRINTS_KEPT = 24  # For each person and role.
CLOSEST = 3  # A person's score is the mean of these, so that one odd print decides nothing.


class Identifier:
    def __init__(self, people: People, role: Role, model: str, thresholds: Thresholds) -> None:
        self._people, self._role, self._model, self._thresholds = people, role, model, thresholds

    def identify(
        self, vector: Vectors, quality: float, record: str, others: Collection[str] = ()
    ) -> str:
        """The person, who is added if they are a stranger. They are none of `others`."""
        scores = self._scores(vector)
        ranked = sorted(((s, p) for p, s in scores.items() if p not in others), reverse=True)
        best, runner_up = ([score for score, _ in ranked] + [-1.0, -1.0])[:2]
        person = ranked[0][1] if best >= self._thresholds.same else self._people.add()
        # A close call is no example of anyone: learning from it would draw two people together.
        if best < self._thresholds.same or best - runner_up >= self._thresholds.margin:
            self._people.add_print(person, self._role, self._model, vector, quality, record)
            self._people.keep_best_prints(person, self._role, self._model, PRINTS_KEPT)
        return person

    def _scores(self, vector: Vectors) -> dict[str, float]:
        gallery, cosines = self._people.gallery(self._role, self._model), defaultdict(list)
        if gallery.people:
            for person, cosine in zip(gallery.people, gallery.prints @ vector, strict=True):
                cosines[person].append(cosine)
        return {
            person: float(np.mean(sorted(found)[-CLOSEST:])) for person, found in cosines.items()
        }
