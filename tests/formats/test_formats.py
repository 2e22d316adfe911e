import json
from contextlib import closing

import duckdb
import pytest

from benchmarks.support.basics import PASSPHRASE
from lifelog.domain.gaps import SENTENCES
from lifelog.domain.record import Filter, GapReason, Kind
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.people.link import LINK_ODDS
from lifelog.service.restore import restore_vault
from lifelog.vault.storage import migrations
from lifelog_models.types import Word
from tests.formats.first import first_format_folder
from tests.formats.make import FOLDER, contents, serve, write_fixture

PRESENT = len(migrations.scripts())


def as_then(now, then):
    """Less the fields that have been added since."""
    if isinstance(then, dict):
        return {name: as_then(now[name], then[name]) for name in then}
    if isinstance(then, list):
        return [as_then(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_whole_and_working(home, fixture, models):
    expected = json.loads(fixture.with_suffix(".json").read_text())
    with closing(serve(home, models)) as service:
        assert service._vault.db.value("SELECT max(version) FROM migrations") == PRESENT
        assert as_then(contents(service), expected) == expected
        assert (service.storage.verify(), service.edits.undo()) == ([], "edit")
        assert service.search.records("gate", 1, Filter((Kind.FACT,)))[0].text == "The gate sticks."
        models.words = [[Word("Later.", 0, 1)]]
        service.upkeep.run(describe=False)
        assert service.search.records("later", 1, Filter())[0].text == "Later."


@pytest.mark.parametrize("version", range(1, PRESENT + 1))
def test_a_backup_of_each_format_restores_whole_and_goes_on(version, tmp_path, models):
    home, fixture = Home(tmp_path / "home", tmp_path), FOLDER / f"{version}.lifelog"
    if version == PRESENT and not fixture.exists():  # The format is not released yet.
        write_fixture(tmp_path, tmp_path)
        fixture = tmp_path / fixture.name
    restore_vault(home, fixture, PASSPHRASE, None, False)
    assert_whole_and_working(home, fixture, models)


def test_a_folder_of_the_first_format_opens_whole_and_goes_on(tmp_path, models):
    home = first_format_folder(tmp_path / "home")
    assert json.loads(home.keys.read_text())["format"] == 1 and list(home.spool.iterdir())
    assert_whole_and_working(home, FOLDER / "1.lifelog", models)
    assert json.loads(home.keys.read_text())["format"] == 2
    assert home.spare_keys.read_bytes() == home.keys.read_bytes()


def test_a_first_format_backup_is_known_as_its_vaults_own(tmp_path, models):
    home, file = first_format_folder(tmp_path / "home"), tmp_path / "old.lifelog"
    file.write_bytes((FOLDER / "1.lifelog").read_bytes())
    with closing(serve(home, models)) as service:
        service.storage.backup(file)
    assert file.read_bytes().startswith(b"lifelog backup 2")


def test_votes_of_the_first_format_still_make_their_link():
    first, *later = migrations.scripts()
    with duckdb.connect() as db:
        db.execute(first)
        db.execute("INSERT INTO votes VALUES ('a', 'face', 4.5, true), ('b', 'face', 2, false)")
        for script in later:
            db.execute(script)
        odds = db.execute("SELECT log_odds FROM votes ORDER BY speech_id").fetchall()
    assert odds[0][0] >= LINK_ODDS and odds[1][0] < 0


def test_gaps_of_the_first_format_get_their_reason():
    first, *later = migrations.scripts()
    with duckdb.connect() as db:
        db.execute(first)
        db.executemany(
            """INSERT INTO records (id, kind, start_at, end_at, utc_offset, text, source, status,
            weight, written_by, added_at)
            VALUES (?, 'gap', 0, 1, 0, ?, 'live', 'current', 1, '', 0)""",
            list(SENTENCES.items()),
        )
        for script in later:
            db.execute(script)
        reasons = dict(db.execute("SELECT id, reason FROM records").fetchall())
    assert reasons == {reason: reason for reason in GapReason}


def test_an_answer_of_the_first_format_is_still_answered(tmp_path, models):
    with closing(serve(first_format_folder(tmp_path / "home"), models)) as service:
        (first,) = service.chat.conversations()
        (exchange,) = service.chat.conversation(first.conversation, 1)
    assert exchange.answer.answered and exchange.answer.citations


def test_a_newer_backup_is_refused(tmp_path):
    (file := tmp_path / "newer").write_bytes(b"lifelog backup 3\n")
    with pytest.raises(LifelogError, match="newer Lifelog"):
        restore_vault(Home(tmp_path / "home", tmp_path), file, PASSPHRASE, None, False)


def test_of_the_first_formats_talk_only_what_gave_no_fact_waits_to_be_read(tmp_path, models):
    home = Home(tmp_path / "home", tmp_path)
    restore_vault(home, FOLDER / "1.lifelog", PASSPHRASE, None, False)
    with closing(serve(home, models)) as service:
        vault = service._vault
        unread = vault.queues.unread(service.now(), None, 99)
        turns = [turn.id for turn in service.records.find(Filter((Kind.SPEECH,)))]
        assert unread == [turn for turn in turns if not vault.records.facts_on([turn])] != turns
