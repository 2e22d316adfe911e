"""Imports videos and scores the answers to questions about them, with the configured models.

    python -m benchmarks.quality [ANNOTATIONS.json] [--videos DIR] [--out FILE] [--judge]

ANNOTATIONS is in M3-Bench's format, as its data/annotations/robot.json:

    {"ID": {"video_path": "...", "qa_list": [{"question", "answer", "type", "before_clip"}]}}

A question with `before_clip` N is asked when the video has been imported to the end of its 30 s
clip N, counted from 0. Videos are looked for in DIR by their file name, or else at `video_path`.
Without ANNOTATIONS, the sample day is filmed and sample_day.json is used, whose questions and
answers are model-labelled. That file also has:

    "day": "08:05"       The video began then, yesterday. All such videos share one vault.
    "names": {"Tom": 8}  The owner names whoever speaks at that second. Faces get no name.
    "wrong": ["Tom"]     In a question: words that spoil an answer.
    "answer": null       The question has to be declined. Between spellings of an answer is " | ".

An answer states the reference if it has every word of it that is not a function word or in the
question. That misses paraphrases, so for M3-Bench use --judge, which asks the configured model, or
have the lines of --out judged by a stronger one, as M3-Bench's authors do.
"""

import argparse
import json
import math
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from datetime import datetime, time, timedelta
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from benchmarks.support.bench import opened, table
from benchmarks.support.filming import size_of, write_video
from lifelog.capture.files.decode import length_of, read_frames, read_recording
from lifelog.dates.times import now
from lifelog.domain.record import Filter, Kind
from lifelog.errors import LifelogError
from lifelog.llm.calls import choose
from lifelog.text.terms import terms
from lifelog.text.topics import topic_terms
from lifelog_models.types import Prompt, Role

SAMPLE_DAY = Path(__file__).with_name("sample_day.json")
CLIP_S = 30
JUDGE = """\
You are given a question, its right answer and a response. Does the right answer follow from the \
response, in whatever words? Reply Yes or No."""


class Question(BaseModel):
    question: str = Field(min_length=1)
    answer: str | None
    question_id: str | None = None
    type: list[str] = []
    before_clip: int | None = Field(default=None, ge=0)
    wrong: list[str] = []

    @property
    def cutoff_s(self):
        return math.inf if self.before_clip is None else (self.before_clip + 1) * CLIP_S


class Video(BaseModel):
    video_path: Path
    qa_list: list[Question]
    day: time | None = None
    names: dict[str, float] = {}


def read_annotations(path):
    try:
        return TypeAdapter(dict[str, Video]).validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        raise LifelogError(f"{path}, at {list(first['loc'])}: {first['msg']}.") from None


def states(question, response, answered):
    if question.answer is None or not answered:
        return question.answer is None and not answered
    said = set(terms(response))
    asked = set(terms(question.question))
    forms = (set(topic_terms(a)) - asked or set(terms(a)) for a in question.answer.split(" | "))
    return any(form <= said for form in forms) and said.isdisjoint(terms(" ".join(question.wrong)))


def judged(question, response, answered, models):
    if question.answer is None or not answered:
        return states(question, response, answered)
    text = f"Question: {question.question}\nRight answer: {question.answer}\nResponse: {response}"
    return choose(models, Prompt(JUDGE, text), ("Yes", "No")) == "Yes"


def pieces(path, cutoffs, scratch):
    """For each cutoff, in order: the video since the one before, if any is left, and its offset."""
    if cutoffs == [math.inf]:
        yield path, 0
        return
    with closing(read_frames(path)) as frames:
        size = next(map(size_of, frames), (16, 16))
    items = read_recording(path)
    origin = 0
    ahead = next(items)

    def until(cutoff):
        nonlocal ahead
        while ahead and ahead.at < cutoff:
            yield ahead
            ahead = next(items, None)

    for cutoff in cutoffs:
        piece = scratch / f"{path.stem}.mkv"
        yield piece if write_video(piece, until(cutoff), size, origin) else None, origin
        origin = cutoff


