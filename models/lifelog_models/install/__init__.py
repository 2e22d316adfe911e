"""Installs models. Apart from the owner's own server, nothing else uses the network."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from lifelog_models.catalogue import Model
from lifelog_models.errors import ModelError
from lifelog_models.install.download import NotServed, Progress, fetch
from lifelog_models.install.workshop import Workshop
from lifelog_models.inventory import Inventory, Origin, write_manifest
from lifelog_models.types import Role


def install(
    inventory: Inventory, progress: Progress, roles: Iterable[Role] = Role
) -> dict[Role, str]:
    """Install what is missing, and return the reason for each role that stays without."""
    inventory.folder.mkdir(parents=True, exist_ok=True)
    failures = {}
    with FileLock(inventory.folder / ".lock"), Workshop(inventory.folder, progress) as workshop:
        for role in roles:
            try:
                install_role(inventory, role, workshop, progress)
            except (ModelError, OSError) as error:
                failures[role] = str(error)
    return failures


def install_role(inventory: Inventory, role: Role, workshop: Workshop, progress: Progress) -> None:
    refusal = None
    for model in inventory.choices(role):
        origin = inventory.origin(model)
        if origin in (Origin.HUB, Origin.BUILT):
            return None
        try:
            return _install_model(inventory, model, workshop, progress)
        except NotServed as error:
            if origin is Origin.TEST_COPY:
                return None
            refusal = error
    if refusal:
        raise refusal
    inventory.locate(role)
    return None


def _install_model(
    inventory: Inventory, model: Model, workshop: Workshop, progress: Progress
) -> None:
    def download(folder: Path) -> None:
        for source in model.ready:
            fetch(source, folder, progress)

    if model.ready:
        try:
            return place(inventory.folder / model.name, Origin.HUB, download)
        except NotServed:
            if not model.build:
                raise
    return place(
        inventory.folder / model.name, Origin.BUILT, lambda folder: workshop.build(model, folder)
    )


def place(folder: Path, origin: Origin, fill: Callable[[Path], None]) -> None:
    """Fill a folder beside the final one, so that a model is there whole or not at all."""
    # It outlives a failure, which is what lets a download resume.
    staging = folder.with_name(f".{folder.name}.{origin.name.lower()}")
    staging.mkdir(parents=True, exist_ok=True)
    try:
        fill(staging)
    except NotServed:
        shutil.rmtree(staging)
        raise
    write_manifest(staging, origin)
    shutil.rmtree(folder, ignore_errors=True)
    staging.rename(folder)
