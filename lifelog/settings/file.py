"""Changes settings.toml, and leaves the rest of it as the owner wrote it."""

import codecs
import threading
from collections.abc import Collection, Mapping, MutableMapping
from datetime import time
from typing import Any

import tomlkit
from pydantic import BaseModel
from tomlkit.exceptions import TOMLKitError

from lifelog.crypto.sealing import write_private
from lifelog.dates.times import Hours
from lifelog.domain.problems import Remedy
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.llm.jobs import Job
from lifelog.settings.schema import Backups, Retention, Server, Settings, load_settings
from lifelog_models.types import Role

DEVICES = ("camera", "microphone", "computer_audio")
SECRET = "server.key"
PARTS: dict[str, Collection[str]] = {
    "retention": Retention.model_fields,
    "backup": Backups.model_fields,
    "server": Server.model_fields,
    "models": set(Role),
    "trust": set(Job),
}
_writing = threading.Lock()


def change_settings(home: Home, changes: Mapping[str, Any]) -> Settings:
    """Names are dotted, and None stands for the default. A refusal leaves the file as it was."""
    with _writing:
        data = home.settings.read_bytes() if home.settings.exists() else b""
        try:
            document = tomlkit.parse(data.decode("utf-8-sig"))
        except (TOMLKitError, ValueError) as error:
            raise LifelogError(
                f"{home.settings} is not TOML in UTF-8: {error}. Correct it first."
            ) from None
        for name, value in changes.items():
            path = name.strip().lower().replace("-", "_").split(".")
            if value is None and not _is_known(path) and not _is_in(document, path):
                raise LifelogError(f"There is no setting {name}.", Remedy.LIST_SETTINGS)
            _put(document, path, value)
        settings = load_settings(home, text := tomlkit.dumps(document))
        if all(getattr(settings, device).lower() == "none" for device in DEVICES):
            raise LifelogError("That would leave nothing to record. Pause Lifelog instead.")
        mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        write_private(home.settings.resolve(), mark + text.encode())  # It may be a link.
    return settings


def _is_known(path: list[str]) -> bool:
    return path[0] in Settings.model_fields and all(
        name in PARTS.get(path[0], ()) for name in path[1:]
    )


def _is_in(table: Any, path: list[str]) -> bool:
    """True if the file has this name. Even a wrong name can then be unset."""
    keys = [key for key in table if key.lower() == path[0]] if isinstance(table, Mapping) else []
    return bool(keys) and (len(path) == 1 or _is_in(table[keys[0]], path[1:]))


def _put(table: MutableMapping[str, Any], path: list[str], value: Any) -> None:
    name, *rest = path
    key = next((key for key in table if key.lower() == name), name)
    if rest and (value is not None or key in table):
        if not isinstance(table.setdefault(key, tomlkit.table()), MutableMapping):
            raise LifelogError(f"The setting {name} has no parts. Give it one value.")
        _put(table[key], rest, value)
    elif value is None:
        table.pop(key, None)
    else:
        table[key] = value


def values_of(settings: BaseModel | Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Return the settings by dotted names, as `change_settings` takes them, without the key."""
    values: dict[str, Any] = {}
    for name, value in dict(settings).items():
        if isinstance(value, BaseModel | Mapping):
            values |= values_of(value, f"{prefix}{name}.")
        elif f"{prefix}{name}" != SECRET:
            values[f"{prefix}{name}"] = _plain(value)
    return values


def _plain(value: Any) -> Any:
    match value:
        case Hours(start, end):
            return f"{start:%H:%M}-{end:%H:%M}"
        case time():
            return f"{value:%H:%M}"
        case tuple():
            return [_plain(item) for item in value]
    return value
