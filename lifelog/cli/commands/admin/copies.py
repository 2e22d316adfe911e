"""export, backup, restore and repair."""

import os
import signal
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.commands.record import STOP_SIGNALS
from lifelog.cli.output import notice, show
from lifelog.cli.shared import Json, ask_secret, confirm, connect, is_interactive, terminal_access
from lifelog.home import Home
from lifelog.text.format import counted

if TYPE_CHECKING:
    from lifelog.service.restore import Restored
    from lifelog.vault.repair.repair import Repaired

app = typer.Typer()
RecoveryKey = Annotated[
    bool, typer.Option("--recovery-key", help="Ask for the backup's, or for its passphrase.")
]


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    person: Annotated[str | None, typer.Option(metavar="ID", help="Only what is of them.")] = None,
    as_json: Json = False,
) -> None:
    """Write everything out in open formats, not encrypted."""
    # As Ctrl-C does, so that the export deletes what it has written.
    usual = {number: signal.signal(number, signal.default_int_handler) for number in STOP_SIGNALS}
    try:
        with connect() as service:
            done = service.storage.export(folder.absolute(), person, notice)
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if done.lost:
        notice(f"Audio or pictures that are missing or damaged: {done.lost}.")
    if done.unreadable:
        notice(f"Damaged, and left out: {counted(done.unreadable)}. Run `lifelog repair`.")
    line = f"Records: {done.records}. Audio and pictures: {done.media}. None of it is encrypted."
    show(done, as_json, lambda _: [line])


@app.command()
def backup(file: Path, as_json: Json = False) -> None:
    """Write the vault to one encrypted file. Recording goes on."""
    with connect() as service:
        done = service.storage.backup(file.absolute(), notice)
    if done.unreadable:
        notice(f"Damaged, and left out: {counted(done.unreadable)}. Run `lifelog repair`.")
    if done.earlier:
        notice(f"The earlier backup may have that, and is kept as {done.earlier}.")
    secrets = "the recovery key"
    if "passphrase" in done.opens_with:
        secrets = "the passphrase or the recovery key"
    line = (
        f"Backed up and verified. It opens with {secrets}, and keeps what you forget from now on."
    )
    show(done, as_json, lambda _: [line])


@app.command()
def restore(
    file: Path,
    recovery_key: RecoveryKey = False,
    replace: Annotated[bool, typer.Option("--replace", help="Move a present vault aside.")] = False,
    start_over: Annotated[
        bool, typer.Option("--start-over", help="Keep neither its exclusions nor its keys.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make a backup this machine's vault."""
    from lifelog.service.restore import PresentLocked, restore_vault
    from lifelog.vault.vault import vault_exists

    home = Home.from_environment()
    passphrase = os.environ.get("LIFELOG_PASSPHRASE") or None
    if vault_exists(home) and not replace and is_interactive():
        replace = confirm(f"{home.folder} holds a vault. Move it aside?")
    secret = passphrase
    if recovery_key:
        secret = ask_secret("Recovery key: ") or passphrase
    elif not secret and is_interactive():
        secret = ask_secret("The backup's passphrase, or its recovery key: ")
    new = passphrase if secret != passphrase else None
    attempt = partial(restore_vault, home, file, secret, new, replace, start_over=start_over)
    try:
        done = attempt()
    except PresentLocked:
        if not is_interactive():
            raise
        done = attempt(ask_secret("The present vault's passphrase, or its recovery key: "))
    show(done, as_json, _restored_lines)


def _restored_lines(done: "Restored") -> Iterator[str]:
    whose = "as before the restore" if done.kept_keys else "as the backup did"
    yield f"Restored. Records: {done.records}. It opens with: {', '.join(done.locks)}, {whose}."
    if done.locks == ("recovery",):
        yield "`lifelog keys passphrase` adds a passphrase."
    counts = {
        "Records that are back": done.brought_back,
        "Forgotten turns, pictures and messages that are back": done.forgotten,
        "Records that the backup does not have": done.left_behind,
        "People who stay excluded": done.excluded,
    }
    yield from (f"{what}: {count}." for what, count in counts.items() if count)
    if done.backups_off:
        yield (
            f"Scheduled backups are off, since they would replace the one in {done.backups_off}. "
            "To turn them on, run: lifelog settings set backup.folder FOLDER"
        )
    if done.former:
        if done.excluded is None:
            yield "No exclusion has carried over. `lifelog people` shows who is excluded now."
        yield f"The vault that was here is in {done.former}, until you next forget or change keys."


@app.command()
def repair(
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="A backup, for what is lost.")
    ] = None,
    recovery_key: RecoveryKey = False,
    as_json: Json = False,
) -> None:
    """Save all that can be read of a damaged vault, and say what is lost."""
    from lifelog.service.repair import repair_vault
    from lifelog.vault.repair.donor import Backup

    given = None
    if source:
        secret = ask_secret("The backup's passphrase or recovery key: ") if recovery_key else None
        given = Backup(source.absolute(), secret)
    done = repair_vault(Home.from_environment(), terminal_access(create=False), given, notice)
    show(done, as_json, _repaired_lines)


def _repaired_lines(done: "Repaired") -> Iterator[str]:
    yield f"Repaired. Records: {done.records}."
    if done.mended:
        yield f"Blocks and files that were corrected: {done.mended}."
    if done.from_backup:
        yield f"Taken from a backup: {counted(done.from_backup)}."
    yield from done.problems
    if done.lost:
        yield f"Lost: {counted(done.lost)}. `lifelog repair --from FILE` looks in a backup."
    if done.latest_lost:
        yield "The latest changes may be lost."
    if not done.lost and not done.latest_lost:
        yield "Nothing is lost."
    if done.former:
        yield f"The damaged database is in {done.former}, until you next forget or change keys."
