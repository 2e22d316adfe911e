"""The errors that the owner can act on."""

from lifelog.domain.problems import Problem, Remedy
from lifelog_models.errors import Interrupted, ModelError, NotInstalled


class LifelogError(Exception):
    """A failure that the owner can act on. The message is one line: the cause, then the remedy."""

    def __init__(self, cause: str = "", remedy: Remedy | None = None) -> None:
        self.problem = Problem(cause, remedy)
        super().__init__(str(self.problem))


class NoVault(LifelogError):
    pass


class Locked(LifelogError):
    """The vault needs a passphrase or its recovery key, and no right one was given."""


class Damaged(LifelogError):
    """A part of the vault is no longer as it was written."""


class Unreadable(LifelogError):
    """A file cannot be imported. The message is the reason, without the file's name."""


class Cancelled(LifelogError):
    """Raised from a callback, to end the work that calls it."""


class ConsentUnknown(LifelogError):
    """A clip has to wait, since the model that knows whom to leave out is missing."""


class DeviceError(LifelogError):
    pass


# Shutdown, the disk or the vault: a clip that meets one of these has not failed.
TRANSIENT_ERRORS = (Interrupted, OSError, LifelogError)


def problem_of(error: BaseException) -> Problem:
    """Describe any error. Other libraries' messages may quote the memory, so they stay out."""
    if isinstance(error, LifelogError):
        return error.problem
    if isinstance(error, NotInstalled):
        return Problem(error.args[0], Remedy.INSTALL_MODELS)
    if isinstance(error, ModelError):
        return Problem(str(error))
    if isinstance(error, OSError) and error.strerror:
        ending = f": {error.filename}" if error.filename else "."
        return Problem(error.strerror + ending)
    return Problem(f"Unexpected {type(error).__name__}. The log in Lifelog's folder shows where.")


def explain(error: BaseException) -> str:
    """Describe any error in one line, as the command words it."""
    return str(problem_of(error))
