import re
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from benchmarks.support.basics import PORTRAITS, eventually
from benchmarks.support.servers import running, screen, virtual_microphone
from lifelog.cli.commands.demo import SAMPLE
from lifelog.media.audio import to_opus
from lifelog_models.types import SAMPLE_RATE
from tests.support.making import files_holding, recording
from tests.support.scripted import pitch, tone


def film(path, audio=None):
    """A portrait that sways, since one that does not is a photo on the wall."""
    portrait = Image.open(PORTRAITS / "collins.jpg")
    return recording(path, audio, [portrait.rotate(0, translate=(n, 0)) for n in range(17)])


def test_the_demo_answers_both_questions_and_leaves_nothing(tmp_path, lifelog):
    (scratch := tmp_path / "scratch").mkdir()
    shown = lifelog("demo", TMPDIR=str(scratch))
    plumber, key = shown["answers"]
    assert "Thursday" in plumber["answer"] and "flower pot" in key["answer"]
    assert plumber["citations"][0]["people"] == key["citations"][0]["people"] != []
    assert not lifelog.home.exists()
    assert not list(scratch.iterdir())


def test_videos_become_encrypted_memory_of_people(tmp_path, lifelog, conversation):
    video = film(tmp_path / "visit.mkv", conversation[: 6 * SAMPLE_RATE])
    done = lifelog.attempt("import", video, *PORTRAITS.glob("*.jpg"))
    assert done.returncode == 0
    records = lifelog("log")
    seen = {r["source"]: r["people"] for r in records if r["kind"] == "sighting"}
    assert seen["visit.mkv"] == seen["collins.jpg"] != seen["hopper.jpg"]
    episodes = [record for record in records if record["kind"] == "episode"]
    evidence = {record["id"] for record in records if record not in episodes}
    assert {cited for episode in episodes for cited in episode["evidence"]} == evidence
    assert {episode["written_by"] for episode in episodes} == {"model:smolvlm-256m"}
    assert lifelog("search", "a naval officer", "--kind", "frame")[0]["source"] == "hopper.jpg"
    assert "dripping" in lifelog("ask", "What is dripping?")["citations"][0]["text"]
    assert not lifelog("ask", "Which train goes to Vienna?")["answered"]
    assert lifelog("import", video)["skipped"][0]["reason"] == "already imported as visit.mkv"
    assert not files_holding(lifelog.home, b"dripping", b"JFIF\0", b"OpusHead", b"collins")
    assert "dripping" not in done.stderr


def test_the_model_driven_path_runs_and_cites_only_what_exists(lifelog):
    lifelog.settings(
        "rounds = 2\n[trust]\ndescribe = true\nextract = true\nsteer = true\nword = true"
    )
    lifelog("import", SAMPLE)
    reply, records = lifelog("ask", "Where is the spare key?"), lifelog("log")
    ids = {record["id"] for record in records}
    derived = [record for record in records if record["kind"] in ("episode", "fact")]
    assert derived and all(set() < set(record["evidence"]) <= ids for record in derived)
    assert {record["id"] for record in reply["citations"]} <= ids
    assert 1 <= len(reply["steps"]) <= 2
    log = lifelog.home / "lifelog.log"  # It is made by the first failure.
    failures = re.findall(r"(?m)^\d.*: (\w+)$", log.read_text()) if log.exists() else []
    assert set(failures) <= {"Nonsense", "Ungrounded"}


def test_a_new_voice_encoder_knows_the_same_people(tmp_path, lifelog, conversation):
    first, second = np.split(conversation, [int(11.7 * SAMPLE_RATE)])
    lifelog("import", recording(tmp_path / "a.wav", first), "--no-describe")
    lifelog("people", "name", "Person 2", "Sam")
    lifelog.settings('models.voices = "resemblyzer"')
    lifelog("import", recording(tmp_path / "b.wav", second), "--no-describe")
    assert [person["label"] for person in lifelog("people")] == ["Person 1", "Sam"]
    assert lifelog("search", "flower pot")[0]["names"] == ["Sam"]


@pytest.mark.needs("microphone")
def test_the_owner_enrols_through_the_devices_and_their_past_is_theirs(
    tmp_path, lifelog, conversation
):
    lifelog("import", SAMPLE, PORTRAITS / "collins.jpg", "--no-describe")
    lifelog.settings(f"microphone = 'pulse'\ncamera = '{film(tmp_path / 'camera.mkv')}'")
    with virtual_microphone(lifelog.env, tmp_path) as say:
        enrolling = lifelog.start(
            "people", "enrol", "Eileen", "--seconds", 10, stderr=subprocess.PIPE
        )
        assert "Face the camera" in enrolling.stderr.readline()
        say(conversation[: 5 * SAMPLE_RATE])
        assert enrolling.wait() == 0
    hers = {(record["source"], record["kind"]) for record in lifelog("log", "--person", "eileen")}
    assert hers >= {("sample.webm", "speech"), ("collins.jpg", "sighting"), ("live", "speech")}
    assert "plumber" not in str(lifelog("log", "--person", "eileen"))


