"""Starts the app: unlocks the vault, then shows the tray icon or the window."""

import gc
import os
import signal
import sys
from contextlib import closing, suppress
from functools import partial
from importlib import import_module

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from lifelog.cli.commands.record import STOP_SIGNALS
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.service.ipc.client import NoHost, call_host, read_address
from lifelog.service.ipc.server import POPUP, SHOW
from lifelog_ui.kit.theme import follow_system
from lifelog_ui.tasks import Tasks
from lifelog_ui.unlock import open_vault

SIGNAL_MS = 200
# Each call from Qt into Python waits this long for a busy thread, and a repaint makes hundreds.
SWITCH_S = 0.0002
NO_SCREEN = (
    "Qt cannot reach the screen. On Debian or Ubuntu: sudo apt-get install libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)


def run() -> int:
    home = Home.from_environment()
    with suppress(NoHost):
        if (address := read_address(home)) and address.holder == "app":
            call_host(home, SHOW, {})
            return 0
    app, tasks = _application(), Tasks()
    tasks.later(tasks, partial(import_module, "lifelog_ui.shell"))  # While the vault opens.
    if not (opened := open_vault(home, tasks)):
        return 0
    from lifelog_ui.shell import Shell

    host = opened.host
    with closing(host), closing(Shell(host, tasks, app.exit, opened.recovery_key)) as shell:
        host.server.requests[SHOW] = partial(tasks.post, shell, shell.present)
        host.server.requests[POPUP] = partial(tasks.post, shell, shell.quick_ask)
        shell.rebuild()
        return app.exec()


def prepare(app: QApplication) -> None:
    follow_system(app)
    sys.setswitchinterval(SWITCH_S)
    gc.freeze()  # Or each full collection would stop the window to go through every module.
    gc.enable()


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
    prepare(app)
    app.setApplicationName("Lifelog")
    app.setDesktopFileName("lifelog")  # By this, Wayland finds the icon.
    app.setQuitOnLastWindowClosed(False)
    # Python handles a signal only while Python runs, so something must run now and then.
    heartbeat = QTimer(app, interval=SIGNAL_MS)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    # At every beat from then on, since Qt forgets an exit that comes before its loop has begun.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: heartbeat.timeout.connect(lambda: app.exit()))
    return app
