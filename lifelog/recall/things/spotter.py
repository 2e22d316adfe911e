"""Finds a thing by its name among the regions of the stored frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lifelog.dates.periods import Period
from lifelog.dates.stretches import EARLIEST, LATEST
from lifelog.domain.boxes import Box, area, grown, shared_area
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Record
from lifelog.media.images import cut_out
from lifelog.recall.things.asking import asked_thing
from lifelog.recall.things.examples import examples_of
from lifelog.text.terms import terms
from lifelog.vault.feedback import Signal
from lifelog.vault.vault import Vault
from lifelog_models.household import FURNITURE, PEOPLE, SURFACES
from lifelog_models.models import Models
from lifelog_models.types import Regions, Role, Vectors

# A fit is the detector's logit for the name, less the lead of any household name that fits better.
# The score adds the picture model's cosine for the region's cut-out. All were chosen on the tuning
# rooms of benchmarks/things.py.
MIN_FIT, CLEAR_FIT = -3.0, -1.2
COSINE_WEIGHT, USUAL_COSINE = 15, 0.05
MIN_SCORE, SURE_SCORE = -1.5, -0.6
LATEST_CHECKED, BEST_CHECKED = 8, 4  # Each check takes a tenth of a second.
SAME_REGION = 0.92  # The cosine at which a region is the one that the owner has said is wrong.
# The fit by likeness to an example. In photos of rooms, one thing seen twice has a cosine from
# about 0.82, and two of a kind mostly less. A sighting is sure from 0.79, and doubtful from 0.73.
LIKENESS_WEIGHT, ALIKE = 15, 0.88
MIN_LANDMARK_FIT = -1.6


@dataclass(frozen=True)
class Spot:
    """The region of one frame that fits the name best."""

    frame: RecordId
    regions: Regions
    row: int
    fit: float

    @property
    def box(self) -> Box:
        return _box(self.regions, self.row)

    @property
    def place(self) -> str:
        """Return what it is on or beside, such as "on the desk", if that is clear."""
        regions, box = self.regions, self.box
        others = [
            (name, _box(regions, row))
            for row, name in enumerate(regions.names)
            if regions.fits[row] >= MIN_LANDMARK_FIT and name not in PEOPLE
            if name != regions.names[self.row] and area(_box(regions, row)) > area(box)
        ]
        foot = box[0], box[1] + 0.9 * box[3], box[2], 0.3 * box[3]
        for name, other in sorted(others, key=lambda one: area(one[1])):
            if name in SURFACES and shared_area(foot, other) > 0.6 * area(foot):
                return f"on the {name}"
        near = [name for name, other in others if shared_area(grown(box, 0.5), other)]
        return f"beside the {min(near, key=FURNITURE.__contains__)}" if near else ""


@dataclass(frozen=True)
class Sighting:
    frame: Record  # With the thing's box.
    place: str
    sure: bool


class Spotter:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        name: str,
        period: Period | None,
        words: Vectors | None = None,
    ) -> None:
        """`words` is the name's vector, if the caller has it."""
        self._vault = vault
        self._models = models
        self._name = name
        self._given = words
        self._period = period

    @cached_property
    def frames(self) -> list[RecordId]:
        """The frames to search, the latest first."""
        model = self._models.name(Role.THINGS)
        period = self._period
        whole = EARLIEST.astimezone(), LATEST.astimezone()
        times = (period.start, period.end) if period else whole
        return self._vault.contents.searched(model, *times) if model else []

    def spots(self, frames: Sequence[RecordId]) -> Iterator[Spot]:
        for frame, regions in self._vault.contents.regions(frames):
            yield self._best(frame, regions, self._denied)

    def sightings(self) -> list[Sighting]:
        """Return the latest sure sighting, if there is one, and the latest doubtful one since."""
        likely: list[Spot] = []
        for spot in self.spots(self.frames):
            likely += [spot] if spot.fit >= MIN_FIT else []
            if spot.fit >= CLEAR_FIT and len(likely) >= LATEST_CHECKED:
                break
        best = {spot.frame for spot in sorted(likely, key=lambda s: -s.fit)[:BEST_CHECKED]}
        doubtful: list[Sighting] = []
        for spot in (s for n, s in enumerate(likely) if n < LATEST_CHECKED or s.frame in best):
            if (score := self._score(spot)) >= SURE_SCORE:
                return [*self.sighting(spot, sure=True), *doubtful[:1]]
            doubtful += self.sighting(spot, sure=False) if score >= MIN_SCORE else []
        return doubtful[:1]

    def sighting(self, spot: Spot, sure: bool) -> list[Sighting]:
        """Return none if the frame was forgotten meanwhile."""
        frames = self._vault.records.get([spot.frame])
        return [Sighting(replace(frame, box=spot.box), spot.place, sure) for frame in frames]

    def fits(self, regions: Regions) -> NDArray[np.float32]:
        logits = regions.logits(self._words)
        people = [name in PEOPLE for name in regions.names]  # Anyone could pass for "the plumber".
        by_name = logits + np.minimum(0, logits - regions.fits)
        alike = (LIKENESS_WEIGHT * (regions.vectors @ one - ALIKE) for one in self._examples)
        return np.where(people, -np.inf, np.max([by_name, *alike], axis=0))

    def _best(self, frame: RecordId, regions: Regions, denied: Sequence[Vectors]) -> Spot:
        fits = self.fits(regions)
        for wrong in denied:
            fits[regions.vectors @ wrong >= SAME_REGION] = -np.inf
        return Spot(frame, regions, int(fits.argmax()), float(fits.max()))

    def _score(self, spot: Spot) -> float:
        cosine = USUAL_COSINE
        models = self._models
        pictures = self._vault.media.readable([spot.frame] if models.name(Role.PICTURES) else [])
        for jpeg in pictures.values():
            (vector,) = models.embed_pictures([cut_out(jpeg, grown(spot.box, 0.25))])
            cosine = float(vector @ self._picture_words)
        # The picture model cannot know a name that the owner has given.
        return spot.fit + COSINE_WEIGHT * (max(cosine, USUAL_COSINE) if self._examples else cosine)

    @cached_property
    def _examples(self) -> list[Vectors]:
        return list(examples_of(self._name, self._words, self._vault, self._models))

    @cached_property
    def _words(self) -> Vectors:
        if self._given is not None:
            return self._given
        return words_for([self._name], self._models)[self._name]

    @cached_property
    def _picture_words(self) -> Vectors:
        return self._models.embed_picture_words(f"a photo of a {self._name}")

    @cached_property
    def _denied(self) -> list[Vectors]:
        """Return the regions that the owner has marked as wrong for this name."""
        last = {
            mark.record: mark.value
            for mark in self._vault.feedback.marks()
            if mark.signal in (Signal.RATED, Signal.ANSWER)
            if (asked := asked_thing(mark.query or "")) and terms(asked.name) == terms(self._name)
        }
        denied: list[Vectors] = []
        for frame, regions in self._vault.contents.regions([f for f in last if last[f] < 0]):
            denied.append(regions.vectors[self._best(frame, regions, ()).row])
        return denied


def words_for(names: list[str], models: Models) -> dict[str, Vectors]:
    return dict(zip(names, models.embed_thing_words(names) if names else (), strict=True))


def _box(regions: Regions, row: int) -> Box:
    x, y, width, height = regions.boxes[row].tolist()
    return x, y, width, height
