"""demo: the whole pipeline on a sample conversation, in a vault that is thrown away."""

import secrets
import shutil
import tempfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from lifelog.cli.commands.ask import dialogue_lines
from lifelog.cli.commands.browse import day_lines
from lifelog.cli.output import notice, record_line, show
from lifelog.cli.shared import Json
from lifelog.dates.times import now
from lifelog.domain.record import Filter
from lifelog.errors import LifelogError
from lifelog.home import Home

app = typer.Typer()

SAMPLE = Path(__file__).parents[2] / "sample/sample.webm"  # packaging/make_sample.py makes it.
QUESTIONS = ("When is the plumber coming?", "Where is the key?")


@app.command()
def demo(
    day: Annotated[
        bool, typer.Option("--day", help="Use the app's sample day, which needs no model.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Memorize a sample conversation in a throw-away vault, and answer two questions about it."""
    from lifelog.service.ipc.host import Access
    from lifelog.service.ipc.session import Session
    from lifelog.settings.schema import load_settings
    from lifelog_models.errors import Unavailable
    from lifelog_models.types import Role

    real = Home.from_environment()
    if day:
        return _sample_day(real, as_json)
    try:
        load_settings(real).inventory(real).locate(Role.SPEECH)
    except Unavailable as error:
        raise LifelogError(f"The demo cannot hear. {error}") from None
    with tempfile.TemporaryDirectory(prefix="lifelog-demo-") as folder:
        home = replace(real, folder=Path(folder))
        if real.settings.exists():
            shutil.copy(real.settings, home.settings)
        with Session(home, Access(secrets.token_hex(), announce=lambda _: None)) as service:
            (outcome,) = service.intake.import_files(
                [SAMPLE], now() - timedelta(hours=1), progress=notice
            )
            if outcome.failed:
                raise LifelogError(f"The sample was not memorized: {outcome.skipped}.")
            records = service.records.find(Filter())
            answers = [service.chat.ask(question, None, notice) for question in QUESTIONS]
            for problem in service.status.read().problems:
                notice(str(problem))
    lines = ["Remembered:", *map(record_line, records), "", *dialogue_lines(QUESTIONS, answers)]
    return show(
        {"records": records, "questions": QUESTIONS, "answers": answers}, as_json, lambda _: lines
    )


def _sample_day(real: Home, as_json: bool) -> None:
    from lifelog import sample
    from lifelog.settings.schema import load_settings

    with sample.sample_day(real, load_settings(real)) as service:
        service.upkeep.run(False)
        records = service.records.find(Filter())
        day = service.timeline.day(now().date() - timedelta(1))
        answers = [service.chat.ask(question, None, notice) for question in sample.QUESTIONS]
    lines = [*day_lines(day), "", *dialogue_lines(sample.QUESTIONS, answers)]
    shown = {"records": records, "questions": sample.QUESTIONS, "answers": answers}
    show(shown, as_json, lambda _: lines)
