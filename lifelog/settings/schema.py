"""The owner's settings.toml."""

import os
import re
import tomllib
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from lifelog.dates.times import Hours, parse_hours
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.llm.jobs import Job
from lifelog_models.budget import pack_to_install, pack_to_run
from lifelog_models.endpoint import Endpoint, served_roles
from lifelog_models.hardware import find_card, ram_mib
from lifelog_models.inventory import Inventory
from lifelog_models.types import WHISPER_LANGUAGES, Role

MODIFIERS = ("Ctrl", "Alt", "Shift", "Meta")
MODIFIER_NAMES = {"Control": "Ctrl", "Option": "Alt"} | dict.fromkeys(
    ("Cmd", "Command", "Super", "Win"), "Meta"
)


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _known_language(code: str) -> str:
    if code not in WHISPER_LANGUAGES.split():
        raise ValueError(
            "give Whisper's code, such as en or ja, or leave it out to have it detected"
        )
    return code


def _printable(name: str) -> str:
    if not name.strip() or not name.isprintable():
        raise ValueError("it is empty, or is a path with backslashes that needs 'single quotes'")
    return name.strip()


def _whole_path(name: str) -> str:
    if not (path := Path(name).expanduser()).is_absolute():
        raise ValueError("give the whole path")
    return str(path)


def _hours(value: Any) -> Hours:
    try:
        return value if isinstance(value, Hours) else parse_hours(str(value))
    except LifelogError as error:
        raise ValueError(str(error).rstrip(".")) from None


def _listed(value: Any) -> Any:
    """Split one text at its commas into a list."""
    return [item for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _one_or_several(value: Any) -> Any:
    """Wrap one text in a list. It is not split, since a path may have commas."""
    return [value] if isinstance(value, str) else value


def _no_shortcut(value: Any) -> Any:
    return "none" if value is False or value == "" else value


def _shortcut(text: str) -> str:
    """Return it as "Ctrl+Alt+K", however it is spelled."""
    if text.lower() in ("none", "off"):
        return "none"
    *held, key = (part.title() for part in re.split(r"[\s+-]+", text))
    held = [MODIFIER_NAMES.get(name, name) for name in held]
    usable = set(held) <= set(MODIFIERS) and set(held) - {"Shift"}
    if not usable or not re.fullmatch("[A-Z0-9]|Space", key):
        raise ValueError('give Ctrl, Alt or Meta with a letter, a digit or Space, or "none"')
    return "+".join([*(name for name in MODIFIERS if name in held), key])


def _no_switch(value: Any) -> Any:
    if isinstance(value, bool):  # `true` would be 1, and one day of retention loses the rest.
        raise ValueError("give a number")
    return value


def _no_number(value: Any) -> Any:
    if isinstance(value, int | float) or str(value).strip().isdigit():
        raise ValueError('give a time of day, such as "20:00"')
    return value


def _switched(value: Any) -> Any:
    return ("default" if value else "none") if isinstance(value, bool) else value


Count = Annotated[int, BeforeValidator(_no_switch)]
Amount = Annotated[float, BeforeValidator(_no_switch)]
Pack = Annotated[Literal["tiny", "cpu", "standard", "large"], BeforeValidator(_lower)]
Language = Annotated[str, AfterValidator(_known_language), BeforeValidator(_lower)]
Name = Annotated[str, AfterValidator(_printable)]
Device = Annotated[Name, BeforeValidator(_switched)]
WholePath = Annotated[Name, AfterValidator(_whole_path)]
WholePaths = Annotated[tuple[WholePath, ...], BeforeValidator(_one_or_several)]
Shortcut = Annotated[Name, AfterValidator(_shortcut), BeforeValidator(_no_shortcut)]
QuietHours = Annotated[
    tuple[Annotated[Hours, PlainValidator(_hours)], ...], BeforeValidator(_listed)
]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Server(_Table):
    """An OpenAI-compatible endpoint that stands in for the built-in language model."""

    url: Name
    model: Name
    key: Name | None = None
    allow_host: Name | None = None

    def endpoint(self) -> Endpoint:
        return Endpoint(self.url, self.model, self.key, self.allow_host)

    @model_validator(mode="after")
    def _allowed(self) -> Self:
        self.endpoint()
        return self


Days = Annotated[Count, Field(ge=0, le=36_500)]


class Retention(_Table):
    """0 means no limit."""

    audio_days: Days = 90
    frame_days: Days = 90
    text_days: Days = 0
    disk_gb: Amount = Field(default=0, ge=0, le=1e6)


class Backups(_Table):
    """Without a folder, none is scheduled."""

    folder: WholePath | None = None
    days: Count = Field(default=1, ge=1, le=365)


class Settings(_Table):
    camera: Device = "default"
    microphone: Device = "default"
    computer_audio: Device = "none"
    quiet_hours: QuietHours = ()
    pause_when_locked: bool = True
    min_free_gb: Amount = Field(default=0.5, ge=0, le=1e6)
    language: Language | None = None
    vocabulary: Annotated[tuple[Name, ...], BeforeValidator(_listed)] = ()
    pack: Pack | None = None
    gpu: bool = True
    rounds: Count = Field(default=5, ge=1, le=20)
    search_policy: bool = False
    stranger_days: Count = Field(default=60, ge=1, le=36_500)
    approved_only: bool = False
    read_writing: bool = True
    mcp: bool = False
    evening_digest: Annotated[time, BeforeValidator(_no_number)] | None = None
    reminder_words: bool = False
    shortcut: Shortcut = "Ctrl+Alt+K"
    notes_folder: WholePath | None = None
    import_folders: WholePaths = ()
    calendars: WholePaths = ()
    retention: Retention = Retention()
    backup: Backups = Backups()
    server: Server | None = None
    models: dict[Role, Name] = {}
    trust: dict[Job, bool] = {}

    def inventory(self, home: Home, installing: bool = False) -> Inventory:
        choose = pack_to_install if installing else pack_to_run
        pack = self.pack or choose(home.models, find_card() if self.gpu else None, ram_mib())
        return Inventory(home.models, pack, self.models)

    def own_roles(self) -> list[Role]:
        """Return the roles that need files on this machine, since no server fills them."""
        served = served_roles(self.models) if self.server else ()
        return [role for role in Role if role not in served]


def load_settings(home: Home, text: str | None = None) -> Settings:
    """Read the settings from the file, or from a `text` that is to replace it."""
    try:
        text = home.settings.read_text(encoding="utf-8-sig") if text is None else text
        values = _lower_keys(tomllib.loads(text))
    except FileNotFoundError:
        values = {}
    except ValueError as error:
        raise LifelogError(f"{home.settings} is not TOML in UTF-8: {error}. Correct it.") from None
    if pack := os.environ.get("LIFELOG_PACK"):
        values["pack"] = pack
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(
            str(part) for part in first["loc"] if isinstance(part, str) and part != "[key]"
        )
        where = "LIFELOG_PACK" if pack and name == "pack" else f"{name} in {home.settings}"
        reason = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        if first["type"] == "missing":
            reason = """a server needs both, as in server = {url = "…", model = "…"}"""
        raise LifelogError(f"Correct {where}: {reason.removeprefix('Value error, ')}.") from None


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {k.lower(): _lower_keys(v) if isinstance(v, dict) else v for k, v in table.items()}
    if len(lowered) < len(table):
        raise ValueError("a setting stands twice, in different letter case")
    return lowered
