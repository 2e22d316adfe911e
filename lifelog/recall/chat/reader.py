"""Reads one message of the owner's, and says what is to be done. It changes nothing itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lifelog.dates.periods import asked_period
from lifelog.dates.times import now
from lifelog.domain.categories import FactType
from lifelog.domain.record import LIVE_STATUSES, Kind, Record
from lifelog.llm.fact_type import LINKING, link_of, type_of
from lifelog.logs import tolerating
from lifelog.recall.answer.loop import as_searched
from lifelog.recall.chat import intent as forms
from lifelog.recall.chat.intent import Intent, corrected, intent_of, is_pleasantry
from lifelog.recall.chat.orders import Action, Order, duration_in
from lifelog.recall.chat.store_facts import Told
from lifelog.text.grounding import QUESTION_MARKS, content_terms, only_asks
from lifelog.text.numerals import SPELLED
from lifelog.vault.facts.lifecycle import Relation
from lifelog.vault.vault import Vault
from lifelog_models.models import Models, Watch

AT_YOUR_SERVICE = "I am here whenever you want to ask or tell me something."
DECLINED = (
    "I cannot do that. I can answer, remember, remind and forget, pause the recording, and switch "
    "the camera off."
)
OFFER = "I have not stored that. To keep it as a fact, say “remember it”."
NOTHING_TO_REMEMBER = "Say what I am to remember, as in “Remember that the key is in the shed”."
MIN_OFFERED_WORDS = 3
OPENING_VERB = re.compile(r"(?i)^.{0,30}?\b(?:about |(?=(?:everything|all|what|the|that)\b))")
REFERRING = re.compile(r"(?i)^\W*(?:it|he|she|they)\b")


@dataclass(frozen=True)
class Plan:
    asks: bool = False
    told: tuple[Told, ...] = ()
    forget: str | None = None  # The words for what is to go.
    order: Order | None = None
    says: str = ""


class Reader:
    def __init__(self, vault: Vault, models: Models, trusted: bool, watch: Watch) -> None:
        """`trusted` says whether the language model may read messages."""
        self._vault = vault
        self._models = models
        self._trusted = trusted
        self._watch = watch

    def plan(self, text: str, history: Sequence[Record], has_photo: bool) -> Plan:
        if plan := self._commanded(text, history, has_photo):
            return plan
        with tolerating("reading a message"):
            if self._trusted:
                return self._by_model(text, history)
        asking = forms.ASKING.match(text) or forms.REQUESTING.match(text)
        may_state = len(text.split()) >= MIN_OFFERED_WORDS and not asking
        offers = may_state and not any(mark in text for mark in QUESTION_MARKS)
        return Plan(asks=True, says=OFFER if offers else "")

    def told(self, text: str) -> Told:
        """Return a statement in the owner's own words, with its type and edge if a model can."""
        shown = forms.SHOWING.match(text)
        told = Told(text, thing=shown[1].strip() if shown else None)
        with tolerating("typing a fact"):
            if self._trusted:
                kind = type_of(text, self._models)
                link = link_of(text, self._models) if kind in LINKING else None
                return replace(told, type=kind, relation=link and Relation(*link))
        return told

    def _commanded(self, text: str, history: Sequence[Record], has_photo: bool) -> Plan | None:
        """Read the forms that work in every pack."""
        if wish := forms.FORGET.match(text):
            return Plan(forget=wish[1])
        if is_pleasantry(text):
            return Plan(says=AT_YOUR_SERVICE)
        if (task := forms.REMIND.match(text)) and (reminder := _reminder(task[1])):
            return Plan(told=(reminder,))
        if (kept := forms.REMEMBER.match(text)) and not only_asks(text):
            return self._remembering(kept[1], text, history)
        if has_photo and forms.SHOWING.match(text) and not only_asks(text):
            return Plan(told=(self.told(text),))
        return None

    def _remembering(self, words: str, text: str, history: Sequence[Record]) -> Plan:
        if re.search(r"(?i)remember to\b", text[:20]) and (reminder := _reminder(words)):
            return Plan(told=(reminder,))
        if not re.fullmatch(r"(?i)(it|this)?\W*", words):
            return Plan(told=(self.told(_capitalised(words)),))
        earlier = next((m for m in history[::-1] if not m.is_answer), None)
        if not earlier or only_asks(earlier.text) or forms.REMEMBER.match(earlier.text):
            return Plan(says=NOTHING_TO_REMEMBER)
        return Plan(told=(replace(self.told(earlier.text), message=earlier.id),))

    def _by_model(self, text: str, history: Sequence[Record]) -> Plan:
        match intent_of(text, self._models, self._watch):
            case Intent.SMALL_TALK:
                return Plan(says=AT_YOUR_SERVICE)
            case Intent.OTHER_ORDER:
                return Plan(says=DECLINED)
            case Intent.FORGET:
                return Plan(forget=OPENING_VERB.sub("", text))
            case Intent.PAUSE:
                return Plan(order=Order(Action.PAUSE, duration_in(text)))
            case Intent.CAMERA_OFF:
                return Plan(order=Order(Action.CAMERA_OFF))
            case Intent.REMINDER if not only_asks(text):
                return Plan(told=(Told(text, FactType.PROMISE),))
            case Intent.CORRECTION:
                return self._correction(text, history)
            case Intent.STATEMENT if history and REFERRING.match(text):
                return self._correction(text, history)
            case Intent.STATEMENT if not only_asks(text):
                return Plan(told=(self.told(text),))
        return Plan(asks=True)

    def _correction(self, text: str, history: Sequence[Record]) -> Plan:
        """Word what now holds. It replaces those cited facts that have what it leaves out."""
        if len(history) < 2:
            return Plan(says=OFFER)
        question, answer = history[-2:]
        asked = as_searched(self._vault, question, answer)
        words = corrected(asked, answer.text, text, self._models, self._watch)
        if not words:
            return Plan(
                says="What is right instead? Tell me in a whole sentence, and I will keep it."
            )
        dropped = content_terms(answer.text) - content_terms(words)
        cited = self._vault.records.get(answer.evidence)
        facts = [record for record in cited if record.kind is Kind.FACT]
        facts += self._vault.records.facts_on([record.id for record in cited])
        wrong = {
            fact.id: fact
            for fact in facts
            if fact.status in LIVE_STATUSES
            and dropped & content_terms(fact.text)
            and content_terms(words) & content_terms(fact.text)
        }
        copied = content_terms(words) - content_terms(f"{question.text} {text}")
        sources = [question.id]
        if copied & content_terms(answer.text):
            sources.append(answer.id)
        told = replace(self.told(words), replaces=tuple(wrong.values()), draws_on=tuple(sources))
        return Plan(told=(told,))


def _reminder(task: str) -> Told | None:
    """Turn "on Friday to call Ana" into a promise. "Where the key is" gives None."""
    for link in re.finditer(r"(?i)\b(to|that|about)\b", task):
        when, what = task[: link.start()].strip(" ,"), task[link.end() :].strip(" .!")
        period, rest = asked_period(when, now(), ahead=True)
        timed = period and rest in ("", "on", "by", "at")
        in_an_hour = timed and what.partition(" ")[0].lower() in SPELLED  # "At ten to five".
        # "Remind me about the bins" asks.
        if what and not in_an_hour and (timed or (not when and link[0].lower() != "about")):
            return Told(f"{_capitalised(f'{what} {when}'.strip())}.", FactType.PROMISE)
    return None


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
