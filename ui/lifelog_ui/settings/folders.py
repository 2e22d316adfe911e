"""The owner's own folders: watched ones, calendars, and the notes."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog, choose_files
from lifelog_ui.kit.widgets import Button, add, clear, column, label
from lifelog_ui.settings.fields import entry, group

FOLDER, FILE = QFileDialog.FileMode.Directory, QFileDialog.FileMode.ExistingFile


class FoldersPage(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.setLayout(box := column(gap=12))
        self._box = box
        self._shown = object()
        context.configured.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        settings = self.service.settings
        chosen = settings.import_folders, settings.calendars, settings.notes_folder
        if chosen == self._shown:
            return
        self._shown = chosen
        watched = entry(
            tr("Import what arrives in a folder"),
            tr("Recordings, photos, transcripts and notes. What is there already is taken too."),
            Button(tr("Add a folder…"), partial(self._add, "import_folders", FOLDER)),
        )
        calendars = entry(
            tr("Read an .ics file"),
            tr("Its events show in Today, and title the conversations held during them."),
            Button(tr("Add a calendar…"), partial(self._add, "calendars", FILE)),
        )
        notes = [
            entry(
                tr("Write the memory as Markdown"),
                tr("A page for each day and person, for Obsidian and its like. Not encrypted."),
                Button(tr("Choose a folder…"), self._choose_notes),
            )
        ]
        if settings.notes_folder:
            off = Button(tr("Turn off"), partial(self.context.configure, {"notes_folder": None}))
            hint = tr("Turning it off deletes the pages, except what you have added to them.")
            notes.append(entry(settings.notes_folder, hint, off))
        clear(self._box)
        add(
            self._box,
            group(tr("Watched folders"), watched, *self._listed("import_folders")),
            group(tr("Calendars"), calendars, *self._listed("calendars")),
            group(tr("Notes folder"), *notes),
        )

    def _listed(self, name: str) -> list[QWidget]:
        paths = getattr(self.service.settings, name)

        def remove(path: str) -> None:
            self.context.configure({name: [other for other in paths if other != path]})

        return [entry(path, "", Button(tr("Remove"), partial(remove, path))) for path in paths]

    def _add(self, name: str, mode: QFileDialog.FileMode) -> None:
        def keep(chosen: list[Path]) -> None:
            paths = (*getattr(self.service.settings, name), str(chosen[0]))
            self.context.configure({name: list(dict.fromkeys(paths))})

        choose_files(self, tr("Choose"), keep, mode)

    def _choose_notes(self) -> None:
        def confirm(chosen: list[Path]) -> None:
            warning = tr(
                "The pages are plain text. Any program or sync service that reads {folder} can "
                "read all that was said. Forgetting reaches the pages, but no copies of them.",
                folder=chosen[0],
            )
            title, yes = tr("Write the memory unencrypted?"), tr("Write the pages")
            dialog = Dialog(self.window(), title, label(warning), yes=yes, grave=True)
            dialog.ask(partial(self.context.configure, {"notes_folder": str(chosen[0])}))

        choose_files(self, tr("Keep the notes in"), confirm, FOLDER)
