"""The `lifelog` program. Qt is loaded only when the app is opened."""

import gc

from lifelog import cli
from lifelog.errors import LifelogError


def open_app() -> int:
    gc.disable()  # Until the app is loaded, which makes much and drops little.
    try:
        from lifelog_ui.app import run
    except ImportError as error:
        raise LifelogError(
            f"The window cannot load ({error}). "
            "On Debian or Ubuntu: sudo apt-get install libegl1 libgl1 libxkbcommon0 libxcb-cursor0"
        ) from None
    return run()


def main() -> None:
    cli.main(open_app)
