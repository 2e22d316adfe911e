"""people, and its corrections."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.commands.forget import Doubtful, DryRun, erase
from lifelog.cli.output import notice, record_line, show
from lifelog.cli.shared import Image, Json, Yes, connect, read
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.summaries import Summary

if TYPE_CHECKING:
    from lifelog.service.ipc.remote import Client
    from lifelog.vault.people.store import Person
    from lifelog.vault.people.suggestions import Suggestion

app = typer.Typer(name="people")

Who = Annotated[str, typer.Argument(metavar="ID", help="A person's id, name or alias.")]
Records = Annotated[list[str], typer.Argument(metavar="RECORD...", help="Speech or sightings.")]
Asked = Annotated[str, typer.Argument(metavar="ID", help="A suggestion's id.")]

EVIDENCE_SHOWN = 4


def _ids(typed: list[str]) -> list[RecordId]:
    return list(map(RecordId, typed))


def _line(person: "Person") -> str:
    aliases = f", also {', '.join(person.aliases)}" if person.aliases else ""
    return (
        f"{person.id}  {person.label}{aliases}  ({person.standing}; days met: {person.days}; "
        f"samples: {person.faces} face, {person.voices} voice)"
    )


def _suggestion_lines(suggestions: "list[Suggestion]") -> list[str]:
    lines = [f"{s.id}  {s.text}  [{', '.join(s.evidence[:EVIDENCE_SHOWN])}]" for s in suggestions]
    return lines or ["No suggestions."]


def _correct(context: typer.Context, as_json: bool, change: Callable[["Client"], "Person"]) -> None:
    with connect() as service:
        show(change(service), as_json or context.obj, lambda person: [_line(person)])


@app.callback(invoke_without_command=True)
def people(
    context: typer.Context,
    strangers: Annotated[
        bool, typer.Option("--all", help="Also strangers and the hidden.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List people. The JSON has everyone seen, heard or enrolled."""
    context.obj = as_json

    def lines(everyone: "list[Person]") -> Iterator[str]:
        listed = [person for person in everyone if strangers or person.id not in hidden]
        shown = [person for person in listed if strangers or person.standing != "provisional"]
        yield from map(_line, shown)
        left_out = {"Strangers": len(listed) - len(shown), "Hidden": len(everyone) - len(listed)}
        yield from (
            f"{who}: {count}. `lifelog people --all` lists them."
            for who, count in left_out.items()
            if count
        )
        if not everyone:
            yield "Nobody yet."

    if not context.invoked_subcommand:
        none: tuple[list[Person], list[EntityId]] = [], []
        everyone, hidden = read(
            lambda service: (service.people.all(), service.people.hidden()), none
        )
        show(everyone, as_json, lines)


@app.command("show")
def show_person(context: typer.Context, person: Who, as_json: Json = False) -> None:
    """Give what is known of a person: facts, relations, things and conversations."""
    with connect() as service:
        found = service.people.profile(person)
    ties = (f"{edge.subject} — {edge.predicate} — {edge.object}" for edge in found.edges)
    lines = [*map(record_line, found.facts), *ties]
    lines += (f"{t.start:%Y-%m-%d %H:%M}  {Summary.of(t).title}" for t in found.conversations)
    show(found, as_json or context.obj, lambda _: lines or ["Nothing is known of them yet."])


@app.command()
def enrol(
    context: typer.Context,
    name: str,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", readable=False)] = None,
    seconds: Annotated[float, typer.Option(min=3, max=30, help="How long to record.")] = 8,
    guest: Annotated[bool, typer.Option("--guest", help="Someone other than you.")] = False,
    as_json: Json = False,
) -> None:
    """Show Lifelog its owner or a guest: through the camera and microphone, or in files."""
    if not files:
        from lifelog.capture.devices import macos
        from lifelog.capture.recorder import CAMERA, MICROPHONE

        macos.await_answers((CAMERA, MICROPHONE))
    with connect(create=True) as service:
        owner = service.intake.enrol(
            name, [file.absolute() for file in files or ()], seconds, notice, guest
        )
    if not owner.faces or not owner.voices:
        notice(f"No {'voice' if owner.faces else 'face'} is known yet. Enrol again to add it.")
    show(owner, as_json or context.obj, lambda person: [_line(person)])


