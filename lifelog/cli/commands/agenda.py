"""today, reminders, heard and popup."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.output import record_line, safe, show
from lifelog.cli.shared import Json, connect, read, time_option
from lifelog.dates.times import now, parse_duration
from lifelog.domain.record import Record
from lifelog.errors import LifelogError
from lifelog.text.format import day_name, due_time, gist, presence_line

if TYPE_CHECKING:
    from lifelog.agenda.reminders import Reminder
    from lifelog.agenda.today import Appointment, Today
    from lifelog.service.ipc.remote import Client

app = typer.Typer()
reminders = typer.Typer(name="reminders", rich_markup_mode=None)
app.add_typer(reminders)

Id = Annotated[str, typer.Argument(metavar="ID", help="A promise's or plan's id.")]
Due = Annotated[datetime | None, time_option("Such as “Friday 3pm”.", ahead=True)]
LISTS = {
    "overdue": "Overdue",
    "due": "Due today",
    "coming": "Coming",
    "undated": "Without a date",
    "promised": "Promised by others",
}


def _line(reminder: "Reminder") -> str:
    fact = reminder.fact
    snoozed = reminder.notifies_at and reminder.snoozed_until
    notes = [
        f"due {due_time(fact.due)}" if fact.due else "",
        f"snoozed until {snoozed:%Y-%m-%d %H:%M}" if snoozed else "",
        "" if reminder.accepted else "overheard",
    ]
    noted = ", ".join(filter(None, notes))
    return f"{fact.text}{f' ({noted})' if noted else ''}  [{fact.id}]"


def _appointment_lines(appointment: "Appointment") -> Iterator[str]:
    event = appointment.event
    hours = "" if event.all_day else f", {event.start:%H:%M} to {event.end:%H:%M}"
    yield f"{day_name(event.start)}{hours}: {event.title}  [{event.calendar}]"
    yield from (f"  Last said by {gist(turn)}  [{turn.id}]" for turn in appointment.last_said)
    yield from (f"  Promised: {fact.text}  [{fact.id}]" for fact in appointment.promises)


def _today_lines(found: "Today") -> Iterator[str]:
    sections = {title: list(map(_line, getattr(found, part))) for part, title in LISTS.items()}
    sections |= {
        "Calendar": [line for one in found.appointments for line in _appointment_lines(one)],
        "Who was here": [presence_line(one, one.name) for one in found.present],
        "Yesterday": [f"{one.text}  [{one.record.id}]" for one in found.yesterday],
        "To confirm": [
            *(f"{c.fact.text} Or: {c.rival.text}  [{c.fact.id}]" for c in found.conflicts),
            *(f"{one.text}  [{one.id}]" for one in found.suggestions),
        ],
    }
    yield day_name(found.day)
    for title, lines in sections.items():
        yield from ("", title, *(f"  {line}" for line in lines)) if lines else ()
    if not any(sections.values()):
        yield "Nothing is due."


def _change(context: typer.Context, as_json: bool, change: Callable[["Client"], Record]) -> None:
    def lines(fact: Record) -> list[str]:
        return [record_line(fact), *([f"Due {due_time(fact.due)}."] if fact.due else [])]

    with connect(create=True) as service:
        show(change(service), as_json or context.obj, lines)


@app.command()
def today(as_json: Json = False) -> None:
    """Show what is due and coming, who was here, yesterday, and what needs confirming."""
    from lifelog.agenda.today import Today

    show(read(lambda service: service.agenda.today(), Today(now().date())), as_json, _today_lines)


@reminders.callback(invoke_without_command=True)
def every(context: typer.Context, as_json: Json = False) -> None:
    """List open promises and plans. `lifelog done` ticks one off."""
    context.obj = as_json
    if not context.invoked_subcommand:
        found: list[Reminder] = read(lambda service: service.agenda.reminders(), [])
        show(found, as_json, lambda _: list(map(_line, found)) or ["Nothing is open."])


@reminders.command()
def add(context: typer.Context, text: str, due: Due = None, as_json: Json = False) -> None:
    """Add a reminder. Without --due, a time in its words counts."""
    _change(context, as_json, lambda service: service.agenda.add(text, due))


@reminders.command()
def accept(context: typer.Context, fact: Id, as_json: Json = False) -> None:
    """Have a promise or plan that was only overheard notify you."""
    _change(context, as_json, lambda service: service.agenda.accept(fact))


@reminders.command()
def snooze(
    context: typer.Context,
    fact: Id,
    duration: Annotated[str, typer.Argument(help="Such as 10m or 2h.")] = "1h",
    as_json: Json = False,
) -> None:
    """Be reminded again after a while."""
    span = parse_duration(duration)
    _change(context, as_json, lambda service: service.agenda.snooze(fact, span))


@reminders.command()
def move(
    context: typer.Context,
    fact: Id,
    time: Annotated[str, typer.Argument(help="Such as “Friday 3pm”, or “none”.")],
    as_json: Json = False,
) -> None:
    """Give it another date, or none."""
    from lifelog.dates.times import parse_time

    due = None if time.strip().lower() == "none" else parse_time(time, now(), ahead=True)
    _change(context, as_json, lambda service: service.agenda.change(fact, None, due))


@reminders.command("due")
def take_due(context: typer.Context, as_json: Json = False) -> None:
    """Print what has fallen due, each once. Without the app, a timer can run this."""
    notice = read(lambda service: service.agenda.take_due(), None)
    show(notice.facts if notice else (), as_json or context.obj, lambda f: map(record_line, f))


@reminders.command()
def export(context: typer.Context, file: Path, as_json: Json = False) -> None:
    """Write the open promises to an .ics file, which is not encrypted."""
    with connect() as service:
        count = service.agenda.export(file.absolute())
    show({"exported": count}, as_json or context.obj, lambda _: [f"Promises written: {count}."])


@app.command()
def heard(
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON string a line.")] = False,
) -> None:
    """Print each utterance as it is heard, until Ctrl-C. Lifelog must be recording."""

    def write(line: str) -> None:
        if line:
            print(json.dumps(line) if as_json else safe(line), flush=True)

    with connect() as service, suppress(KeyboardInterrupt):
        service.overhearing.follow(write)


@app.command()
def popup() -> None:
    """Open the app's small window for a question or a note. Bind this to a key."""
    from lifelog.home import Home
    from lifelog.service.ipc.client import read_address, tell_host
    from lifelog.service.ipc.server import POPUP

    address = read_address(home := Home.from_environment())
    if not (address and address.holder == "app" and tell_host(home, POPUP, {})):
        raise LifelogError("The app is not running. Start it with `lifelog`.")
