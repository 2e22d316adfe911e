"""The command's contract, with no model installed."""

import json
import re
import subprocess
import sys

import pytest

from tests.support.making import files_holding, transcript


def test_reading_makes_no_vault_and_writing_shows_its_key_once(bare):
    assert (bare("log"), bare("search", "x"), bare("people"), bare("status")["state"]) == (
        [],
        [],
        [],
        "stopped",
    )
    assert not bare.home.exists()
    first, second = (bare.attempt("remember", text, "--json") for text in ("Bins.", "Milk."))
    (key,) = re.findall(r"(?:[A-Z2-7]{4}-){7}[A-Z2-7]{4}", first.stderr)
    assert ("Retention" in first.stderr, second.stderr) == (True, "")
    assert bare("log", "--kind", "FACT", LIFELOG_PASSPHRASE=key)[0] == json.loads(first.stdout)
    assert not files_holding(bare.home, key.encode(), b"Bins")
    assert "passphrase is wrong" in bare.refusal("log", LIFELOG_PASSPHRASE="wrong")
    assert "is locked" in bare.refusal("log", LIFELOG_PASSPHRASE="")


def test_a_transcript_is_imported_found_and_cited(tmp_path, bare):
    talk = transcript(
        tmp_path / "talk.jsonl", ("Ana", "The boiler \x1b[2J is leaking."), ("Ben", "Oh no.")
    )
    (broken := tmp_path / "broken.mp4").write_text("no video")
    done = bare.attempt("import", broken, talk, "--json")
    assert done.returncode == 1
    assert json.loads(done.stdout) == {
        "imported": [{"file": str(talk)}],
        "skipped": [{"file": str(broken), "reason": "it is not whole video or audio"}],
    }
    assert "The text model is not installed" in done.stderr
    (record,) = bare("log", "--person", "ana", "--since", "2026-03-02")
    assert (
        record.items()
        >= {"start": "2026-03-02T12:00:00+01:00", "source": "talk.jsonl", "evidence": []}.items()
    )
    (batch := tmp_path / "batch.txt").write_bytes(
        b"\xef\xbb\xbfIs the boiler leaking?\r\n\r\nAny cats?\r\n"
    )
    assert [found[:1] for found in bare("search", "--batch", batch)] == [[record], []]
    leak, cats = bare("ask", "--batch", batch)
    assert (leak["citations"][:1], leak["steps"][0]["found"][:1], cats["answered"]) == (
        [record],
        [record["id"]],
        False,
    )
    chat = bare.attempt("chat", typed="boiler?\n").stdout
    assert "Ana said" in chat
    assert "\x1b" not in chat


def test_a_missing_keyring_device_or_screen_is_one_line(bare):
    assert "No system keyring" in bare.refusal("remember", "x", LIFELOG_PASSPHRASE="")
    bare("remember", "x")
    line = bare.refusal("record", "--camera", "no-such-camera", "--microphone", "none")
    assert line.startswith("The camera “no-such-camera” is missing")
    assert "no screen" in bare.refusal(DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM="")
    assert "models install" in bare.refusal("demo")
    assert len(bare("log", "--kind", "fact")) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["nonsense"],
        ["ask"],
        ["log", "--since", "soonish"],
        ["pause", "--for", "7"],
        ["search", "x", "-k", "0"],
    ],
)
def test_wrong_usage_exits_2(bare, arguments):
    assert bare.attempt(*arguments).returncode == 2


def test_help_loads_no_model_and_no_qt():
    code = "import sys, lifelog_ui.launch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"PySide6", "duckdb", "onnxruntime", "llama_cpp", "av", "cv2", "numpy", "pydantic"}
    assert heavy.isdisjoint(loaded)


def test_people_are_corrected_and_each_correction_undone(tmp_path, bare):
    bare(
        "import",
        transcript(tmp_path / "a.jsonl", ("Ana", "One."), ("Annie", "Two."), ("Ana", "Three.")),
    )
    before = bare("log")
    assert bare("people", "merge", "Ana", "Annie")["aliases"] == ["Annie"]
    assert bare("people", "split", "annie", before[2]["id"])["standing"] == "provisional"
    assert "Strangers: 1" in bare.attempt("people").stdout
    assert [record["names"] for record in bare("log")] == [["Ana"], ["Ana"], ["Person 3"]]
    assert [bare("undo")["undone"] for _ in range(2)] == ["split", "merge"]
    assert bare("log") == before
    assert "nothing to undo" in bare.refusal("undo")
