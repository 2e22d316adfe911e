"""What the models have found in kept frames: their words, and the regions that may be things."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np

from lifelog.domain.boxes import Box
from lifelog.domain.ids import RecordId
from lifelog.domain.record import CHAT
from lifelog.text.terms import terms
from lifelog.vault.records.filter_sql import PICTURED
from lifelog.vault.storage.database import ANY_OF, Database, keyed, micros
from lifelog_models.types import Regions, unit

WORDS, REGIONS = "frame_words", "frame_regions"
NEARBY_FRAMES = 200
AT_ONCE = 50
NUMBERS = 6  # Of a region, before the vectors.
NAMED = f"""FROM (SELECT record_id, model, unnest(names) AS name, unnest(fits) AS fit
    FROM {REGIONS}) JOIN records ON id = record_id WHERE source != '{CHAT}' AND fit >= ?"""


class FrameContents:
    def __init__(self, db: Database) -> None:
        self._db = db

    def lacking(self, table: str, model: str) -> list[RecordId]:
        """Return the frames that have a picture which this model has not seen, the latest first."""
        return self._db.column(
            f"""SELECT id FROM records WHERE {PICTURED}
            AND id NOT IN (SELECT record_id FROM {table} WHERE model = ?) ORDER BY start_at DESC""",
            model,
        )

    def drop(self, frames: Sequence[RecordId]) -> None:
        for table in (WORDS, REGIONS):
            self._db.run(f"DELETE FROM {table} WHERE record_id IN {ANY_OF}", frames)

    def set_words(self, frame: RecordId, model: str, text: str) -> None:
        self._db.insert(WORDS, [{"record_id": frame, "model": model, "text": text}], "OR REPLACE")

    def words_of(self, frames: Sequence[RecordId]) -> dict[RecordId, str]:
        sql = f"SELECT record_id, text FROM {WORDS} WHERE record_id IN {ANY_OF}"
        return dict(self._db.run(sql, frames))

    def lines_near(self, source: str, when: datetime) -> set[str]:
        """Return the lines that were read in the frames of a source that are closest in time."""
        texts = self._db.column(
            f"""SELECT {WORDS}.text FROM {WORDS} JOIN records ON id = record_id
            WHERE source = ? ORDER BY abs(start_at - ?) LIMIT {NEARBY_FRAMES}""",
            *(source, micros(when)),
        )
        return {line for text in texts for line in text.splitlines()}

    def latest_frame(self, source: str, until: datetime) -> RecordId | None:
        sql = f"SELECT arg_max(id, start_at) FROM records WHERE {PICTURED} AND source = ?"
        frame: RecordId | None = self._db.value(f"{sql} AND start_at <= ?", source, until)
        return frame

    def set_regions(self, frame: RecordId, model: str, regions: Regions) -> None:
        numbers = np.c_[regions.boxes, regions.shifts, regions.scales].astype("<f4")
        peaks = np.abs(regions.vectors).max(axis=1, keepdims=True, initial=1e-9)
        vectors = np.round(regions.vectors / peaks * 127).astype(np.int8)
        row = {"record_id": frame, "model": model, "names": regions.names}
        body = {"fits": regions.fits.tolist(), "body": numbers.tobytes() + vectors.tobytes()}
        self._db.insert(REGIONS, [row | body], "OR REPLACE")

    def searched(self, model: str, since: datetime, until: datetime) -> list[RecordId]:
        """Return the frames that have regions, the latest first, less the photos sent in chat."""
        return self._db.column(
            f"""SELECT id FROM {REGIONS} JOIN records ON id = record_id WHERE model = ?
            AND source != ? AND start_at >= ? AND start_at < ? ORDER BY start_at DESC, id DESC""",
            *(model, CHAT, since, until),
        )

    def regions(self, frames: Sequence[RecordId]) -> Iterator[tuple[RecordId, Regions]]:
        """Yield them in the order given, and read no more than is asked for."""
        for first in range(0, len(frames), AT_ONCE):
            listed, *values = keyed(some := frames[first : first + AT_ONCE])
            sql = f"SELECT record_id, names, fits, body FROM {REGIONS} WHERE record_id IN {listed}"
            rows = {frame: rest for frame, *rest in self._db.run(sql, *values) if rest[0]}
            yield from ((frame, _unpacked(*rows[frame])) for frame in some if frame in rows)

    def named_boxes(self, frames: Sequence[RecordId], name: str) -> dict[RecordId, Box]:
        """Return where in each frame the owner has pointed, when giving this name."""
        sql = f"""SELECT ref, box, text FROM records
            WHERE kind = 'message' AND box NOT NULL AND ref IN {ANY_OF} ORDER BY added_at"""
        rows = self._db.run(sql, frames)
        wanted = set(terms(name))
        return {frame: tuple(box) for frame, box, text in rows if wanted <= set(terms(text))}

    def names(self, model: str, min_fit: float) -> list[str]:
        """Return each household name that a region fits well."""
        return self._db.column(f"SELECT DISTINCT name {NAMED} AND model = ?", min_fit, model)

    def showing(self, name: str, min_fit: float) -> list[RecordId]:
        """Return the frames with a region that this household name fits well, the latest first."""
        sql = f"SELECT id {NAMED} AND name = ? GROUP BY id, start_at ORDER BY start_at DESC"
        return self._db.column(sql, min_fit, name)


def _unpacked(names: list[str], fits: list[float], body: bytes) -> Regions:
    numbers = np.frombuffer(body, "<f4", NUMBERS * len(names)).reshape(len(names), NUMBERS)
    packed = np.frombuffer(body, np.int8, offset=numbers.nbytes).reshape(len(names), -1)
    vectors = unit(packed.astype(np.float32))
    best = np.array(fits, np.float32)
    return Regions(numbers[:, :4], names, best, vectors, numbers[:, 4], numbers[:, 5])
