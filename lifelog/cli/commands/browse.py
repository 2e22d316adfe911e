"""timeline, facts, chats, play and usage."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.commands.ask import dialogue_lines
from lifelog.cli.commands.facts import Id
from lifelog.cli.output import record_line, show
from lifelog.cli.shared import Json, connect, day_of, read
from lifelog.domain.record import FactList, Record
from lifelog.errors import LifelogError
from lifelog.text.format import day_name, presence_line, shortened

if TYPE_CHECKING:
    from lifelog.recall.views.day import Day
    from lifelog.service.parts.chat import Exchanged

app = typer.Typer()
Count = Annotated[int, typer.Option("-k", min=1, max=1_000_000, help="How many.")]


def day_lines(found: "Day") -> Iterator[str]:
    yield day_name(found.day)
    for one in found.stretches:
        about = one.event or one.summary.title or ", ".join(one.names) or "Pictures"
        yield f"  {one.start:%H:%M} to {one.end:%H:%M}  {about}  [{one.source}, {one.records[0]}]"
    yield from (f"  {presence_line(presence, presence.name)}" for presence in found.presence)
    yield from (f"  {gap.start:%H:%M} to {gap.end:%H:%M}: {gap.text}" for gap in found.gaps)
    if not (found.stretches or found.presence or found.gaps):
        yield "Nothing is remembered of it."


@app.command()
def timeline(
    day: Annotated[str, typer.Argument()] = "today",
    week: Annotated[bool, typer.Option("--week", help="Each day of its week.")] = False,
    as_json: Json = False,
) -> None:
    """Lay out a day: its conversations and pictures, who was there, and the gaps."""
    from lifelog.recall.views.day import Day

    wanted = day_of(day)
    if week:
        days: list[Day] = read(lambda service: service.timeline.week(wanted), [])
        show(days, as_json, lambda _: (line for one in days for line in day_lines(one)))
    else:
        show(read(lambda service: service.timeline.day(wanted), Day(wanted)), as_json, day_lines)


@app.command()
def facts(
    words: Annotated[str, typer.Argument(help="Only those that have these.")] = "",
    which: Annotated[FactList, typer.Option("--list", case_sensitive=False)] = FactList.CURRENT,
    count: Count = 100,
    as_json: Json = False,
) -> None:
    """List facts, the latest first."""
    found: tuple[Record, ...] = read(
        lambda service: service.facts.page(which, words, count).records, ()
    )
    show(found, as_json, lambda _: [*map(record_line, found)] or ["No facts."])


@app.command()
def chats(
    conversation: Annotated[str | None, typer.Argument(metavar="ID")] = None,
    count: Count = 50,
    as_json: Json = False,
) -> None:
    """List earlier conversations in chat, or read one."""
    if conversation is None:
        firsts: list[Record] = read(lambda service: service.chat.conversations(count), [])
        lines = [
            f"{m.conversation}  {m.start:%Y-%m-%d %H:%M}  {shortened(m.text, 80)}" for m in firsts
        ]
        return show(firsts, as_json, lambda _: lines or ["No conversations."])
    said: list[Exchanged] = read(lambda service: service.chat.conversation(conversation, count), [])
    if not said:
        raise LifelogError(
            f"No conversation has the id “{conversation}”. `lifelog chats` lists them."
        )
    questions = [one.question.text for one in said]
    answers = [one.answer for one in said]
    return show(said, as_json, lambda _: dialogue_lines(questions, answers))


@app.command()
def play(record: Id, as_json: Json = False) -> None:
    """Play a turn of speech. No file is written, and the microphone does not record it."""
    with connect() as service:
        show(service.devices.play(record), as_json, lambda played: [record_line(played)])


@app.command()
def usage(as_json: Json = False) -> None:
    """Say how much of the disk the audio, the pictures and the text take."""
    from lifelog.vault.records.browse import Usage

    used = read(lambda service: service.storage.usage(), Usage(0, 0, 0))
    lines = [f"{part.capitalize():9}{count / 1e6:10,.1f} MB" for part, count in vars(used).items()]
    show(used, as_json, lambda _: lines)
