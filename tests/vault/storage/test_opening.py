import json
import random
import shutil
from contextlib import closing

import pytest

from benchmarks.support.basics import PASSPHRASE
from lifelog.domain.record import Filter
from lifelog.errors import Damaged, LifelogError
from lifelog.home import Home
from lifelog.service.ipc.host import Access
from lifelog.service.ipc.session import Session
from lifelog.vault.storage import keys
from lifelog.vault.storage.blocks import log_of
from lifelog.vault.storage.database import LOG_CUT, MENDED
from lifelog.vault.storage.opening import KEYS_MENDED
from lifelog.vault.storage.rotation import read_keys
from lifelog.vault.vault import Vault, create_vault, vault_exists
from tests.formats.first import first_format_folder
from tests.support.damage import HEADERS, blocks_of, flip, ruin
from tests.support.making import said

WORDS = ["one", "two", "three"]


def texts(vault):
    return [record.text for record in vault.records.find(Filter())]


def test_no_flipped_bit_of_a_key_file_passes_for_other_keys(home):
    whole, expected = home.keys.read_bytes(), read_keys(home)
    for at in range(len(whole)):
        flip(home.keys, at, at % 8)
        assert read_keys(home) == expected
        flip(home.keys, at, at % 8)


@pytest.mark.parametrize("name", ["keys.json", "keys.spare.json"])
def test_a_damaged_key_file_is_written_anew_and_told_of(home, empty_vault, name):
    whole = home.keys.read_bytes()
    flip(home.folder / name, whole.index(b'"salt"') + 12)
    with closing(Vault(home, empty_vault[1])) as vault:
        assert vault.incidents() == [KEYS_MENDED]
    assert home.keys.read_bytes() == home.spare_keys.read_bytes() == whole


def test_damage_to_both_key_files_is_not_called_a_wrong_passphrase(home):
    for file in (home.keys, home.spare_keys):
        flip(file, file.read_bytes().rindex(b'"salt"') + 12)
    with pytest.raises(Damaged, match="damaged, and so is its spare"):
        Vault(home, PASSPHRASE)


def test_newer_keys_are_refused(home, monkeypatch):
    with monkeypatch.context() as newer:
        present = read_keys(home)
        newer.setattr(keys, "FORMAT", keys.FORMAT + 1)
        home.keys.write_bytes(present.encode())
    with pytest.raises(LifelogError, match="newer Lifelog"):
        Vault(home, PASSPHRASE)


def test_a_rewrite_overwrites_both_former_key_files(home, vault):
    with home.keys.open("rb") as first, home.spare_keys.open("rb") as spare:
        vault.rewrite()
        assert set(first.read()) == set(spare.read()) == {0}
    assert json.loads(home.spare_keys.read_text())["database"] == "vault-2.duckdb"


def test_a_recovery_key_that_was_not_shown_makes_no_vault(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        create_vault(home := Home(tmp_path, tmp_path), PASSPHRASE, interrupt)
    assert not vault_exists(home)


@pytest.fixture
def crashed(home, vault, tmp_path):
    """Its three records are in the log alone."""
    for text in WORDS:
        vault.records.add([said(text)])
    return Home(shutil.copytree(home.folder, tmp_path / "crashed"), tmp_path)


@pytest.mark.parametrize("place", ["header", "size", "middle", "end"])
def test_a_flipped_bit_in_the_log_loses_nothing(crashed, empty_vault, place):
    data = (log := log_of(crashed.folder / "vault-1.duckdb")).read_bytes()
    size = data.index(b"\xff\xff", 25) + 4
    flip(log, {"header": 12, "size": size, "middle": len(data) // 2, "end": len(data) - 1}[place])
    with closing(Vault(crashed, empty_vault[1])) as vault:
        assert (texts(vault), vault.incidents()) == (WORDS, [MENDED])


@pytest.mark.parametrize(("back", "kept"), [(200, 2), (None, 0)])
def test_a_ruined_log_costs_the_writes_from_there_on_and_says_so(crashed, empty_vault, back, kept):
    log = log_of(crashed.folder / "vault-1.duckdb")
    ruin(log, log.stat().st_size - back if back else 0, 200)
    with closing(Vault(crashed, empty_vault[1])) as vault:
        assert (texts(vault), vault.incidents()) == (WORDS[:kept], [LOG_CUT])


def test_flipped_bits_are_corrected_as_they_are_met(sample):
    with sample.open() as vault:
        vault.records.add([said(random.Random(n).randbytes(99).hex()) for n in range(4000)])
        vault.rewrite()
        before, block = texts(vault), blocks_of(vault, "records", "text")[0]
    flip(sample.database, HEADERS + 999)  # The catalogue, without which nothing opens.
    with sample.open() as vault:
        flip(sample.database, block + 999)
        assert (texts(vault), vault.incidents()) == (before, [MENDED])


@pytest.mark.parametrize("first_format", [False, True])
def test_a_read_only_folder_is_read_exported_and_backed_up(sample, tmp_path, first_format):
    home = first_format_folder(tmp_path / "first") if first_format else sample.home

    def files():
        return {path: path.is_file() and path.read_bytes() for path in home.folder.rglob("*")}

    before = files()
    home.folder.chmod(0o500)
    try:
        with Session(home, Access(PASSPHRASE)) as service:
            assert service.search.records("gate", 1, Filter()) and service.status.read().backlog
            assert service.storage.export(tmp_path / "out").records == len(
                service.records.find(Filter())
            )
            assert not service.storage.backup(tmp_path / "backup").unreadable
            assert service.storage.verify()[-1].cause.endswith(
                "nothing can be remembered or forgotten."
            )
            with pytest.raises(LifelogError, match="read-only"):
                service.chat.remember("This cannot be kept.")
        assert files() == before
    finally:
        home.folder.chmod(0o700)
