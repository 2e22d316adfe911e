"""How soon the window opens on a large vault, and how long each interaction holds the UI thread.

    python -m benchmarks.window FOLDER [--records 100000]

The vault in FOLDER is made if it is not there: invented days of 1,000 records each, among 200
people, with audio and pictures for the last two days. No model is loaded, since those run in other
processes. A stall is the longest gap between the ticks of a 2 ms timer, from the action until all
that it asked for is on the screen. Its CPU column leaves out the waits for other threads and
programs. The launch is the median of five, and includes unlocking by a passphrase.
"""

import argparse
import gc
import itertools
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

STARTS = 5
TICK_MS = 2
QUIET_S = 0.3  # Longer than the search waits for the next key.


def interactions(window):
    """Each is taken up when the one before it has ended."""
    from datetime import timedelta

    from PySide6.QtWidgets import QApplication

    from lifelog.vault.forget.select import Selection
    from lifelog_ui.kit import theme
    from lifelog_ui.parts.forgetting import ForgetDialog

    def pick(rows, number):
        return lambda: rows.setCurrentIndex(rows.model().index(number))

    def send(text):
        return lambda: (chat.composer.entry.setText(text), chat.composer.submit())

    yield "Open the timeline", lambda: window.go("timeline")
    timeline = window.views["timeline"]
    days = timeline.days
    for number in (1, 2, 3):
        yield "Open a conversation", pick(days.stretches, number)
        yield "Scroll a list", days.transcript.rows.scrollToBottom
    for size in ((1000, 640), (1400, 900), (1180, 760)):
        yield "Resize the window", lambda size=size: window.resize(*size)
    for _ in range(3):
        yield "Turn to another day", lambda: timeline.turn_to(days.day - timedelta(1))
    yield "Show the week", timeline._weekly.click
    timeline._weekly.click()
    yield "Open the calendar", timeline._show_calendar
    QApplication.activePopupWidget().close()
    for text in ("pl", "plumber", "plumber Thursday"):
        yield "Search as you type", lambda text=text: timeline.entry.setText(text)
    assert timeline.search.results.rows
    yield "Open People", lambda: window.go("people")
    people = window.views["people"]
    for number in (1, 2):
        yield "Open a person", lambda n=number: window.go("people", people.rows.rows[n].key)
    for tab in (1, 2):
        yield "Show faces or voice", lambda tab=tab: people.person.tabs.setCurrentIndex(tab)
    yield "Scroll a list", people.person.voice.rows.scrollToBottom
    yield "Open Memory", lambda: window.go("memory")
    memory = window.views["memory"]
    for number in (1, 2, 3):
        yield "Open a fact", pick(memory.rows, number)
        yield "Scroll a list", memory.rows.scrollToBottom
    assert len(memory.rows.rows) > 300
    pin = memory.rows.key, not memory.shown.history.record.pinned
    yield (
        "Pin a fact",
        lambda: window.context.correct(lambda: window.context.service.records.pin(*pin), "Pinned."),
    )
    whom = Selection(person=people.rows.rows[2].key)
    dialogs = []
    yield (
        "Preview forgetting a person",
        lambda: dialogs.append(ForgetDialog(window.context, window, whom, "")),
    )
    assert dialogs[0].rows.rows
    dialogs[0].reject()
    yield "Open Chat", lambda: window.go("chat")
    chat = window.views["chat"]
    for text in ("When is the plumber coming?", "Where is the spare key?"):
        yield "Ask, and show the answer", send(text)
    conversation = chat.conversation
    window.go("chat", "new")
    yield "Open an earlier chat", lambda: window.go("chat", conversation)
    for page in ("recording", "folders", "storage", "models", "privacy", "learning"):
        yield "Open a page of Settings", lambda page=page: window.go("settings", page)
    yield "Open Today", lambda: window.go("today")
    yield "Open the quick ask", window.quick_ask
    window.popup.close()
    yield "The system turns dark", lambda: theme.apply(QApplication.instance(), theme.DARK)
    for view in ("timeline", "chat", "settings"):
        yield "Return to a view in the new theme", lambda view=view: window.go(view)


def measure(window):
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from benchmarks.support.bench import table

    figures = {}
    timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)

    def follow(action):
        loop = QEventLoop()
        ticks = [(time.perf_counter(), time.thread_time())]
        busy = [0]

        def tick():
            ticks.append((time.perf_counter(), time.thread_time()))
            if window.context.tasks.running or len(ticks) < 4:
                busy[0] = ticks[-1][0]
            elif ticks[-1][0] - busy[0] > QUIET_S:
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        QTimer.singleShot(0, action)
        loop.exec()
        timer.timeout.disconnect(tick)
        stalls = (max(b[n] - a[n] for a, b in itertools.pairwise(ticks)) for n in (0, 1))
        return [round(1000 * s) for s in (*stalls, busy[0] - ticks[0][0])]

    follow(lambda: None)
    for name, action in interactions(window):
        figures[name] = [*map(max, figures.get(name, (0, 0, 0)), follow(action))]
    heading = ["Interaction", "Longest stall, ms", "Its CPU, ms", "Until it is all there, ms"]
    table(heading, [[name, *row] for name, row in figures.items()])


def child(began, interact):
    """The app as `lifelog` starts it."""
    gc.disable()  # As the launcher does before these imports.
    from PySide6.QtCore import QEvent, QObject, QTimer
    from PySide6.QtWidgets import QApplication

    from lifelog_ui import app, launch

    class Watcher(QObject):
        def eventFilter(self, window, event):
            if event.type() == QEvent.Type.Paint:
                window.removeEventFilter(self)
                QTimer.singleShot(0, lambda: painted(window))
            return False

    def painted(window):
        try:
            if interact:
                measure(window)
            else:
                print(time.time() - began, time.process_time())
        finally:
            QApplication.exit()

    def watch():
        (window,) = (w for w in QApplication.topLevelWidgets() if w.windowTitle() == "Lifelog")
        window.installEventFilter(Watcher(window))
        window.present()
        window.update()

    def open_and_watch(*arguments, open_vault=app.open_vault):
        opened = open_vault(*arguments)
        QTimer.singleShot(0, watch)
        return opened

    app.open_vault = open_and_watch
    sys.argv = ["lifelog"]
    launch.main()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--child", type=float, help=argparse.SUPPRESS)
    parser.add_argument("--interact", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.child:
        return child(given.child, given.interact)
    from benchmarks.support.crowded import PASSPHRASE, crowded_vault

    print(f"Records: {crowded_vault(given.folder, given.records):,}", flush=True)
    env = {"QT_QPA_PLATFORM": "offscreen"} | os.environ
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program is compiled once.
    env |= {"QT_LOGGING_RULES": "*.warning=false"}
    env |= {"LIFELOG_HOME": str(given.folder), "LIFELOG_MODELS": str(given.folder / "no-models")}

    def start(*options, **more):
        command = [sys.executable, "-m", "benchmarks.window", given.folder]
        command += ["--child", str(time.time()), *options]
        return subprocess.run(
            command, env=env | {"LIFELOG_PASSPHRASE": PASSPHRASE}, check=True, **more
        )

    start(capture_output=True)
    runs = [map(float, start(capture_output=True).stdout.split()) for _ in range(STARTS)]
    wall, cpu = map(statistics.median, zip(*runs, strict=True))
    print(f"From launch to a painted window: {wall:.2f} s, with {cpu:.2f} s of CPU\n", flush=True)
    return start("--interact")


if __name__ == "__main__":
    main()
