"""settings, and camera."""

import json
import tomllib
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lifelog.cli.commands.record import status_lines
from lifelog.cli.output import notice, show
from lifelog.cli.shared import Json, Switch, connect
from lifelog.errors import LifelogError
from lifelog.home import Home

if TYPE_CHECKING:
    from lifelog.settings.schema import Settings

app = typer.Typer()
settings = typer.Typer(name="settings")
app.add_typer(settings)
Name = Annotated[str, typer.Argument(metavar="NAME", help="Such as retention.audio_days.")]


@app.command()
def camera(
    state: Annotated[Switch, typer.Argument(case_sensitive=False)], as_json: Json = False
) -> None:
    """Release the camera, as for a call, or take it again. Sound goes on being recorded."""
    with connect(create=True) as service:
        show(service.devices.switch_camera(state is Switch.ON), as_json, status_lines)


def _show(chosen: "Settings", as_json: bool) -> None:
    from lifelog.settings.file import values_of

    def lines(values: dict[str, Any]) -> list[str]:
        given = ((name, value) for name, value in values.items() if value is not None)
        return [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in given]

    show(values_of(chosen), as_json, lines)


def _change(name: str, value: object, as_json: bool) -> None:
    from lifelog.service.ipc.client import NoHost, call_host
    from lifelog.settings.file import change_settings

    changed = change_settings(home := Home.from_environment(), {name: value})
    if value and name.strip().lower().replace("-", "_") == "notes_folder":
        notice("The notes are plain text. Whatever reads or syncs that folder can read them.")
    try:
        if not call_host(home, "config.reload", {})["return"]:
            notice("This takes effect when Lifelog next starts.")
    except NoHost:
        pass
    except LifelogError as error:
        notice(f"It is saved, but the running Lifelog has not taken it. {error}")
    _show(changed, as_json)


@settings.callback(invoke_without_command=True)
def list_settings(context: typer.Context, as_json: Json = False) -> None:
    """Show the settings, or change one. A running app follows at once."""
    from lifelog.settings.schema import load_settings

    context.obj = as_json
    if not context.invoked_subcommand:
        _show(load_settings(Home.from_environment()), as_json)


@settings.command("set")
def set_setting(context: typer.Context, name: Name, value: str, as_json: Json = False) -> None:
    """Give a setting a value, as TOML or as plain words."""
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        parsed = value
    _change(name, parsed, as_json or context.obj)


@settings.command()
def unset(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Put a setting back to its default."""
    _change(name, None, as_json or context.obj)
