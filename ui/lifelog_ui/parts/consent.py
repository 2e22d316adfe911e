"""What the owner agrees to. They must have a recovery key by then."""

from functools import partial

from PySide6.QtWidgets import QWidget

from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.widgets import Action, label
from lifelog_ui.parts.recovery import key_is_owed, settle_key


def consent_text() -> str:
    return tr(
        "Lifelog will watch through your camera and listen through your microphone whenever it "
        "runs and is not paused.\n\n"
        "It keeps what is said, short recordings of it, some pictures, and samples that recognise "
        "faces and voices. It reads the words in those pictures, unless you turn that off in "
        "Settings. All of it is encrypted and stays on this machine.\n\n"
        "It records everyone nearby. Tell them: in many places the law requires their consent."
    )


def ask_consent(context: AppContext, parent: QWidget, agreed: Action) -> None:
    def go_on(owed: bool) -> None:
        if owed:
            settle_key(context, parent, agreed)
        else:
            agreed()

    title = tr("Start recording?")
    text = label(consent_text())
    dialog = Dialog(parent, title, text, yes=tr("Start recording"), no=tr("Not now"), grave=True)
    dialog.ask(partial(context.tasks.run, parent, partial(key_is_owed, context.service), go_on))
