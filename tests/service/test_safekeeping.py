import pytest

from benchmarks.support.basics import eventually
from lifelog.domain.record import Filter
from lifelog.errors import LifelogError, Locked
from lifelog.home import Home
from lifelog.service.ipc.host import Access
from lifelog.service.ipc.session import Session
from lifelog.service.progress import quiet
from lifelog.service.repair import repair_vault
from lifelog.service.restore import restore_vault
from lifelog.vault.forget.select import Selection
from lifelog.vault.storage.keys import random_recovery_key
from tests.support.damage import HEADERS, Sample, rows_of, ruin


@pytest.fixture
def trust():
    return set()


@pytest.fixture
def drive(service, tmp_path):
    (folder := tmp_path / "drive").mkdir()
    for text in ("The code is marzipan.", "The bins are green."):
        service.chat.remember(text)
    service.config.change({"backup.folder": str(folder)})
    return folder


def backed_up(drive, key):
    """Return all that the folder's one backup holds, as a text."""
    (file,), home = drive.iterdir(), Home(drive.with_name("restored"), drive)
    restore_vault(home, file, key, None, True, start_over=True)
    with Sample(home, key, file).open() as vault:
        return str(rows_of(vault))


def test_a_backup_is_made_when_it_is_due(service, drive, clock):
    service.scheduler.start(describe=False, index=False)
    first = eventually(lambda: service.status.read().backed_up_at)
    clock.advance(hours=23)
    assert service.upkeep.run(describe=False).backed_up_at == first
    clock.advance(hours=1)
    assert (
        service.upkeep.run(describe=False).backed_up_at == clock()
        and len(list(drive.iterdir())) == 1
    )


def test_forgetting_and_a_new_key_replace_it(service, drive, empty_vault):
    service.forgetting.finish_erasure()
    service.forgetting.forget(Selection(matching="marzipan"))
    assert service.forgetting.finish_erasure() == []
    held = backed_up(drive, empty_vault[1])
    assert "bins" in held and "marzipan" not in held
    service.storage.set_recovery_key(random_recovery_key())
    with pytest.raises(Locked):
        backed_up(drive, empty_vault[1])


def test_a_drive_that_is_away_is_told_of_once_it_matters(service, drive, clock, empty_vault):
    service.forgetting.finish_erasure()
    away = drive.rename(drive.with_name("away"))
    clock.advance(days=2)
    assert service.forgetting.finish_erasure() == []
    service.forgetting.forget(Selection(matching="marzipan"))
    (problem,) = service.forgetting.finish_erasure()
    assert "before you last forgot" in problem.cause and not service.status.read().erasure_pending
    away.rename(drive)
    assert service.forgetting.finish_erasure() == [] and "marzipan" not in backed_up(
        drive, empty_vault[1]
    )


def test_the_backup_moves_with_the_setting(service, drive, tmp_path):
    service.forgetting.finish_erasure()
    (other := tmp_path / "other").mkdir()
    service.config.change({"backup.folder": str(other)})
    service.forgetting.finish_erasure()
    assert (len(list(drive.iterdir())), len(list(other.iterdir()))) == (0, 1)
    with pytest.raises(LifelogError, match="whole path"):
        service.config.change({"backup.folder": "backups"})


def test_a_repair_finds_the_scheduled_backup(home, service, drive, empty_vault):
    service.forgetting.finish_erasure()
    count = len(service.records.find(Filter()))
    service.close()
    ruin(home.folder / "vault-1.duckdb", HEADERS)
    done = repair_vault(home, Access(empty_vault[1]), None, quiet)
    assert done.records == done.from_backup["records"] == count


def test_another_path_to_the_same_folder_keeps_the_backup(service, drive, tmp_path):
    service.forgetting.finish_erasure()
    (link := tmp_path / "link").symlink_to(drive)
    service.config.change({"backup.folder": str(link)})
    assert service.forgetting.finish_erasure() == [] and len(list(drive.iterdir())) == 1


def test_the_backup_on_a_former_drive_goes_when_that_returns(service, drive, tmp_path):
    service.forgetting.finish_erasure()
    away = drive.rename(drive.with_name("away"))
    (other := tmp_path / "other").mkdir()
    service.config.change({"backup.folder": str(other)})
    (problem,) = service.forgetting.finish_erasure()
    assert str(drive) in problem.cause
    away.rename(drive)
    assert service.forgetting.finish_erasure() == []
    assert (len(list(drive.iterdir())), len(list(other.iterdir()))) == (0, 1)


def test_a_vault_restored_elsewhere_leaves_it_alone(service, drive, empty_vault, tmp_path):
    service.storage.backup(older := tmp_path / "older")
    service.forgetting.finish_erasure()
    (file,), key = drive.iterdir(), empty_vault[1]
    newer, elsewhere = file.read_bytes(), Home(tmp_path / "elsewhere", tmp_path)
    assert restore_vault(elsewhere, older, key, None, False).backups_off == str(drive)
    with Session(elsewhere, Access(key)) as restored:
        restored.forgetting.finish_erasure()
    assert file.read_bytes() == newer
