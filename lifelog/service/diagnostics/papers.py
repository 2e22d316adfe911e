"""The exam's papers. Each item goes through its job's real prompts and checks."""

import hashlib
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from lifelog.domain.ids import EntityId
from lifelog.domain.record import LIVE, Kind, Record
from lifelog.ingest.describe.episode import CAPTION, caption
from lifelog.ingest.facts.extract import CHECK, REWRITE, take_notes
from lifelog.ingest.facts.window import Window
from lifelog.llm.fact_type import TYPE
from lifelog.llm.jobs import Job
from lifelog.media.images import to_jpeg
from lifelog.recall.answer.sheet import line_of
from lifelog.recall.answer.steer import ROUTE, route
from lifelog.recall.answer.wording.generate import ANSWER, CONFIRM, generate_answer
from lifelog.recall.chat.intent import INTENT, intent_of
from lifelog.upkeep.judge import JUDGE, STILL_TRUE, judge
from lifelog_models.errors import BadInput
from lifelog_models.models import Models
from lifelog_models.types import Role

NOW = datetime(2025, 5, 6, 12, tzinfo=UTC)
Item = tuple[Callable[[Any, Models], bool], Any]  # What marks it, and its entry in exam.toml.


@dataclass(frozen=True)
class Paper:
    role: Role
    items: Sequence[Item]
    prompts: Sequence[object]

    @property
    def digest(self) -> str:
        """Changes with any item or prompt, so that an older result no longer counts."""
        content = repr((self.prompts, [entry for _, entry in self.items]))
        return hashlib.sha256(content.encode()).hexdigest()[:12]


@cache
def papers() -> dict[Job, Paper]:
    exam = tomllib.loads(Path(__file__).with_name("exam.toml").read_text(encoding="utf-8"))

    def items(mark: Callable[[Any, Models], bool], name: str) -> list[Item]:
        return [(mark, entry) for entry in exam[name]]

    answers: list[Item] = [(_answers, (exam["evidence"], *entry)) for entry in exam["answers"]]
    reading = items(_notes, "talks") + items(_reads, "messages")
    return {
        Job.DESCRIBE: Paper(Role.VISION, items(_sees, "pictures"), [CAPTION]),
        Job.EXTRACT: Paper(Role.LANGUAGE, reading, [REWRITE, TYPE, CHECK, INTENT]),
        Job.JUDGE: Paper(Role.LANGUAGE, items(_judges, "pairs"), [JUDGE, STILL_TRUE]),
        Job.STEER: Paper(Role.LANGUAGE, items(_routes, "questions"), [ROUTE]),
        Job.WORD: Paper(Role.LANGUAGE, answers, [ANSWER, CONFIRM]),
    }


def _turn(line: str, day: int = NOW.day) -> Record:
    who, text = line.split(": ", 1)
    at = NOW.replace(day=day).astimezone()
    return Record(
        kind=Kind.SPEECH,
        start=at,
        end=at,
        source=LIVE,
        text=text,
        people=(EntityId(who),),
        names=(who,),
    )


def _has(pattern: str, texts: Sequence[str]) -> bool:
    return any(re.search(pattern, text, re.IGNORECASE) for text in texts)


def _sees(entry: Any, models: Models) -> bool:
    colour, corners = entry
    picture = Image.new("RGB", (384, 384), "white")
    ImageDraw.Draw(picture).regular_polygon((192, 192, 140), corners, fill=colour)
    try:
        return _has(colour, [caption(to_jpeg(picture), models)])
    except BadInput:  # The owner's server, with a model that cannot see.
        return False


def _notes(entry: Any, models: Models) -> bool:
    turns = list(map(_turn, entry["turns"]))
    facts = [note.text for note in take_notes(Window(turns, {t.id for t in turns}), models)]
    found = "noted" not in entry or _has(entry["noted"], facts)
    return found and not ("never" in entry and _has(entry["never"], facts))


def _reads(entry: Any, models: Models) -> bool:
    return bool(intent_of(entry[0], models) == entry[1])


def _judges(entry: Any, models: Models) -> bool:
    return judge(entry[0], entry[1], models) in entry[2].split()


def _routes(entry: Any, models: Models) -> bool:
    return bool(route(entry[0], models) == entry[1])


def _answers(entry: Any, models: Models) -> bool:
    evidence, question, right = entry
    lines = [line_of(_turn(line, day), (), NOW, outdated=False) for day, line in evidence]
    written = generate_answer(question, lines, ("Ines", "Tom"), models)
    return bool(written and _has(right, [written[0]])) if right else not written
