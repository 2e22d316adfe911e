"""Export, backup, restore, keys and retention."""

import json
import stat
from dataclasses import replace

import pytest

from benchmarks.support.basics import PASSPHRASE
from lifelog.capture.clip import Frame
from lifelog.crypto.stream import SEALED_BYTES
from lifelog.dates.times import now
from lifelog.domain.record import Filter, Kind
from lifelog.errors import LifelogError, Locked
from lifelog.home import Home
from lifelog.ingest.memorizer import Memorizer
from lifelog.service.restore import restore_vault
from lifelog.settings.schema import Retention
from lifelog.vault.copies.backup import KEYS_BYTES
from lifelog.vault.forget.select import Selection
from lifelog.vault.storage.keys import KeyFile, Slot, random_recovery_key
from lifelog.vault.vault import Vault
from tests.support.making import files_holding, picture, talk

MARKUP = "![x](http://a.example/b) <img src=x>\n# Heading \x1b[2J\u2028"


@pytest.fixture
def trust():
    return set()


@pytest.fixture
def turns(service, vault, models):
    clip = talk(models, (300, "Marzipan."), (500, "Hello."), frames=(Frame(0, picture(), True),))
    Memorizer(vault, models, None).memorize(clip)
    return service.records.find(Filter((Kind.SPEECH,)))


def everything(home, secret):
    vault = Vault(home, secret)
    try:
        return vault.records.find(Filter()), vault.media.readable(vault.media.kept())
    finally:
        vault.close()


def test_an_export_is_whole_and_keeps_text_as_text(tmp_path, service, turns):
    service.records.edit(turns[0].id, MARKUP + "end")
    folder = tmp_path / "out"
    assert service.storage.export(folder).media == 3
    rows = list(map(json.loads, (folder / "records.jsonl").read_text().splitlines()))
    assert [row["text"] for row in rows] == [
        record.text for record in service.records.find(Filter())
    ]
    edited = next(row for row in rows if row["versions"])
    assert (folder / edited["file"]).read_bytes().startswith(b"OggS")
    page = (folder / "days/2026-03-02.md").read_text()
    assert r"\!\[x\](http\://a.example/b) \<img src\=x\> \# Heading" in page
    assert not files_holding(folder / "days", b"\x1b") and len(page.splitlines()) == 5
    with pytest.raises(LifelogError, match="not an empty folder"):
        service.storage.export(folder)


def test_one_persons_export_has_nobody_elses_words(tmp_path, service, turns):
    service.upkeep.run()
    service.storage.export(tmp_path / "out", turns[1].people[0])
    assert files_holding(tmp_path / "out", b"Hello") and not files_holding(
        tmp_path / "out", b"Marz"
    )


def test_a_backup_restores_whole_by_either_secret_and_keeps_what_is_forgotten_later(
    tmp_path, home, service, vault, turns, empty_vault
):
    home.settings.write_text('language = "de"')
    expected = service.records.find(Filter()), vault.media.readable(vault.media.kept())
    service.storage.backup(file := tmp_path / "copy.lifelog")
    service.forgetting.forget(Selection(everything=True))
    service.forgetting.finish_erasure()
    assert not any(word in file.read_bytes() for word in (b"Marzipan", b"language", b"media/"))
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    for n, (secret, new) in enumerate(((PASSPHRASE, None), (empty_vault[1], "a new one"))):
        other = Home(tmp_path / str(n), tmp_path)
        restore_vault(other, file, secret, new, False)
        assert everything(other, new or secret) == expected
        assert other.settings.read_text() == 'language = "de"'


