"""The words whose spelling the transcriber is told."""

from collections.abc import Sequence

from lifelog.vault.rules import rules_of
from lifelog.vault.vault import Vault


def vocabulary(vault: Vault, words: Sequence[str]) -> list[str]:
    """Return the owner's words, then learned spellings.

    Not everyone's name: hints cost other words.
    """
    return list(dict.fromkeys([*words, *rules_of(vault).spellings.values()]))
