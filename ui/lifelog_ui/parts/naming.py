"""What records are called, in lists and on cards."""

from collections.abc import Mapping
from datetime import date

from lifelog.domain.categories import FactType
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import HAS_PERSON
from lifelog.domain.record import (
    CHAT,
    LIVE,
    NOTE,
    OWNER,
    Format,
    GapReason,
    Kind,
    Outcome,
    Record,
    Status,
)
from lifelog_ui.i18n import dotted, length, moment, tr
from lifelog_ui.kit.painting import Row
from lifelog_ui.parts.marked import marked

SYMBOLS = {Kind.FACT: "memory", Kind.MESSAGE: "chat", Kind.FRAME: "photo", Kind.GAP: "pause"}


def sort_of(record: Record) -> str:
    """Return a fact's type, or else the heading."""
    types: dict[str | None, str] = {
        FactType.TRAIT: tr("Trait"),
        FactType.PREFERENCE: tr("Preference"),
        FactType.RELATION: tr("Relation"),
        FactType.RULE: tr("Rule"),
        FactType.PLACE: tr("Place"),
        FactType.DECISION: tr("Decision"),
        FactType.PROMISE: tr("Promise"),
        FactType.PLAN: tr("Plan"),
    }
    return types.get(record.category) or heading(record)


def heading(record: Record) -> str:
    match record.kind:
        case Kind.SPEECH:
            return record.who
        case Kind.SIGHTING:
            return tr("{who} in view", who=record.who)
        case Kind.MESSAGE:
            return tr("You wrote") if record.written_by == OWNER else tr("Lifelog answered")
        case Kind.WRITING if record.category == NOTE:
            return tr("Note")
        case Kind.FACT:
            return tr("Promise") if record.category == FactType.PROMISE else tr("Fact")
    return {
        Kind.FRAME: tr("Picture"),
        Kind.WRITING: tr("Written in view"),
        Kind.GAP: tr("Not recording"),
        Kind.EPISODE: tr("What happened"),
        Kind.SUMMARY: tr("Summary"),
    }.get(record.kind, record.kind.capitalize())


def gap_words(reason: GapReason) -> str:
    return {
        GapReason.PAUSED: tr("Lifelog was paused."),
        GapReason.NOT_RUNNING: tr("Lifelog was not running."),
        GapReason.QUIET_HOURS: tr("It was within the quiet hours."),
        GapReason.SCREEN_LOCKED: tr("The screen was locked."),
        GapReason.ASLEEP: tr("The machine was asleep."),
        GapReason.DISK_FULL: tr("The disk was nearly full."),
        GapReason.BACKLOG: tr("Lifelog was catching up on earlier recordings."),
        GapReason.UNSAVED: tr("The recording could not be saved."),
        GapReason.CAMERA_OFF: tr("The camera was turned off."),
        GapReason.CAMERA_FAILED: tr("The camera was not working."),
        GapReason.MICROPHONE_FAILED: tr("The microphone was not working."),
        GapReason.COMPUTER_AUDIO_FAILED: tr("What the computer played could not be recorded."),
    }[reason]


def words_of(record: Record) -> str:
    if record.reason:
        return gap_words(record.reason)
    if record.kind is Kind.SIGHTING and record.end > record.start:
        return tr("for {length}", length=length(record.end - record.start))
    if record.kind is Kind.WRITING:
        return (" " if record.category == NOTE else " / ").join(record.text.splitlines())
    if record.unclear:
        return tr("(unclear)")
    return record.text or (tr("(not transcribed yet)") if record.kind is Kind.SPEECH else "")


def status_word(status: Status, outcome: Outcome | None = None) -> str:
    return {
        Status.CURRENT: tr("Current"),
        Status.UNCERTAIN: tr("In doubt"),
        Status.SUPERSEDED: tr("No longer holds"),
        Status.HISTORICAL: tr("Past"),
        Outcome.DONE: tr("Done"),
        Outcome.DISMISSED: tr("Dismissed"),
        Outcome.JOINED: tr("Joined to another"),
    }[outcome or status]


def flags(record: Record) -> str:
    """Return what is out of the ordinary about it."""
    odd = record.status is not Status.CURRENT
    return dotted(
        status_word(record.status, record.outcome) if odd else "",
        tr("Pinned") if record.pinned else "",
        tr("Its audio or picture has expired") if record.expired else "",
    )


def change_name(action: str) -> str:
    return {
        "name": tr("the naming"),
        "alias": tr("the other name"),
        "television": tr("marking the television"),
        "merge": tr("the merge"),
        "split": tr("the split"),
        "not-them": tr("“not them”"),
        "enrol": tr("the introduction"),
        "dismiss": tr("your “no”"),
        "edit": tr("the correction"),
        "pin": tr("the pin"),
        "unpin": tr("unpinning"),
        "done": tr("ticking off a promise"),
        "dismissed": tr("dismissing a fact"),
        "settle": tr("settling a conflict"),
        "accept": tr("accepting a reminder"),
        "snooze": tr("the snooze"),
        "reschedule": tr("the change to a reminder"),
        "me": tr("“this is me”"),
        "give": tr("giving it to someone"),
        "hide": tr("hiding a person"),
        "unhide": tr("listing a person again"),
        "portrait": tr("the portrait"),
        "remember": tr("what you told me"),
    }.get(action, action)


def file_name(source: str) -> str:
    return "" if source in (LIVE, CHAT) else source


def when_and_where(record: Record, today: date) -> str:
    return dotted(moment(record.start, today), file_name(record.source))


def row_of(record: Record, aside: str, portraits: Mapping[EntityId, RecordId] | None = None) -> Row:
    speech = record.kind is Kind.SPEECH
    own: str | None = record.id if record.media is Format.JPEG else None
    if record.kind is Kind.WRITING and record.evidence:
        own = marked(record.evidence[0], record.box)
    return Row(
        record.id,
        heading(record),
        words_of(record),
        aside=aside,
        flag=flags(record),
        picture=(portraits or {}).get(record.people[0]) if speech and record.people else own,
        face=record.who if record.kind in HAS_PERSON else "",
        symbol=SYMBOLS.get(record.kind, "digest"),
        sound=record.media is Format.OPUS,
    )
