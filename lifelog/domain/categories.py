"""The categories of facts and of summaries. The values are stored in vaults."""

from enum import StrEnum


class FactType(StrEnum):
    PROMISE = "promise"
    PLAN = "plan"
    DECISION = "decision"
    PLACE = "place"
    RULE = "rule"
    RELATION = "relation"
    PREFERENCE = "preference"
    TRAIT = "trait"
    DETAIL = "detail"


class Scope(StrEnum):
    """What a summary covers."""

    CONVERSATION = "conversation"
    DAY = "day"
    WEEK = "week"
    PROFILE = "profile"


AHEAD = (FactType.PROMISE, FactType.PLAN)  # The facts that can be due.
TIME_SCOPES = (Scope.CONVERSATION, Scope.DAY, Scope.WEEK)  # The parts before the whole.
