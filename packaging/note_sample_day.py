"""Has the `cpu` pack read the sample day's talk, and writes what it noted to noted.json.

    python packaging/note_sample_day.py

Run it after a change to day.toml or to a prompt. Nothing in its output is edited by hand.
"""

import json
import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from lifelog.dates.absolute import DATE_NOTE
from lifelog.dates.times import now
from lifelog.domain.record import RULE, Filter, Kind
from lifelog.home import Home
from lifelog.sample.filling import NOTED, add_talk
from lifelog.service.service import Service
from lifelog.settings.schema import Settings
from lifelog.vault.vault import Vault, create_vault
from lifelog_models.models import Models


def noted(vault):
    turns = vault.records.ids(Filter((Kind.SPEECH,)))
    facts = vault.records.find(Filter((Kind.FACT,)))
    places = {fact.id: place for place, fact in enumerate(facts)}
    entities = vault.db.column("SELECT id FROM entities")
    edges = {e.fact: [e.subject, e.predicate, e.object] for e in vault.graph.edges(entities)}
    talks = vault.records.find(Filter((Kind.SUMMARY,), category="conversation"))
    return {
        "written_by": facts[0].written_by,
        "facts": [
            {
                "text": DATE_NOTE.sub("", fact.text),  # The sample day is always yesterday.
                "type": fact.category,
                "turns": list(map(turns.index, fact.evidence)),
                "edge": edges.get(fact.id),
                "state": fact.outcome or fact.status,
                "rival": places.get(fact.replaced_by),
            }
            for fact in facts
        ],
        "gists": [[] if talk.written_by == RULE else talk.text.splitlines()[:2] for talk in talks],
    }


def main():
    settings = Settings(pack="cpu")
    with tempfile.TemporaryDirectory() as folder:
        home = replace(Home.from_environment(), folder=Path(folder))
        vault = Vault(home, create_vault(home, "sample"))
        with closing(Service(home, vault, settings, Models(settings.inventory(home)))) as service:
            add_talk(vault, now().date() - timedelta(1))
            service.upkeep.run(progress=print)
            NOTED.write_text(json.dumps(noted(vault), indent=1) + "\n")


if __name__ == "__main__":
    main()
