"""The state of an installation, in a form that can be shown to strangers."""

import getpass
import os
import platform
import re
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

import psutil

from lifelog.capture.devices.feeds import Devices, list_devices
from lifelog.errors import LifelogError, NoVault, explain
from lifelog.home import Home
from lifelog.llm.jobs import Job
from lifelog.service.diagnostics.exam import Examiner
from lifelog.service.diagnostics.model_check import Checkup, Trial, check_models
from lifelog.service.ipc.host import Access
from lifelog.service.ipc.session import Session
from lifelog.service.progress import Progress
from lifelog.settings.schema import Settings, load_settings
from lifelog.vault.storage.keys import keyring_works
from lifelog_models.errors import ModelError
from lifelog_models.hardware import Card, find_card
from lifelog_models.models import Models

PACKAGES = (
    "lifelog",
    "llama-cpp-python",
    "ctranslate2",
    "onnxruntime",
    "onnxruntime-gpu",
    "duckdb",
)
CLASH = (
    "onnxruntime and onnxruntime-gpu overwrite each other. Uninstall the first, and then "
    "reinstall the second with --force-reinstall --no-deps."
)


@dataclass(frozen=True)
class Keyring:
    backend: str
    works: bool


@dataclass(frozen=True)
class Report:
    system: str
    versions: dict[str, str]
    gpu: Card | None
    devices: Devices
    keyring: Keyring
    pack: str
    models: list[Trial]
    exam: dict[Job, bool]
    trust: dict[Job, bool]  # The owner's settings, which overrule the exam.
    problems: list[str]
    vault_sound: bool | None  # None where there is no vault.
    faults: list[str]


def diagnose(home: Home, access: Access, sample: Path, progress: Progress) -> Report:
    def public(text: str) -> str:
        return anonymous(text, home, _account())

    try:
        settings = load_settings(home)
    except LifelogError as error:
        raise LifelogError(public(str(error))) from None
    card, versions = find_card(), _versions()  # Before the models take the card's memory.
    faults, problems, checkup = _through_host(home, access, sample, progress)
    if {"onnxruntime", "onnxruntime-gpu"} <= versions.keys():
        problems.append(CLASH)
    checkup = checkup or _without_vault(home, settings, sample, progress)
    try:
        devices = list_devices()
    except (LifelogError, OSError) as error:
        devices = Devices([], [], [])
        problems.append(explain(error))
    return Report(
        system=_system(),
        versions=versions,
        gpu=card,
        devices=Devices(*(list(map(public, names)) for names in vars(devices).values())),
        keyring=_keyring(),
        pack=settings.inventory(home).pack,
        models=[
            replace(t, model=t.model and public(t.model), problem=t.problem and public(t.problem))
            for t in checkup.trials
        ],
        exam=checkup.exam,
        trust=settings.trust,
        problems=[public(problem) for problem in (*problems, *checkup.problems)],
        vault_sound=None if faults is None else not faults,
        faults=[public(fault) for fault in faults or ()],
    )


def anonymous(text: str, home: Home, account: str) -> str:
    """Replace this machine's folders, and the account's name, in a text."""
    folders = {home.folder: "$LIFELOG_HOME", home.models: "$LIFELOG_MODELS", Path.home(): "~"}
    for folder in sorted(folders, key=lambda path: -len(str(path))):
        text = re.sub(rf"{re.escape(str(folder))}(?![\w-])", folders[folder], text)
    name = rf"(?<![^\W_]){re.escape(account)}(?![^\W_])"
    return re.sub(name, "USER", text, flags=re.IGNORECASE) if account else text


def _through_host(
    home: Home, access: Access, sample: Path, progress: Progress
) -> tuple[list[str] | None, list[str], Checkup | None]:
    """Return the vault's faults, the damage that was dealt with, and the models' results.

    A vault that does not open is a fault, and no reason to leave the rest of the report out.
    """
    faults: list[str] = []
    try:
        with Session(home, access) as service:
            faults = list(map(str, service.storage.verify(progress)))
            incidents = list(map(str, service.storage.incidents()))
            return faults, incidents, service.models.check(sample, progress)
    except NoVault:
        return None, [], None
    except (LifelogError, ModelError, OSError) as error:
        return [*faults, explain(error)], [], None


def _without_vault(home: Home, settings: Settings, sample: Path, progress: Progress) -> Checkup:
    endpoint = settings.server.endpoint() if settings.server else None
    with closing(Models(settings.inventory(home), settings.gpu, endpoint)) as models:
        return check_models(models, Examiner(models, home.models, {}), sample, progress)


def _account() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # As in a container, for a user without a name.
        return ""


def _system() -> str:
    memory_gib = psutil.virtual_memory().total / 2**30
    return f"{platform.platform()}, {os.cpu_count()} cores, {memory_gib:.0f} GiB"


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _keyring() -> Keyring:
    import keyring

    try:
        backend = type(keyring.get_keyring()).__module__.removeprefix("keyring.backends.")
    except Exception:  # Each backend fails in its own way.
        return Keyring("none", works=False)
    return Keyring(backend, keyring_works())
