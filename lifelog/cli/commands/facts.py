"""digest, edit, pin, done, dismiss, review, history and undo."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.output import record_line, show
from lifelog.cli.shared import Json, connect, day_of, read
from lifelog.domain.record import Outcome, Record, Verdict
from lifelog.text.format import day_name

if TYPE_CHECKING:
    from lifelog.service.ipc.remote import Client
    from lifelog.upkeep.digest import Digest
    from lifelog.vault.facts.owner_edits import Conflict, History

app = typer.Typer()
Id = Annotated[str, typer.Argument(metavar="ID", help="A record's id.")]
HEADINGS = {
    "people": "Who was there",
    "conversations": "Conversations",
    "decisions": "Decisions",
    "promises": "Open promises",
    "gaps": "Not recorded",
}


def _change(as_json: bool, change: Callable[["Client"], Record]) -> None:
    with connect() as service:
        show(change(service), as_json, lambda record: [record_line(record)])


@app.command()
def digest(day: Annotated[str, typer.Argument()] = "today", as_json: Json = False) -> None:
    """Sum up a day: people, conversations, decisions, open promises and gaps."""
    from lifelog.upkeep.digest import Digest

    def lines(found: "Digest") -> Iterator[str]:
        yield day_name(found.day)
        for part, heading in HEADINGS.items():
            yield from ("", heading) if getattr(found, part) else ()
            yield from (f"  {x.text}  [{', '.join(x.evidence[:3])}]" for x in getattr(found, part))
        if found == Digest(found.day):
            yield "Nothing is remembered of it."

    wanted = day_of(day)
    show(read(lambda service: service.timeline.digest(wanted), Digest(wanted)), as_json, lines)


@app.command()
def edit(record: Id, text: str, as_json: Json = False) -> None:
    """Correct a fact, misheard speech or misread writing."""
    _change(as_json, lambda service: service.records.edit(record, text))


@app.command()
def pin(
    record: Id,
    off: Annotated[bool, typer.Option("--off", help="Take the pin out.")] = False,
    as_json: Json = False,
) -> None:
    """Keep a record and its evidence, whatever the retention rules say."""
    _change(as_json, lambda service: service.records.pin(record, not off))


@app.command()
def done(promise: Id, as_json: Json = False) -> None:
    """Tick a promise off."""
    _change(as_json, lambda service: service.facts.close(promise, Outcome.DONE))


@app.command()
def dismiss(fact: Id, as_json: Json = False) -> None:
    """Set aside a fact or promise that is wrong or of no use. Its evidence stays."""
    _change(as_json, lambda service: service.facts.close(fact, Outcome.DISMISSED))


@app.command()
def review(as_json: Json = False) -> None:
    """List the facts that are in doubt."""

    def lines(conflicts: "list[Conflict]") -> Iterator[str]:
        for conflict in conflicts:
            yield from (record_line(conflict.fact), f"  against {record_line(conflict.rival)}")
        yield (
            "Settle each with `lifelog settle ID VERDICT`." if conflicts else "Nothing is in doubt."
        )

    waiting: list[Conflict] = read(lambda service: service.facts.conflicts(), [])
    show(waiting, as_json, lines)


@app.command()
def settle(
    fact: Id,
    verdict: Annotated[Verdict, typer.Argument(case_sensitive=False)],
    as_json: Json = False,
) -> None:
    """Keep a fact that is in doubt, replace it by its rival, keep both, or call them the same."""
    _change(as_json, lambda service: service.facts.settle(fact, verdict))


@app.command()
def history(record: Id, as_json: Json = False) -> None:
    """Show a record's earlier states, and the facts that it replaced."""

    def lines(found: "History") -> Iterator[str]:
        yield record_line(found.record)
        for old in reversed(found.versions):
            yield f"  until {old.until:%Y-%m-%d %H:%M}: {old.text} ({old.status}, {old.written_by})"
        yield from (f"  before it: {record_line(fact)}" for fact in found.earlier)

    with connect() as service:
        show(service.records.history(record), as_json, lines)


@app.command()
def undo(
    change: Annotated[str | None, typer.Argument(metavar="[ID]", help="As chat gave it.")] = None,
    as_json: Json = False,
) -> None:
    """Take back the latest correction, or a change that chat made."""
    with connect() as service:
        action = service.edits.undo(change)
    show({"undone": action}, as_json, lambda _: [f"Undone: {action}."])
