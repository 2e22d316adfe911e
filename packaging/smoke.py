"""Tries a build as an owner would, in a throw-away home. It needs the models, and no package.

    python packaging/smoke.py dist/lifelog/lifelog

Each step loads something that a frozen build can lack: a library, its data, or a helper process.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

LAUNCH_S = 120
CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:choir
DTSTART;TZID=Europe/Lisbon:20240101T190000
DTEND;TZID=Europe/Lisbon:20240101T200000
RRULE:FREQ=DAILY
SUMMARY:Choir
END:VEVENT
END:VCALENDAR
"""


def run(*words):
    print("lifelog", *words, flush=True)
    return json.loads(subprocess.check_output([PROGRAM, *words, "--json"]))


def try_the_command():
    said = {
        "time": datetime.now(UTC).isoformat(),
        "speaker": "Ana",
        "text": "The key is in the shed.",
    }
    Path("talk.jsonl").write_text(json.dumps(said))
    Path("note.md").write_text("# Garden\n\nWater the **tomatoes** daily.\n")
    Path("choir.ics").write_text(CALENDAR)
    run("import", "talk.jsonl", "note.md", "--no-describe")
    assert "shed" in run("ask", "Where is the key?")["answer"]
    assert "tomatoes" in run("search", "watering")[0]["text"]
    run("settings", "set", "calendars", json.dumps([str(Path("choir.ics").absolute())]))
    assert run("today")["appointments"][0]["event"]["title"] == "Choir"
    run("forget", "--matching", "shed", "--yes")
    assert not any("shed" in record["text"] for record in run("log"))
    run("demo")


def try_the_app():
    app = subprocess.Popen([PROGRAM])
    deadline = time.monotonic() + LAUNCH_S
    try:
        while subprocess.run([PROGRAM, "popup"], capture_output=True).returncode:
            assert app.poll() is None and time.monotonic() < deadline, "The app did not open."
            time.sleep(1)
        assert run("log") and app.poll() is None
    finally:
        app.terminate()
        app.wait()


if __name__ == "__main__":
    PROGRAM = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        os.environ |= {
            "LIFELOG_HOME": str(Path(folder, "home")),
            "LIFELOG_PASSPHRASE": "a vault that is thrown away",
            "QT_QPA_PLATFORM": "offscreen",
        }
        try_the_command()
        try_the_app()
    print("The build works.")
