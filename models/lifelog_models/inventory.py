"""The models folder, and which files serve each role."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from lifelog_models.catalogue import Model, catalogue
from lifelog_models.errors import NotInstalled, Unavailable
from lifelog_models.types import Role

MANIFEST = "installed.json"


class Origin(StrEnum):
    HUB = "hub"
    BUILT = "built"
    TEST_COPY = "test copy"
    OWNER = "owner's file"


@dataclass(frozen=True)
class Installed:
    id: str  # Stored beside every vector and print that it makes.
    origin: Origin
    parts: dict[str, Path]
    choice: str  # The setting that selects it.
    max_tokens: int | None = None


@dataclass(frozen=True)
class Inventory:
    folder: Path
    pack: str
    chosen: Mapping[Role, str]  # A catalogue name or a path, in place of the pack's model.

    @property
    def prefixes(self) -> Path:
        return self.folder / "prefixes"

    def choices(self, role: Role) -> list[Model]:
        """Return the catalogue's candidates for a role; none where the owner gave a path."""
        if role is Role.VISION and role not in self.chosen:
            if seeing := [model for model in self.choices(Role.LANGUAGE) if model.sees]:
                return seeing
            if self._own_language_model_sees():
                return []
        if role not in self.chosen:
            return catalogue().choices(self.pack, role)
        model = catalogue().find(role, self.chosen[role])
        return [model] if model else []

    def megabytes(self, roles: Iterable[Role], missing: bool = False) -> int:
        """Return the size of the roles' models or, with `missing`, of those not yet installed."""
        choices = (self.choices(role) for role in roles)
        wanted = (some for some in choices if not (missing and any(map(self.origin, some))))
        return sum({model.name: model.megabytes for some in wanted for model in some[:1]}.values())

    def locate(self, role: Role) -> Installed:
        choices = self.choices(role)
        for model in choices:
            if origin := self.origin(model):
                parts = find_parts(role, self.folder / model.name)
                return Installed(model.name, origin, parts, model.name, model.max_tokens)
        if choices:
            raise NotInstalled(f"The {role} model is not installed.")
        if role not in self.chosen:
            return self.locate(Role.LANGUAGE)
        path = Path(self.chosen[role]).expanduser().absolute()
        if not path.exists():
            raise Unavailable(
                f"The {role} model {self.chosen[role]} is neither a file nor in the catalogue. "
                f"Correct models.{role} in the settings."
            )
        parts = find_parts(role, path)
        return Installed(f"file-{fingerprint(parts)}", Origin.OWNER, parts, str(path))

    def _own_language_model_sees(self) -> bool:
        try:
            own = not self.choices(Role.LANGUAGE)
            return own and "projector" in self.locate(Role.LANGUAGE).parts
        except Unavailable:
            return False

    def origin(self, model: Model) -> Origin | None:
        """Return how the model got here, or None unless all of it is here."""
        folder = self.folder / model.name
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            sizes = {name: file["bytes"] for name, file in manifest["files"].items()}
            whole = all((folder / name).stat().st_size == size for name, size in sizes.items())
            return Origin(manifest["origin"]) if whole else None
        except (OSError, ValueError, KeyError):
            return None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_manifest(folder: Path, origin: Origin) -> None:
    files = {
        file.name: {"bytes": file.stat().st_size, "sha256": sha256(file)}
        for file in sorted(folder.iterdir())
        if file.name != MANIFEST
    }
    (folder / MANIFEST).write_text(json.dumps({"origin": origin, "files": files}, indent=1))


def find_parts(role: Role, path: Path) -> dict[str, Path]:
    """Return a role's files in a folder, or the given file with its companions beside it."""
    folder = path if path.is_dir() else path.parent
    left = set(folder.iterdir()) - {folder / MANIFEST}
    parts = {}
    for part, pattern in catalogue().files[role].items():
        matches = {file for file in left if Path(file.name.lower()).match(pattern)}
        left -= matches
        if path in matches:
            matches = {path}
        if not matches and (role, part) == (Role.LANGUAGE, "projector"):
            continue  # A language model without one reads text alone.
        if len(matches) != 1:
            raise Unavailable(
                f"The {role} model needs one {pattern} in {folder}, and {len(matches)} are there."
            )
        parts[part] = matches.pop()
    if path not in (folder, *parts.values()):
        wanted = " and ".join(catalogue().files[role].values())
        raise Unavailable(f"{path} is no {role} model: that takes {wanted}.")
    return parts


def fingerprint(parts: dict[str, Path]) -> str:
    """Tell models apart by size and both ends, since hashing gigabytes would slow every start."""
    digest = hashlib.sha256()
    sample = 2**20
    for path in parts.values():
        size = path.stat().st_size
        with path.open("rb") as file:
            digest.update(b"%d" % size + file.read(sample))
            file.seek(max(0, size - sample))
            digest.update(file.read())
    return digest.hexdigest()[:12]
