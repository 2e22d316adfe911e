"""Completion, set up as the docs say, and then a Tab key in a real shell."""

import os
import pty
import select
import subprocess

import pytest

from benchmarks.support.command import PROGRAM

PATIENCE_S = 60


def read_until(terminal, wanted):
    shown = b""
    while wanted not in shown:
        assert select.select([terminal], [], [], PATIENCE_S)[0], shown
        shown += os.read(terminal, 4096)


@pytest.mark.needs("shells")
@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_tab_completes_commands_options_and_values(shell, tmp_path):
    env = os.environ | {
        "HOME": str(tmp_path),
        "ZDOTDIR": str(tmp_path),
        "LIFELOG_HOME": str(tmp_path / "home"),
        "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}",
        "TERM": "xterm",
    }
    lines = ["autoload -U compinit && compinit -u"] * (shell == "zsh")
    lines += ['eval "$(lifelog --show-completion)"', "PS1='ready> '"]
    (tmp_path / f".{shell}rc").write_text("\n".join(lines))
    terminal, far_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), far_end)
    with subprocess.Popen([shell, "-i"], env=env, start_new_session=True, **streams) as process:
        try:
            read_until(terminal, b"ready> ")
            for typed, rest in ((b"lifelog sea", b"rch"), (b"--ki", b"nd"), (b"sigh", b"ting")):
                os.write(terminal, typed + b"\t")
                read_until(terminal, rest)
        finally:
            process.kill()
            os.close(terminal)
            os.close(far_end)
    assert not (tmp_path / "home").exists()