def name_speakers(service, names, start):
    turns = [turn for turn in service.records.find(Filter((Kind.SPEECH,), start)) if turn.people]
    for name, second in names.items():
        moment = start + timedelta(seconds=second)
        for turn in [turn for turn in turns if turn.start <= moment <= turn.end][:1]:
            service.people.rename(turn.people[0], name)


def answers(service, video, path, scratch):
    start = now() - timedelta(seconds=length_of(path) or 0)
    if video.day:
        start = datetime.combine(now().date() - timedelta(1), video.day).astimezone()
    ordered = sorted(video.qa_list, key=lambda question: question.cutoff_s)
    groups = {cutoff: list(some) for cutoff, some in groupby(ordered, lambda q: q.cutoff_s)}
    if video.day:  # The later videos' questions need all of this one.
        groups.setdefault(math.inf, [])
    cut = pieces(path, list(groups), scratch)
    for questions, (piece, offset) in zip(groups.values(), cut, strict=False):
        if piece:
            (outcome,) = service.intake.import_files([piece], start + timedelta(seconds=offset))
            if outcome.failed:
                raise LifelogError(f"{path} was not imported: {outcome.skipped}.")
            name_speakers(service, video.names, start)
            service.upkeep.run()
        for question in questions:
            yield question, service.chat.ask(question.question)


def run(videos, paths, scratch, judge):
    with ExitStack() as stack:
        shared = None
        for name, path in paths.items():
            print(f"Importing {name}", file=sys.stderr)
            with ExitStack() as own:
                video = videos[name]
                keeper = stack if videos[name].day else own
                if not (video.day and shared):
                    folder = keeper.enter_context(tempfile.TemporaryDirectory(dir=scratch))
                    current = keeper.enter_context(opened(Path(folder)))
                    shared = current if video.day else shared
                service, _, models = shared if video.day else current
                for question, reply in answers(service, video, path, scratch):
                    given = question, reply.answer, reply.answered
                    yield {
                        "id": question.question_id,
                        **question.model_dump(include={"question", "answer", "type"}),
                        "response": reply.answer,
                        "answered": reply.answered,
                        "right": judged(*given, models) if judge else states(*given),
                        "model": models.name(Role.LANGUAGE),
                    }


def report(results):
    by_type = defaultdict(list)
    for result in results:
        for kind in result["type"]:
            by_type[kind].append(result)
    rows = []
    for kind, some in (*sorted(by_type.items()), ("All", results)):
        right = sum(result["right"] for result in some)
        declined = sum(not (result["answered"] or result["right"]) for result in some)
        rows.append((kind, len(some), right, len(some) - right - declined, declined))
    table((str(results[0]["model"]), "Questions", "Right", "Wrong", "Wrongly declined"), rows)


def measure(options, scratch):
    videos = read_annotations(options.annotations)
    folder = options.videos
    if options.annotations == SAMPLE_DAY:
        from benchmarks.support.sample_day import film

        (folder := scratch / "day").mkdir()
        film(folder)
    paths = {n: folder / v.video_path.name if folder else v.video_path for n, v in videos.items()}
    found = {name: path for name, path in paths.items() if path.is_file()}
    if not any(videos[name].qa_list for name in found):
        raise LifelogError("No video with a question was found. Give their folder as --videos.")
    print(f"Videos found: {len(found)} of {len(paths)}.\n")
    results = []
    with (options.out or scratch / "answers.jsonl").open("w", encoding="utf-8") as out:
        for result in run(videos, found, scratch, options.judge):
            results.append(result)
            print(json.dumps(result, ensure_ascii=False), file=out, flush=True)
    report(results)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("annotations", type=Path, nargs="?", default=SAMPLE_DAY)
    parser.add_argument("--videos", type=Path, metavar="DIR")
    parser.add_argument("--out", type=Path, metavar="FILE")
    parser.add_argument("--judge", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            measure(parser.parse_args(), Path(scratch))
        except (LifelogError, OSError) as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
