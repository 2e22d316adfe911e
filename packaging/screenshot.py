"""Makes docs/screenshot.png and timeline.png from the sample day. The installed models answer.

.venv/bin/python packaging/screenshot.py
"""

import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSize, QTimer
from PySide6.QtWidgets import QApplication

from lifelog.home import Home
from lifelog.sample import QUESTIONS, sample_day
from lifelog.settings.schema import load_settings
from lifelog_ui.context import AppContext
from lifelog_ui.controls import Controls
from lifelog_ui.kit import theme
from lifelog_ui.tasks import Tasks
from lifelog_ui.window import Window

DOCS = Path(__file__).parents[1] / "docs"
SIZE = QSize(1140, 620)


def settle(window):
    """Until nothing has been loading for a moment."""
    loop = QEventLoop()
    timer = QTimer(interval=20)
    busy = [time.monotonic()]

    def look():
        if window.context.tasks.running:
            busy[0] = time.monotonic()
        elif time.monotonic() - busy[0] > 0.4:
            loop.quit()

    timer.timeout.connect(look)
    timer.start()
    loop.exec()


def main():
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1.5"}
    sys.modules.setdefault("pandas", None)
    app = QApplication([])
    home = Home.from_environment()
    theme.follow_system(app)
    with sample_day(home, load_settings(home)) as service:
        service.upkeep.run(describe=False)
        service.setup.finish_steps("ready")
        context = AppContext(service, Tasks())
        window = Window(context, controls := Controls(context))
        window.resize(SIZE)
        window.show()
        controls.poll()
        composer = window.go("chat").composer
        for question in (QUESTIONS[2], *QUESTIONS[:2]):
            window.go("chat", "new")
            composer.entry.setText(question)
            composer.submit()
            settle(window)
        window.grab().save(str(DOCS / "screenshot.png"))
        theme.apply(app, theme.DARK)
        window.resize(SIZE + QSize(0, 120))
        days = window.go("timeline").days
        settle(window)
        days.stretches.setCurrentIndex(days.stretches.model().index(1))
        settle(window)
        window.grab().save(str(DOCS / "timeline.png"))


if __name__ == "__main__":
    main()
