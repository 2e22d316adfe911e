"""The `lifelog` program. Qt is loaded only when the app is opened."""

from lifelog import cli
from lifelog.errors import LifelogError


def open_app() -> int:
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