@pytest.mark.needs("microphone")
def test_a_real_microphone_is_heard_except_while_paused(tmp_path, lifelog, conversation):
    first, second = np.split(conversation, [int(11.7 * SAMPLE_RATE)])
    with virtual_microphone(lifelog.env, tmp_path) as say:
        devices = ("--microphone", "pulse", "--camera", film(tmp_path / "camera.mkv"))
        recorder = lifelog.start("record", *devices, "--no-describe")
        eventually(lambda: lifelog("status")["state"] == "recording")
        say(np.r_[first, np.zeros(2 * SAMPLE_RATE, np.float32)])
        assert lifelog("pause")["state"] == "paused"
        say(second[: 9 * SAMPLE_RATE])
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait() == 0
    records = lifelog("log")
    heard = " ".join(record["text"] for record in records if record["kind"] == "speech")
    assert "Thursday" in heard and "work" not in heard and "key" not in heard
    assert {record["kind"] for record in records} == {"speech", "sighting", "frame", "gap"}


@pytest.mark.needs("screen")
def test_the_shortcut_and_the_command_open_the_quick_ask(lifelog):
    lifelog("remember", "The bins go out on Tuesday.")
    with screen(lifelog.env) as xdotool:

        def popup():
            return xdotool("search", "--onlyvisible", "--name", "quick ask")

        lifelog.start(stdout=subprocess.DEVNULL)
        eventually(lambda: xdotool("search", "--onlyvisible", "--name", "^Lifelog$"))
        (window,) = eventually(lambda: xdotool("key", "ctrl+alt+k", "sleep", "1") or popup())
        xdotool("windowfocus", "--sync", window, "sleep", "0.5", "type", "The gate code is 12.")
        xdotool("key", "ctrl+Return")
        eventually(lambda: "The gate code is 12." in [fact["text"] for fact in lifelog("facts")])
        eventually(lambda: xdotool("key", "Escape") or not popup())
        assert lifelog.attempt("popup").returncode == 0
        eventually(popup)


@pytest.mark.needs("microphone", "screen")
def test_the_app_records_after_consent_and_answers_in_its_window(tmp_path, lifelog, conversation):
    lifelog.settings('camera = "none"\nmicrophone = "pulse"')
    lifelog("remember", "The bins go out on Tuesday.")
    with virtual_microphone(lifelog.env, tmp_path) as say, screen(lifelog.env) as xdotool:

        def type_into(title, *keys):
            (window,) = eventually(lambda: xdotool("search", "--onlyvisible", "--name", title))
            xdotool("windowfocus", "--sync", window, "sleep", "0.5", *keys)

        app = lifelog.start(stdout=subprocess.DEVNULL)
        eventually(lambda: xdotool("search", "--onlyvisible", "--name", "^Lifelog$"))
        assert lifelog("status")["state"] == "stopped"
        assert lifelog.attempt().returncode == 0  # A second launch only raises the first.
        # The set-up: on, agree, on three times, the key is kept, and on to its end.
        steps = "Return space Return Return Return space Return Return Return Return"
        type_into(
            "^Lifelog$", *(word for key in steps.split() for word in ("sleep", "2", "key", key))
        )
        eventually(lambda: lifelog("status")["state"] == "recording")
        say(
            np.r_[
                conversation[6 * SAMPLE_RATE : 13 * SAMPLE_RATE],
                np.zeros(2 * SAMPLE_RATE, np.float32),
            ]
        )
        lifelog("pause")
        eventually(lambda: lifelog("log", "--kind", "speech"))
        type_into("^Lifelog$", "type", "Who is coming on Thursday?")
        xdotool("key", "Return")
        answer = eventually(lambda: lifelog("log", "--kind", "message")[2:], 300)[0]
        assert "Thursday" in answer["text"] and answer["evidence"]
        app.terminate()
        assert app.wait(60) == 0


@pytest.mark.needs("microphone")
def test_evidence_is_played_from_memory(tmp_path, lifelog):
    script = (
        "import sys, threading; from lifelog.capture.devices.portaudio import play; "
        "play(sys.stdin.buffer.read(), threading.Event())"
    )
    listen = ["parec", "--format=float32le", "--rate=16000", "--channels=1", "--latency-msec=50"]
    with (
        virtual_microphone(lifelog.env, tmp_path),
        (tmp_path / "heard").open("wb") as heard,
        running(listen, env=lifelog.env, stdout=heard),
    ):
        subprocess.run(
            [sys.executable, "-c", script], input=to_opus(tone(400, 3)), env=lifelog.env, check=True
        )
    assert pitch(np.fromfile(tmp_path / "heard", np.float32)) == 400


def test_doctor_gives_each_models_provider_and_speed_and_the_exam(lifelog):
    report = lifelog("doctor")
    assert all(trial["provider"] and trial["speed"] > 0 for trial in report["models"])
    assert "context of" in report["models"][0]["detail"] and report["exam"]["describe"]
