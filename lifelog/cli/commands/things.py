"""things."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.commands.forget import DryRun, erase
from lifelog.cli.output import show
from lifelog.cli.shared import Json, Yes, connect, read
from lifelog.errors import LifelogError

if TYPE_CHECKING:
    from lifelog.domain.record import Record
    from lifelog.recall.things.history import Event
    from lifelog.service.parts.things import Thing

app = typer.Typer()
things = typer.Typer(rich_markup_mode=None)
app.add_typer(things, name="things")
Name = Annotated[str, typer.Argument(help="Such as “remote control”.")]
NOT_SEEN = "No picture shows that."


def _line(frame: "Record", *words: str) -> str:
    what = ", ".join(filter(None, words))
    return f"{frame.start:%Y-%m-%d %H:%M:%S}  {what}  [{frame.source}, {frame.id}]"


def _lines(found: "list[Thing]") -> Iterator[str]:
    yield from (
        _line(one.frame, one.name, one.place, "" if one.sure else "perhaps") for one in found
    )
    yield from () if found else ["Nothing was seen."]


@things.callback(invoke_without_command=True)
def every(context: typer.Context, as_json: Json = False) -> None:
    """List the things that the camera has seen, and where each was last."""
    if not context.invoked_subcommand:
        found: list[Thing] = read(lambda service: service.things.all(), [])
        show(found, as_json, _lines)


@things.command()
def find(name: Name, as_json: Json = False) -> None:
    """Show where anything was last seen, also if it is not in the list."""
    found: list[Thing] = read(lambda service: service.things.find(name), [])
    show(found, as_json, _lines)


@things.command()
def history(name: Name, as_json: Json = False) -> None:
    """Show when a thing appeared, moved and was gone."""
    events: list[Event] = read(lambda service: service.things.history(name), [])
    show(
        events, as_json, lambda _: [_line(e.frame, e.change, e.place) for e in events] or [NOT_SEEN]
    )


@things.command("name")
def give_name(
    thing: Name,
    name: Annotated[str, typer.Argument(help="Such as “work bag”.")],
    as_json: Json = False,
) -> None:
    """Give your own name to the thing that `find` shows."""
    with connect() as service:
        service.things.give_name(thing, name)
        show(service.things.find(name), as_json, _lines)


@things.command("not-it")
def not_it(
    name: Name, frame: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False
) -> None:
    """Say that what was taken for the thing in a frame is something else."""
    with connect() as service:
        service.things.deny(name, frame)
        show(service.things.find(name), as_json, _lines)


@things.command()
def forget(name: Name, dry_run: DryRun = False, yes: Yes = False, as_json: Json = False) -> None:
    """Erase every picture that may show a thing."""
    from lifelog.vault.forget.select import Selection

    with connect() as service:
        if not (frames := service.things.pictures(name)):
            raise LifelogError(NOT_SEEN)
        erase(service, Selection(ids=tuple(frames)), dry_run, yes, as_json)
