"""A real keyring: GNOME's, on a session bus of the test's own."""

import re
import subprocess
import sys

import pytest

from benchmarks.support.basics import eventually

pytestmark = pytest.mark.needs("keyring")

# With no service folders, so that the bus cannot start another keyring by itself.
BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""


@pytest.fixture
def keyring(tmp_path, bare):
    (tmp_path / "bus.conf").write_text(BUS)
    start_bus = ["dbus-daemon", "--config-file", tmp_path / "bus.conf", "--print-address"]
    with subprocess.Popen(start_bus, stdout=subprocess.PIPE, text=True) as bus:
        del bare.env["LIFELOG_PASSPHRASE"], bare.env["PYTHON_KEYRING_BACKEND"]
        bare.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        private = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(tmp_path))
        command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, env=bare.env | private) as daemon:
            try:
                daemon.stdin.write(b"login password")
                daemon.stdin.close()
                probe = [
                    sys.executable,
                    "-c",
                    "import keyring; keyring.set_password('a', 'b', 'c')",
                ]
                eventually(
                    lambda: not subprocess.run(probe, env=bare.env, capture_output=True).returncode
                )
                yield daemon
            finally:
                daemon.kill()
                bus.kill()


def test_the_keyring_opens_the_vault_and_the_recovery_key_outlives_it(bare, keyring):
    key = re.search(r"\S{39}(?=\n)", bare.attempt("remember", "Bins on Tuesday.").stderr)[0]
    facts, keys = bare("log", "--kind", "fact"), (bare.home / "keys.json").read_bytes()
    assert [fact["text"] for fact in facts] == ["Bins on Tuesday."]
    keyring.kill()
    keyring.wait()
    assert "recovery key" in bare.refusal("remember", "This must not start a new vault.")
    assert (bare.home / "keys.json").read_bytes() == keys
    assert bare("log", "--kind", "fact", LIFELOG_PASSPHRASE=key) == facts


def test_a_vault_moves_from_the_keyring_to_a_passphrase_and_back(bare, keyring):
    fact = bare("remember", "Bins on Tuesday.")
    assert bare.attempt("keys", "passphrase", typed="open sesame\n").returncode == 0
    assert "is locked" in bare.refusal("log")
    assert bare("keys", "keyring", LIFELOG_PASSPHRASE="open sesame")["locks"] == [
        "keyring",
        "recovery",
    ]
    assert bare("log", "--kind", "fact") == [fact]
