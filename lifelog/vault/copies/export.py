"""The memory in open formats: JSON Lines, Markdown, and ordinary audio and picture files."""

import json
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import Format, Kind, Record
from lifelog.domain.summaries import profile_id
from lifelog.errors import LifelogError
from lifelog.text.format import UNSAFE, day_name, gist, json_value
from lifelog.text.markdown import escaped
from lifelog.vault.copies.unfinished import unfinished
from lifelog.vault.forget.select import of_person
from lifelog.vault.repair.salvage import despite_damage
from lifelog.vault.vault import Vault

BATCH = 2000
UNFINISHED = "lifelog-unfinished-export"
ENDINGS = {Format.OPUS: "ogg", Format.JPEG: "jpg"}


@dataclass(frozen=True)
class Exported:
    records: int
    media: int
    lost: int  # Audio and pictures that are missing or damaged.
    unreadable: dict[str, int]  # Rows of each table that are.


def export(
    vault: Vault, folder: Path, who: str | None, progress: Callable[[str], None]
) -> Exported:
    """Write into a folder within `folder`, whose contents move up only once all is there."""
    inner = folder / UNFINISHED
    forgetting = vault.forgetting
    if folder.exists() and (not folder.is_dir() or set(folder.iterdir()) - {inner}):
        raise LifelogError(f"{folder} is not an empty folder. Choose a new one.")

    def step(text: str) -> None:
        vault.db.require_running()
        if vault.forgetting != forgetting:
            raise LifelogError("Something was forgotten meanwhile. Export again.")
        progress(text)

    with unfinished(vault, inner):
        done = despite_damage(vault, partial(_write, inner, who, step))
        step("Finishing the export")
        for path in sorted(inner.iterdir()):
            path.rename(folder / path.name)
    return done


def _write(
    folder: Path,
    who: str | None,
    progress: Callable[[str], None],
    vault: Vault,
    unreadable: dict[str, int],
) -> Exported:
    person = None if who is None else vault.people.find(who)
    ids = (
        _held_about(vault, person)
        if person
        else vault.db.column("SELECT id FROM records ORDER BY start_at, added_at")
    )
    shutil.rmtree(folder, ignore_errors=True)
    for made in (folder.parent, folder, folder / "days", folder / "media"):
        made.mkdir(mode=0o700, parents=True, exist_ok=True)
    people = [one for one in vault.people.all() if person in (None, one.id)]
    _append(folder / "people.jsonl", map(_json, people))
    _append(folder / "records.jsonl", ())
    if not person:
        _append(folder / "feedback.jsonl", map(_json, vault.feedback.marks()))
    written = media = lost = 0
    for start in range(0, len(ids), BATCH):
        progress(f"Exporting records: {len(ids) - start} to go")
        records = vault.records.get(ids[start : start + BATCH])
        files = _write_media(vault, records, folder)
        _write_records(vault, records, files, folder)
        written += len(records)
        media += len(files)
        lost += sum(bool(record.media) for record in records) - len(files)
    return Exported(written, media, lost, unreadable)


def _held_about(vault: Vault, person: EntityId) -> list[RecordId]:
    """Return a person's records, except episodes and summaries that hold others' words too."""
    members = vault.people.directory.members(person)
    theirs = vault.records.get(sorted(of_person(vault, members)))
    profiles = set(map(profile_id, members))
    own = [
        record
        for record in sorted(theirs, key=lambda record: record.start)
        if record.kind not in (Kind.EPISODE, Kind.SUMMARY, Kind.MESSAGE) or record.id in profiles
    ]
    return [record.id for record in own]


def _write_media(vault: Vault, records: Sequence[Record], folder: Path) -> dict[RecordId, str]:
    files = {}
    for record in records:
        for data in vault.media.readable([record.id] if record.media else []).values():
            files[record.id] = f"media/{record.id}.{ENDINGS[Format(str(record.media))]}"
            (folder / files[record.id]).write_bytes(data)
    return files


def _write_records(
    vault: Vault, records: Sequence[Record], files: dict[RecordId, str], folder: Path
) -> None:
    revised = set(vault.db.column("SELECT DISTINCT record_id FROM versions"))
    rows = (
        vars(record)
        | {
            "file": files.get(record.id),
            "versions": vault.versions.of(record) if record.id in revised else [],
        }
        for record in records
    )
    _append(folder / "records.jsonl", map(_json, rows))
    for day, own in groupby(records, lambda record: record.start.astimezone().date()):
        page = folder / "days" / f"{day}.md"
        heading = [] if page.exists() else [f"# {day_name(day)}", ""]
        _append(page, [*heading, *(_item(record, files.get(record.id)) for record in own)])


def _item(record: Record, file: str | None) -> str:
    text = escaped(gist(record))
    link = f" [{'Listen' if record.media is Format.OPUS else 'Look'}](../{file})" if file else ""
    status = f", {record.outcome or record.status}" if record.status != "current" else ""
    return f"- {record.start.astimezone():%H:%M:%S} *{record.kind}{status}* {text}{link}"


def _json(value: object) -> str:
    # Escaped where they would end a line for some readers, or steer a terminal.
    line = json.dumps(value, default=json_value, ensure_ascii=False)
    return UNSAFE.sub(lambda c: f"\\u{ord(c[0]):04x}", line)


def _append(path: Path, lines: Iterable[str]) -> None:
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
