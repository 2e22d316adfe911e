"""Words a problem for the window, where a remedy names a place in the app and no command."""

from lifelog.domain.problems import Problem, Remedy
from lifelog_ui.i18n import tr


def for_the_window(problem: Problem) -> str:
    advice = _advice().get(problem.remedy) if problem.remedy else None
    return f"{problem.cause} {advice}" if advice else problem.cause


def _advice() -> dict[Remedy, str]:
    """Return each remedy's wording. The `LIST_` ones need none, since no ids are typed here."""
    return {
        Remedy.INSTALL_MODELS: tr("Install it in Settings, under Models."),
        Remedy.RUN_UPKEEP: tr(
            "Do the pending work in Settings, under Storage, or import their file again."
        ),
        Remedy.REPAIR: tr("Choose Check in Settings, under Storage."),
        Remedy.GIVE_BACKUP: tr("Choose a backup, and all up to that backup comes back."),
        Remedy.GIVE_BACKUP_SECRET: tr("Give its passphrase or its recovery key."),
        # The app cannot restore while its vault does not open.
        Remedy.RESTORE_BACKUP: tr(
            "In a terminal, `lifelog restore FILE --replace` brings a backup back whole."
        ),
        Remedy.GIVE_PASSPHRASE: tr("Give its passphrase."),
        Remedy.CHOOSE_PASSPHRASE: tr("Choose a passphrase."),
        Remedy.UNLOCK: tr("Unlock it first."),
        Remedy.CONNECT_DEVICE: tr("Plug it in, or choose another."),
        Remedy.CHOOSE_DEVICE: tr("Choose another."),
        Remedy.FORGET_PERSON: tr("You can be forgotten, but not excluded."),
    }
