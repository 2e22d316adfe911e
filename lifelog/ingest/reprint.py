"""Remakes face and voice prints from their kept media, after a change of model."""

from collections.abc import Callable, Iterator
from functools import partial

from lifelog.domain.ids import RecordId
from lifelog.ingest.recogniser import Context, Job
from lifelog.vault.records.backlog import Task
from lifelog_models.types import Role, Vectors


def reprints(
    context: Context, role: Role, print_of: Callable[[bytes], Vectors | None]
) -> Iterator[Job]:
    """Yield a job for each print of another model than the role's, which must be switched on."""
    vault = context.vault
    model = str(context.models.name(role))
    # An excluded person's prints cannot be remade, so their encoder must be found again.
    encoders = vault.state.encoders.get()
    if model not in encoders:
        vault.state.encoders.set(encoders | {model: context.models.choice(role)})

    def remake(old: str, record: RecordId) -> None:
        vector = print_of(vault.media.read(record))
        with vault.transaction():
            vault.prints.replace(old, str(context.models.name(role)), vector)
            vault.state.regrouped_at.clear()

    for old, record in vault.prints.outdated(role, model):
        yield Job(Task.PRINTS, record, partial(remake, old, record))
