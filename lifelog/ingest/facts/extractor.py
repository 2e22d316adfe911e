"""Works through the turns that the language model has not read, a window at a time."""

import re
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import accumulate, takewhile

from lifelog.dates.absolute import dated
from lifelog.dates.times import Clock
from lifelog.domain.categories import FactType
from lifelog.domain.ids import RecordId
from lifelog.domain.people import Standing
from lifelog.domain.record import LIVE, Kind, Record, by_model, reference, with_references
from lifelog.errors import TRANSIENT_ERRORS
from lifelog.ingest.facts.extract import Note, take_notes
from lifelog.ingest.facts.window import Window
from lifelog.ingest.speech.recogniser import COMPUTER
from lifelog.llm.fact_type import LINKING, link_of
from lifelog.logs import log_failure
from lifelog.vault.facts import lifecycle
from lifelog.vault.facts.lifecycle import Relation
from lifelog.vault.index.embed import embed
from lifelog.vault.people.suggestions import Doubt, Question
from lifelog.vault.records.backlog import Task
from lifelog.vault.rules import rules_of
from lifelog.vault.vault import Vault
from lifelog_models.errors import Unavailable
from lifelog_models.models import Models
from lifelog_models.types import Role

WINDOW_BYTES = 1200  # A minute or two of talk.
MOST_TURNS = 24
OVERLAP_TURNS = 3
CLOSES_AFTER = timedelta(minutes=2)  # Of silence, in live talk.
# So that a model that keeps dying does not have all the waiting talk set aside.
REST_AFTER_FAILURE = timedelta(minutes=15)
NAMING = re.compile(
    r"(Person \d+)(?:'s name is| is called| is named| is) ([A-Z][\w'’-]+(?: [A-Z][\w'’-]+)?)\."
)


