"""Notes what is being written outside the vault, so that the next start deletes a killed run's."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lifelog.errors import LifelogError
from lifelog.vault.vault import Vault


@contextmanager
def unfinished(vault: Vault, path: Path) -> Iterator[None]:
    """Delete whatever lies at the path as the block ends. Finished work has been moved by then."""
    _note(vault, path, present=True)
    try:
        yield
    finally:
        _discard(vault, path)


def discard_leftovers(vault: Vault) -> None:
    for name in vault.state.unfinished.get():
        _discard(vault, Path(name))


def _discard(vault: Vault, path: Path) -> None:
    with suppress(OSError):  # It stays noted, as does one on a drive that is unplugged.
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
        if path.parent.exists():
            _note(vault, path, present=False)


def _note(vault: Vault, path: Path, present: bool) -> None:
    # A vault that takes no writes is the one that most needs copying.
    with suppress(LifelogError), vault.db.lock:
        others = [name for name in vault.state.unfinished.get() if name != str(path)]
        vault.state.unfinished.set([*others, str(path)] if present else others)
