"""The models and packs of catalogue.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from lifelog_models.types import Role


@dataclass(frozen=True)
class Source:
    """Files of one hub repository, each with its SHA-256."""

    repository: str
    revision: str
    files: dict[str, str]


@dataclass(frozen=True)
class Package:
    """A Python package that is unpacked for the files in it, and never installed."""

    requirement: str
    sha256: str


@dataclass(frozen=True)
class Build:
    recipe: str  # A function of install/recipes.py.
    original: Source | None = None
    package: Package | None = None
    quantize: bool = False  # The recipe writes a GGUF file in 16 bits, which is then cut to four.


@dataclass(frozen=True)
class Model:
    name: str
    role: Role
    licence: str
    megabytes: int
    video_mib: int = 0
    cache_kib: float = 0
    max_tokens: int | None = None
    sees: bool = False  # A language model with a projector.
    ready: tuple[Source, ...] = ()
    build: Build | None = None

    def fills(self, role: Role) -> bool:
        return self.role is role or (role is Role.VISION and self.sees)


@dataclass(frozen=True)
class Catalogue:
    files: dict[Role, dict[str, str]]  # For each part, the pattern of its file's name.
    packs: dict[str, dict[Role, tuple[str, ...]]]
    models: tuple[Model, ...]

    def find(self, role: Role, name: str) -> Model | None:
        return next((m for m in self.models if m.fills(role) and m.name == name.lower()), None)

    def choices(self, pack: str, role: Role) -> list[Model]:
        """Return the pack's models for a role, the preferred one first."""
        return [model for name in self.packs[pack][role] if (model := self.find(role, name))]


@cache
def catalogue() -> Catalogue:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return TypeAdapter(Catalogue).validate_python(tomllib.loads(text))
