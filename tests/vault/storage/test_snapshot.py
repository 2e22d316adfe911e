"""Nothing waits for a rewrite or a backup, and nothing that is written meanwhile is lost."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from benchmarks.support.basics import eventually
from lifelog.domain.record import Filter, Kind
from lifelog.ingest.memorizer import Memorizer
from lifelog.vault.forget.select import Selection
from lifelog.vault.storage.rotation import read_keys
from lifelog.vault.storage.snapshot import Snapshot
from lifelog.vault.vault import Vault
from lifelog_models.errors import Interrupted
from tests.support.damage import rows_of
from tests.support.making import said, talk

LIMIT_S = 60  # It only ends a test that has failed.


@pytest.fixture
def trust():
    return set()


@pytest.fixture
def amid_copy(monkeypatch):
    """Have another thread do some work after a snapshot is taken, and before it is copied."""
    copy_to = Snapshot.copy_to

    def arrange(work):
        def copy(snapshot, *arguments):
            monkeypatch.setattr(Snapshot, "copy_to", copy_to)
            ThreadPoolExecutor(1).submit(work).result(LIMIT_S)
            copy_to(snapshot, *arguments)

        monkeypatch.setattr(Snapshot, "copy_to", copy)

    return arrange


def test_all_that_is_done_during_a_rewrite_is_in_the_new_file(
    home, service, vault, models, amid_copy, empty_vault
):
    gate, expected = service.chat.remember("The gate sticks."), []

    def work():
        Memorizer(vault, models, None).memorize(talk(models, (300, "Hello."), (500, "Good day.")))
        assert service.chat.ask("What about the gate?").answered
        service.records.edit(gate.id, "The gate squeaks.")
        with suppress(ZeroDivisionError), vault.transaction():
            vault.records.add([said("Rolled back.")])
            raise ZeroDivisionError
        service.edits.undo()
        expected.append(rows_of(vault))

    amid_copy(work)
    vault.rewrite()
    assert [rows_of(vault)] == expected and service.storage.verify() == []
    service.chat.remember("Afterwards.")
    expected = rows_of(vault)
    service.close()
    with closing(Vault(home, empty_vault[1])) as reopened:
        assert (rows_of(reopened), reopened.keys.database) == (expected, "vault-2.duckdb")


def test_what_is_forgotten_during_a_rewrite_gets_a_rewrite_of_its_own(service, vault, amid_copy):
    for word in ("marzipan", "nougat"):
        service.chat.remember(f"The code is {word}.")
    service.forgetting.forget(Selection(matching="marzipan"))
    amid_copy(lambda: service.forgetting.forget(Selection(matching="nougat")))
    service.forgetting.finish_erasure()
    assert service.records.find(Filter()) == [] and service.status.read().erasure_pending
    service.forgetting.finish_erasure()
    assert (service.status.read().erasure_pending, vault.keys.database) == (False, "vault-3.duckdb")


def test_a_backup_lets_writes_pass(service, amid_copy, tmp_path):
    amid_copy(lambda: service.chat.remember("Meanwhile."))
    service.storage.backup(tmp_path / "backup")
    assert [fact.text for fact in service.records.find(Filter((Kind.FACT,)))] == ["Meanwhile."]


def test_closing_breaks_a_rewrite_off_and_leaves_the_vault_as_it_was(home, vault, amid_copy):
    closer = threading.Thread(target=vault.close)

    def close():
        closer.start()
        eventually(lambda: vault.db._snapshot._stopped)

    amid_copy(close)
    with pytest.raises(Interrupted):
        vault.rewrite()
    closer.join()
    assert not list(home.folder.glob("vault-2*")) and read_keys(home).database == "vault-1.duckdb"
