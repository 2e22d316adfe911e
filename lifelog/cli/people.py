"""people, and its corrections."""

from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.output import show
from lifelog.cli.shared import Json, connect, read

if TYPE_CHECKING:
    from lifelog.memory.people import Person

app = typer.Typer(name="people")


def _line(person: "Person") -> str:
    return f"{person.id}  {person.label}  (prints: {person.faces} face, {person.voices} voice)"


@app.callback(invoke_without_command=True)
def people(context: typer.Context, as_json: Json = False) -> None:
    """List everyone seen or heard."""
    context.obj = as_json
    if not context.invoked_subcommand:
        everyone: list[Person] = read(lambda service: service.people(), [])
        show(everyone, as_json, lambda _: list(map(_line, everyone)) or ["Nobody yet."])


@app.command("name")
def name_person(
    context: typer.Context,
    person: Annotated[str, typer.Argument(metavar="ID")],
    name: str,
    as_json: Json = False,
) -> None:
    """Name a person, in all that is already remembered too."""
    with connect() as service:
        show(
            service.name_person(person, name), as_json or context.obj, lambda named: [_line(named)]
        )
