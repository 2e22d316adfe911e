"""What fits into video memory: which pack, and how much of the language model."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lifelog_models.catalogue import Model, catalogue
from lifelog_models.hardware import Card
from lifelog_models.inventory import Inventory
from lifelog_models.types import Role

MIB = 2**20
# Every prompt of text fits the smallest context. The larger ones leave room for photos.
TEXT_CONTEXT_TOKENS = 4096
CONTEXT_TOKENS = 8192
WIDE_CONTEXT_TOKENS = 16_384
# A machine sold with 8 GB reports less, by what its firmware and its graphics take.
CPU_PACK_RAM_MIB = 6800
GPU_PACKS = ("standard", "large")
# llama.cpp's logs for models of Qwen3-VL-4B's shape give 353 MiB of work space for text and 223 for
# pictures. The rest is an allowance for CUDA's own context.
WORK_MIB = 900
MIN_LAYERS = 4  # With fewer, the GPU's memory is spent for hardly any gain.


@dataclass(frozen=True)
class Shape:
    """What a language model's need of memory follows from."""

    weights_mib: float
    projector_mib: float
    layers: int
    cache_kib: float  # For each token of context.

    def need_mib(self, context: int) -> float:
        cache_mib = context * self.cache_kib / 1024
        return WORK_MIB + self.projector_mib + self.weights_mib + cache_mib


@dataclass(frozen=True)
class Fit:
    layers: int  # On the GPU. With any at all, the projector is there too.
    context: int


def fit(shape: Shape, video_mib: int) -> Fit:
    """Context is given up before layers, since a layer on the CPU slows every token."""
    for context in (WIDE_CONTEXT_TOKENS, CONTEXT_TOKENS):
        if shape.need_mib(context) <= video_mib:
            return Fit(shape.layers, context)
    fixed = WORK_MIB + shape.projector_mib
    layers = int(shape.layers * (video_mib - fixed) / (shape.need_mib(CONTEXT_TOKENS) - fixed))
    return Fit(layers if layers >= MIN_LAYERS else 0, CONTEXT_TOKENS)


def model_mib(model: Model) -> int:
    if model.role is not Role.LANGUAGE:
        return model.video_mib
    return round(Shape(model.megabytes * 1e6 / MIB, 0, 1, model.cache_kib).need_mib(CONTEXT_TOKENS))


def pack_mib(pack: str) -> int:
    """Return the video memory that a pack takes with all its models loaded at once."""
    roles = (role for role in Role if role is not Role.VISION)  # That one stays on the CPU.
    return sum(model_mib(catalogue().choices(pack, role)[0]) for role in roles)


def pack_to_install(folder: Path, card: Card | None, ram_mib: int) -> str:
    """Return the largest pack that fits the free memory, unless a larger one is here already.

    A card that is merely full still gets the first pack for a GPU, with some layers on the CPU.
    """
    possible = _possible(card, ram_mib)
    fitting = [
        pack
        for pack in possible
        if pack not in GPU_PACKS[1:] or (card and pack_mib(pack) <= card.free_mib)
    ]
    return max([*fitting, *_here(folder, possible)], key=possible.index)


def pack_to_run(folder: Path, card: Card | None, ram_mib: int) -> str:
    """Return the installed pack, since free memory swings with every game and with Lifelog."""
    # One that is too large for the card, or for none, still runs on the CPU.
    here = _here(folder, _possible(card, ram_mib))[-1:] or _here(folder, catalogue().packs)
    return here[0] if here else pack_to_install(folder, card, ram_mib)


def _possible(card: Card | None, ram_mib: int) -> list[str]:
    """Return the packs that this machine could hold, the smallest first."""
    on_cpu = ["tiny", "cpu"] if ram_mib >= CPU_PACK_RAM_MIB else ["tiny"]
    return [*on_cpu, *(pack for pack in GPU_PACKS if card and pack_mib(pack) <= card.total_mib)]


def _here(folder: Path, packs: Iterable[str]) -> list[str]:
    shelves = (Inventory(folder, pack, {}) for pack in packs)
    return [s.pack for s in shelves if any(map(s.origin, s.choices(Role.LANGUAGE)))]
