import json
import stat
from dataclasses import replace

import pytest

from benchmarks.support.basics import PASSPHRASE
from lifelog.crypto.sealing import new_key
from lifelog.domain.record import Filter, Format
from lifelog.errors import LifelogError, Locked, NoVault
from lifelog.home import Home
from lifelog.vault.storage.database import LOG_BYTES, Database
from lifelog.vault.vault import Vault, create_vault
from tests.support.making import files_holding, said


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def texts(home, secret):
    vault = Vault(home, secret)
    try:
        return [record.text for record in vault.records.find(Filter())]
    finally:
        vault.close()


def test_passphrase_and_recovery_key_open_the_same_memory(home, vault, empty_vault):
    vault.records.add([said("The bins go out on Tuesday.")])
    vault.close()
    key = empty_vault[1]
    copied_by_hand = f" {key.lower().replace('-', ' ').replace('o', '0')}\n"
    for secret in (PASSPHRASE, key, copied_by_hand):
        assert texts(home, secret) == ["The bins go out on Tuesday."]


def test_an_accent_in_the_passphrase_may_be_typed_either_way(tmp_path):
    home = Home(tmp_path / "it's a home", tmp_path)
    create_vault(home, "caf\u00e9")
    assert texts(home, "cafe\u0301") == []


@pytest.mark.parametrize(("secret", "cause"), [("wrong", "is wrong"), (None, "is locked")])
def test_a_refused_secret_changes_nothing(home, secret, cause):
    before = contents(home.folder)
    with pytest.raises(Locked, match=cause):
        Vault(home, secret)
    assert contents(home.folder) == before


def test_a_keyring_that_keeps_nothing_makes_no_vault(tmp_path):
    home = Home(tmp_path / "new", tmp_path)
    with pytest.raises(Locked, match="No system keyring"):
        create_vault(home, None)
    with pytest.raises(NoVault):
        Vault(home, None)


@pytest.mark.parametrize("lost", ["keys.json", "vault-1.duckdb"])
def test_half_a_vault_is_never_replaced_by_a_new_one(home, lost):
    (home.folder / lost).unlink()
    home.spare_keys.unlink()
    before = contents(home.folder)
    with pytest.raises(LifelogError, match=f"{lost} is missing"):
        Vault(home, PASSPHRASE)
    with pytest.raises(LifelogError, match="already"):
        create_vault(home, PASSPHRASE)
    assert contents(home.folder) == before


def test_creation_that_was_cut_short_before_its_keys_starts_again(tmp_path):
    (tmp_path / "vault-1.duckdb.new").write_bytes(b"half written")
    home = Home(tmp_path, tmp_path)
    assert texts(home, create_vault(home, PASSPHRASE)) == []


def test_creation_that_was_cut_short_after_its_keys_is_finished(home):
    (home.folder / "vault-1.duckdb").rename(home.folder / "vault-1.duckdb.new")
    assert texts(home, PASSPHRASE) == []


def test_nothing_on_disk_is_plaintext_or_open_to_others(home, vault):
    record = said("marzipan zeppelin", vault.people.add("Wilhelmina"))
    vault.media.add(record.id, Format.OPUS, b"the sound of marzipan")
    vault.records.add([record])
    assert not files_holding(home.folder, b"marzipan", b"Wilhelmina")
    vault.close()
    assert not files_holding(home.folder, b"marzipan", b"Wilhelmina")
    assert {stat.S_IMODE(file.stat().st_mode) for file in contents(home.folder)} == {0o600}
    assert PASSPHRASE not in json.dumps(json.loads(home.keys.read_text()))


def test_media_cannot_be_swapped_and_strays_are_swept(home, vault):
    first, second = said("a"), replace(said("b"), id="000000000000ff00")
    vault.media.add(first.id, Format.OPUS, b"first")
    with pytest.raises(ZeroDivisionError), vault.transaction():
        vault.media.add(second.id, Format.OPUS, b"second")
        raise ZeroDivisionError
    stray, kept = home.media / "00/000000000000ff00", home.media / first.id[-2:] / first.id
    other = stray.read_bytes()
    vault.media.sweep()
    assert (stray.exists(), vault.media.read(first.id)) == (False, b"first")
    kept.write_bytes(other)
    with pytest.raises(LifelogError, match="damaged"):
        vault.media.read(first.id)


def test_migrations_run_once_in_order_and_a_failed_one_leaves_no_trace(tmp_path):
    path, key = tmp_path / "db", new_key()
    first = ["CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1)"]
    Database(path, key, first).close()
    with pytest.raises(Exception, match="nonsense"):
        Database(path, key, [*first, "UPDATE t SET a = 100; SELECT nonsense"])
    for _ in range(2):
        db = Database(path, key, [*first, "UPDATE t SET a = a + 1", "UPDATE t SET a = a * 10"])
        assert db.column("SELECT a FROM t") == [20]
        db.close()
    before = path.read_bytes()
    with pytest.raises(LifelogError, match="newer Lifelog"):
        Database(path, key, first)
    assert path.read_bytes() == before


def test_a_foreign_database_is_refused_without_its_key_in_the_message(tmp_path):
    Database(tmp_path / "db", new_key(), []).close()
    with pytest.raises(LifelogError, match="does not open") as refusal:
        Database(tmp_path / "db", key := new_key(), [])
    assert key.hex() not in str(refusal.value)


def test_a_long_query_draws_no_progress_bar(vault):
    assert vault.db.value("SELECT current_setting('enable_progress_bar')") is False


def test_the_log_takes_several_commits_and_stays_short(home, vault):
    sizes = []
    for _ in range(12):
        vault.records.add([said("word " * 20_000)])
        sizes.append(sum(log.stat().st_size for log in home.folder.glob("*.wal")))
    assert 300_000 < max(sizes) <= LOG_BYTES
