"""What a year of memory costs, beside a few days of it.

    python -m benchmarks.scale LOCOMO.json [--sizes 10000 100000 1000000] [--homes FOLDER]

The file, in the format of LoCoMo (Maharana et al., 2024), gives the sentences that the vaults are
made from, and the questions. `--homes` keeps the vaults for the next run. Linux only.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from usearch.index import search as exact_scan

from benchmarks.recall import questions, turns
from benchmarks.support.bench import PASSPHRASE, opened, table
from benchmarks.support.years import HOUSEHOLD, Days
from lifelog.capture.clip import Clip
from lifelog.cli.commands.demo import SAMPLE
from lifelog.dates.times import now
from lifelog.domain.ids import new_id
from lifelog.domain.kinds import SEARCHED
from lifelog.domain.record import Filter, Kind
from lifelog.heap import give_memory_back
from lifelog.ingest.consent_filter import ConsentFilter
from lifelog.ingest.memorizer import Memorizer
from lifelog.ingest.recogniser import Context, Draft
from lifelog.ingest.speech.recogniser import Speech
from lifelog.ingest.speech.turns import Turn
from lifelog.recall.search.searcher import DEPTH, Searcher
from lifelog.vault.forget.select import Selection
from lifelog.vault.index.vectors import pack, unpack
from lifelog_models.types import SAMPLE_RATE, Role, unit

QUESTIONS = 100
CLIPS = 40
TOP = 10
TURNS_BEFORE, PAUSE_S = 10, 0.2
EVERYTHING = Filter(SEARCHED, counting=True)
LIFELOG = Path(sys.executable).with_name("lifelog")


def milliseconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - began) * 1000


def build(folder, size, sentences):
    with opened(folder) as (_, vault, models):
        batches = (sentences[n : n + 64] for n in range(0, len(sentences), 64))
        vectors = np.concatenate(list(map(models.embed_texts, batches)))
        Days(vault, models, sentences, vectors).fill(size, now())


def commands(folder, _):
    """By the wall's clock, with the start of Python and the stretching of the passphrase."""
    environment = os.environ | {"LIFELOG_HOME": str(folder), "LIFELOG_PASSPHRASE": PASSPHRASE}
    quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for command in ("status", "log --since yesterday", "search holiday --since yesterday"):
        took = milliseconds(subprocess.run, [LIFELOG, *command.split()], check=True, **quiet)
        yield f"`lifelog {command}`, ms", took
    began = time.perf_counter()
    record = [LIFELOG, "record", "--camera", SAMPLE, "--microphone", "none", "--no-describe"]
    with subprocess.Popen(record, **quiet | {"stderr": subprocess.PIPE}, text=True) as recorder:
        next(line for line in recorder.stderr if line.startswith("Recording"))
        yield "Launch until `record` is recording, ms", (time.perf_counter() - began) * 1000
        recorder.kill()
    shutil.rmtree(folder / "spool", ignore_errors=True)


def loading(folder, _):
    began = time.perf_counter()
    with opened(folder) as (_, vault, models):
        give_memory_back()
        before = psutil.Process().memory_info().rss
        steps = Searcher(vault, models, now).prepare()
        next(steps)
        yield "Opening until the latest weeks are indexed, ms", (time.perf_counter() - began) * 1000
        list(steps)
        yield "Opening until all is indexed, ms", (time.perf_counter() - began) * 1000
        give_memory_back()
        yield "Indexes and DuckDB's cache, MB", (psutil.Process().memory_info().rss - before) / 1e6
        yield "The vault's file, MB", (folder / vault.keys.database).stat().st_size / 1e6


def searching(folder, asked):
    with opened(folder) as (_, vault, models):
        searcher = Searcher(vault, models, now)
        index = vault.indexes
        model = models.name(Role.TEXT)
        list(searcher.prepare())
        stored = vault.db.run("SELECT record_id, vector FROM vectors WHERE role = 'text'")
        ids = np.array([row[0] for row in stored])
        matrix = unpack([row[1] for row in stored])
        del stored
        vectors = models.embed_texts(asked)
        packed = unpack(list(map(pack, vectors)))
        topics = [searcher.read(q).topics for q in asked]
        scans = [milliseconds(exact_scan, matrix, one, DEPTH, "cos", exact=True) for one in packed]
        yield "usearch's exact int8 scan, ms", statistics.median(scans)
        for name, where in filters(vault).items():

            def lists(vector, terms, where=where):
                index.words(terms, DEPTH, where)
                return index.nearest(Role.TEXT, model, vector, DEPTH, where)

            times = list(map(milliseconds, [lists] * len(asked), vectors, topics))
            yield f"Words and meaning, {name}, ms", statistics.median(times)
            allowed = np.isin(ids, vault.records.ids(where))
            best = exact_scan(matrix[allowed], packed, TOP, "cos", exact=True).keys
            kept = [
                len({*ids[allowed][rows]} & {*list(lists(vector, ()))[:TOP]}) / TOP
                for rows, vector in zip(best, vectors, strict=True)
            ]
            yield f"The exact top ten kept, {name}", statistics.mean(kept)
        models.rerank = lambda _, passages: [0.0] * len(passages)
        times = [milliseconds(searcher.search, question, TOP, Filter()) for question in asked]
        yield "A whole search but for the reranker, ms", statistics.median(times)


def filters(vault):
    return {
        "unfiltered": EVERYTHING,
        "one person": replace(EVERYTHING, person=vault.people.find(HOUSEHOLD[2])),
        "the last month": replace(EVERYTHING, since=now() - timedelta(30)),
        "facts": replace(EVERYTHING, kinds=(Kind.FACT,)),
    }


