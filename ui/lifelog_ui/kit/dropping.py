"""Files that are dragged onto a view."""

from pathlib import Path

from PySide6.QtGui import QDropEvent


def dropped_files(event: QDropEvent) -> list[Path]:
    """Return the local files of a drop. Links are never followed."""
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
