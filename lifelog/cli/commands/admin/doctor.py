"""doctor."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from lifelog.cli.commands.demo import SAMPLE
from lifelog.cli.output import notice, show
from lifelog.cli.shared import Json, terminal_access
from lifelog.home import Home

if TYPE_CHECKING:
    from lifelog.service.diagnostics.doctor import Report
    from lifelog.service.diagnostics.model_check import Trial

app = typer.Typer()


@app.command()
def doctor(as_json: Json = False) -> None:
    """Try the devices, the keyring, each model and the whole vault, for a bug report."""
    from lifelog.service.diagnostics.doctor import diagnose

    report = diagnose(Home.from_environment(), terminal_access(create=False), SAMPLE, notice)
    show(report, as_json, _lines)
    raise typer.Exit(int(bool(report.faults)))


def _lines(report: "Report") -> Iterator[str]:
    card = report.gpu
    gpu = "none was found"
    if card:
        driver = f", driver {card.driver}" if card.driver else ""
        gpu = f"{card.name}, {card.free_mib} of {card.total_mib} MiB free{driver}"
    yield f"System: {report.system}"
    yield f"Versions: {', '.join(f'{name} {number}' for name, number in report.versions.items())}"
    yield f"GPU: {gpu}"
    for kind, names in vars(report.devices).items():
        yield f"{kind.replace('_', ' ').capitalize()}: {'; '.join(names) or 'none was found'}"
    keeps = "keeps secrets" if report.keyring.works else "keeps no secret, so use a passphrase"
    yield f"Keyring: {report.keyring.backend}, which {keeps}"
    yield f"Models of the pack {report.pack}:"
    yield from (f"  {trial.role:9} {_outcome(trial)}" for trial in report.models)
    papers = (f"{job} {'passed' if passed else 'failed'}" for job, passed in report.exam.items())
    yield f"Exam: {', '.join(papers) or 'not sat'}"
    if report.trust:
        ruled = (f"{job} {'yes' if trusted else 'no'}" for job, trusted in report.trust.items())
        yield f"Trusted by the settings: {', '.join(ruled)}"
    yield from report.problems
    yield from report.faults or [
        "The vault is sound." if report.vault_sound else "There is no vault yet."
    ]


def _outcome(trial: "Trial") -> str:
    if not trial.model:
        return "off"
    if trial.problem:
        return f"{trial.model}. {trial.problem}"
    detail = f" ({trial.detail})" if trial.detail else ""
    return f"{trial.model} on {trial.provider}{detail}: {trial.speed:g} {trial.unit}"
