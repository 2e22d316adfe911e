"""Answers a question about a thing from what the camera saw, beside what was said."""

from dataclasses import replace
from datetime import timedelta

from lifelog.dates.periods import asked_period
from lifelog.dates.times import spoken
from lifelog.domain.record import RULE, Kind
from lifelog.media.colours import colours_in
from lifelog.recall.answer.context import MAX_CITATIONS, NOT_FOUND, Finding, Inquiry, Reply
from lifelog.recall.answer.gather import WORDED
from lifelog.recall.search.query import Query
from lifelog.recall.things.asking import About, asked_thing
from lifelog.recall.things.history import gone_since
from lifelog.recall.things.spotter import Sighting, Spotter
from lifelog.text.grounding import content_terms
from lifelog.vault.vault import Vault
from lifelog_models.models import Models

AT_THE_TIME = timedelta(minutes=2)


def with_what_was_seen(
    said: Reply | None, query: Query, inquiry: Inquiry, vault: Vault, models: Models
) -> Reply | None:
    """Return both, the later first. Any other question keeps the reply that it has."""
    asked = asked_thing(asked_period(query.text, inquiry.now)[1])
    if not asked or inquiry.photo or (query.people and query.bare):
        return said
    spotter = Spotter(vault, models, asked.name, query.period)
    if not spotter.frames:
        return said
    told = said if said and said.citations and said.citations[0].kind in WORDED else None
    seen = [one for one in spotter.sightings() if one.sure or asked.by_sight or not told]
    if not seen or not (asked.by_sight or seen[0].sure):
        # A whole picture that merely looks like it would be one of something else.
        pictured = said and said.citations and said.citations[0].kind is Kind.FRAME
        return NOT_FOUND if pictured and not query.frames else said
    inquiry.add("look", asked.name, [Finding(one.frame) for one in seen])
    if asked.about is About.PLACE:
        sight: Reply | None = _sight(asked.name, seen, spotter, vault)
    else:
        sight = (_colour if asked.about is About.COLOUR else _company)(asked.name, seen[0], vault)
    if not sight or not told or (told.quoted and asked.about is About.COMPANY):
        return sight or said
    when = told.citations[0].start
    place = seen[0].place if asked.about is About.PLACE else ""
    if place and content_terms(place) <= content_terms(told.text):
        return _joined(told, replace(sight, text=""))
    if not told.quoted:
        told = replace(told, text=f"{told.text} That was said on {spoken(when)}.")
    return _joined(told, sight) if when > seen[0].frame.start else _joined(sight, told)


def _sight(name: str, seen: list[Sighting], spotter: Spotter, vault: Vault) -> Reply:
    def where(one: Sighting) -> str:
        return f"{f' {one.place},' if one.place else ''} on {spoken(one.frame.start)}"

    first, *later = seen
    text = f"{'I last saw' if first.sure else 'I think I saw'} the {name}{where(first)}."
    frames = [one.frame for one in seen]
    if later:
        text += f" I may have seen it again{where(later[0])}."
    elif gone := gone_since(spotter, first.frame, vault):
        text += f" It was no longer there on {spoken(gone.start)}."
        frames.append(replace(gone, box=None))
    return Reply(text, tuple(frames))


def _colour(name: str, seen: Sighting, vault: Vault) -> Reply | None:
    frame = seen.frame
    for jpeg in vault.media.readable([frame.id]).values():
        if frame.box and (colours := " and ".join(colours_in(jpeg, frame.box))):
            return Reply(
                f"The {name} that I saw on {spoken(frame.start)} looked {colours}.", (frame,)
            )
    return None


def _company(name: str, seen: Sighting, vault: Vault) -> Reply | None:
    when = seen.frame.start
    if not (present := vault.overview.presence(when - AT_THE_TIME, when + AT_THE_TIME)):
        return None
    who = " and ".join(presence.name for presence in present)
    text = f"I last saw the {name} on {spoken(when)}, with {who} there."
    return Reply.citing(
        text, [seen.frame, *vault.records.get([p.visits[0].record for p in present])]
    )


def _joined(first: Reply, second: Reply) -> Reply:
    """Join two replies. The result counts as a model's if either does, so forgetting finds it."""
    leading = [*first.citations[: MAX_CITATIONS - 2], *second.citations]
    cited = list({record.id: record for record in (*leading, *first.citations)}.values())
    whole = Reply.citing(f"{first.text}\n{second.text}".strip(), cited)
    return replace(
        whole,
        written_by=min(first.written_by, second.written_by, key=lambda by: by == RULE),
        uncited=(*whole.uncited, *first.uncited, *second.uncited),
        quoted=first.quoted or second.quoted,
    )
