from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest

from lifelog.domain.record import Filter, Status
from lifelog.service.progress import quiet
from lifelog.service.restore import restore_vault
from lifelog.vault.copies.backup import write_backup
from lifelog.vault.forget import erasure
from lifelog.vault.forget.select import Selection
from lifelog.vault.index import saved, segments, words
from lifelog.vault.index.nearest import VectorIndex
from lifelog.vault.index.postings import keys_of
from lifelog.vault.index.vectors import pack
from lifelog.vault.repair.integrity import faults
from lifelog.vault.repair.repair import repair
from lifelog.vault.storage.essentials import Essentials
from lifelog.vault.vault import Vault
from lifelog_models.types import Role, unit
from tests.support.damage import flip
from tests.support.making import NOON, said

COUNT, SECRET = 17, 3  # Two segments of each index, and one record that is too recent for any.
VECTORS = unit(np.random.default_rng(0).normal(size=(COUNT, 100)))


def load(vault):
    list(vault.indexes.load({Role.TEXT: "m"}, Filter()))


def restart(vault):
    vault.changes.drop(vault.indexes)


def found(vault):
    """The best record for the secret word, and for its record's vector."""
    by_vector = vault.indexes.nearest(Role.TEXT, "m", VECTORS[SECRET], 1, Filter())
    return [*vault.indexes.words(["marzipan"], 5, Filter()), *by_vector]


def files(vault):
    return sorted(vault.home.indexes.glob("*"))


def holding_the_secret(vault):
    """Open every segment with its key."""
    for segment in vault.segments.listed():
        arrays = vault.segments.read(segment)
        count, width = arrays["page_shape"]
        pages = vault.segments.read_pages(segment, range(count), width).tobytes()
        if keys_of(["marzipan"])[0] in arrays.get("keys", ()) or pack(VECTORS[SECRET]) in pages:
            yield segment


@pytest.fixture
def ids(vault, small_blocks):
    texts = ["Marzipan" if n == SECRET else f"Kettle {n}" for n in range(COUNT)]
    records = [said(text, at=NOON + timedelta(hours=n)) for n, text in enumerate(texts)]
    vault.records.add(records)
    vault.vectors.add(Role.TEXT, "m", ids := [record.id for record in records], VECTORS)
    load(vault)
    assert len(files(vault)) == 4
    return ids


def test_the_next_start_reads_only_the_latest_records_from_the_vault(
    vault, ids, empty_vault, monkeypatch
):
    vault.rewrite()
    vault.close()
    read = []
    for index in (words.WordIndex, VectorIndex):

        def build(self, part, build=index._build):
            read.extend(part.rows)
            return build(self, part)

        monkeypatch.setattr(index, "_build", build)
    with closing(Vault(vault.home, empty_vault[1])) as again:
        assert found(again) == [ids[SECRET]] * 2
    assert read == [COUNT - 1] * 2


def test_the_files_are_sealed_and_private(vault, ids):
    assert len(list(holding_the_secret(vault))) == 2
    for file in files(vault):
        plain = (keys_of(["marzipan"]).tobytes(), pack(VECTORS[SECRET]), b"numbers")
        assert not any(part in file.read_bytes() for part in plain)
        assert not file.stat().st_mode & 0o077


def test_forgetting_destroys_the_segments_that_held_it_with_their_keys(vault, ids):
    holding, before = list(holding_the_secret(vault)), files(vault)
    left_by_a_crash = before[0].with_name("0" * 32 + ".segment.part")
    erasure.forget(vault, Selection(matching="marzipan"))
    assert {file.name for file in set(before) - set(files(vault))} == {s.file for s in holding}
    left_by_a_crash.touch()
    vault.rewrite()
    assert not left_by_a_crash.exists()
    kept = str((vault.db.run("FROM state"), Essentials.read(vault.db.path, vault.db.key)))
    assert not any(segment.key in kept for segment in holding)
    assert ids[SECRET] not in found(vault)
    assert len(files(vault)) == 4 and not list(holding_the_secret(vault))


def test_no_range_ends_on_a_forgotten_id(vault, ids):
    erasure.forget(vault, Selection(ids=(ids[0], ids[7])))
    load(vault)
    assert (ids[1], ids[6]) in {(s.first, s.last) for s in vault.segments.listed()}


def test_what_is_forgotten_while_its_segment_is_being_made_is_not_saved(vault, ids, monkeypatch):
    vault.segments.clear()
    build = words.WordIndex._build

    def overtaken(self, part):
        arrays = build(self, part)
        if SECRET in part.rows and vault.records.get([ids[SECRET]]):
            erasure.erase(vault, [ids[SECRET]])
        return arrays

    monkeypatch.setattr(words.WordIndex, "_build", overtaken)
    vault.indexes.words(["kettl"], 1, Filter())
    assert len(files(vault)) == 1 and not list(holding_the_secret(vault))
    assert vault.indexes.words(["marzipan"], 5, Filter()) == []


