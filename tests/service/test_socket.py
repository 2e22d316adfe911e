import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from operator import attrgetter
from pathlib import Path

import pytest

from benchmarks.support.basics import PASSPHRASE, eventually
from lifelog.domain.record import Filter, Kind
from lifelog.errors import LifelogError, Locked, Unreadable
from lifelog.service.ipc.client import call_host, read_address, tell_host
from lifelog.service.ipc.host import Access, Host
from lifelog.service.ipc.remote import SERVED
from lifelog.service.ipc.server import LOCK, MAX_REQUEST_BYTES, UNLOCK
from lifelog.service.ipc.session import Session, take_over
from lifelog_models.errors import Unavailable
from tests.support.making import NOON, transcript


@pytest.fixture
def host(home, empty_vault):
    host = Host(home, Access(empty_vault[1]), "app")
    yield host
    host.close()


def test_a_command_gets_what_the_host_would(tmp_path, home, host):
    notices = []
    with Session(home, Access()) as service:
        service.intake.import_files(
            [transcript(tmp_path / "a.jsonl", ("Ana", "Hi."))], NOON, False, notices.append
        )
        fact = service.chat.remember("Bins on Tuesday.", NOON)
        assert (
            service.records.find(Filter((Kind.FACT,)))
            == host.service.records.find(Filter((Kind.FACT,)))
            == [fact]
        )
        assert service.chat.ask("When are the bins?").citations == (fact,)
        assert service.devices.pause(timedelta(hours=1)).paused_until
        with pytest.raises(LifelogError, match="Nobody is known"):
            service.people.rename("nobody", "Ben")
    assert notices == ["Importing a.jsonl"]


def test_a_command_becomes_the_host_when_the_app_quits(home, host):
    with Session(home, Access(PASSPHRASE)) as service:
        service.chat.remember("Before.")
        stale = home.address.read_bytes()
        host.close()
        home.address.write_bytes(stale)
        assert len(service.records.find(Filter((Kind.FACT,)))) == 1
        assert read_address(home).holder == "command"
    assert read_address(home) is None


def test_a_second_long_run_is_refused(home, host):
    with pytest.raises(LifelogError, match="The app is running"):
        take_over(home, Access(PASSPHRASE), "recorder", print)


def test_the_socket_is_private_and_serves_only_the_clients_methods(home, host):
    address = read_address(home)
    modes = [
        stat.S_IMODE(path.stat().st_mode) for path in (Path(address.socket).parent, home.address)
    ]
    assert modes == [0o700, 0o600]
    with pytest.raises(AuthenticationError):
        Client(address.socket, authkey=b"wrong")
    with Client(address.socket):  # A client that never answers holds nobody up.
        with pytest.raises(LifelogError):
            call_host(home, "setup.give_consent", {})
        assert call_host(home, "people.all", {}) == {"return": []}
    assert not host.service.setup.has_consent()


def test_an_unexpected_error_keeps_memory_out_of_reply_and_log(home, host):
    secret = "marzipan"

    def fail():
        raise KeyError(secret)

    host.service.people.all = fail
    with pytest.raises(LifelogError, match=r"^Unexpected KeyError\. "):
        call_host(home, "people.all", {})
    assert "KeyError" in home.log.read_text()
    assert secret not in home.log.read_text()


def test_an_import_hands_the_vault_to_a_starting_app_and_goes_on_through_it(tmp_path, home):
    talk = transcript(tmp_path / "a.jsonl", *[("Ana", f"Line {n}.") for n in range(50)])
    session = Session(home, Access(PASSPHRASE))
    with ThreadPoolExecutor() as pool, session as service:
        starting = []

        def start_app_midway(text):
            if ":" in text and not starting:
                starting.append(pool.submit(take_over, home, Access(PASSPHRASE), "app", print))
                eventually(session._asked_to_yield.is_set)

        (outcome,) = service.intake.import_files([talk], None, False, start_app_midway)
        app = starting[0].result()
        assert (outcome.skipped, len(app.service.records.find(Filter()))) == (None, 50)
        app.close()


def test_an_idle_command_hands_the_vault_over(home):
    with Session(home, Access(PASSPHRASE)) as service:
        service.status.read()
        recorder = take_over(home, Access(PASSPHRASE), "recorder", print)
        assert service.people.all() == []
        recorder.close()


@pytest.mark.parametrize("message", [bytes(MAX_REQUEST_BYTES + 1), b"{", b"[]"], ids=len)
def test_an_oversized_or_senseless_message_harms_nothing(home, host, message):
    address = read_address(home)
    with Client(address.socket, authkey=address.key.encode()) as connection:
        with suppress(OSError, EOFError):
            connection.send_bytes(message)
            assert b"result" not in connection.recv_bytes() + connection.recv_bytes()
        assert call_host(home, "people.all", {}) == {"return": []}


def test_a_locked_app_holds_the_vault_shut_until_it_gets_the_secret(home, host, empty_vault):
    fact = host.service.chat.remember("Bins on Tuesday.")
    tell_host(home, LOCK, {})
    with Session(home, Access(empty_vault[1])) as service:
        assert "is locked" in str(service.status.read().problems[0])
        with pytest.raises(LifelogError, match="is locked"):
            service.records.find(Filter())
        with pytest.raises(Locked, match="passphrase is wrong"):
            tell_host(home, UNLOCK, {"secret": "wrong"})
        tell_host(home, UNLOCK, {"secret": empty_vault[1]})
        assert service.records.find(Filter((Kind.FACT,))) == [fact]


def test_an_answer_streams_over_the_socket(home, host):
    def ask(question, progress, draft, found):
        draft("It is")
        return type(host.service.chat).ask(host.service.chat, question)

    host.service.chat.ask, drafts = ask, []
    with Session(home, Access()) as service:
        assert not service.chat.ask("Anything?", draft=drafts.append).answered
    assert drafts == ["It is"]


def test_each_method_of_the_client_is_the_one_that_the_service_has_under_that_name(service):
    assert {name: attrgetter(name)(service).__func__ for name in SERVED} == SERVED


@pytest.mark.parametrize("kind", [Unreadable, Unavailable])
def test_an_error_keeps_its_type_over_the_socket(home, host, kind):
    def fail():
        raise kind("It has failed.")

    host.service.people.all = fail
    with Session(home, Access()) as service, pytest.raises(kind, match=r"^It has failed\.$"):
        service.people.all()


def test_a_running_host_of_another_version_is_named(home, host):
    home.address.write_text(read_address(home).model_dump_json(exclude={"protocol"}))
    with Session(home, Access()) as service, pytest.raises(LifelogError, match="Another version"):
        service.people.all()
