import subprocess
import threading

import pytest
from jeepney import HeaderFields, message_bus, new_method_return
from jeepney.io.blocking import open_dbus_connection

from benchmarks.support.servers import running
from lifelog.service.recording.screen import is_locked


@pytest.mark.needs("keyring")  # For its dbus-daemon.
def test_the_lock_is_read_from_logind_and_is_off_without_it(tmp_path):
    address, asked = f"unix:path={tmp_path}/bus", []
    assert not is_locked(address)
    command = ["dbus-daemon", "--session", f"--address={address}", "--print-address"]
    with running(command, stdout=subprocess.PIPE) as bus:
        bus.stdout.readline()
        assert not is_locked(address)
        with open_dbus_connection(address) as logind:
            logind.send_and_get_reply(message_bus.RequestName("org.freedesktop.login1"))

            def answer():
                for hint in (True, False):
                    while (call := logind.receive()).header.fields[HeaderFields.member] != "Get":
                        pass
                    asked.append(call.body)
                    logind.send(new_method_return(call, "v", (("b", hint),)))

            threading.Thread(target=answer, daemon=True).start()
            assert [is_locked(address), is_locked(address)] == [True, False]
    assert asked[0] == ("org.freedesktop.login1.Session", "LockedHint")
