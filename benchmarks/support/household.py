"""A made-up household's talk, with questions whose evidence is known. The same for the same seed.

The search policy is trained on it, the probes are drawn from it, and benchmarks use other seeds.
"""

import json
import random
from datetime import UTC, datetime, timedelta

SPEAKERS = ("Ana", "Ben", "Cleo")
NAMES = """Novak Ferreira Okafor Lindqvist Haddad Tanaka Moreau Kowalski Iyer Brandt Rossi Mbeki
Petrov Larsen Duarte Nguyen Schubert Alvarez Yilmaz Fraser Castro Weiss Osei Romero"""
LISTS = {
    "role": """dentist, landlord, accountant, mechanic, godmother, physiotherapist, cousin, tutor,
        hairdresser, gardener, neighbour, lawyer, architect, optician, babysitter, coach""",
    "thing": """torch, stapler, thermometer, tape measure, sewing kit, corkscrew, umbrella, charger,
        binoculars, picnic rug, first aid box, screwdriver, atlas, hammock, tripod, kite""",
    "place": """hall cupboard, cellar, top drawer, blue suitcase, laundry room, glove box, loft,
        pantry, desk, shed, wardrobe, porch""",
    "event": """boiler service, violin recital, allotment meeting, blood test, driving lesson,
        chimney sweep, quiz night, eye test, house viewing, swimming gala, flea market, reunion,
        vet visit, tile delivery, parents' evening, barbecue""",
    "town": "Ghent, Leeds, Graz, Lyon, Turin, Malmo, Cork, Basel, Split, Bilbao, Tartu, Brno",
    "dish": """lentil soup, fish pie, risotto, dumplings, goulash, paella, pancakes, ratatouille,
        lasagne, curry, falafel, omelettes""",
    "gear": """dishwasher, lawnmower, router, freezer, doorbell, toaster, radiator, scanner, tumble
        dryer, garage door, extractor fan, kettle""",
    "part": "gasket, fuse, bearing, thermostat, hinge, capacitor, nozzle, sprocket, valve, relay",
}
# What is said of someone by name, and the question that asks it of their role.
TRAITS = (
    ("{name} lives in {town} these days.", "Where does {who}'s {role} live?"),
    ("I heard that {name} cooks {dish} every weekend.", "What does {who}'s {role} cook?"),
    ("Apparently {name} grew up in {town}.", "Where did {who}'s {role} grow up?"),
)
SMALL_TALK = """Is there any milk?|It looks like rain.|I slept badly.|Pass me the salt, please.
|That was a long day.|The bus was late again.|I need a haircut.|Shall I make some tea?|Not now."""
STALLING = ("Hang on, let me look.", "One moment.", "Good question.", "I wrote it down somewhere.")
EACH = 12


class Household:
    def __init__(self, seed):
        self._dice = random.Random(seed)
        self._left = {kind: [] for kind in (*LISTS, "name")}
        self._scenes, self.questions = [], []
        for _ in range(EACH):
            for story in (self._kept, self._asked, self._two_hops, self._repair, self._dated):
                story(*self._dice.sample(SPEAKERS, 2))

    def write(self, path):
        start = datetime(2025, 1, 6, 9, tzinfo=UTC)
        lines = []
        for day, turns in self._scenes:
            when = start + timedelta(days=day, minutes=self._dice.randrange(600))
            filler = [
                (
                    self._dice.choice(SPEAKERS),
                    self._dice.choice(SMALL_TALK.split("|")).strip(),
                    None,
                )
                for _ in "ab"
            ]
            for n, (who, text, ref) in enumerate([filler[0], *turns, filler[1]]):
                time = (when + timedelta(seconds=15 * n)).isoformat()
                lines.append(json.dumps({"time": time, "speaker": who, "text": text, "id": ref}))
        path.write_text("\n".join(lines))
        return path

    def _take(self, kind):
        """No word comes twice until all have come."""
        if not self._left[kind]:
            words = (
                NAMES.split()
                if kind == "name"
                else [" ".join(w.split()) for w in LISTS[kind].split(",")]
            )
            self._left[kind] = self._dice.sample(words, len(words))
        return self._left[kind].pop()

    def _scene(self, *turns, day=None):
        """Returns the ids of its turns."""
        refs = [f"{len(self._scenes)}.{n}" for n in range(len(turns))]
        day = self._dice.randrange(300) if day is None else day
        self._scenes.append((day, [(*turn, ref) for turn, ref in zip(turns, refs, strict=True)]))
        return refs

    def _kept(self, who, _):
        thing, place = self._take("thing"), self._take("place")
        refs = self._scene((who, f"I have put the {thing} away in the {place}."))
        self.questions.append((f"Where is the {thing}?", refs))

    def _asked(self, who, other):
        event = self._take("event")
        hour = self._dice.choice(("nine", "half past two", "four"))
        stalling = other, self._dice.choice(STALLING)
        wait = [stalling] if self._dice.random() < 0.3 else []
        refs = self._scene(
            (who, f"What time does the {event} start?"), *wait, (other, f"At {hour}.")
        )
        self.questions.append((f"When does the {event} start?", refs[-1:]))

    def _two_hops(self, who, other):
        role, name = self._take("role"), self._take("name")
        said, asked = self._dice.choice(TRAITS)
        link = self._scene((who, f"My {role} is called {name}, by the way."))
        for about in (self._take("name"), name):
            words = said.format(name=about, town=self._take("town"), dish=self._take("dish"))
            trait = self._scene((other, words))
        self.questions.append((asked.format(who=who, role=role), link + trait))
        self.questions.append((f"What is {who}'s {role} called?", link))

    def _repair(self, who, other):
        gear, part = self._take("gear"), self._take("part")
        broke = self._scene((who, f"The {gear} is broken, it needs a new {part}."))
        price = self._scene((other, f"I paid {self._dice.randrange(8, 90)} euros for the {part}."))
        self.questions.append((f"What did it cost to mend the {gear}?", broke + price))

    def _dated(self, who, _):
        day = self._dice.randrange(300)
        refs = self._scene((who, f"For dinner I made {self._take('dish')}."), day=day)
        when = datetime(2025, 1, 6, tzinfo=UTC) + timedelta(day)
        self.questions.append((f"What did {who} make for dinner on {when.day} {when:%B %Y}?", refs))
