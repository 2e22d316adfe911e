"""Starts the app: unlocks the vault, then shows the tray icon or the window."""

import os
import signal
import sys
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from lifelog.cli.capturing import STOP_SIGNALS
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.service.client import NoOwner, call_owner, read_address
from lifelog.service.server import SHOW
from lifelog_ui.opening import open_vault
from lifelog_ui.shell import Shell
from lifelog_ui.tasks import Tasks

SIGNAL_MS = 200
NO_SCREEN = (
    "Qt cannot reach the screen. On Debian or Ubuntu: sudo apt-get install libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)


def run() -> int:
    home = Home.from_environment()
    with suppress(NoOwner):
        if (address := read_address(home)) and address.holder == "app":
            call_owner(home, SHOW, {})
            return 0
    app, tasks = _application(), Tasks()
    owner = open_vault(home, tasks)
    if not owner:
        return 0
    try:
        shell = Shell(owner, tasks, app.exit)
        owner.server.requests[SHOW] = partial(tasks.post, shell, shell.present)
        owner.on_lock_change = partial(tasks.post, shell, shell.rebuild)
        shell.rebuild()
        return app.exec()
    finally:
        owner.close()


def _application() -> QApplication:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise LifelogError("There is no screen for the app. `lifelog record` works without one.")

    def while_starting(level: QtMsgType, *_: object) -> None:
        if level == QtMsgType.QtFatalMsg:  # Qt would abort the process next.
            print(NO_SCREEN, file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(while_starting)
    app = QApplication(["lifelog"])
    qInstallMessageHandler(None)
    app.setApplicationName("Lifelog")
    app.setQuitOnLastWindowClosed(False)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: app.exit())
    # Python handles a signal only while Python runs, so something must run now and then.
    heartbeat = QTimer(app, interval=SIGNAL_MS)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return app
