"""lock, unlock and keys."""

import os
import sys

import typer

from lifelog.cli.output import notice, show
from lifelog.cli.shared import Json, ask_secret, connect, is_interactive, new_passphrase
from lifelog.errors import LifelogError
from lifelog.home import Home

app = typer.Typer()
keys = typer.Typer(name="keys", no_args_is_help=True, help="Change how the vault is locked.")
app.add_typer(keys)
NO_APP = "The app is not running. Each command opens the vault for itself, and closes it again."
OLD_COPIES = "Backups that you made yourself open with the secrets of their time."


@app.command()
def lock(as_json: Json = False) -> None:
    """Make the running app stop recording and close the vault."""
    from lifelog.service.ipc.client import tell_host
    from lifelog.service.ipc.server import LOCK

    if not tell_host(Home.from_environment(), LOCK, {}):
        raise LifelogError(NO_APP)
    show({"locked": True}, as_json, lambda _: ["Locked."])


@app.command()
def unlock(as_json: Json = False) -> None:
    """Open the vault of the running app again."""
    from lifelog.service.ipc.client import tell_host
    from lifelog.service.ipc.server import UNLOCK
    from lifelog.vault.storage.rotation import read_keys

    home = Home.from_environment()
    secret = os.environ.get("LIFELOG_PASSPHRASE")
    if not secret and is_interactive() and "keyring" not in read_keys(home).slots:
        secret = ask_secret("Passphrase or recovery key: ")
    if not tell_host(home, UNLOCK, {"secret": secret}):
        raise LifelogError(NO_APP)
    show({"locked": False}, as_json, lambda _: ["Unlocked."])


@keys.command("passphrase")
def set_passphrase(as_json: Json = False) -> None:
    """Lock the vault by a new passphrase, typed or on standard input."""
    with connect() as service:
        service.status.read()  # The present secret is asked for first.
        locks = service.storage.set_passphrase(
            new_passphrase() if is_interactive() else ask_secret("")
        )
    show({"locks": locks}, as_json, lambda _: [f"The passphrase is set. {OLD_COPIES}"])


@keys.command("keyring")
def use_keyring(as_json: Json = False) -> None:
    """Lock the vault by the system keyring, in place of a passphrase."""
    with connect() as service:
        locks = service.storage.use_keyring()
    show({"locks": locks}, as_json, lambda _: [f"The keyring now opens the vault. {OLD_COPIES}"])


@keys.command("recovery")
def new_recovery_key(as_json: Json = False) -> None:
    """Replace the recovery key."""
    from lifelog.vault.storage.keys import random_recovery_key

    key = random_recovery_key()
    lines = ["Keep this recovery key away from this machine.", f"    {key}"]
    with connect() as service:
        service.status.read()  # The present secret is asked for first.
        show({"recovery_key": key}, as_json, lambda _: lines)
        sys.stdout.flush()  # A key that could not be shown must not come into force.
        notice("Keep the former key as well, until this one is in force.")
        service.storage.set_recovery_key(key)
    notice(f"The new recovery key is in force. {OLD_COPIES}")
