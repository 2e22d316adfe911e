"""feedback, rate and policy."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.output import show
from lifelog.cli.shared import Json, connect, read

if TYPE_CHECKING:
    from lifelog.service.ipc.remote import Client
    from lifelog.service.parts.learning import Policy

app = typer.Typer()
policies = typer.Typer(name="policy")
app.add_typer(policies)
Ids = Annotated[list[str] | None, typer.Option(metavar="ID", help="Can be given again.")]


class Rating(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"


def _noted(count: int, as_json: bool) -> None:
    show({"marked": count}, as_json, lambda _: [f"Records marked: {count}."])


def _lines(policy: "Policy") -> Iterator[str]:
    state = "on" if policy.learning else "off"
    yield f"Version {policy.version}. Learning is {state}. Signals: {policy.signals}."
    yield from policy.rules
    for one in policy.versions:
        figures = ", ".join(f"{name.replace('_', ' ')} {x:g}" for name, x in one.figures.items())
        yield f"  {one.version}  {one.at:%Y-%m-%d}  {one.kind}, {one.status}: {one.reason}"
        if figures:
            yield f"     {figures}"


def _change(context: typer.Context, as_json: bool, change: Callable[["Client"], "Policy"]) -> None:
    with connect() as service:
        show(change(service), as_json or context.obj, _lines)


@app.command()
def feedback(query: str, good: Ids = None, bad: Ids = None, as_json: Json = False) -> None:
    """Say which records a search should have put first, and which not."""
    if not good and not bad:
        raise typer.BadParameter("Give --good or --bad.")
    with connect() as service:
        _noted(service.learning.feedback(query, good or [], bad or []), as_json)


@app.command()
def rate(
    answer: Annotated[str, typer.Argument(metavar="ID", help="An answer's id.")],
    rating: Annotated[Rating, typer.Argument(case_sensitive=False)],
    as_json: Json = False,
) -> None:
    """Mark an answer right or wrong."""
    with connect() as service:
        _noted(service.learning.rate(answer, rating is Rating.RIGHT), as_json)


@policies.callback(invoke_without_command=True)
def policy(context: typer.Context, as_json: Json = False) -> None:
    """Show what has been learned from your feedback."""
    context.obj = as_json
    if not context.invoked_subcommand:
        from lifelog.service.parts.learning import Policy

        show(read(lambda service: service.learning.policy(), Policy()), as_json, _lines)


@policies.command()
def rollback(context: typer.Context, as_json: Json = False) -> None:
    """Take back the latest version, and pass over the feedback that led to it."""
    _change(context, as_json, lambda service: service.learning.roll_back())


@policies.command()
def reset(context: typer.Context, as_json: Json = False) -> None:
    """Delete all feedback, and all that was learned."""
    _change(context, as_json, lambda service: service.learning.reset())


@policies.command()
def off(context: typer.Context, as_json: Json = False) -> None:
    """Learn nothing more. What was learned stays in use."""
    _change(context, as_json, lambda service: service.learning.switch(False))


@policies.command()
def on(context: typer.Context, as_json: Json = False) -> None:
    """Learn again."""
    _change(context, as_json, lambda service: service.learning.switch(True))
