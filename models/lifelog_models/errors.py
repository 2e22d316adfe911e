"""The errors of models and of their worker."""


class ModelError(Exception):
    """A model could not do its work. The message names the cause and holds no memory content."""


class Unavailable(ModelError):
    """The role's model is missing or does not load, so trying again is of no use."""


class NotInstalled(Unavailable):
    """Its argument is the cause alone, so that a front end can add a remedy of its own."""

    def __str__(self) -> str:
        return f"{self.args[0]} Run `lifelog models install`."


class BadInput(ModelError):
    """The model refused this input, such as a prompt beyond its context."""


class WorkerDied(ModelError):
    """The worker process crashed or hung. The next call starts a new one."""


class Interrupted(ModelError):
    """Shutdown ended the call. It is no fault of its input."""
