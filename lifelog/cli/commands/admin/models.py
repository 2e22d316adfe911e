"""models, and models install."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import typer

from lifelog.cli.output import notice, show
from lifelog.cli.shared import Json, connect
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog_models.errors import Unavailable

if TYPE_CHECKING:
    from lifelog_models.inventory import Inventory
    from lifelog_models.types import Role

app = typer.Typer(name="models")


@dataclass(frozen=True)
class Entry:
    role: str
    model: str | None = None
    origin: str | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Listing:
    pack: str
    folder: str
    roles: list[Entry]
    trusted: dict[str, bool]  # The jobs that the exam or the owner has decided so far.
    offer: str | None = None  # A better pack that this machine could run.


def _listing(
    home: Home, failures: "dict[Role, str]", inventory: "Inventory | None" = None
) -> Listing:
    from lifelog.service.diagnostics.exam import known_scores
    from lifelog.settings.schema import load_settings
    from lifelog_models.types import Role

    settings = load_settings(home)
    inventory = inventory or settings.inventory(home)
    entries = []
    for role in Role:
        try:
            if settings.server and role not in settings.own_roles():
                model = settings.server.endpoint().id
                origin = settings.server.url
            else:
                found = inventory.locate(role)
                model, origin = found.id, found.origin
        except Unavailable as error:
            entries.append(Entry(role, problem=failures.get(role, str(error))))
            continue
        entries.append(Entry(role, model, origin))
    scores = known_scores(home.models, {Role(e.role): e.model for e in entries}.get)
    trusted = {job: score.passed for job, score in scores.items()} | settings.trust
    better = settings.inventory(home, installing=True)
    offer = None
    size = better.megabytes(settings.own_roles(), missing=True)
    if inventory.pack == "tiny" != better.pack and size:
        offer = (
            f"This machine can run the {better.pack} pack, which notes facts and answers in its "
            f"own words. `lifelog models install` adds it: {size / 1000:.1f} GB."
        )
    decided = {str(job): passed for job, passed in trusted.items()}
    return Listing(inventory.pack, str(inventory.folder), entries, decided, offer)


def _lines(listing: Listing) -> Iterator[str]:
    yield f"Pack {listing.pack}, in {listing.folder}"
    for entry in listing.roles:
        state = f"off. {entry.problem}" if entry.problem else f"{entry.model} ({entry.origin})"
        yield f"  {entry.role:9} {state}"
    if listing.trusted:
        verdicts = (f"{job} {'yes' if passed else 'no'}" for job, passed in listing.trusted.items())
        yield f"The models are trusted to: {', '.join(verdicts)}"
    if listing.pack == "tiny" and not listing.trusted.get("word"):
        yield "That is as it should be: the tiny pack captions pictures, and its answers quote."
    if listing.offer:
        yield listing.offer


@app.callback(invoke_without_command=True)
def models(context: typer.Context, as_json: Json = False) -> None:
    """Show the model in each role."""
    context.obj = as_json
    if not context.invoked_subcommand:
        show(_listing(Home.from_environment(), {}), as_json, _lines)


@app.command("install")
def install_models(context: typer.Context, as_json: Json = False) -> None:
    """Download the pack. This is the only command that uses the internet."""
    from lifelog.settings.schema import load_settings

    home = Home.from_environment()
    settings = load_settings(home)
    inventory = settings.inventory(home, installing=True)
    failures = _install(inventory, settings.own_roles())
    listing = _listing(home, failures, inventory)
    show(listing, as_json or context.obj, _lines)
    if off := [entry for entry in listing.roles if entry.problem]:
        raise LifelogError(
            f"Switched off: {', '.join(entry.role for entry in off)}. {off[0].problem} "
            "Run this again, or name a file of your own in the settings."
        )


@app.command()
def exam(context: typer.Context, as_json: Json = False) -> None:
    """Have the models sit the whole exam again. It takes some minutes."""
    with connect(create=True) as service:
        scores = service.models.repeat_exam(notice)
    lines = [f"{job}: {score.right} of {score.asked}" for job, score in scores.items()]
    marks = {
        job: {"right": s.right, "asked": s.asked, "passed": s.passed} for job, s in scores.items()
    }
    show(marks, as_json or context.obj, lambda _: lines)


def _install(inventory: "Inventory", roles: "list[Role]") -> "dict[Role, str]":
    from rich import progress as bars
    from rich.console import Console

    from lifelog_models.install import install

    columns = (bars.BarColumn(), bars.DownloadColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("")
        current = ""

        def progress(step: str, done: int, total: int) -> None:
            nonlocal task, current
            if step != current:
                notice(step)
                display.remove_task(task)
                task = display.add_task(step, total=total or None)
                current = step
            display.update(task, completed=done)

        return install(inventory, progress, roles)