def test_only_a_committed_change_of_words_or_vectors_costs_a_segment(vault, ids):
    before = vault.segments.listed()
    vault.versions.amend(ids[SECRET], {"status": Status.SUPERSEDED})
    with pytest.raises(ZeroDivisionError), vault.transaction():
        erasure.erase(vault, [ids[SECRET]])
        raise ZeroDivisionError
    assert vault.segments.listed() == before and len(files(vault)) == 4
    vault.versions.amend(ids[SECRET], {"text": "Nougat"})
    restart(vault)
    assert vault.indexes.words(["marzipan", "nougat"], 5, Filter()) == [ids[SECRET]]
    assert not list(holding_the_secret(vault))


HARM = {
    "missing": lambda file, other: file.unlink(),
    "empty": lambda file, other: file.write_bytes(b""),
    "cut off": lambda file, other: file.write_bytes(file.read_bytes()[:-20]),
    "another's": lambda file, other: file.write_bytes(other),
    "length": lambda file, other: flip(file, 0),
    "head": lambda file, other: flip(file, 40),
    "end": lambda file, other: flip(file, file.stat().st_size - 1),
}


@pytest.mark.parametrize("running", [False, True])
def test_a_missing_or_damaged_segment_is_rebuilt(vault, ids, running):
    for harm in HARM.values():
        restart(vault)
        load(vault)
        other = files(vault)[0].read_bytes()
        for file in files(vault)[1:]:
            harm(file, other)
        if not running:
            restart(vault)
        assert found(vault) == [ids[SECRET]] * 2
    assert vault.incidents() == [segments.DAMAGED]


def test_the_check_of_the_vault_discards_a_damaged_segment(vault, ids):
    text = next(segment for segment in vault.segments.listed() if segment.index == Role.TEXT)
    HARM["end"](vault.home.indexes / text.file, None)
    assert faults(vault, quiet) == [] and vault.incidents() == [segments.DAMAGED]
    assert text not in vault.segments.listed() and len(files(vault)) == 3


def test_another_model_or_version_has_segments_of_its_own(vault, ids, monkeypatch):
    before = files(vault)
    monkeypatch.setattr(words, "MAKER", "later")
    restart(vault)
    assert vault.indexes.nearest(Role.TEXT, "other", VECTORS[0], 1, Filter()) == {}
    assert vault.indexes.words(["marzipan"], 5, Filter()) == [ids[SECRET]]
    assert not set(before) & set(files(vault))


def test_records_that_keep_changing_are_not_saved_again_and_again(vault, ids):
    for n in range(saved.MOST_SAVES):
        vault.versions.amend(ids[0], {"text": f"Word{n}"})
        assert vault.indexes.words([f"word{n}"], 5, Filter()) == [ids[0]]
    assert [s.first for s in vault.segments.listed() if s.index == "words"] == [ids[8]]


@pytest.mark.parametrize("hindrance", ["no room", "no folder", "read-only"])
def test_search_works_where_nothing_can_be_saved(vault, ids, monkeypatch, hindrance):
    vault.segments.clear()
    if hindrance == "no room":
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**6))
    elif hindrance == "no folder":
        vault.home.indexes.rmdir()
        vault.home.indexes.touch()
    else:
        monkeypatch.setattr(vault.db, "read_only", True)
    assert found(vault) == [ids[SECRET]] * 2
    assert not vault.segments.listed()
    monkeypatch.undo()


def test_a_backup_has_no_segments_and_a_restore_moves_them_aside(vault, ids, empty_vault, tmp_path):
    write_backup(vault, file := tmp_path / "memory.lifelog", quiet)
    vault.close()
    restore_vault(vault.home, file, empty_vault[1], "a new passphrase", replacing=True)
    assert not files(vault) and len(list(vault.home.folder.rglob("*.segment"))) == 4
    with closing(Vault(vault.home, empty_vault[1])) as restored:
        assert not restored.segments.listed()
        assert found(restored) == [ids[SECRET]] * 2


def test_a_repair_discards_all_segments(vault, ids):
    vault.close()
    _, key = repair(vault.home, vault.keys, vault.db.key, (), quiet)
    with closing(Vault(vault.home, key)) as repaired:
        assert not repaired.segments.listed() and not files(repaired)
        assert found(repaired) == [ids[SECRET]] * 2
