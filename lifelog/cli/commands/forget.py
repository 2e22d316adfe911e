"""forget, and what `people exclude` and chat share with it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.output import notice, record_line, show
from lifelog.cli.shared import Json, Since, Until, Yes, confirm, connect, is_interactive, period_of
from lifelog.dates.times import spoken_period
from lifelog.errors import LifelogError

if TYPE_CHECKING:
    from lifelog.service.ipc.remote import Client
    from lifelog.vault.forget.plan import Preview, Receipt
    from lifelog.vault.forget.select import Selection

app = typer.Typer()
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")]
Doubtful = Annotated[
    bool, typer.Option("--doubtful", help="Also take what the preview shows as doubtful.")
]
LISTED = 20
AFTERWARDS = "A backup or an export that you made yourself still has it."


def _counts(receipt: "Receipt") -> str:
    kinds = ", ".join(f"{count} {kind}" for kind, count in receipt.kinds.items())
    parts = []
    if receipt.since or receipt.until:
        parts.append(spoken_period(receipt.since, receipt.until))
    parts.append(f"Records: {receipt.records} ({kinds})." if kinds else "Records: 0.")
    parts.append(f"Audio and pictures: {receipt.media}.")
    others = {
        "Sightings cut short": receipt.shortened,
        "Clips not yet memorized": receipt.clips,
        "Facts that stay on their other evidence": receipt.rebuilt,
        "Feedback": receipt.feedback,
        "Edits and names taken back": receipt.edits,
        "Clips, imports and unread pictures that lose it once they are read": receipt.unchecked,
        "Replaced vaults, with all that only they hold": receipt.replaced,
        "Doubtful records that stay": receipt.doubtful,
    }
    parts += [f"{what}: {count}." for what, count in others.items() if count]
    if receipt.ends_exclusion:
        parts.append("This ends their exclusion: they are recorded again.")
    return " ".join(parts)


def _preview_lines(preview: "Preview") -> Iterator[str]:
    yield from map(record_line, preview.shown[:LISTED])
    if preview.receipt.records > LISTED:
        yield f"… and {preview.receipt.records - LISTED} more."
    yield f"This would go. {_counts(preview.receipt)}"
    if preview.shown_doubtful:
        yield "These may be meant too. They stay, unless you add --doubtful:"
        yield from map(record_line, preview.shown_doubtful[:LISTED])


def _agrees(preview: "Preview") -> bool:
    if not is_interactive():
        raise LifelogError("Forgetting cannot be undone. Look with --dry-run, then add --yes.")
    for line in _preview_lines(preview):
        notice(line)
    return confirm("Forget it for good?")


def erase(
    service: "Client",
    selection: "Selection",
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    if dry_run:
        preview = service.forgetting.preview(selection, notice)
        plain = vars(preview.receipt) | {
            "shown": preview.shown,
            "shown_doubtful": preview.shown_doubtful,
        }
        return show(plain, as_json, lambda _: _preview_lines(preview))
    if not yes and not _agrees(service.forgetting.preview(selection, notice)):
        raise LifelogError("Nothing was forgotten.")
    receipt = service.forgetting.forget(selection, notice)
    for problem in service.forgetting.finish_erasure(notice):
        notice(str(problem))
    line = f"Forgotten. {_counts(receipt)} {AFTERWARDS}"
    if selection.matching and not receipt.changes_anything:
        line = "Nothing has those words. To forget what someone said, use --person."
    if receipt.doubtful and selection.matching:
        line += " To see the records with similar words, which stay, use --dry-run."
    return show(receipt, as_json, lambda _: [line])


def forget_after_asking(service: "Client", selection: "Selection") -> None:
    if _agrees(service.forgetting.preview(selection, notice)):
        notice(f"Forgotten. {_counts(service.forgetting.forget(selection, notice))}")
        service.forgetting.finish_erasure(notice)


@app.command()
def forget(
    ids: Annotated[list[str] | None, typer.Option("--id", metavar="ID", help="A record.")] = None,
    person: Annotated[str | None, typer.Option(metavar="ID", help="An id or a name.")] = None,
    since: Since = None,
    until: Until = None,
    matching: Annotated[str | None, typer.Option(metavar="TEXT", help="These words.")] = None,
    everything: Annotated[bool, typer.Option("--everything")] = False,
    doubtful: Doubtful = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase records for good, with all that was derived from them."""
    from lifelog.vault.forget.select import Selection

    selection = Selection(
        tuple(ids or ()), person, *period_of(since, until), matching, everything, doubtful=doubtful
    )
    try:
        selection.check()
    except LifelogError as error:
        raise typer.BadParameter(str(error)) from None
    with connect() as service:
        erase(service, selection, dry_run, yes, as_json)
