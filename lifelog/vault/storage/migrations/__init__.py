"""The vault's format: one numbered SQL file for each version. Released files never change."""

from pathlib import Path


def scripts() -> list[str]:
    """Return the migrations. The script at index n leads from version n to n + 1."""
    files = sorted(Path(__file__).parent.glob("[0-9][0-9][0-9][0-9]_*.sql"))
    return [file.read_text(encoding="utf-8") for file in files]