@app.command()
def find(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="A name, or something about them.")] = "",
    image: Image = None,
    voice: Annotated[Path | None, typer.Option(metavar="FILE", help="Their voice alone.")] = None,
    as_json: Json = False,
) -> None:
    """Find people by words, by a photo or by a sample of their voice."""
    if not (text.strip() or image or voice):
        raise typer.BadParameter("Give words, --image or --voice.")
    files = [file and file.absolute() for file in (image, voice)]
    found: list[Person] = read(lambda service: service.search.people(text, *files), [])
    show(found, as_json or context.obj, lambda _: list(map(_line, found)) or ["Nobody."])


@app.command("name")
def name_person(context: typer.Context, person: Who, name: str, as_json: Json = False) -> None:
    """Name a person, in all that is already remembered too."""
    _correct(context, as_json, lambda service: service.people.rename(person, name))


@app.command("alias")
def add_alias(context: typer.Context, person: Who, alias: str, as_json: Json = False) -> None:
    """Give a person another name to be found by."""
    _correct(context, as_json, lambda service: service.people.add_alias(person, alias))


@app.command()
def merge(context: typer.Context, first: Who, second: Who, as_json: Json = False) -> None:
    """Make two people one."""
    _correct(context, as_json, lambda service: service.people.merge(first, second))


@app.command()
def split(context: typer.Context, person: Who, records: Records, as_json: Json = False) -> None:
    """Make these records one other person's."""
    _correct(context, as_json, lambda service: service.people.split(person, _ids(records)))


@app.command("not-them")
def deny(context: typer.Context, person: Who, records: Records, as_json: Json = False) -> None:
    """Take these records away from this person, whoever's they are."""
    with connect() as service:
        moved = service.people.deny(person, _ids(records))
    show(moved, as_json or context.obj, lambda _: map(record_line, moved))


@app.command("me")
def mark_owner(context: typer.Context, person: Who, as_json: Json = False) -> None:
    """Mark this person as you."""
    _correct(context, as_json, lambda service: service.people.mark_owner(person))


@app.command()
def give(context: typer.Context, person: Who, records: Records, as_json: Json = False) -> None:
    """Give these records to this person."""
    _correct(context, as_json, lambda service: service.people.give(person, _ids(records)))


@app.command()
def hide(
    context: typer.Context,
    person: Who,
    off: Annotated[bool, typer.Option("--off", help="List them again.")] = False,
    as_json: Json = False,
) -> None:
    """Take a person off the list. They are recorded and found as before."""
    _correct(context, as_json, lambda service: service.people.hide(person, not off))


@app.command()
def portrait(
    context: typer.Context,
    person: Who,
    sighting: Annotated[str, typer.Argument(metavar="RECORD", help="A sighting of them.")],
    as_json: Json = False,
) -> None:
    """Choose the picture by which the window shows a person."""
    _correct(context, as_json, lambda service: service.people.choose_portrait(person, sighting))


@app.command()
def television(context: typer.Context, person: Who, as_json: Json = False) -> None:
    """Mark this voice as the television. Its words then yield no facts about anyone."""
    _correct(context, as_json, lambda service: service.people.mark_television(person))


@app.command()
def exclude(
    context: typer.Context,
    person: Who,
    doubtful: Doubtful = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase a person, and leave them out from now on."""
    from lifelog.vault.forget.select import Selection

    with connect() as service:
        selection = Selection(person=person, doubtful=doubtful, excluding=True)
        erase(service, selection, dry_run, yes, as_json or context.obj)
    notice("Recognition can miss. To be sure of leaving someone out, pause while they are there.")


@app.command()
def suggestions(context: typer.Context, as_json: Json = False) -> None:
    """List the names, merges and splits that wait for your answer."""
    waiting: list[Suggestion] = read(lambda service: service.people.suggestions(), [])
    show(waiting, as_json or context.obj, _suggestion_lines)


@app.command()
def accept(context: typer.Context, suggestion: Asked, as_json: Json = False) -> None:
    """Say yes to a suggestion."""
    _correct(context, as_json, lambda service: service.people.accept(suggestion))


@app.command()
def dismiss(context: typer.Context, suggestion: Asked, as_json: Json = False) -> None:
    """Say no to a suggestion. It does not come back."""
    with connect() as service:
        show(service.people.dismiss(suggestion), as_json or context.obj, _suggestion_lines)
