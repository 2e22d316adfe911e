"""The installed command, on a home of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.support.basics import PASSPHRASE

PROGRAM = Path(sys.executable).with_name("lifelog")


class Command:
    def __init__(self, home, models):
        self.home = home
        self.env = os.environ | {
            "LIFELOG_HOME": str(home),
            "LIFELOG_MODELS": str(models),
            "LIFELOG_PACK": "tiny",
            "LIFELOG_PASSPHRASE": PASSPHRASE,
        }
        self._started = []

    def start(self, *args, **options):
        options = {"stdin": subprocess.DEVNULL, "env": self.env, "text": True} | options
        self._started.append(subprocess.Popen([PROGRAM, *map(str, args)], **options))
        return self._started[-1]

    def attempt(self, *args, typed="", **env):
        command = [PROGRAM, *map(str, args)]
        done = subprocess.run(
            command, input=typed, env=self.env | env, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        return done

    def __call__(self, *args, **env):
        done = self.attempt(*args, "--json", **env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *args, **env):
        """The one line with which the command fails."""
        done = self.attempt(*args, **env)
        assert (done.returncode, done.stdout) == (1, "")
        (line,) = done.stderr.splitlines()
        return line

    def settings(self, text):
        self.home.mkdir(exist_ok=True)
        (self.home / "settings.toml").write_text(text)

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()
