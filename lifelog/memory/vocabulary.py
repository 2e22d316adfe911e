"""The words whose spelling the transcriber is told."""

from collections.abc import Sequence

from lifelog.memory.directory import Standing
from lifelog.memory.vault import Vault


def vocabulary(vault: Vault, words: Sequence[str]) -> list[str]:
    """The owner's words, then the names of the people. The transcriber reads only the first."""
    directory = vault.people.directory
    people = (p for p in directory.people if directory.standing(p) is not Standing.EXCLUDED)
    return list(dict.fromkeys([*words, *filter(None, map(directory.name, people))]))
