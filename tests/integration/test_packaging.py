"""The files in packaging/ that installers put in place."""

import plistlib
import subprocess
from pathlib import Path

import pytest

import bootstrap
from lifelog.autostart import macos

PACKAGING = bootstrap.ROOT / "packaging"


@pytest.mark.needs("desktop")
def test_the_desktop_entry_is_valid():
    entry = PACKAGING / "linux" / "lifelog.desktop"
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""


def test_the_launch_agent_is_the_one_that_the_app_would_write(login_folder):
    shipped = plistlib.loads((PACKAGING / "macos" / "local.lifelog.plist").read_bytes())
    macos.add("lifelog", shipped["ProgramArguments"])
    written = Path.home() / "Library" / "LaunchAgents" / "local.lifelog.plist"
    assert plistlib.loads(written.read_bytes()) == shipped