def test_a_restore_that_fails_changes_nothing_and_never_replaces_unasked(
    tmp_path, service, vault, turns, empty_vault
):
    vault.media.add(long := service.chat.remember("A long recording.").id, "opus", bytes(2**21))
    service.storage.backup(file := tmp_path / "copy")
    key, whole, other = empty_vault[1], file.read_bytes(), Home(tmp_path / "other", tmp_path)
    restore_vault(other, file, key, None, False)
    with pytest.raises(LifelogError, match="--replace"):
        restore_vault(other, file, key, None, False)
    head = whole.index(b"{") + 2 * KEYS_BYTES
    flipped = whole[:-99] + bytes(50) + whole[-49:]
    before = sorted(other.folder.rglob("*"))
    for spoiled in (whole[:-1], whole[: head + SEALED_BYTES], flipped, whole[:40], b""):
        file.write_bytes(spoiled)
        with pytest.raises(LifelogError, match=r"damaged|no Lifelog backup"):
            restore_vault(other, file, key, None, True)
    assert sorted(other.folder.rglob("*")) == before
    file.write_bytes(whole)
    former = restore_vault(other, file, key, None, True).former
    assert long in everything(replace(other, folder=tmp_path / former), key)[1]


def test_a_backup_never_overwrites_another_kind_of_file(home, service):
    with pytest.raises(LifelogError, match="no Lifelog backup"):
        service.storage.backup(home.keys)


def test_a_replaced_secret_opens_nothing_even_with_the_former_key_file(
    home, service, turns, empty_vault
):
    former = KeyFile.read(home.keys)
    service.storage.set_passphrase("another")
    service.storage.set_recovery_key(recovery_key := random_recovery_key())
    keys = KeyFile.read(home.keys)
    assert (
        keys.database_key("another")
        == keys.database_key(recovery_key)
        != former.database_key(PASSPHRASE)
    )
    for secret in (PASSPHRASE, empty_vault[1]):
        with pytest.raises(Locked):
            keys.database_key(secret)
    with pytest.raises(Locked, match="No system keyring"):
        service.storage.use_keyring()
    assert (KeyFile.read(home.keys), service.records.find(Filter((Kind.SPEECH,)))) == (keys, turns)


def test_a_key_that_was_slipped_into_the_file_is_noticed(home, empty_vault):
    keys = KeyFile.read(home.keys)
    keys.slots["keyring"] = Slot.make("keyring", "an intruder's")
    with pytest.raises(LifelogError, match="damaged"):
        keys.database_key(empty_vault[1])


def test_media_expires_by_kind_and_says_so_but_not_what_is_pinned(home, service, turns, clock):
    def after(days):
        clock.now = now()  # Age counts from when a record was stored.
        clock.advance(days=days)
        service.upkeep.run(describe=False)
        return [r.expired for r in service.records.find(Filter((Kind.SPEECH, Kind.FRAME)))]

    service.config.apply(
        service.settings.model_copy(update={"retention": Retention(frame_days=10)})
    )
    service.records.pin(turns[1].id)
    assert [after(days) for days in (9, 11, 91)] == [
        [False] * 3,
        [False, True, False],
        [True, True, False],
    ]
    assert len(list(home.media.glob("*/*"))) == 1
    assert service.chat.ask("Marzipan?").citations[0].expired
    with pytest.raises(LifelogError, match="has expired"):
        service.records.media(turns[0].id)


def test_text_expires_except_what_is_pinned_or_stated(service, turns, clock):
    service.config.apply(service.settings.model_copy(update={"retention": Retention(text_days=30)}))
    service.records.pin(turns[1].id)
    service.chat.remember("The gate sticks.")
    clock.now = now()
    clock.advance(days=31)
    service.upkeep.run(describe=False)
    kept = service.records.find(Filter((Kind.SPEECH, Kind.FRAME, Kind.FACT)))
    assert {record.text for record in kept} == {"Hello.", "The gate sticks."}


def test_past_the_disk_cap_what_was_used_goes_last(service, vault, clock):
    facts = [service.chat.remember(f"Fact {word}.") for word in ("one", "two", "three")]
    for fact in facts:
        vault.media.add(fact.id, "opus", bytes(8_000_000))
    clock.now = now()
    service.learning.feedback("one", [facts[0].id], [])
    cap = (20e6 + (vault.home.folder / vault.keys.database).stat().st_size) / 1e9
    service.config.apply(service.settings.model_copy(update={"retention": Retention(disk_gb=cap)}))
    service.upkeep.run(describe=False)
    assert [fact.expired for fact in service.records.find(Filter((Kind.FACT,)))] == [
        False,
        True,
        False,
    ]
