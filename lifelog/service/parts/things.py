"""The things that the camera has seen."""

from dataclasses import dataclass

from lifelog.domain.record import Record
from lifelog.errors import LifelogError
from lifelog.recall.things.asking import asked_thing, question_about
from lifelog.recall.things.history import Event, history
from lifelog.recall.things.spotter import MIN_FIT, Spotter, words_for
from lifelog.service.parts.learning import Learning
from lifelog.vault.vault import Vault
from lifelog_models.household import FURNITURE, PEOPLE
from lifelog_models.models import Models
from lifelog_models.types import Role

LISTED_FIT = -0.9  # Higher than for a question, since the picture model does not check the list.


@dataclass(frozen=True)
class Thing:
    name: str
    frame: Record  # The last that shows it, with its box.
    place: str
    sure: bool = True


class Things:
    def __init__(self, vault: Vault, models: Models, learning: Learning) -> None:
        self._vault, self._models, self._learning = vault, models, learning

    def all(self) -> list[Thing]:
        """Return the household things that were clearly seen, the latest first."""
        model = self._models.name(Role.THINGS)
        seen = self._vault.contents.names(model, LISTED_FIT) if model else []
        names = [name for name in seen if name not in FURNITURE | PEOPLE]
        found = []
        with self._models.question():
            for name, words in words_for(names, self._models).items():
                spotter = Spotter(self._vault, self._models, name, None, words)
                for spot in spotter.spots(self._vault.contents.showing(name, LISTED_FIT)):
                    if spot.fit >= LISTED_FIT:
                        seen_in = spotter.sighting(spot, sure=True)
                        found += [Thing(name, one.frame, one.place) for one in seen_in]
                        break
        return sorted(found, key=lambda thing: thing.frame.start, reverse=True)

    def find(self, name: str) -> list[Thing]:
        """Return where anything was last seen, whatever it is called."""
        with self._models.question():
            seen = self._spotter(name).sightings()
        return [Thing(_plain(name), one.frame, one.place, one.sure) for one in seen]

    def history(self, name: str) -> list[Event]:
        with self._models.question():
            return history(self._spotter(name), self._vault)

    def pictures(self, name: str) -> list[str]:
        """Return every frame that may show it, which is what forgetting it has to take."""
        with self._models.question():
            spotter = self._spotter(name)
            return [spot.frame for spot in spotter.spots(spotter.frames) if spot.fit >= MIN_FIT]

    def deny(self, name: str, frame: str) -> None:
        """Note that what is marked in the frame is something else, there and wherever it recurs."""
        self._learning.feedback(question_about(_plain(name)), [], [frame])

    def _spotter(self, name: str) -> Spotter:
        return Spotter(self._vault, self._models, _plain(name), None)


def _plain(name: str) -> str:
    if not (asked := asked_thing(f"Where is {' '.join(name.split())}")):
        raise LifelogError("Name a thing in one to three words, such as “remote control”.")
    return asked.name
