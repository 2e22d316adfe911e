import json
import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.support.command import Command
from lifelog import autostart
from lifelog.autostart import linux, macos
from lifelog.errors import LifelogError
from lifelog.home import default_folder

AWKWARD = 'my vault\'s "100%" $HOME `id` \\n é;=#'


@pytest.fixture(autouse=True)
def plain_login(login_folder, monkeypatch):
    monkeypatch.setattr(autostart, "system", linux)
    for name in autostart.CARRIED:
        monkeypatch.delenv(name, raising=False)


OSACOMPILE = """
import pathlib, plistlib, sys
contents = pathlib.Path(sys.argv[sys.argv.index("-o") + 1], "Contents")
contents.mkdir(parents=True)
(contents / "Info.plist").write_bytes(plistlib.dumps({"CFBundleExecutable": "applet"}))
(contents / "script").write_text(sys.argv[-1])
"""
CODESIGN = """
import shutil, sys
shutil.copy(f"{sys.argv[-1]}/Contents/Info.plist", f"{sys.argv[-1]}/Contents/signed")
"""


@pytest.fixture(autouse=True)
def mac_tools(tmp_path, monkeypatch):
    (folder := tmp_path / "tools").mkdir()
    for name, code in (("osacompile", OSACOMPILE), ("codesign", CODESIGN)):
        (folder / name).write_text(f"#!{sys.executable}{code}")
        (folder / name).chmod(0o700)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return folder


def exec_line(folder):
    (entry,) = folder.iterdir()
    return shlex.split(entry.read_text().split("Exec=")[1])


@pytest.mark.needs("desktop")
def test_a_desktop_starts_the_entry_with_its_arguments_intact(tmp_path, login_folder):
    (program := tmp_path / "my python").symlink_to(sys.executable)
    linux.add("lifelog", [str(program), "-c", "import sys; print(sys.argv[1])", AWKWARD])
    entry = login_folder / "lifelog.desktop"
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    assert subprocess.check_output(["gio", "launch", entry], text=True) == AWKWARD + "\n"


def test_the_entry_opens_the_same_folders_without_the_shell(tmp_path, login_folder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LIFELOG_HOME", "my vault")
    monkeypatch.setenv("LIFELOG_MODELS", "my models")
    monkeypatch.setenv("LIFELOG_PASSPHRASE", "never written")
    (tmp_path / "my vault").mkdir()
    (tmp_path / "my vault" / "settings.toml").write_text('pack = "large"')
    autostart.switch(True)
    command = exec_line(login_folder)
    assert "never written" not in str(command)
    for name in ("LIFELOG_HOME", "LIFELOG_MODELS"):
        monkeypatch.delenv(name)
    listing = json.loads(subprocess.check_output([*command, "models", "--json"], cwd="/"))
    assert (listing["pack"], listing["folder"]) == ("large", str(tmp_path / "my models"))


def test_a_frozen_build_starts_itself(login_folder, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "/opt/my apps/lifelog")
    autostart.switch(True)
    assert exec_line(login_folder) == ["/opt/my apps/lifelog"]


@pytest.mark.parametrize("system", [linux, macos])
def test_each_home_has_its_own_switch(system, tmp_path, monkeypatch):
    monkeypatch.setattr(autostart, "system", system)
    autostart.switch(False)
    autostart.switch(True)
    monkeypatch.setenv("LIFELOG_HOME", str(tmp_path / "other"))
    assert not autostart.is_on()
    autostart.switch(False)
    monkeypatch.setenv("LIFELOG_HOME", str(default_folder()))
    assert autostart.is_on()
    autostart.switch(False)
    assert not autostart.is_on()


def test_the_desktop_s_own_switch_counts(login_folder):
    autostart.switch(True)
    with (login_folder / "lifelog.desktop").open("a") as entry:
        entry.write("Hidden=true\n")
    assert not autostart.is_on()
    autostart.switch(True)
    assert autostart.is_on()


def launch_agent():
    return plistlib.loads((Path.home() / "Library/LaunchAgents/local.lifelog.plist").read_bytes())


def test_a_launch_agent_keeps_its_arguments_apart():
    macos.add("lifelog", command := ["/My Apps/Lifelog.app/Contents/MacOS/lifelog", AWKWARD])
    agent = launch_agent()
    assert agent["ProgramArguments"] == command
    assert (agent["Label"], agent["RunAtLoad"]) == ("local.lifelog", True)


def test_a_mac_starts_python_from_a_signed_bundle_that_declares_both_devices():
    for _ in range(2):
        macos.add("lifelog", command := ["/my venv/bin/python", AWKWARD])
    (program,) = map(Path, launch_agent()["ProgramArguments"])
    contents = program.parent.parent
    assert program.match("Lifelog.app/Contents/MacOS/applet")
    signed = plistlib.loads((contents / "signed").read_bytes())
    assert {"NSCameraUsageDescription", "NSMicrophoneUsageDescription"} < set(signed)
    assert f"var command = {json.dumps(command)};" in (contents / "script").read_text()
    macos.remove("lifelog")
    assert not contents.exists()


def test_a_bundle_that_cannot_be_signed_leaves_it_off(mac_tools):
    (mac_tools / "codesign").write_text("#!/bin/sh\necho detritus not allowed >&2; exit 1")
    with pytest.raises(LifelogError, match=r"codesign could not.*detritus"):
        macos.add("lifelog", ["/venv/bin/python"])
    assert not macos.is_on("lifelog")


def test_a_folder_that_no_entry_can_name_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("LIFELOG_HOME", str(tmp_path / "two\nlines"))
    with pytest.raises(LifelogError, match="Rename that folder"):
        autostart.switch(True)
    assert not autostart.is_on()


def test_the_command_shows_and_sets_it(tmp_path):
    command = Command(tmp_path / "home", tmp_path / "models")
    states = [command("autostart", *word)["on"] for word in ([], ["ON"], [], ["off"])]
    assert states == [False, True, True, False]
    assert command.attempt("--env", "PATH=/", "autostart").returncode == 2
