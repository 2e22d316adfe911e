"""Decides how much video memory each role is offered, and tells of those that got too little."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import Enum, auto

from lifelog_models.budget import MIB, WORK_MIB, model_mib
from lifelog_models.catalogue import catalogue
from lifelog_models.errors import Unavailable
from lifelog_models.hardware import Card
from lifelog_models.inventory import Installed, Inventory
from lifelog_models.types import CPU, LLAMA_ROLES, Role, Running

UNMEASURED_MIB = 2**20  # No card was found, but llama.cpp may know one, as through Vulkan.
STEP_DOWN = 2 / 3


class Cause(Enum):
    """Why a model is not wholly on the GPU."""

    FAILED = auto()
    CROWDED = auto()
    NO_PROVIDER = auto()


WORDING = {
    Cause.FAILED: (
        "after a failure on the GPU, such as running out of memory",
        "The GPU is tried again once the models have rested.",
    ),
    Cause.CROWDED: (
        "for want of free video memory",
        "Close what fills the GPU, or choose a smaller pack.",
    ),
    Cause.NO_PROVIDER: (
        "since the GPU's libraries are missing or do not start",
        "Install Lifelog for the GPU, or set gpu = false.",
    ),
}


@dataclass(frozen=True)
class Plan:
    offers: tuple[int, ...]  # In MiB, to be tried in turn. The last is 0, the CPU.
    cause: Cause | None = None  # If the role ends up on the CPU. None where it belongs there.


class Placer:
    def __init__(
        self, inventory: Inventory, gpu: bool, find_card: Callable[[], Card | None]
    ) -> None:
        self._inventory = inventory
        self._gpu = gpu
        self._find_card = find_card
        self._plans: dict[Role, Plan] = {}
        self._shortfalls: dict[Role, tuple[str, Cause]] = {}

    def plan(self, role: Role, model: Installed, loaded: Collection[Role]) -> Plan:
        """`loaded` are the roles that have taken their share of the memory already."""
        return self._plans.get(role) or self._fresh(role, model, loaded)

    def settle(self, role: Role, plan: Plan, step: int, running: Running | None) -> None:
        """Note that the role has run on this step of its plan, where it then stays."""
        cause = Cause.FAILED if step else plan.cause
        self._plans[role] = Plan(plan.offers[step:], cause)
        if not running:  # Another thread is loading it anew.
            return
        if running.provider == CPU and cause:
            self._shortfalls[role] = "Models on the CPU", cause
        elif running.provider != CPU and running.gpu_layers != running.layers:
            self._shortfalls[role] = (
                "Models partly on the CPU",
                Cause.FAILED if cause is Cause.FAILED else Cause.CROWDED,
            )
        else:
            self._shortfalls.pop(role, None)

    def reconsider(self, roles: Iterable[Role]) -> None:
        for role in roles:
            self._plans.pop(role, None)

    def problems(self) -> list[str]:
        alike = defaultdict(list)
        for role, shortfall in sorted(self._shortfalls.copy().items()):
            alike[shortfall].append(role)
        problems = []
        for (where, cause), roles in alike.items():
            why, remedy = WORDING[cause]
            problems.append(f"{where}, {why}: {', '.join(roles)}. {remedy}")
        return problems

    def _fresh(self, role: Role, model: Installed, loaded: Collection[Role]) -> Plan:
        need = _need_mib(role, model)
        # A model that only captions is small, and leaves the card to the language model.
        if not self._gpu or not need or role is Role.VISION:
            return Plan((0,))
        if not (card := self._find_card()):
            return Plan((UNMEASURED_MIB, 0))
        if not _is_served(role, card):
            return Plan((0,))
        if role is not Role.LANGUAGE:
            return (
                Plan((need, 0), Cause.NO_PROVIDER)
                if need <= card.free_mib
                else Plan((0,), Cause.CROWDED)
            )
        # Speech cannot wait and descriptions can, so the language model takes what the rest leave.
        waiting = set(Role).difference(LLAMA_ROLES, loaded)
        others = (other for other in waiting if _is_served(other, card))
        room = card.free_mib - sum(map(self._reserved_mib, others))
        if room <= WORK_MIB:
            return Plan((0,), Cause.CROWDED)
        less = int(min(room, need) * STEP_DOWN)
        return Plan((room, less, 0), Cause.NO_PROVIDER if room >= need else Cause.CROWDED)

    def _reserved_mib(self, role: Role) -> int:
        try:
            return _need_mib(role, self._inventory.locate(role))
        except Unavailable:
            return 0


def _is_served(role: Role, card: Card) -> bool:
    """True if the role's runtime can use this card.

    Of the three runtimes, llama.cpp alone uses Metal.
    """
    return role is Role.LANGUAGE or card.driver is not None


def _need_mib(role: Role, model: Installed) -> int:
    if listed := catalogue().find(role, model.id):
        return model_mib(listed)
    # Of the owner's own file, nothing is known but its size.
    size = sum(path.stat().st_size for path in model.parts.values()) // MIB
    return size + (WORK_MIB if role is Role.LANGUAGE else WORK_MIB // 3)