class Extractor:
    def __init__(
        self, vault: Vault, models: Models, clock: Clock, trusted: Callable[[], bool]
    ) -> None:
        """`trusted` says whether the language model may extract."""
        self._vault = vault
        self._models = models
        self._clock = clock
        self._trusted = trusted
        self._lock = threading.Lock()
        self._failed_at: datetime | None = None

    def drain(
        self,
        progress: Callable[[str], None],
        clips: Collection[str] | None = None,
        go_on: Callable[[], bool] = lambda: True,
        live: bool = False,
    ) -> None:
        """Note the facts of all unread talk, or that of `clips`. Without a model it waits.

        With `live`, the end of a conversation that may still go on is left for later.
        """
        queues = self._vault.queues
        self._follow_televisions()
        if live and self._failed_at and abs(self._clock() - self._failed_at) < REST_AFTER_FAILURE:
            return
        while self._models.name(Role.LANGUAGE):
            with self._lock:
                if not queues.unread(self._clock(), clips, 1) or not go_on():
                    return
                try:
                    if not self._trusted() or not (window := self._next_window(clips, live)):
                        return
                    progress(f"Noting facts: {queues.count_unread(clips)} turns to go")
                    if not self._read_or_set_aside(window) and live:
                        self._failed_at = self._clock()
                        return
                except Unavailable:
                    return

    def _next_window(self, clips: Collection[str] | None, live: bool) -> Window | None:
        vault = self._vault
        now = self._clock()
        for first in vault.queues.unread(now, clips, 2 * MOST_TURNS):
            ids = vault.indexes.neighbours([first], 2 * MOST_TURNS).get(first, [first])
            unread = vault.queues.unread_among(ids)
            run = [turn for turn in vault.records.get(ids) if turn.text]
            place = next((n for n, turn in enumerate(run) if turn.id == first), len(run))
            new = _first_window(run[place:], unread)
            following = run[place + len(new) :][:2]
            if new and (following or not live or not _may_go_on(new[-1], now)):
                turns = [*run[:place][-OVERLAP_TURNS:], *new]
                return Window(turns, {t.id for t in new}, following, vault.people.directory.labels)
        return None

    def _read_or_set_aside(self, window: Window) -> bool:
        """Note a window's facts. Return False, and count a failure, if that fails."""
        try:
            self._read(window)
        except (*TRANSIENT_ERRORS, Unavailable):
            raise
        except Exception as error:
            log_failure("noting facts", error)
            for turn in window.fresh:
                self._vault.backlog.fail(Task.EXTRACT, turn)
            return False
        return True

    def _follow_televisions(self) -> None:
        """Have the turns read of whoever is no longer marked as the television."""
        vault = self._vault
        before = vault.state.televisions.get()
        marked = vault.people.directory.televisions
        if before != marked:
            with vault.transaction():
                vault.queues.set_unread_of(set(before).difference(marked))
                vault.state.televisions.set(marked)

    def _read(self, whole: Window) -> None:
        vault = self._vault
        models = self._models
        epoch = self._vault.epoch
        window = self._of_the_household(whole)
        facts, names = [], []
        with models.keeping():
            for note in take_notes(window, models, lambda: vault.epoch != epoch):
                if naming := NAMING.fullmatch(note.text):
                    names += _suggested(naming[1], naming[2], note, window)
                elif note.type not in rules_of(vault).skipped:
                    facts.append(self._fact(note, window))
        with vault.edits.applying() as edit:
            if vault.epoch != epoch:
                return  # It may quote what was forgotten or corrected meanwhile, and is read again.
            for fact, relation, borrowed in facts:
                if lifecycle.state(vault, edit, fact, relation) == fact.id:
                    vault.records.add_erasure_links(fact.id, borrowed)
            vault.suggestions.add(names)
            vault.queues.set_read(whole.fresh)
        embed(vault, models, vault.records.get([fact.id for fact, _, _ in facts]))

    def _of_the_household(self, window: Window) -> Window:
        """Leave out the television and the computer's audio."""
        standing = self._vault.people.directory.standing
        turns = [t for t in window.turns if Standing.TELEVISION not in map(standing, t.people)]
        return replace(window, turns=[turn for turn in turns if turn.category != COMPUTER])

    def _fact(self, note: Note, window: Window) -> tuple[Record, Relation | None, list[RecordId]]:
        """Return a note's record, its edge, and the uncited turns that it has words from."""
        main = note.evidence[0]
        kind = note.type
        cited = list(note.evidence)
        ends = _promise(note, window) if kind is FactType.PROMISE else ()
        cited += ends[1:]
        anchors = {name: window.turn_of(who, cited).id for name, who in window.speakers.items()}
        relation = None
        if ends:
            relation = Relation(reference(ends[0].id), "promised", reference(ends[1].id))
        elif kind in LINKING and (link := link_of(note.text, self._models)):
            subject, other = (with_references(end, anchors) for end in (link[0], link[2]))
            relation = Relation(subject, link[1], other)
        elif kind is FactType.RELATION:
            kind = FactType.TRAIT
        # Each clip counts as an occasion, so only the main turn's is cited.
        evidence = list({turn.id: turn for turn in cited if turn.clip == main.clip}.values())
        text, category, due = dated(note.text, main.start, kind)
        fact = Record(
            kind=Kind.FACT,
            category=category,
            start=min(turn.start for turn in evidence),
            end=max(turn.end for turn in evidence),
            text=with_references(text, anchors),
            due=due,
            source=main.source,
            evidence=tuple(turn.id for turn in evidence),
            written_by=by_model(self._models.name(Role.LANGUAGE)),
            clip=main.clip,
        )
        return fact, relation, window.borrowed(note.text, evidence)


def _first_window(run: Sequence[Record], unread: Collection[RecordId]) -> Sequence[Record]:
    """Return the unread turns that open the run, as far as they fit one window."""
    turns = list(takewhile(lambda turn: turn.id in unread, run))
    sizes = list(accumulate(len(turn.text.encode()) for turn in turns[:MOST_TURNS]))
    return turns[: max(1, sum(size <= WINDOW_BYTES for size in sizes))]


def _may_go_on(last: Record, now: datetime) -> bool:
    return last.source == LIVE and abs(now - last.end) < CLOSES_AFTER


def _promise(note: Note, window: Window) -> Sequence[Record]:
    """Return a turn of who promised and one of the person addressed, if both are known."""
    main = note.evidence[0]
    named = window.named_in(note.text)
    beside = [*note.evidence, *window.before(main)[-1:], *window.after(main)]
    near = [turn for turn in beside if turn.people and turn.clip == main.clip]
    near = [turn for turn in near if turn in window.turns]
    own = [turn for turn in (*note.evidence, *near) if named and turn.people[:1] == (named[0],)]
    others = [turn for turn in near if named and turn.people[0] != named[0]]
    others.sort(key=lambda turn: turn.people[0] not in named)
    return (own[0], others[0]) if own and others else ()


def _suggested(label: str, name: str, note: Note, window: Window) -> list[Doubt]:
    said = [turn.id for turn in note.evidence if name in turn.text]
    if label not in window.speakers or not said:
        return []
    theirs = window.turn_of(window.speakers[label], note.evidence).id
    return [Doubt(Question.NAME, theirs, name, (said[0], theirs))]
