"""The values that pass between the host process and the worker."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
TICK = 320  # The samples in one step of diarization.
TICK_S = TICK / SAMPLE_RATE
CPU, CUDA = "CPU", "CUDA"
SENTENCE_ENDS = tuple(".?!。？！")
WHISPER_LANGUAGES = """
af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr
ht hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc
pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo zh
yue"""

Audio = NDArray[np.float32]  # Mono at SAMPLE_RATE, within -1 to 1.
Vectors = NDArray[np.float32]  # Of unit length along the last axis.
Box = tuple[float, float, float, float]  # x, y, width, height, as fractions of the picture.
Span = tuple[float, float]  # Start and end, in seconds.
MOUTH_AT = (0.5, 0.76)  # Where a followed face has its mouth, as fractions of its box.


class Role(StrEnum):
    LANGUAGE = "language"
    VISION = "vision"  # A language model that sees pictures fills this role too.
    SPEECH = "speech"
    FACES = "faces"
    VOICES = "voices"
    TURNS = "turns"
    TEXT = "text"
    PICTURES = "pictures"
    RERANKER = "reranker"
    WRITING = "writing"  # Reads the words in a picture.
    THINGS = "things"


LLAMA_ROLES = (Role.LANGUAGE, Role.VISION)


@dataclass(frozen=True)
class Setup:
    """What an adapter is made from."""

    parts: dict[str, Path]
    video_mib: int = 0  # That it may take. With none, it runs on the CPU.
    max_tokens: int | None = None  # Where the model was trained on fewer than its role reads.
    prefixes: Path | None = None  # Where a language model saves the fixed beginnings of prompts.


@dataclass(frozen=True)
class Running:
    """Where an adapter's runtime has put it. All but the provider is of the language model."""

    provider: str
    gpu_layers: int = 0
    layers: int = 0
    context: int = 0


@dataclass(frozen=True)
class Sample:
    """What an adapter's `check` runs on."""

    audio: Audio
    jpeg: bytes
    sentences: list[str]

    @property
    def seconds(self) -> float:
        return len(self.audio) / SAMPLE_RATE


Checked = tuple[float, str]  # How much work a check did, and the unit of that amount a second.


@dataclass(frozen=True)
class Usage:
    """The tokens read after a prefix and written since the model was loaded, and those it holds."""

    read: int = 0
    read_s: float = 0
    written: int = 0
    written_s: float = 0
    cached: int = 0

    def after_reading(self, tokens: int, seconds: float) -> "Usage":
        return replace(self, read=self.read + tokens, read_s=self.read_s + seconds)

    def after_writing(self, tokens: int, seconds: float) -> "Usage":
        return replace(self, written=self.written + tokens, written_s=self.written_s + seconds)


@dataclass(frozen=True)
class Word:
    text: str  # With its leading space, in languages that write one.
    start: float
    end: float


@dataclass(frozen=True)
class Window:
    """Who speaks in a few seconds of audio. Each window numbers its speakers in its own way."""

    first: int  # Its first tick.
    speech: NDArray[np.float32]  # For each tick, the chance that anyone speaks.
    speakers: NDArray[np.float32]  # The same for each speaker, a column each.


@dataclass(frozen=True)
class Face:
    box: Box
    quality: float  # 0 to 1: how far its print can be relied on.
    print: Vectors


@dataclass(frozen=True)
class Lettering:
    """One line of text in a picture."""

    text: str
    box: Box
    start: complex  # The middles of its two ends, in pixels.
    end: complex
    height: float


@dataclass(frozen=True)
class Regions:
    """The parts of a picture that may be things, a row each."""

    boxes: NDArray[np.float32]
    names: list[str]  # The likeliest among common household things,
    fits: NDArray[np.float32]  # and the logit of that name.
    vectors: Vectors
    shifts: NDArray[np.float32]
    scales: NDArray[np.float32]

    def logits(self, words: Vectors) -> NDArray[np.float32]:
        """Return how well each region fits a name's vector."""
        return np.asarray((self.vectors @ words + self.shifts) * self.scales)


@dataclass(frozen=True)
class Thresholds:
    """Cosines that mean something for one encoder's prints, and nothing for another's."""

    same: float  # From here up, upkeep takes one print for the person whom others show.
    settled: float  # The same for two groups of prints, and for a match that is made at once.
    doubt: float  # Within this much below either, the owner is asked.
    margin: float  # The lead over the runner-up that a match needs.
    nearby: float  # Within one scene or conversation, where few people come into question.
    unrelated: float = 0  # What two strangers typically have.
    noise_s: float = 0  # A voice print of this many seconds is half noise.


@dataclass(frozen=True)
class Prompt:
    """The instruction and the examples are saved to disk as a prefix, so they hold no memory."""

    instruction: str
    text: str = ""
    images: tuple[bytes, ...] = ()  # JPEG
    examples: tuple[tuple[str, str], ...] = ()  # Earlier turns: what was given, and the reply.
    max_tokens: int = 256
    opening: str = ""  # The built-in model goes on from here. A server starts afresh.

    def on(self, text: str) -> "Prompt":
        return replace(self, text=text)


def unit(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
