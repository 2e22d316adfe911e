"""autostart and mcp."""

from typing import Annotated

import typer

from lifelog.cli.output import show
from lifelog.cli.shared import Json, Switch

app = typer.Typer()


@app.command("autostart")
def start_at_login(
    switch: Annotated[Switch | None, typer.Argument(case_sensitive=False)] = None,
    as_json: Json = False,
) -> None:
    """Show or set whether the app starts at login."""
    from lifelog import autostart

    if switch:
        autostart.switch(switch is Switch.ON)
    on = autostart.is_on()
    show({"on": on}, as_json, lambda _: [f"Start at login is {'on' if on else 'off'}."])


@app.command()
def mcp(as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False) -> None:
    """Let an assistant read the memory, over standard input and output."""
    from lifelog import mcp_server

    mcp_server.require_permission()
    mcp_server.build().run("stdio")
