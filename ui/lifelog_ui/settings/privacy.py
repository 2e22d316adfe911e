"""Who is remembered, the keys, and the ways in which the memory leaves or goes."""

from functools import partial
from pathlib import Path

from lifelog.vault.copies.backup import BackedUp
from lifelog.vault.forget.select import Selection
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog, PassphraseDialog, choose_files
from lifelog_ui.kit.widgets import Button, column, field, label
from lifelog_ui.parts.forgetting import ForgetDialog
from lifelog_ui.parts.recovery import renew_key
from lifelog_ui.parts.restoring import restore
from lifelog_ui.parts.working import export, left_out, work_on
from lifelog_ui.settings.backups import BackupSchedule
from lifelog_ui.settings.fields import Fields, entry, group


class PrivacyPage(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        fields = Fields(context, self)
        who = group(
            tr("Who is remembered"),
            entry(
                tr("Only me and people who have a name"),
                tr("What anyone else says, and pictures of them, are not kept."),
                fields.switch("approved_only"),
            ),
            entry(
                tr("Read words that are in view"),
                tr("Notes, receipts and letters, when they are held up or lie in the picture."),
                fields.switch("read_writing"),
            ),
            entry(
                tr("Recognise a stranger for"),
                tr("Then their face and voice samples are deleted."),
                fields.number("stranger_days", tr("days")),
            ),
            entry(
                tr("Let assistants read my memory (MCP)"),
                tr("An assistant that you connect may send what it reads off this machine."),
                fields.switch("mcp"),
            ),
        )
        self._lock, self._keyring = (
            label("", "muted", wrap=False),
            Button(tr("Use the keyring"), self._use_keyring),
        )
        keys = group(
            tr("Keys"),
            entry(
                tr("Opened by"),
                "",
                *(self._lock, self._keyring, Button(tr("Set a passphrase…"), self._set_passphrase)),
            ),
            entry(
                tr("Recovery key"),
                tr("It is shown once. If it is lost, replace it."),
                Button(tr("Replace…"), self._replace_key),
            ),
        )
        copies = group(
            tr("Copies"),
            BackupSchedule(context),
            entry(
                tr("Backup"),
                tr("One encrypted file. Forgetting does not reach it."),
                Button(tr("Restore…"), partial(restore, context, self)),
                Button(tr("Back up…"), self._back_up),
            ),
            entry(
                tr("Export"),
                tr("Everything in open formats, not encrypted."),
                Button(tr("Export…"), partial(export, context, self)),
            ),
        )
        everything = Selection(everything=True), tr("Forget everything?")
        forget = group(
            tr("Forgetting"),
            entry(
                tr("A word or phrase"),
                tr("Wherever it was said or written."),
                Button(tr("Forget words…"), self._forget_words, "danger"),
            ),
            entry(
                tr("Everything"),
                tr("Only the list of excluded people stays."),
                Button(
                    tr("Forget everything…"),
                    lambda: ForgetDialog(context, self, *everything),
                    "danger",
                ),
            ),
        )
        self.setLayout(column(who, keys, copies, forget, gap=12))

    def refresh(self) -> None:
        by_keyring = "keyring" in (locks := self.service.storage.locks())
        other = tr("your passphrase") if "passphrase" in locks else tr("the recovery key alone")
        self._lock.setText(tr("the system's keyring") if by_keyring else other)
        self._keyring.setHidden(by_keyring)

    def _relocked(self, _: object) -> None:
        self.refresh()
        self.context.told.emit(tr("Done. Backups that you made yourself still open as they did."))

    def _set_passphrase(self) -> None:
        def relock() -> None:
            passphrase = dialog.passphrase
            self.context.waiting.emit(tr("Changing the keys…"))
            work = partial(self.service.storage.set_passphrase, passphrase)
            self.context.tasks.run(self, work, self._relocked)

        why = tr("Lifelog will ask for it each time it starts.")
        dialog = PassphraseDialog(self.window(), why, new=True)
        dialog.ask(relock)

    def _use_keyring(self) -> None:
        def relock() -> None:
            self.context.waiting.emit(tr("Changing the keys…"))
            self.context.tasks.run(self, self.service.storage.use_keyring, self._relocked)

        text = label(tr("Whoever is logged in as you can then open it without a passphrase."))
        title = tr("Let the keyring open your memory?")
        dialog = Dialog(self.window(), title, text, yes=tr("Use the keyring"), grave=True)
        dialog.ask(relock)

    def _replace_key(self) -> None:
        text = label(tr("The present one stops working, except for backups made until now."))
        title = tr("Replace the recovery key?")
        dialog = Dialog(self.window(), title, text, yes=tr("Replace"), grave=True)
        dialog.ask(partial(renew_key, self.context, self, self.refresh))

    def _back_up(self) -> None:
        def done(made: BackedUp) -> None:
            text = tr("Backed up. The recovery key opens it.")
            if "passphrase" in made.opens_with:
                text = tr("Backed up. Your passphrase or the recovery key opens it.")
            text += left_out(made.unreadable)
            if made.earlier:
                text += tr(" The earlier backup is kept as {file}.", file=made.earlier)
            self.context.told.emit(text)

        def write(chosen: list[Path]) -> None:
            work_on(
                self.context,
                self,
                tr("Backing up"),
                partial(self.service.storage.backup, chosen[0]),
                done,
            )

        choose_files(self, tr("Back up"), write, save_as=f"memory-{self.context.today}.lifelog")

    def _forget_words(self) -> None:
        def preview() -> None:
            title = tr("Forget all that has these words?")
            ForgetDialog(self.context, self, Selection(matching=words.text()), title)

        words = field(tr("Words to forget"))
        dialog = Dialog(self.window(), tr("Forget words"), words, yes=tr("Show what would go"))
        dialog.yes.setEnabled(False)
        words.textChanged.connect(lambda text: dialog.yes.setEnabled(bool(text.strip())))
        words.setFocus()
        dialog.ask(preview)
