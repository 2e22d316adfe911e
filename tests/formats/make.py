"""Writes the present format's fixture: a small vault with a bit of everything, and what it holds.

    .venv/bin/python -m tests.formats.make

Once a format is released, its fixture never changes.
"""

import json
import tempfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from benchmarks.support.basics import PASSPHRASE
from lifelog.domain.gaps import Gap
from lifelog.domain.record import Filter, GapReason, Kind
from lifelog.home import Home
from lifelog.llm.jobs import Job
from lifelog.service.service import Service
from lifelog.settings.schema import Settings
from lifelog.text.format import json_value
from lifelog.vault.records.backlog import Task
from lifelog.vault.storage import connection, migrations
from lifelog.vault.vault import Vault, create_vault
from tests.support.devices import Machine
from tests.support.home_life import HomeLife, fact
from tests.support.making import NOON, Clock, face, film, talk
from tests.support.scripted import ScriptedModels, find_tones
from tests.support.showing import lettering, room, view, watch

FOLDER = Path(__file__).parent
HOUR = timedelta(hours=1)


def serve(home, models):
    settings = Settings(trust=dict.fromkeys(Job, True))
    return Service(home, Vault(home, PASSPHRASE), settings, models, find_tones, Clock(), Machine())


def contents(service):
    records = service.records.find(Filter())
    ids = [record.id for record in records]
    held = {
        "records": records,
        "media": {
            record.id: len(service.records.media(record.id)) for record in records if record.media
        },
        "people": service.people.all(),
        "versions": [
            old for record in records for old in service.records.history(record.id).versions
        ],
        "reminders": {
            one.fact.id: [one.accepted, one.snoozed_until.timestamp()]
            for one in service.agenda.reminders()
        },
        "hidden": service.people.hidden(),
        "chats": [
            service.chat.conversation(m.conversation, 9) for m in service.chat.conversations()
        ],
        "words_in_frames": service._vault.contents.words_of(ids),
        "things_in_frames": {
            frame: regions.names for frame, regions in service._vault.contents.regions(ids)
        },
        "policy": {
            "rules": service.learning.policy().rules,
            "signals": service.learning.policy().signals,
        },
        "backlog": len(service.scheduler.unmemorized())
        + service._vault.backlog.counts(Task.DESCRIBE)[0],
    }
    return json.loads(json.dumps(held, default=json_value))


def live(service, models, folder):
    life = HomeLife(service, models, service.now, folder)
    life.verdicts["rent"] = "change"
    for sum_ in (900, 950):
        noted = fact(f"The rent is {sum_}.", subject="rent", link="is", object=str(sum_))
        (turn,) = life.say(f"Ana: The rent is {sum_}, says Shivon.", facts=[noted])
        service.records.edit(turn.id, turn.text.replace("Shivon", "Siobhán"))
        life.notes = {str(sum_): [noted]}
        life.settle()
    service._spool.put(talk(models, (300, "Hello."), (500, "Leave me out.")))
    service._spool.put(film(models, [face("guest")], id="film-0"))
    life.settle()
    service.forgetting.exclude(life.of(Kind.SPEECH)[1].people[0])
    vault = service._vault
    watch(vault, models, view(models, lettering("Bins go out on Friday")), minute=-10)
    room(vault, models, -20, torch=(0.25, 0.5, 0.125, 0.125))
    vault.records.add([Gap(NOON - HOUR, NOON, GapReason.CAMERA_OFF, "camera").record()])
    service.agenda.snooze(service.agenda.add("Post the letter", NOON + 9 * HOUR).id, 24 * HOUR)
    service.people.hide("Ana")
    service.learning.rate(service.chat.ask("What is the rent?").id, True)
    life.settle()
    service.records.edit(service.chat.remember("The gate sticks.").id, "The gate squeaks.")
    clip = talk(models, (300, "Later."), id="later-0")
    service._spool.put(replace(clip, audio=clip.audio[:16_000], speech=((0, 1),)))


def write_fixture(folder, scratch):
    name = len(migrations.scripts())
    home, models = Home(scratch / "made", scratch), ScriptedModels()
    create_vault(home, PASSPHRASE)
    live(service := serve(home, models), models, scratch)
    (backup := folder / f"{name}.lifelog").unlink(missing_ok=True)
    service.storage.backup(backup)
    (folder / f"{name}.json").write_text(json.dumps(contents(service)) + "\n")
    service.close()


def main():
    connection.OPTIONS += ", BLOCK_SIZE 16384"  # Or it would be megabytes of encrypted nothing.
    with tempfile.TemporaryDirectory() as scratch:
        write_fixture(FOLDER, Path(scratch))


if __name__ == "__main__":
    main()
