"""The commands that change or hand over the memory, through a running host and with no model."""

import subprocess

import pytest

from lifelog.errors import LifelogError
from tests.support.making import files_holding


def test_a_promise_is_stated_listed_edited_and_ticked_off(lifelog):
    promise = lifelog("remember", "I owe Ben a ladder.", "--due", "friday")
    assert "Open promises\n  I owe Ben a ladder. Due Friday" in lifelog("digest", plain=True)
    assert lifelog("edit", promise["id"], "I owe Ben a drill.")["names"] == ["Ben"]
    assert lifelog("pin", promise["id"])["pinned"]
    assert lifelog("done", promise["id"])["outcome"] == "done"
    assert "ladder" in lifelog("history", promise["id"], plain=True)
    assert (lifelog("digest")["promises"], lifelog("review")) == ([], [])
    assert len(lifelog("digest", "2 March 2026")["people"]) == 2


def test_forgetting_needs_a_yes_and_its_receipt_holds_no_content(lifelog, tmp_path):
    with pytest.raises(LifelogError, match="add --yes"):
        lifelog("forget", "--matching", "marzipan")
    assert lifelog("chat", typed="Forget the marzipan.\n")[0]["forget"]["ids"]
    assert "marzipan" in lifelog("forget", "--matching", "marzipan", "--dry-run", plain=True)
    receipt = lifelog("forget", "--matching", "marzipan", "--yes")
    assert (receipt["kinds"], receipt["media"]) == ({"speech": 1, "message": 1}, 0)
    assert not lifelog("status")["erasure_pending"] and lifelog("doctor")["vault_sound"]
    lifelog("export", tmp_path / "out")
    assert not files_holding(tmp_path / "out", b"marzipan", b"Ana")


def test_chat_remembers_and_undoes(lifelog):
    said = lifelog("chat", typed="Note: The gate sticks in winter.\n/undo\nThe gate?\n", plain=True)
    assert said.startswith("Remembered: The gate sticks in winter.\n  To take this back")
    assert said.endswith("I found nothing about that in what I saw and heard.\n")


def test_feedback_reaches_the_policy(lifelog):
    answer = lifelog("ask", "What is the code?")
    assert lifelog("rate", answer["id"], "RIGHT")["marked"] == len(answer["citations"])
    lifelog("feedback", "code", "--good", answer["citations"][0]["id"])
    policy = lifelog("policy", "off")
    assert (policy["version"], policy["learning"], policy["signals"] > 1) == (0, False, True)
    assert lifelog("policy", "reset")["signals"] == 0


def test_a_backup_is_restored_by_its_recovery_key_under_a_new_passphrase(lifelog, tmp_path, bare):
    key = lifelog("keys", "recovery")["recovery_key"]
    lifelog("keys", "passphrase", typed="another\r\n")
    lifelog("backup", file := tmp_path / "backup")
    with pytest.raises(LifelogError, match="Quit it first"):
        lifelog("restore", file, "--replace")
    assert "passphrase is wrong" in bare.refusal("restore", file)
    assert bare.attempt("restore", file, "--recovery-key", typed=f"{key}\n").returncode == 0
    assert bare("log") == lifelog("log")


def test_a_recovery_key_that_cannot_be_printed_does_not_come_into_force(bare):
    bare("remember", "The gate sticks.")
    before = (bare.home / "keys.json").read_bytes()
    with bare.start("keys", "recovery", stdout=subprocess.PIPE) as command:
        command.stdout.close()
    assert command.returncode and (bare.home / "keys.json").read_bytes() == before


def test_the_commands_that_read_what_the_window_shows(lifelog):
    (stretch,) = lifelog("timeline", "2026-03-02")["stretches"]
    assert (stretch["names"], stretch["turns"]) == (["Ana", "Ben"], 2)
    assert "Ana was there for" in lifelog("timeline", "2026-03-02", plain=True)
    told = lifelog("remember", "Ana keeps bees.")
    lifelog("remember", "The gate sticks.")
    assert lifelog("facts", "ana") == lifelog("people", "show", "Ana")["facts"] == [told]
    assert lifelog("facts", "--list", "pinned") == []
    answer = lifelog("ask", "Who keeps bees?")
    assert lifelog("chats")[0]["conversation"] == answer["conversation"]
    assert lifelog("chats", answer["conversation"])[0]["answer"] == answer
    assert lifelog("usage")["text"] > 0
    with pytest.raises(LifelogError, match="Only speech"):
        lifelog("play", told["id"])


def test_a_setting_and_the_camera_reach_the_running_owner(lifelog, home):
    assert lifelog("settings", "set", "retention.audio_days", "7")["retention.audio_days"] == 7
    assert lifelog("settings", "set", "microphone", "USB headset")["microphone"] == "USB headset"
    assert lifelog.host.service.settings.microphone == "USB headset"
    lifelog("settings", "unset", "microphone")
    assert 'microphone = "default"' in lifelog("settings", plain=True)
    assert lifelog("camera", "off")["camera_off"] and lifelog.host.service.recording.camera_off


def test_a_question_is_spoken(lifelog):
    lifelog.host.service.devices.dictate = lambda _: "What is the code?"
    assert "marzipan" in lifelog("ask", "--voice")["answer"]


def test_the_sample_day_needs_no_model_and_makes_no_vault(bare):
    shown = bare("demo", "--day")
    assert "blue flower pot" in shown["answers"][0]["answer"] and not bare.home.exists()


def test_the_preview_and_the_receipt_state_the_period_in_full(lifelog):
    period = ("forget", "--since", "2026-03-01 04:30", "--until", "3pm")
    stated = "From Sunday 1 March 2026, 04:30 until Sunday 1 March 2026, 15:00."
    assert all(stated in lifelog(*period, flag, plain=True) for flag in ("--dry-run", "--yes"))
    assert lifelog(*period, "--dry-run")["until"] == "2026-03-01T15:00:00+01:00"


def test_a_line_is_given_to_another_person_who_is_hidden_and_listed_again(lifelog):
    line = lifelog("log", "--person", "Ana")[0]
    lifelog("people", "give", "Ben", line["id"])
    assert line["text"] in [record["text"] for record in lifelog("log", "--person", "Ben")]
    lifelog("people", "hide", "Ben")
    assert "Ben" not in lifelog("people", plain=True)
    lifelog("people", "hide", "Ben", "--off")
    lifelog("people", "me", "Ben")
    lifelog("remember", "Ben will fix the gate.", "--due", "tomorrow 9am")
    assert [one["fact"]["text"] for one in lifelog("today")["coming"]] == ["Ben will fix the gate."]
