import random

import pytest

from benchmarks.support.basics import PASSPHRASE
from lifelog.dates.times import now
from lifelog.domain.people import Standing
from lifelog.domain.problems import Remedy
from lifelog.domain.record import Filter
from lifelog.errors import LifelogError
from lifelog.service.progress import quiet
from lifelog.vault.copies.backup import write_backup
from lifelog.vault.forget.erasure import erase
from lifelog.vault.forget.select import Selection
from lifelog.vault.repair.integrity import faults
from tests.formats.first import first_format_folder
from tests.formats.make import FOLDER
from tests.support.damage import BLOCK, HEADERS, Sample, blocks_of, flip, held, rows_of, ruin
from tests.support.making import said


def texts(vault):
    return [record.text for record in vault.records.find(Filter())]


def kept(vault):
    """All but the summaries, which upkeep has written anew since the backup, and will again."""
    records = [record for record in vault.records.find(Filter()) if record.kind != "summary"]
    return records, vault.people.all(), held(vault)[1]


@pytest.mark.parametrize("seed", range(3))
def test_a_flipped_bit_in_every_block_and_every_file_loses_nothing(sample, tmp_path, seed):
    with sample.open() as vault:
        vault.records.add([said("Only in the log.")])
        crashed, expected = sample.copy(tmp_path / "crashed"), held(vault)
    choose, database = random.Random(seed).randrange, crashed.database
    files = {f for f in crashed.home.folder.rglob("*") if f.is_file()} - {database}
    files.remove((crashed.home.keys, crashed.home.spare_keys)[seed % 2])
    assert {".wal", ".essentials", ".json", ".clip", ""} == {file.suffix for file in files}
    for file in sorted(files):
        flip(file, choose(file.stat().st_size), choose(8))
    for start in range(0, HEADERS, 4096):
        flip(database, start + choose(200), choose(8))
    for start in range(HEADERS, database.stat().st_size, BLOCK):
        flip(database, start + choose(BLOCK), choose(8))

    done = crashed.repair()

    assert (done.lost, done.latest_lost, done.former) == ({}, False, None)
    with crashed.open() as vault:
        assert held(vault) == expected and faults(vault, quiet) == []


def test_doctor_finds_a_flipped_bit_in_each_block_and_each_file(sample):
    with sample.open() as vault:
        database = sample.database
        files = [f for f in sample.home.folder.rglob("*") if f.is_file() and f != database]
        starts = [*range(0, HEADERS, 4096), *range(HEADERS, database.stat().st_size, BLOCK)]
        for file, at in [*((database, at + 99) for at in starts), *((f, 40) for f in files)]:
            flip(file, at)
            assert Remedy.REPAIR in {fault.remedy for fault in faults(vault, quiet)}, (
                file.name,
                at,
            )
            flip(file, at)
        assert faults(vault, quiet) == []


@pytest.mark.parametrize("table", ["records", "entities", "state", "removed", "feedback", None])
def test_a_ruined_block_is_filled_from_a_backup_less_what_was_forgotten(sample, table):
    with sample.open() as vault:
        expected = kept(vault)
        ruin(sample.database, blocks_of(vault, table)[0] if table else HEADERS)
    done = sample.repair(with_backup=True)
    assert done.latest_lost == (table is None)
    with sample.open() as vault:
        assert kept(vault) == expected
        assert Standing.EXCLUDED in {person.standing for person in vault.people.all()}
        assert "marzipan" not in str(rows_of(vault)).lower() and faults(vault, quiet) == []


def test_a_wording_and_a_name_of_a_forgotten_time_do_not_come_back(home, service, living, tmp_path):
    (turn,) = living.say("Ana: The code is nougat.")
    began = now()
    service.records.edit(turn.id, "The code is marzipan.")
    service.people.add_alias("Ana", "Marzipan Queen")
    service.storage.backup(backup := tmp_path / "backup")
    service.forgetting.forget(Selection(since=began))
    service.forgetting.finish_erasure()
    service.close()
    ruin((sample := Sample(home, PASSPHRASE, backup)).database, HEADERS)
    sample.repair(with_backup=True)
    with sample.open() as vault:
        assert "The code is nougat." in texts(vault)
        assert "marzipan" not in str(rows_of(vault)).lower()


def test_without_a_backup_the_readable_rows_are_saved_and_a_later_repair_adds_the_rest(sample):
    noise = random.Random(1)
    with sample.open() as vault:
        vault.records.add([said(noise.randbytes(60).hex()) for _ in range(9000)])
        vault.rewrite()
        write_backup(vault, backup := sample.home.folder.with_name("newer"), quiet)
        before, block = texts(vault), blocks_of(vault, "records", "text")[1]
    ruin(sample.database, block)

    done = sample.repair()

    with sample.open() as vault:
        left = texts(vault)
        assert faults(vault, quiet) == [] and set(left) < set(before)
    assert len(before) - len(left) == done.lost["records"] <= 3 * 2048
    assert (sample.home.folder / done.former / "keys.json").exists()
    done = Sample(sample.home, sample.key, backup).repair(with_backup=True)
    with sample.open() as vault:
        assert (texts(vault), done.lost) == (before, {})


def test_lost_files_are_named_and_come_from_a_backup(sample):
    with sample.open() as vault:
        expected = held(vault)[1]
        first, second = map(vault.media.path, list(expected)[:2])
    first.unlink()
    second.write_bytes(b"rot")
    ruin(next(sample.home.spool.iterdir()), 100)
    assert sample.repair().lost == {"files": 2, "waiting_clips": 1}
    with sample.open() as vault:
        assert faults(vault, quiet) == []
    done = sample.repair(with_backup=True)
    with sample.open() as vault:
        assert (done.from_backup, done.lost, held(vault)[1]) == ({"files": 2}, {}, expected)


@pytest.mark.parametrize("header", [1, 2])
def test_a_ruined_header_gives_way_to_the_other(sample, header):
    with sample.open() as vault:
        before = texts(vault)
        vault.db.run("CHECKPOINT")
        vault.state.camera_off.set(True)
    ruin(sample.database, 4096 * header)
    assert sample.repair().latest_lost
    with sample.open() as vault:
        assert texts(vault) == before


def test_a_database_that_nothing_can_replace_is_left_as_it_is(sample, vault, tmp_path):
    ruin(sample.database, HEADERS)
    before = sample.database.read_bytes()
    with pytest.raises(LifelogError, match="--from"):
        sample.repair()
    write_backup(vault, foreign := tmp_path / "foreign", quiet)
    with pytest.raises(LifelogError, match="another vault"):
        Sample(sample.home, PASSPHRASE, foreign).repair(with_backup=True)
    assert sample.database.read_bytes() == before


def test_a_first_format_backup_gives_only_records_that_have_left_a_trace(tmp_path):
    """That format listed nothing that was forgotten."""
    old = Sample(first_format_folder(tmp_path / "home"), PASSPHRASE, FOLDER / "1.lifelog")
    with old.open() as vault:
        gone = next(r.id for r in vault.records.find(Filter()) if r.text == "Hello.")
        erase(vault, [gone])
        vault.db.run("DELETE FROM removed")
        vault.rewrite()
        before, block = texts(vault), blocks_of(vault, "records", "text")[0]
    ruin(old.database, block)
    old.repair(with_backup=True)
    with old.open() as vault:
        assert "Hello." not in texts(vault)
        assert "The rent is 950, says Siobhán." in texts(vault) and set(texts(vault)) <= set(before)
