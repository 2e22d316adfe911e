"""`python3 -m tests`: sets up what the tests need, then passes its arguments to pytest."""

import os
import sys

import bootstrap
from tests.support.system import LIBRARIES, PROGRAMS, missing_for

NO_QT = ("-p", "no:pytest-qt", "--ignore", "tests/ui")
# The slow tests stand together, so in larger chunks one worker would get them all.
WORKERS = ("--numprocesses=2", "--maxschedchunk=1")

if missing := missing_for(*LIBRARIES, *PROGRAMS):
    bootstrap.say(f"Some tests need more than this machine has. {bootstrap.install_line(missing)}")
    if os.environ.get("CI"):
        sys.exit(1)
bootstrap.set_up()
options = (*WORKERS, *(NO_QT if missing_for("qt") else ()), *sys.argv[1:])
bootstrap.hand_over("python", "-m", "pytest", *options)
