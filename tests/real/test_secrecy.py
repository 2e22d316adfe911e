"""A whole run under strace, with the real models."""

import re
import signal
import stat
import subprocess

import numpy as np
import pytest
from PIL import Image

from benchmarks.support.basics import PORTRAITS, eventually
from benchmarks.support.command import PROGRAM
from benchmarks.support.servers import virtual_microphone
from lifelog_models.types import SAMPLE_RATE
from tests.support.making import files_holding, recording

PLAINTEXT = (b"Thursday", b"dripping", b"JFIF\0", b"OpusHead")


@pytest.mark.needs("microphone", "tracer")
def test_recording_asking_and_forgetting_open_no_network_socket_and_leave_no_plaintext(
    tmp_path, lifelog, conversation
):
    (scratch := tmp_path / "scratch").mkdir()
    lifelog.env["TMPDIR"], trace = str(scratch), tmp_path / "trace"
    camera = recording(tmp_path / "camera.mkv", None, [Image.open(PORTRAITS / "collins.jpg")] * 5)
    strace = ["strace", "-D", "-f", "-qq", "--seccomp-bpf", "-e", "trace=socket", "-o", trace]
    record = [PROGRAM, "record", "--microphone", "pulse", "--camera", camera]
    with virtual_microphone(lifelog.env, tmp_path) as say, (scratch / "stderr").open("w") as errors:
        # It holds the vault, so it and its workers also do what the commands below ask for.
        recorder = subprocess.Popen(
            [*strace, *record], env=lifelog.env, stderr=errors, stdout=errors
        )
        try:
            eventually(lambda: (lifelog.home / "owner.json").exists())
            eventually(lambda: lifelog("status")["state"] == "recording")
            say(np.r_[conversation[: 12 * SAMPLE_RATE], np.zeros(2 * SAMPLE_RATE, np.float32)])
            assert not files_holding(lifelog.home, *PLAINTEXT)
            lifelog("pause")
            eventually(lambda: lifelog("log", "--kind", "episode"), 300)
            assert "Thursday" in lifelog("ask", "Who is coming on Thursday?")["answer"]
            assert not files_holding(lifelog.home, *PLAINTEXT) + files_holding(scratch, *PLAINTEXT)
            assert lifelog("forget", "--matching", "Thursday", "--yes")["media"]
            recorder.send_signal(signal.SIGINT)
            assert recorder.wait() == 0
        finally:
            recorder.kill()
    assert set(re.findall(r"socket\((\w+)", trace.read_text())) == {"AF_UNIX"}
    assert not files_holding(scratch, *PLAINTEXT)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (lifelog.home, *lifelog.home.rglob("*"))}
    assert modes == {0o600, 0o700}
