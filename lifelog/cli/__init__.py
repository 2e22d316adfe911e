"""The `lifelog` command. Its modules import the library late, so that `--help` stays quick."""

import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

import lifelog
from lifelog.autostart import CARRIED
from lifelog.cli.commands import (
    agenda,
    ask,
    browse,
    demo,
    facts,
    feedback,
    forget,
    people,
    record,
    records,
    things,
)
from lifelog.cli.commands.admin import copies, doctor, integrations, models, settings, vault
from lifelog.cli.output import notice
from lifelog.errors import LifelogError, explain
from lifelog_models.core_dumps import forbid_core_dumps
from lifelog_models.errors import ModelError


def build(open_app: Callable[[], int]) -> typer.Typer:
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback(invoke_without_command=True)
    def start(
        context: typer.Context,
        version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
        # For login entries, since Windows gives them no way to set a variable.
        env: Annotated[list[str] | None, typer.Option(hidden=True)] = None,
    ) -> None:
        """A private, local memory of what you see and hear. With no command, opens the tray app."""
        for name, _, value in (assignment.partition("=") for assignment in env or ()):
            if name not in CARRIED:
                raise typer.BadParameter(f"It sets only {', '.join(CARRIED)}.", param_hint="--env")
            os.environ[name] = value
        if version:
            print(lifelog.__version__)
            raise typer.Exit
        if not context.invoked_subcommand:
            raise typer.Exit(open_app())

    for group in (
        record,
        agenda,
        records,
        browse,
        ask,
        facts,
        people,
        things,
        forget,
        copies,
        vault,
        feedback,
        settings,
        models,
        doctor,
        integrations,
        demo,
    ):
        app.add_typer(group.app)
    return app


def main(open_app: Callable[[], int]) -> None:
    """`open_app` is passed in, since the library knows nothing of the window."""
    os.umask(0o077)
    forbid_core_dumps()
    # DuckDB tries to import pandas for every bound value, which is slow and swallows Ctrl-C.
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        build(open_app)(prog_name="lifelog")
    except Exception as error:
        if not isinstance(error, LifelogError | ModelError | OSError):
            from lifelog.home import Home
            from lifelog.logs import log_failure, start_log

            home = Home.from_environment()
            home.create()
            start_log(home)
            log_failure("running a command", error)
        notice(explain(error))
        sys.exit(1)
