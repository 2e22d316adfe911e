"""The things that the camera has seen."""

from dataclasses import dataclass, replace

from lifelog.dates.times import Clock
from lifelog.domain.record import Record
from lifelog.errors import LifelogError
from lifelog.recall.chat.store_facts import Told, from_owner, store_told
from lifelog.recall.things.asking import asked_thing, question_about
from lifelog.recall.things.history import Event, history
from lifelog.recall.things.spotter import MIN_FIT, Spotter, words_for
from lifelog.service.parts.learning import Learning
from lifelog.service.scheduler.refresh import Refresher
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
    def __init__(
        self, vault: Vault, models: Models, learning: Learning, refresher: Refresher, clock: Clock
    ) -> None:
        self._refresher, self._clock = refresher, clock
        self._vault = vault
        self._models = models
        self._learning = learning

    def all(self) -> list[Thing]:
        """Return what the owner has named, and the household things that were clearly seen."""
        model = self._models.name(Role.THINGS)
        seen = self._vault.contents.names(model, LISTED_FIT) if model else []
        names = [name for name in seen if name not in FURNITURE | PEOPLE]
        given = self._vault.graph.shown() if model else []
        found = [one for name in given if _is_short(name) for one in self.find(name)[:1]]
        with self._models.question():
            for name, words in words_for(names, self._models).items():
                spotter = Spotter(self._vault, self._models, name, None, words)
                for spot in spotter.spots(self._vault.contents.showing(name, LISTED_FIT)):
                    if spot.fit >= LISTED_FIT:
                        seen_in = spotter.sighting(spot, sure=True)
                        found += [Thing(name, one.frame, one.place) for one in seen_in]
                        break
        # A thing that has a name of its own is not listed again by its kind.
        once = {(thing.frame.id, thing.frame.box): thing for thing in reversed(found)}
        return sorted(once.values(), key=lambda thing: thing.frame.start, reverse=True)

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

    def give_name(self, thing: str, name: str) -> Record:
        """Name the last thing seen of a kind. What looks like it is then found by that name."""
        vault = self._vault
        name = _plain(name)
        if not (seen := self.find(thing)):
            raise LifelogError("No picture shows that.")
        frame = seen[0].frame
        said = from_owner(f"This is my {name}.", self._clock(), None)
        with self._refresher.correcting(people=False), vault.transaction():
            vault.records.add([replace(said, ref=frame.id, box=frame.box)])
            told = Told(said.text, thing=name)
            (fact,), _ = store_told(vault, said, [told], None, seen_in=vault.records.one(frame.id))
        return vault.records.one(fact)

    def _spotter(self, name: str) -> Spotter:
        return Spotter(self._vault, self._models, _plain(name), None)


def _is_short(name: str) -> bool:
    """False for a whole message, under which a photo without a thing's name is filed."""
    return bool(asked_thing(f"Where is {name}"))


def _plain(name: str) -> str:
    if not (asked := asked_thing(f"Where is {' '.join(name.split())}")):
        raise LifelogError("Name a thing in one to three words, such as “remote control”.")
    return asked.name