def committer(vault, models):
    """Return a function that commits a clip of six turns at a given time."""
    memorizer = Memorizer(vault, models, None)
    model = models.name(Role.TEXT)
    context = Context(vault, models, now, ConsentFilter(vault, models))
    voices = list(vault.prints.likenesses(Role.VOICES, models.name(Role.VOICES)).items())
    pair = [known.mean for _, known in sorted(voices, key=lambda v: -v[1].count)[:2]]
    noise = np.random.default_rng(1)
    vector = models.embed_texts(["Hello."])
    audio = noise.normal(0, 0.05, 30 * SAMPLE_RATE).astype(np.float32)

    def commit(start):
        clip = Clip(id=f"{new_id()}-0", source="live", start=start, seconds=30, audio=audio)
        prints = [unit(pair[n % 2] + 0.03 * noise.normal(size=len(pair[0]))) for n in range(6)]
        said = [Turn((5 * n, 5 * n + 4), "Hello.", n % 2, p) for n, p in enumerate(prints)]
        ids = [record.id for record in memorizer.commit(Draft(clip, [Speech(clip, said, context)]))]
        vault.vectors.add(Role.TEXT, model, ids, vector.repeat(len(ids), axis=0))

    return commit


def writing(folder, _):
    """Means, so that the checkpoints count."""
    with opened(folder) as (service, vault, models):
        list(Searcher(vault, models, now).prepare())
        commit = committer(vault, models)

        def forget(start):
            assert service.forgetting.forget(
                Selection(since=start, until=start + timedelta(seconds=29))
            ).media

        starts = [now() + timedelta(minutes=n) for n in range(CLIPS)]
        first = vault.overview.first_recorded()
        old = [first + timedelta(hours=n, minutes=5) for n in range(10)]
        service._refresher.refresh()
        commits, tendings = [], []
        for start in starts:
            commits.append(milliseconds(commit, start))
            tendings.append(milliseconds(service._refresher.refresh))
        yield "Committing a clip, ms", statistics.mean(commits)
        yield "Bringing people up to date after it, ms", statistics.mean(tendings)
        for name, some in (("a clip of today", starts[::2]), ("a clip of the first day", old)):
            yield f"Forgetting {name}, ms", statistics.mean(milliseconds(forget, s) for s in some)
        yield "The rewrite that follows, ms", milliseconds(service.forgetting.finish_erasure)


class TimedLock:
    """Stands in for the vault's lock, and notes how long any thread but the main holds it."""

    def __init__(self):
        self._lock = threading.RLock()
        self._since = []
        self.held_ms = [0.0]

    def __enter__(self):
        self._lock.acquire()
        self._since.append(time.perf_counter())

    def __exit__(self, *_):
        since = self._since.pop()
        if threading.current_thread() is not threading.main_thread():
            self.held_ms.append((time.perf_counter() - since) * 1000)
        self._lock.release()


def copying(folder, asked):
    """Searches and commits take turns, before a rewrite and a backup and then during each."""
    with opened(folder) as (service, vault, models), ThreadPoolExecutor(1) as other:
        searcher = Searcher(vault, models, now)
        commit = committer(vault, models)
        list(searcher.prepare())
        models.rerank = lambda _, passages: [0.0] * len(passages)
        turns = enumerate(cycle(asked))

        def slowest_of_a_turn():
            number, question = next(turns)
            searched = milliseconds(searcher.search, question, TOP, Filter())
            committed = milliseconds(commit, now() + timedelta(hours=2, minutes=number))
            time.sleep(PAUSE_S)
            return max(searched, committed)

        slowest_of_a_turn()  # Loads the models.
        usual = max(slowest_of_a_turn() for _ in range(TURNS_BEFORE))
        yield "The slowest search or commit with no copy under way, ms", usual
        backup = partial(service.storage.backup, folder.with_name("backup"))
        for name, job in (("rewrite", vault.rewrite), ("backup", backup)):
            lock = vault.db.lock = TimedLock()
            running = other.submit(milliseconds, job)
            slowest = slowest_of_a_turn()
            while not running.done():
                slowest = max(slowest, slowest_of_a_turn())
            yield f"A {name} amid searches and commits, ms", running.result()
            yield f"The longest that the {name} holds the vault, ms", max(lock.held_ms)
            yield f"The slowest search or commit during the {name}, ms", slowest


def measured(part, folder, asked):
    return dict(part(folder, asked))


def main():
    parts = {part.__name__: part for part in (commands, loading, searching, writing, copying)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--homes", type=Path)
    given = parser.parse_args()
    dialogues = json.loads(given.file.read_text(encoding="utf-8"))
    sentences = [turn["text"] for dialogue in dialogues for turn in turns(dialogue)]
    asked = [question for dialogue in dialogues for question, _ in questions(dialogue)]
    asked = asked[:: max(1, len(asked) // QUESTIONS)][:QUESTIONS]
    columns = []
    # Each part has a process of its own, so that it finds nothing warm.
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            built = (given.homes or Path(scratch)) / str(size)
            if not built.exists():
                build(built, size, sentences)
            folder = shutil.copytree(built, Path(scratch) / "copy")
            figures = {}
            for name in given.parts:
                figures |= fresh.submit(measured, parts[name], folder, asked).result()
            columns.append(figures)
    fresh.shutdown()

    def shown(value):
        return f"{value:,.0f}" if value >= 10 else f"{value:.3g}"

    rows = [
        [name, *(shown(c[name]) for c in columns), shown(columns[-1][name] / first)]
        for name, first in columns[0].items()
    ]
    table(["Records", *(f"{size:,}" for size in given.sizes), "Last / first"], rows)


if __name__ == "__main__":
    main()
